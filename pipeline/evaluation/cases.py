"""Questions with what is expected of them, read from CSV, a workbook or JSON Lines and written as CSV."""

import csv
import io
import json
import re
import tempfile
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pipeline.errors import GlassragError, ReadError
from pipeline.notes import Note, note
from pipeline.planning.limits import as_history, question_problem
from pipeline.readers.isolation import run_isolated
from pipeline.readers.text.decoding import decode
from pipeline.records import Message, Route, Scope

MOST_BYTES = 20 * 2**20
MOST_CASES = 10_000

_FIELDS = {
    "question": "question questions query prompt q 질문 질의",
    "answer": "answer answers expectedanswer expectedanswers expected expect reference groundtruth"
    " 정답 답 답변 예상답변 기대한답",
    "route": "route expectedroute 경로 기대한경로",
    "wrong answer": "wronganswer 오답",
    "history": "history",
}
_FIELD_OF = {name: meant for meant, names in _FIELDS.items() for name in names.split()}
_ROUTES: dict[str, Route] = {
    **dict.fromkeys(("local", "document", "documents", "문서"), "local"),
    **dict.fromkeys(("web", "웹"), "web"),
    **dict.fromkeys(("none", "noanswer", "없음"), "none"),
}
_FORMULA_START = r"[=+\-@\t\r＝＋－＠]"
_NO_HEADER = note('No header was found. Name one column "question", and another "answer" or "route".')
_HEADER_SEARCH = 30  # lines of titles and notes that may stand above the header


class CasesError(GlassragError):
    pass


@dataclass(frozen=True)
class Case:
    """Any one of `answers` is right. `route` is None where only `wrong_answer`, one to avoid, is known.

    `documents` are those whose words it holds. It is erased with them, and is never sent to the web.
    """

    question: str
    route: Route | None
    answers: list[str] = field(default_factory=list)
    wrong_answer: str = ""
    history: list[Message] = field(default_factory=list)
    scope: Scope | None = None
    documents: list[int] = field(default_factory=list)

    @property
    def expectation(self) -> Note:
        answers = " / ".join(f"“{answer}”" for answer in self.answers) or note("an answer")
        if self.route == "local":
            return note("{answers}, from your documents", answers=answers)
        if self.route == "web":
            return note("{answers}, from the web", answers=answers)
        return note("no answer") if self.route else note("anything but “{answer}”", answer=self.wrong_answer)


def read_cases(data: bytes) -> list[Case]:
    """The content tells the format. Any line that is in doubt refuses the file, so no figure rests on a misreading."""
    if len(data) > MOST_BYTES:
        raise CasesError(note("The file is larger than {limit} MB. Split it.", limit=MOST_BYTES // 2**20))
    cases = [_case(where, record) for where, record in _records(data)]
    if not cases:
        raise CasesError(note("The file has no questions."))
    if len(cases) > MOST_CASES:
        raise CasesError(
            note(
                "The file has {count:,} questions, and the limit is {limit:,}. Split it.",
                count=len(cases),
                limit=MOST_CASES,
            )
        )
    return cases


def cases_as_csv(cases: Sequence[Case]) -> bytes:
    """Reads back with `read_cases`. A follow-up comes after its earlier questions, since there is no history.

    The byte order mark lets Excel show Korean.
    """
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL)
    writer.writerow(["question", "answer", "route", "wrong answer"])
    for case in cases:
        question = " ".join([*(each["content"] for each in case.history if each["role"] == "user"), case.question])
        cells = [question, " || ".join(case.answers), case.route or "", case.wrong_answer]
        writer.writerow([f"'{cell}" if re.match(rf"\s*{_FORMULA_START}", cell) else cell for cell in cells])
    return text.getvalue().encode("utf-8-sig")


def _records(data: bytes) -> Iterator[tuple[Note, Any]]:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise CasesError(note("The workbook has a password or is in the old format. Save it as plain XLSX or CSV."))
    if data.startswith(b"PK\x03\x04"):
        return _workbook_records(data)
    text = unicodedata.normalize("NFC", decode(data)[0] if data.strip() else "").lstrip("\ufeff")
    return _json_records(text) if re.match(r'\s*(?:\[\s*)?\{\s*["\'}]', text) else _csv_records(text)


def _line(number: int) -> Note:
    return note("Line {number}", number=number)


def _plain(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).casefold())


def _json_records(text: str) -> Iterator[tuple[Note, Any]]:
    """One object after another, however they are spread over lines, or one array of them."""
    decoder, position = json.JSONDecoder(), 0
    line, counted = 1, 0
    while start := re.compile(r"\S").search(text, position):
        line, counted = line + text.count("\n", counted, start.start()), start.start()
        try:
            value, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError) as error:
            where, why = _line(getattr(error, "lineno", line)), str(getattr(error, "msg", error))
            raise CasesError(note("{where} is not JSON: {why}.", where=where, why=why)) from error
        if isinstance(value, list):
            yield from ((note("Item {number}", number=number), each) for number, each in enumerate(value, 1))
        else:
            yield _line(line), value


