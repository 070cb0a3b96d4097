import csv
import io
import json

import openpyxl
import pytest

from pipeline.evaluation.cases import MOST_BYTES, MOST_CASES, Case, CasesError, cases_as_csv, read_cases

CASES = [
    Case("How long is the warranty, in all?", "local", ["24 months", "two years"]),
    Case("페루의 수도는 어디인가요?", "web", ["리마"]),
    Case("Who painted Mars?", "none"),
]
CSV = """question,answer,route
"How long is the warranty, in all?",24 months || two years,
페루의 수도는 어디인가요?,리마,web
Who painted Mars?,,none
"""
RECORDS = [{"question": each.question, "answers": each.answers, "route": each.route} for each in CASES]


def workbook(rows):
    """Its first sheet has only a note."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["About these questions"])
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "data",
    [
        CSV.encode(),
        CSV.replace("\n", "\r\n").encode("utf-8-sig"),
        CSV.encode("utf-16"),
        CSV.encode("cp949"),
        f"Questions for March,,\n,,\n{CSV}\n,,\n".encode(),
        CSV.replace(",", ";").replace("; in", ", in").encode(),
        CSV.replace("question,answer,route", "Query, Expected Answer, ROUTE").replace("none", "None").encode(),
        CSV.replace("question,answer,route", "질문,정답,경로").replace("web", "웹").encode(),
        "\n\n".join(map(json.dumps, RECORDS)).encode(),
        json.dumps(RECORDS, indent=2, ensure_ascii=False).encode(),
        workbook([["Questions for March"], [], *([None, *row] for row in csv.reader(CSV.splitlines()))]),
    ],
    ids=range(11),
)
def test_the_same_questions_however_they_are_saved(data):
    assert read_cases(data) == CASES


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (b"", "no questions"),
        (b"question,answer\n", "no questions"),
        (b"How long?,24 months\n", "No header"),
        (b"question,answer\nHow long, then?,24 months\n", "Line 2 has more cells"),
        (b'question,answer\nWhy?,So\n"How long?,24\n', "Line 3 has a stray quotation mark"),
        (b"question,answer\nHow long?,\n", "Line 2 has neither an answer nor a route"),
        (b"question,route\nHow long?,maybe\n", "Use local, web or none"),
        (b"question,answer\n???,24\n", "no words"),
        (b'{"question": "Why?", "answer": "So"}\n{"question": \n', "is not JSON"),
        (b'{"question": "Why?", "answer": {"a": 1}}', "neither text nor a list"),
        (b'{"question": "Why?", "answer": "So", "history": "Hi"}', "history"),
        (b"PK\x03\x04", "damaged"),
        (b"\xd0\xcf\x11\xe0", "old format"),
        (workbook([["question", "answer"], [], ["How long?"]]), "Row 3 of sheet Sheet1 has neither"),
        (workbook([["How long?", "24 months"]]), "No header"),
        (b"question,answer\n" + b"Why?,So\n" * (MOST_CASES + 1), "the limit is"),
        (b" " * (MOST_BYTES + 1), "larger than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_in_doubt_is_refused_with_its_line(data, said):
    with pytest.raises(CasesError, match=said):
        read_cases(data)


def test_a_download_reads_back_and_holds_no_formula():
    cases = [*CASES, Case("=SUM(A1)?", "local", ["-5 °C"]), Case('Is "it"\nso?', None, wrong_answer="@home")]
    written = cases_as_csv(cases)
    assert read_cases(written) == cases
    assert not any(start in written for start in (b'"=', b'"-', b'"@'))
