"""The search and the grade where a language model judges: it is given whole sections, and its verdict sets the flag."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline.answers import packing, prompts
from pipeline.answers.review import only_seems_to_decline
from pipeline.answers.writing import Draft, cited_in, rewordings_in, room_for_passages, write_answer
from pipeline.graph.context import Context
from pipeline.graph.state import State, Update, parts_of
from pipeline.judging.grades import Grade
from pipeline.llm.client import LanguageModel
from pipeline.records import Passage, passage_key
from pipeline.search.ranking import KEPT, Ranking, together
from pipeline.search.sections import best_first

_LONGEST_INSTRUCTIONS = prompts.READ + prompts.REWORD


def widened(rankings: list[Ranking], state: State, llm: LanguageModel, context: Context) -> Ranking:
    """Keeps as much as the model has room for."""
    read = {each["id"] for each in state.get("documents", []) if each["origin"] == "local"}
    rejected = state.get("rejected") or []  # the search left them out, but they stand in their sections
    ranked = [each for each in best_first(rankings, context.library, read) if each["id"] not in rejected]
    kept = packing.fitting(ranked, room_for_passages(state["question"], _LONGEST_INSTRUCTIONS, llm))
    found, shown = together(rankings), set(map(passage_key, kept))
    for candidate in found.candidates:
        if passage_key(candidate["passage"]) in shown:
            candidate["dropped"] = None
        else:
            candidate["dropped"] = candidate["dropped"] or "no room in the language model's prompt"
    return replace(found, kept=kept) if kept or read else found


def read(state: State, llm: LanguageModel, threshold: float, context: Context) -> tuple[Grade, Update]:
    """One call gives the verdict and the draft. A reply that is neither leaves the flag to the local judge."""
    may_reword = _may_reword(state, context)
    instructions = _LONGEST_INSTRUCTIONS if may_reword else prompts.READ
    draft = write_answer(state["question"], state["passages"], llm, context.show_draft, instructions)
    draft["declined"] = draft["declined"] and not only_seems_to_decline(draft, context.models)
    cited = [] if draft["declined"] or draft["problem"] else cited_in(draft)
    grade = local_grade(state, cited, threshold, context)
    if cited or draft["declined"]:
        grade |= {"success": bool(cited), "by_model": True}
    rewordings = rewordings_in(draft) if may_reword else []
    return grade, {"draft": draft} | ({"rewordings": rewordings} if rewordings else {})


def local_grade(state: State, cited: Sequence[Passage], threshold: float, context: Context) -> Grade:
    """Of the passages that the search ranked best, and those that the model cited. Or of all that the user picked."""
    passages = state["passages"]
    if state.get("picked") is not None and state.get("web_status") != "tried":
        return context.judge.grade(parts_of(state), passages, threshold)
    ranked = [at for at, each in enumerate(passages) if "score" in each][: KEPT * len(parts_of(state))]
    chosen = list(dict.fromkeys([*ranked, *_positions(cited, passages)])) or list(range(len(passages)))[:KEPT]
    grade = context.judge.grade(parts_of(state), [passages[at] for at in chosen], threshold)
    return grade | {"findings": [each | {"passage": chosen[each["passage"]]} for each in grade["findings"]]}


def of_cited(grade: Grade, draft: Draft, passages: Sequence[Passage]) -> Grade:
    """For quoting what the model relied on, however unsure of it the local judge is."""
    cited = _positions(cited_in(draft), passages)
    return grade | {"findings": [each for each in grade["findings"] if each["passage"] in cited], "threshold": 0.0}


def _positions(wanted: Sequence[Passage], passages: Sequence[Passage]) -> list[int]:
    places = {passage_key(each): at for at, each in enumerate(passages)}
    return [places[key] for key in map(passage_key, wanted) if key in places]


def _may_reword(state: State, context: Context) -> bool:
    """Once, before the web, and only if there is more to find and the user has not picked the passages."""
    is_first = state.get("web_status") != "tried" and not state.get("reworded")
    return is_first and state.get("picked") is None and len(state["passages"]) < context.library.passage_count()
