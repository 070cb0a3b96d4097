"""Decides whether a question is about a table, which one, and whether to compute or decline."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pipeline.answers.checks.quantities import quantities
from pipeline.answers.small_talk import without_pleasantries
from pipeline.answers.tables import vocabulary
from pipeline.answers.tables.computing import compute, title_of
from pipeline.answers.tables.mentions import Mention, Reading, operations_in, read_question, table_names
from pipeline.answers.tables.planning import NotComputed, make_plan
from pipeline.answers.tables.refusal import Refusal
from pipeline.answers.tables.sheet import Sheet
from pipeline.answers.words import content_stems
from pipeline.errors import GlassragError
from pipeline.language.scripts import in_language_of, is_korean
from pipeline.language.sentences import sentences
from pipeline.library.library import Library
from pipeline.library.records import Table
from pipeline.records import Answer, Message, Passage, Scope

_LONGEST_QUESTION = 300  # characters
_HITS = 10
_LEAST_COSINE = 0.5
_MOST_FOLLOW_UPS = 4
_ELLIPSIS = re.compile(
    r"(?i)(?:(?:and |what about |how about )+(?P<english>.{1,60}?)|(?:그럼 |그러면 )?(?P<korean>.{1,20}?)[은는]요?)\??"
)


@dataclass(frozen=True)
class Outcome:
    """An answer without citations declines."""

    answer: Answer
    document_ids: list[int]


def answer_from_tables(question: str, library: Library, scope: Scope | None) -> Outcome | None:
    """None for a question that is not arithmetic over a table."""
    question = " ".join(unicodedata.normalize("NFC", question).split())
    if len(question) > _LONGEST_QUESTION or not operations_in(question) or not (tables := library.tables(scope)):
        return None
    hits = library.passages(number for number, _ in library.keyword_search(question, _HITS, scope))
    readings = [each for each in _readings(question, tables, hits, library) if _is_about_its_table(each)]
    if not readings:
        return _nearest_in_meaning(question, tables, hits, library, scope)
    best = max(map(_rank, readings))
    readings = [each for each in readings if _rank(each) == best]
    if _is_stated_in_prose(readings[0], hits):
        return None
    expired = {each.id: each.valid_until for each in library.documents(scope) if each.expired}
    current = [each for each in readings if each.sheet.table.document_id not in expired]
    try:
        reading = _the_only(current or readings, tables)
        if until := expired.get(reading.sheet.table.document_id):
            raise Refusal(f"it expired on {until}", f"{until}에 만료된 문서입니다")
        answer = compute(make_plan(reading), is_korean(question))
    except NotComputed:
        return None
    except Refusal as refusal:
        return _declined(question, [each.sheet.table for each in current or readings], refusal)
    if passed_over := [each.sheet.table.document for each in readings if each not in current]:
        note = in_language_of(question, "{} also fits, but has expired.", "{} 문서도 해당하지만 만료되었습니다.")
        answer["response"] += f" {note.format(passed_over[0])}"
    return Outcome(answer, [reading.sheet.table.document_id])


def completed_question(query: str, history: Sequence[Message], library: Library, scope: Scope | None) -> str:
    """ "And in the South?" after "What is the total in the North?" is the earlier question with its value changed."""
    fragments: list[str] = []
    earlier = [message["content"] for message in history[-2 * _MOST_FOLLOW_UPS :] if message["role"] == "user"]
    question = query
    while earlier and (short := _ELLIPSIS.fullmatch(question.strip())):
        fragments.insert(0, short["english"] or short["korean"])
        question = without_pleasantries(earlier.pop())
    if not fragments or len(question) > _LONGEST_QUESTION or not operations_in(question):
        return query
    hits = library.passages(number for number, _ in library.keyword_search(question, _HITS, scope))
    readings = [each for each in _readings(question, library.tables(scope), hits, library) if not each.unknown]
    for fragment in fragments if readings else ():
        sheet = max(readings, key=_rank).sheet
        before, change = read_question(question, sheet), read_question(fragment, sheet)
        if change.unknown or not (change.mentions or change.operations) or (change.operations and _fit(change)):
            return query
        replaced = {_role(mention) for mention in change.mentions + change.operations}
        for mention in (each for each in before.mentions + before.operations if _role(each) in replaced):
            question = question[: mention.start] + " " * (mention.end - mention.start) + question[mention.end :]
        question = " ".join(f"{question.rstrip('? ')} {fragment}".split())
    return question if readings else query


def _role(mention: Mention) -> object:
    if mention.names_a_column:
        return "amount" if mention.columns[0].is_measure else mention.columns
    return mention.columns if mention.kind == "value" else mention.kind


def _readings(question: str, tables: list[Table], hits: list[Passage], library: Library) -> list[Reading]:
    """Only tables that share a word with the question are loaded."""
    asked = content_stems(question)
    matched = {(hit["document_id"], hit["row"]["table"]) for hit in hits if hit["row"]}
    hinted = [names for hint, each in vocabulary.HINTS.items() if hint.search(question) for names in each]

    def may_fit(table: Table) -> bool:
        names = " ".join([*table_names(table), *table.columns])
        shares_a_word = asked & content_stems(names) or any(not stem.isascii() and stem in names for stem in asked)
        is_hinted = any(re.search(each, column, re.IGNORECASE) for each in hinted for column in table.columns)
        is_general = vocabulary.ROWS.search(question) or (
            asked & vocabulary.PEOPLE and vocabulary.ABOUT_PEOPLE.search(names)
        )
        return bool(shares_a_word or is_hinted or is_general) or (table.document_id, table.key) in matched

    sheets = [Sheet(table, library.table_rows(table)) for table in tables if table.row_count > 1 and may_fit(table)]
    return [read_question(question, sheet) for sheet in sheets if sheet.passages]


def _fit(reading: Reading) -> int:
    """How many things the question names in this table."""
    return len(reading.of_kind("column", "part", "hint", "value", "table", "rows"))


def _rank(reading: Reading) -> tuple[int, int, int]:
    return -len(reading.unknown), _fit(reading), -len(reading.of_kind("hint"))


def _is_about_its_table(reading: Reading) -> bool:
    """Most of the question must be the table's own words. Such a question is computed or declined, never searched."""
    rest = " ".join(word.text for word in reading.unknown)
    rule = vocabulary.ABOUT_A_RULE.search(reading.question)
    if not reading.operations or (rule and not any(m.start <= rule.start() < m.end for m in reading.mentions)):
        return False
    if not reading.unknown:
        return bool(_fit(reading) or content_stems(reading.question) & vocabulary.PEOPLE)
    if _names_one_row(reading):
        return False
    named = _fit(reading) + len(reading.of_kind("period", "number"))
    unknown = len(content_stems(rest))
    is_anchored = reading.of_kind("table", "rows") or _counts_by_a_state(reading) or _names_its_subject(reading)
    return _fit(reading) > 0 and (named > unknown or (named == unknown and bool(is_anchored)))