def _csv_records(text: str) -> Iterator[tuple[Note, dict[str, str]]]:
    lines = io.StringIO(text, newline="").readlines()
    if not lines:
        return
    above, separator, header = _header(lines)
    reader = csv.reader(lines[above + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    where = _line(above + 2)
    try:
        for row in reader:
            cells = [re.sub(f"^'(?={_FORMULA_START})", "", cell.strip()) for cell in row]
            if any(cells[len(header) :]):
                raise CasesError(
                    note("{where} has more cells than the header. Put quotation marks around its text.", where=where)
                )
            if any(cells) and cells != header:
                yield where, dict(zip(header, cells, strict=False))
            where = _line(above + reader.line_num + 2)
    except csv.Error as error:
        raise CasesError(
            note('{where} has a stray quotation mark ("), or a cell that is too long.', where=where)
        ) from error


def _workbook_records(data: bytes) -> Iterator[tuple[Note, dict[str, str]]]:
    """Of every sheet that has a header."""
    from pipeline.readers.tables.xlsx import grids  # imports the parsers

    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "questions.xlsx")).write_bytes(data)
        try:
            sheets = run_isolated(grids, path, None)
        except ReadError as error:
            raise CasesError(error.message) from error
    has_header = False
    for sheet, grid in sheets.items():
        header = None
        for number, row in enumerate(grid, 1):
            where = note("Row {number} of sheet {name}", number=number, name=sheet)
            cells = [unicodedata.normalize("NFC", cell).strip() for cell in row]
            if header is None:
                header = _as_header(where, cells) if number <= _HEADER_SEARCH else None
            elif any((record := dict(zip(header, cells, strict=False))).values()) and cells != header:
                yield where, record
        has_header |= header is not None
    if not has_header:
        raise CasesError(_NO_HEADER)


def _header(lines: list[str]) -> tuple[int, str, list[str]]:
    """The header is known by its names, and it shows the separator."""
    for number, line in enumerate(lines[:_HEADER_SEARCH]):
        for separator in ",;\t|":
            cells = next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), [])
            if names := _as_header(_line(number + 1), [each.strip() for each in cells]):
                return number, separator, names
    raise CasesError(_NO_HEADER)


def _as_header(where: Note, names: list[str]) -> list[str] | None:
    known = {_FIELD_OF[_plain(name)] for name in names if _plain(name) in _FIELD_OF}
    if "question" not in known or len(known) < 2:
        return None
    while not names[-1]:
        names = names[:-1]
    if len(set(filter(None, names))) < len(list(filter(None, names))):
        raise CasesError(note("{where} names a column twice.", where=where))
    if {"expectedroute", "기대한경로"} & set(map(_plain, names)):  # downloaded results also have what came of it
        return ["" if _plain(name) in ("route", "경로", "답변") else name for name in names]
    return names


def _case(where: Note, record: Any) -> Case:
    if not isinstance(record, dict):
        raise CasesError(note("{where} is not an object.", where=where))
    given: dict[str, Any] = {}
    for name, value in record.items():
        meant = _FIELD_OF.get(_plain(name))
        if _plain(name) in ("expect", "expected") and _plain(value) in _ROUTES:
            meant = "route"
        if meant and value not in (None, "", []):
            if meant in given:
                raise CasesError(
                    note("{where} gives its {field} twice. Keep one column for it.", where=where, field=meant)
                )
            given[meant] = value
    question = given.get("question")
    if not isinstance(question, str):
        raise CasesError(note("{where} has no question.", where=where))
    if problem := question_problem(question):
        raise CasesError(note("{where}: {problem}", where=where, problem=problem))
    answers, wrong = _answers(where, given.get("answer", [])), str(given.get("wrong answer", ""))
    route = _ROUTES.get(_plain(given.get("route", "local" if answers else "")))
    if route is None and "route" in given:
        named = str(given["route"])[:40]
        raise CasesError(note("{where} has the route {route!r}. Use local, web or none.", where=where, route=named))
    if route is None and not wrong:
        raise CasesError(
            note("{where} has neither an answer nor a route. Give the route none if there is no answer.", where=where)
        )
    return Case(question.strip(), route, answers, wrong, _history(where, given.get("history", [])))


def _answers(where: Note, given: Any) -> list[str]:
    listed = given if isinstance(given, list) else given.split("||") if isinstance(given, str) else [given]
    if not all(isinstance(each, str | int | float) for each in listed):
        raise CasesError(note("{where} has an answer that is neither text nor a list of texts.", where=where))
    return [answer for each in listed if (answer := str(each).strip())]


def _history(where: Note, given: Any) -> list[Message]:
    if (messages := as_history(given)) is None:
        raise CasesError(
            note('{where} has a history that is not a JSON Lines list of {{"role", "content"}}.', where=where)
        )
    return messages
