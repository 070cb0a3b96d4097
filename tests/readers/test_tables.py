"""CSV files and workbooks."""

import csv
import datetime
import io

import openpyxl
import pytest
import xlsxwriter
import xlwt
from hypothesis import given, settings
from hypothesis import strategies as st
from msoffcrypto.format.ooxml import OOXMLFile

from pipeline.errors import ReadError
from pipeline.readers.outline import Outline
from pipeline.readers.source import LockedError, Source
from pipeline.readers.tables.cell_formats import shown
from pipeline.readers.tables.rows import add_table
from tests.readers.files import placed, records, saved, texts

TABLE = [["부품", "Price", "City"], ["필터, 대형", "1,5", "대전"], ["Fan", "68", "Rotterdam"]]
RECORDS = [dict(zip(TABLE[0], row, strict=True)) for row in TABLE[1:]]


def as_csv(rows, **options):
    file = io.StringIO()
    csv.writer(file, **options).writerows(rows)
    return file.getvalue()


def as_xlsx(rows, merged=()):
    book = openpyxl.Workbook()
    book.active.title = "Sales"
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    return saved(book)


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_any_separator_and_encoding_gives_the_same_rows(read, separator, encoding):
    assert records(read("parts.CSV", as_csv(TABLE, delimiter=separator).encode(encoding))) == RECORDS


@pytest.mark.parametrize(("name", "write"), [("a.csv", as_csv), ("a.xlsx", as_xlsx)])
@pytest.mark.parametrize(
    "rows",
    [
        [["Parts list"], [], *TABLE],
        [["Parts list", "", ""], *TABLE],
        [["Exported", "2024-03-01"], [], *TABLE],
        [TABLE[0], [], TABLE[1], ["", "", ""], TABLE[2]],
        [[], *(["", *row] for row in TABLE)],
        [*TABLE[:2], TABLE[0], TABLE[2]],
        [*TABLE, [], ["Prices include tax."]],
    ],
    ids=["title", "padded title", "note", "empty rows", "offset", "repeated header", "footnote"],
)
def test_what_surrounds_a_table_changes_no_row_and_is_not_lost(read, name, write, rows):
    found = read(name, write(rows))
    assert records(found) == RECORDS
    assert all(cell in found.text for row in rows for cell in row)


def test_a_row_knows_its_sheet_number_and_title(read):
    block = read("a.xlsx", as_xlsx([["Parts list"], [], *TABLE])).blocks[-1]
    assert (block.location, block.heading) == ("Sales, row 5", "Parts list")
    assert block.text == "부품: Fan | Price: 68 | City: Rotterdam"


def test_merged_cells_give_their_value_to_every_row_and_column(read):
    rows = [
        ["Region", "City", "Sales", None],
        [None, None, "Units", "Value"],
        ["North", "Oslo", 1, 2],
        [None, "Bodø", 3, 4],
    ]
    found = read("a.xlsx", as_xlsx(rows, ["A1:A2", "B1:B2", "C1:D1", "A3:A4"]))
    assert records(found)[1] == {"Region": "North", "City": "Bodø", "Sales Units": "3", "Sales Value": "4"}


def test_a_label_above_repeated_names_covers_its_group(read):
    found = read("a.csv", "Region,2023,,2024,\n,Q1,Q2,Q1,Q2\nNorth,1,2,3,4\n")
    assert texts(found) == ["Region: North | 2023 Q1: 1 | 2023 Q2: 2 | 2024 Q1: 3 | 2024 Q2: 4"]


def test_a_row_of_units_joins_the_header(read):
    assert records(read("a.csv", "Part,Weight\n,kg\nFan,2\n")) == [{"Part": "Fan", "Weight kg": "2"}]


def test_two_tables_on_a_sheet_keep_their_own_names(read):
    found = read("a.xlsx", as_xlsx([["Part", "Price"], ["Fan", 68], [], ["City", "Staff"], ["Daejeon", 12]]))
    assert records(found) == [{"Part": "Fan", "Price": "68"}, {"City": "Daejeon", "Staff": "12"}]
    assert len({block.row["table"] for block in found.blocks}) == 2