def _names_one_row(reading: Reading) -> bool:
    values = reading.of_kind("value")
    rows = range(len(reading.sheet.passages))
    return bool(values) and sum(all(v.columns[0].cells[row] == v.label for v in values) for row in rows) == 1


def _counts_by_a_state(reading: Reading) -> bool:
    """ "How many tickets are open?", of a table that nowhere says that its rows are tickets."""
    is_count = reading.operations[0].label == "count"
    return is_count and any(not reading.text(value)[0].isupper() for value in reading.of_kind("value"))


def _names_its_subject(reading: Reading) -> bool:
    return any(column.is_identifier for each in reading.of_kind("part") for column in each.columns)


def _is_stated_in_prose(reading: Reading, hits: list[Passage]) -> bool:
    """A sentence with a number, that has more of the question's words than the table has, answers better."""
    asked = content_stems(reading.question) - content_stems("many much number") - vocabulary.FILLER
    counts = reading.operations[0].label == "count"
    needed = len(asked) if not reading.unknown else len(asked) - len(reading.unknown) + counts
    if not reading.unknown and (counts or reading.of_kind("table", "rows")):
        return False
    return any(
        len(asked & content_stems(f"{hit['heading']} {sentence}")) >= needed and quantities(sentence)
        for hit in hits
        if not hit["row"]
        for sentence in sentences(hit["text"])
    )


def _the_only(readings: list[Reading], tables: list[Table]) -> Reading:
    if len(readings) > 1:
        raise Refusal("more than one table fits, so please name one", "맞는 표가 여럿이니 하나를 지정해 주세요")
    table = readings[0].sheet.table
    following = next((each for each in tables if each.id > table.id and each.document_id == table.document_id), None)
    if following and following.columns == [f"Column {number}" for number in range(1, len(table.columns) + 1)]:
        raise Refusal("the table seems to go on without its header", "표가 머리글 없이 이어지는 것 같습니다")
    return readings[0]


def _nearest_in_meaning(
    question: str, tables: list[Table], hits: list[Passage], library: Library, scope: Scope | None
) -> Outcome | None:
    """Declines a question in other words or another language than its table's, which a search would guess at."""
    if vocabulary.ABOUT_A_RULE.search(question) or any(hit["row"] for hit in hits):
        return None
    close: list[int] = []
    with suppress(GlassragError):  # the search that follows reports an outage
        close = [number for number, cosine in library.vector_search(question, 3, scope) if cosine >= _LEAST_COSINE]
    found = {(each["document_id"], each["row"] and each["row"]["table"]) for each in library.passages(close)}
    table = next((each for each in tables if found == {(each.document_id, each.key)}), None)
    if table is None or len(close) < 3:
        return None
    return _declined(question, [table], Refusal("its words are not the table's", "질문의 낱말이 표에 없습니다"))


def _declined(question: str, tables: list[Table], refusal: Refusal) -> Outcome:
    titles = ", ".join(title_of(table) for table in tables[:5])
    columns = ", ".join(tables[0].columns[:15])
    response = in_language_of(
        question,
        f"I did not compute this from {titles}: {refusal.english}. I do not guess from a few rows. I can count rows, "
        f"or give the total, average, highest or lowest of a column, if you use the table's words ({columns}).",
        f"{titles}에서 계산하지 않았습니다. {refusal.korean}. 일부 행만 보고 추측하지는 않습니다. "
        f"표의 열 이름({columns})과 값으로 물으시면 개수, 합계, 평균, 최댓값, 최솟값을 계산합니다.",
    )
    return Outcome(Answer(response=response, citations=[]), list({table.document_id for table in tables[:5]}))
