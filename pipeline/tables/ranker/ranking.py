"""Ranks the plans for a question, over every table that could be meant, against "none of these"."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pipeline.language.words import words
from pipeline.models.protocols import Embedder, Vectors
from pipeline.tables.computing import Result, compute
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.plan import Plan
from pipeline.tables.ranker.candidates import Filters, Head, plan_of, shortlist
from pipeline.tables.ranker.features import Arrays, of_plans, scene_of
from pipeline.tables.ranker.linking import Linking
from pipeline.tables.ranker.meaning import Meaning
from pipeline.tables.ranker.network import Network
from pipeline.tables.ranker.omissions import Omissions, names_in
from pipeline.tables.ranker.parts import Earlier
from pipeline.tables.sheets.sheet import Sheet
from pipeline.tables.sheets.spelling import key_of

WEIGHTS = Path(__file__).with_name("ranker.npz")
_MOST_COMPUTED, _LEAST_SHARE = 16, 0.01  # of the best plan's chance
_PIVOT = 3.0  # log-odds by which a pivot table gives way to another table of its workbook
# The log-odds that an omission costs: of a number, a name, the earlier plan and a filter's grounds.
_COSTS_TO_NONE = np.array([3, 1, 0, 3])
_COSTS_TO_OTHERS = np.array([0, 1.5, 4, 2])
_LONGEST_QUESTION = 60  # words


@dataclass(frozen=True)
class Reading:
    """`chance` is that its result answers the question. It has a result, or a doubt that stopped it.

    With a word of the question `passed_over`, it may be offered but is never the answer.
    """

    plan: Plan
    sheet: Sheet
    chance: float
    outcome: Result | Doubt
    passed_over: str


class Ranker:
    """Constructing it loads nothing."""

    def __init__(self, embedder: Embedder, weights: Path = WEIGHTS) -> None:
        self.meaning, self._weights = Meaning(embedder), weights

    @cached_property
    def _networks(self) -> list[Network]:
        """Several, trained apart. Where they disagree, the mean of their chances is low."""
        with np.load(self._weights) as stored:
            weights = {name: stored[name].astype(np.float32) for name in stored}
        return [Network.of({name: each[n] for name, each in weights.items()}) for n in range(len(weights["roles"]))]

    def readings(
        self, text: str, sheets: Sequence[Sheet], earlier: Earlier | None = None, today: datetime.date | None = None
    ) -> list[Reading]:
        """Best first. What their chances leave is the chance that the tables do not answer."""
        if not (sheets and 0 < len(words(text)) <= _LONGEST_QUESTION):
            return []
        listed, log_odds, omitted = self._scored(text, sheets, earlier, today or datetime.date.today())
        chances = _chances(log_odds, omitted)
        best = [each for each in np.argsort(-chances)[:_MOST_COMPUTED] if chances[each] > _LEAST_SHARE * chances.max()]
        return _pooled([each for n in best if (each := _tried(float(chances[n]), *listed[n]))])

    def _scored(
        self, text: str, sheets: Sequence[Sheet], earlier: Earlier | None, today: datetime.date
    ) -> tuple[list[tuple[Filters, Head, Omissions]], Vectors, Vectors]:
        """The plans, each network's log-odds of them, and their omissions of each kind."""
        questions = [Linking(text, each, self.meaning) for each in sheets]
        named = set[int]().union(*map(names_in, questions))
        sources = {each.table.document_id for each in sheets if not each.is_pivot}
        listed, log_odds, omitted = [], [], []
        for question in questions:
            scene, sheet = scene_of(question, earlier, today), question.sheet
            scores = [network.parts(_batch_of_one(scene.arrays)) for network in self._networks]
            likely = np.mean([each.likely[0] for each in scores], axis=0).tolist()
            filters, heads = shortlist(dict(zip(scene.parts, likely, strict=True)), sheet)
            given = _batch_of_one(of_plans(scene, filters, heads))
            left_out = Omissions(question, scene, filters, heads, scores)
            scored = np.array([n.plans(each, given).ravel() for n, each in zip(self._networks, scores, strict=True)])
            log_odds.append(scored - _PIVOT * (sheet.is_pivot and sheet.table.document_id in sources))
            numbers, names = left_out.of_numbers(today), left_out.of_names(named)
            past = left_out.of_the_earlier(earlier) if earlier and earlier.is_leaned_on else 0 * names
            omitted.append(np.reshape([numbers, names, past, left_out.of_grounds()], (4, -1)))
            listed += [(each, head, left_out) for each in filters for head in heads]
        return listed, np.concatenate(log_odds, axis=1), np.concatenate(omitted, axis=1)


def _chances(log_odds: Vectors, omitted: Vectors) -> Any:
    """What a plan loses by its omissions goes in part to "none of these", and in part to the other plans."""
    odds = np.exp(log_odds.astype(np.float64) - _COSTS_TO_NONE @ omitted)
    shifted = odds * np.exp(-_COSTS_TO_OTHERS @ omitted)
    whole = odds.sum(axis=1, keepdims=True)
    return (shifted / shifted.sum(axis=1, keepdims=True) * whole / (1 + whole)).mean(axis=0)


def _batch_of_one(arrays: Arrays) -> Arrays:
    return {name: each[None] for name, each in arrays.items()}


def _tried(chance: float, filters: Filters, head: Head, left_out: Omissions) -> Reading | None:
    """The chance of a plan that finds nothing goes to "none of these", and not to the next plan."""
    sheet = left_out.scene.sheet
    plan = plan_of(filters, head, sheet)
    try:
        return Reading(plan, sheet, chance, compute(plan, sheet), left_out.passed_over(filters, head))
    except Doubt as doubt:
        return Reading(plan, sheet, chance, doubt, "")
    except NotInTable:
        return None


def _pooled(readings: list[Reading]) -> list[Reading]:
    """A reading gains the chances of those whose answers it gives too. The likeliest stands for its equals."""
    pooled = []
    while readings:
        covered = [each for each in readings if covers(readings[0].outcome, each.outcome)]
        pooled.append(replace(readings[0], chance=sum(each.chance for each in covered)))
        readings = [each for each in readings[1:] if not any(each is other for other in covered)]
    return sorted(pooled, key=lambda each: -each.chance)


def covers(given: Result | Doubt, wanted: Result | Doubt) -> bool:
    """Whether someone who wanted the one is answered by the other, as a count is by a list of the same rows."""
    if isinstance(given, Doubt) or isinstance(wanted, Doubt):
        return type(given) is type(wanted) and str(given) == str(wanted)
    if given.plan.is_plain and wanted.plan.operation == "count" and not (wanted.plan.columns or wanted.plan.group):
        return given.sheet is wanted.sheet and given.rows == wanted.rows and len(given.rows) > 1
    return len(given.entries) == len(wanted.entries) and _told(wanted, labels=False) <= _told(given, labels=True)


def _told(result: Result, labels: bool) -> set[str | Decimal]:
    """The figures and cells that a result gives. `labels` adds those that only say which row is meant."""
    plan, sheet = result.plan, result.sheet
    if result.compared:
        return {f"{plan.compare} {result.compared.value.normalize()}"}
    if plan.operation != "show":
        return {told for each in result.entries for told in (key_of(each.name), each.value) if told != ""}
    columns = list(map(sheet.column, plan.columns))
    if labels or not columns or (plan.is_ranked and len(columns) == 1):
        columns += sheet.labels
    rows = [each.rows[0] for each in result.entries[:200]]
    return {column.told(row) for column in columns for row in rows}