def test_a_stray_quotation_mark_is_refused_with_its_line(read):
    with pytest.raises(ReadError, match="line 2"):
        read("a.csv", 'Part,Price\n"Fan,68\nFilter,39\n')


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.lists(st.sampled_from(["", "", "w", "w", "9", "w:", "same"]), max_size=5), max_size=8), st.booleans()
)
def test_no_cell_of_any_grid_is_lost(kinds, on_a_sheet):
    grid = [
        [kind.replace("w", f"word{y}x{x}").replace("9", f"9{y}{x}") for x, kind in enumerate(row)]
        for y, row in enumerate(kinds)
    ]
    outline = Outline(Source(None))
    add_table(outline, grid, sheet="Sheet" if on_a_sheet else None)
    text = outline.finish().text
    assert [cell for row in grid for cell in row if cell.rstrip(":") not in text] == []


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (2022.0, "General", "2022"),
        (0.1 + 0.2, "", "0.3"),
        (1234.5, '"$"#,##0.00', "$1,234.50"),
        (-1234.5, "#,##0;[Red](#,##0)", "-1,235"),
        (50000, '#,##0"원"', "50,000원"),
        (9.9, "0.00\\ [$€-407]", "9.90 €"),
        (0.125, "0.0%", "12.5%"),
        (501, "00000", "00501"),
        (12000, "0.00E+00", "1.20E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (45356, "m/d/yy", "2024-03-05"),
        (45356, "d mmmm yyyy", "5 March 2024"),
        (45356, 'yyyy"년" m"월" d"일" aaaa', "2024년 3월 5일 화요일"),
        (45356.5625, "dd.mm.yyyy h:mm AM/PM", "2024-03-05 1:30 PM"),
        (1.5, "[h]:mm", "36:00"),
    ],
)
def test_a_number_is_given_as_its_format_shows_it(value, code, text):
    assert shown(value, code) == text


@pytest.mark.parametrize("date_1904", [False, True])
def test_a_workbook_gives_dates_results_comments_and_text_boxes(read, date_1904):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"date_1904": date_1904}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["Due", "Total", "Paid"])
        sheet.write_datetime(1, 0, datetime.date(2024, 3, 5), book.add_format({"num_format": 14}))
        sheet.write_formula(1, 1, "=6*7", None, 42)
        sheet.write_boolean(1, 2, True)
        sheet.write_comment("B2", "Checked twice")
        sheet.insert_textbox("E5", "Prices include tax")
    found = read("a.xlsx", file.getvalue())
    assert texts(found) == [
        "Due: 2024-03-05 | Total: 42 | Paid: TRUE | Comment on “Total: 42”: Checked twice",
        "Prices include tax",
    ]


def test_a_formula_with_no_saved_result_is_named_and_not_shown(read):
    found = read("a.xlsx", as_xlsx([["Part", "Price"], ["Fan", "=6*7"]]))
    assert "6*7" not in found.text
    assert "sheet Sales (B2)" in found.warnings[0]


def test_an_old_workbook_gives_dates_and_merged_titles(read):
    book = xlwt.Workbook()
    sheet = book.add_sheet("매출")
    sheet.write_merge(0, 0, 0, 1, "Deliveries")
    sheet.write(1, 0, "Due")
    sheet.write(1, 1, "Count")
    sheet.write(2, 0, datetime.date(2024, 3, 5), xlwt.easyxf(num_format_str="M/D/YY"))
    sheet.write(2, 1, 3)
    assert placed(read("a.xls", saved(book))) == [("매출", "Deliveries"), ("매출, row 3", "Due: 2024-03-05 | Count: 3")]


def test_exports_that_only_call_themselves_xls_are_read(read):
    page = "<table>" + "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in TABLE)
    for content in (as_xlsx(TABLE), as_csv(TABLE, delimiter="\t"), page):
        assert records(read("export.xls", content)) == RECORDS


def test_a_locked_workbook_opens_only_with_its_password(read):
    locked = io.BytesIO()
    OOXMLFile(io.BytesIO(as_xlsx(TABLE))).encrypt("right", locked)
    assert records(read("a.xlsx", locked.getvalue(), "right")) == RECORDS
    for password, cause in ((None, "protected by a password"), ("other", "password is wrong")):
        with pytest.raises(LockedError, match=cause):
            read("a.xlsx", locked.getvalue(), password)
