"""Decides whether a question is about a table, which one, and whether to compute or decline."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from operator import countOf

from pipeline.answers.checks.quantities import CODE, quantities
from pipeline.answers.small_talk import without_pleasantries
from pipeline.language.scripts import in_language_of
from pipeline.language.sentences import sentences
from pipeline.language.words import content_stems
from pipeline.library.library import Library
from pipeline.library.records import Table
from pipeline.records import Answer, Message, Passage, Scope
from pipeline.tables import vocabulary
from pipeline.tables.computing import compute, title_of
from pipeline.tables.loading import readings_of
from pipeline.tables.mentions import Mention, Reading, operations_in, read_question
from pipeline.tables.planning import NotComputed, make_plan
from pipeline.tables.refusal import Refusal
from pipeline.tables.sense import check_sense

_LONGEST_QUESTION = 300  # characters
_HITS = 10
_MOST_FOLLOW_UPS = 4
_OF_ALL_ROWS = re.compile(r"(?i)\b(?:in total|altogether|the (?:most|least)\W*$)|합계|총액|총 얼마")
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
    if _is_about_a_rule(question, tables):
        return None
    hits = library.passages(number for number, _ in library.keyword_search(question, _HITS, scope))
    readings = readings_of(question, tables, hits, library, _is_about_its_table)
    if not readings:
        return None
    best = max(map(_rank, readings))
    readings = [each for each in readings if _rank(each) == best]
    if _is_a_lookup(readings[0]):
        return None
    names_its_rows = readings[0].operations[0].label == "count" or readings[0].of_kind("table", "rows")
    if not names_its_rows and _is_stated_in_prose(readings[0], hits, spare=0):
        return None
    expired = {each.id: each.valid_until for each in library.documents(scope) if each.expired}
    current = [each for each in readings if each.sheet.table.document_id not in expired]
    try:
        reading = _the_only(current or readings, tables)
        if until := expired.get(reading.sheet.table.document_id):
            raise Refusal(f"it expired on {until}", f"{until}에 만료된 문서입니다")
        plan = make_plan(reading)
        check_sense(reading, plan)
        answer = compute(plan, question)
    except NotComputed:
        return None
    except Refusal as refusal:
        counts_in_one_row = readings[0].operations[0].label == "count" and _names_one_row(readings[0])
        if counts_in_one_row or _is_stated_in_prose(readings[0], hits, spare=bool(readings[0].unknown)):
            return None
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
    readings = readings_of(question, library.tables(scope), hits, library, lambda reading: not reading.unknown)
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


def _fit(reading: Reading) -> int:
    """How many things the question names in this table."""
    named = reading.of_kind("column", "part", "hint", "value", "table", "rows")
    return len([each for each in named if each.kind != "column" or each.label.lower() != "total"] or named)


def _rank(reading: Reading) -> tuple[int, int, int]:
    return -len(reading.unknown), _fit(reading), -len(reading.of_kind("hint"))


def _is_about_a_rule(question: str, tables: list[Table]) -> bool:
    """Unless the word that says so is a column's, as in "the highest credit limit"."""
    rule = vocabulary.ABOUT_A_RULE.search(question)
    if rule is None:
        return False
    words = re.compile(rf"(?i)\b{re.escape(rule[0])}\b")
    return not any(words.search(" | ".join(table.columns)) for table in tables)


def _is_about_its_table(reading: Reading) -> bool:
    """Most of the question must be the table's own words. Such a question is computed or declined, never searched."""
    if not reading.operations:
        return False
    if not reading.unknown:
        return bool(_fit(reading) or content_stems(reading.question) & vocabulary.PEOPLE)
    named = _fit(reading) + len(reading.of_kind("period", "number"))
    unknown = len(content_stems(" ".join(word.text for word in reading.unknown)))
    is_anchored = (
        reading.of_kind("table", "rows")
        or _OF_ALL_ROWS.search(reading.question)
        or _counts_by_a_state(reading)
        or _names_its_subject(reading)
    )
    return _fit(reading) > 0 and (named > unknown or (named == unknown and bool(is_anchored)))


def _is_a_lookup(reading: Reading) -> bool:
    """Whether one row or one sentence answers it: "the maximum pressure of X-203", "how many days of sick leave"."""
    operations = {each.label for each in reading.operations}
    if reading.unknown or reading.unsupported:
        amounts = [each for each in reading.mentions if each.names_a_column and each.columns[0].is_measure]
        if operations == {"count"} and amounts and not reading.of_kind("value", "period", "number"):
            return True
        left = reading.unknown + reading.unsupported
        if any(code.start() <= word.start < code.end() for code in CODE.finditer(reading.question) for word in left):
            return True
    elif operations <= {"count", "sum"} and not reading.of_kind("number"):
        return False
    return _names_one_row(reading)


def _names_one_row(reading: Reading) -> bool:
    counts = any(each.label == "count" for each in reading.operations)
    wanted = [(each.columns[0], each.label) for each in reading.of_kind("value") if not reading.marked("not")]
    wanted += [
        (column, each.label.lstrip("#"))
        for each in reading.of_kind("number")
        for column in reading.sheet.columns
        if each.relation == "=" and column.is_identifier and not counts
    ][:1]
    if not wanted or any(reading.sheet.names_groups_once(column) for column, _ in wanted):
        return False
    rows = zip(*(column.cells for column, _ in wanted), strict=True)
    return countOf(rows, tuple(cell for _, cell in wanted)) == 1


def _counts_by_a_state(reading: Reading) -> bool:
    """ "How many tickets are open?", of a table that nowhere says that its rows are tickets."""
    return reading.operations[0].label == "count" and any(
        re.search(r"(?i)\b(?:are|were|not|still) $", reading.question[: value.start])
        or reading.question.startswith(("된", "인", "한"), value.end)
        or (value.start == reading.operations[0].end + 1 and reading.text(value).islower())
        for value in reading.of_kind("value")
    )


def _names_its_subject(reading: Reading) -> bool:
    """The "orders" of a column "Order ID", or the "students" that are counted in a first column "Student"."""
    counted = [each for each in reading.of_kind("column") if reading.question[: each.start].lower() == "how many "]
    return any(each.columns[0] is reading.sheet.columns[0] for each in counted) or any(
        column.is_identifier for each in reading.of_kind("part") for column in each.columns
    )


def _is_stated_in_prose(reading: Reading, hits: list[Passage], spare: int) -> bool:
    """Whether a sentence with a number has all of the question's words, or all but `spare` of them."""
    asked = content_stems(reading.question) - content_stems("many much number") - vocabulary.FILLER
    return any(
        len(asked & content_stems(f"{hit['heading']} {sentence}")) >= max(len(asked) - spare, min(2, len(asked)))
        and quantities(sentence)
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
