"""A scale or unit that is stated once reaches each row of its table, and its totals."""

import docx
import openpyxl
import pytest

from tests.readers.files import lines, pdf, saved, together
from tests.tables.conftest import desk  # noqa: F401

ROWS = [["Item", "Amount"], ["Wages", "3,150"], ["Fuel", "2,266"], ["Repairs", "410"]]
TABLE = "| Item | Amount |\n|---|---|\n| Wages | 3,150 |\n| Fuel | 2,266 |\n| Repairs | 410 |\n"


def units(extraction):
    return [block.row.get("unit") for block in extraction.blocks if block.row]


def in_word(above):
    document = docx.Document()
    document.add_paragraph(above)
    for row, values in zip(document.add_table(len(ROWS), 2).rows, ROWS, strict=True):
        for cell, value in zip(row.cells, values, strict=True):
            cell.text = value
    return saved(document)


def in_excel(*rows, number_format=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cell in book.active["B"] if number_format else ():
        cell.number_format = number_format
    return saved(book)


def in_pdf(above):
    names, amounts = zip(*ROWS, strict=True)
    years = ["2023", "2,980", "2,410", "388"]
    columns = [lines(*cells, left=72 + 150 * n, top=680) for n, cells in enumerate((names, amounts, years))]
    return pdf(together(lines(above), *columns))


WRITERS = {
    "md": lambda above: f"# Costs\n\n{above}\n\n{TABLE}",
    "html": lambda above: f"<p>{above}<table>" + "".join(f"<tr><td>{a}<td>{b}" for a, b in ROWS),
    "csv": lambda above: f"Costs\n{above}\n\n" + "".join(f'{a},"{b}"\n' for a, b in ROWS),
    "docx": in_word,
    "xlsx": lambda above: in_excel(["Costs"], [None, above], *ROWS),
    "pdf": in_pdf,
}


@pytest.mark.parametrize("kind", WRITERS)
def test_a_scale_above_a_table_reaches_its_rows(read, kind):
    found = read(f"costs.{kind}", WRITERS[kind]("(In thousands of dollars)"))
    assert units(found) == ["In thousands of dollars"] * 3
    assert found.blocks[-1].text.startswith("Item: Repairs | Amount: 410")
    assert found.blocks[-1].text.endswith(" | In thousands of dollars")


@pytest.mark.parametrize(
    ("above", "unit"),
    [
        ("(in millions, except per share data)", "in millions, except per share data"),
        ("(Dollars in thousands)", "Dollars in thousands"),
        ("Costs by kind (£m)", "£m"),
        ("Table 3. Costs, in billions of won", "Costs, in billions of won"),
        ("Costs in EUR million:", "Costs in EUR million"),
        ("$'000", "$'000"),
        ("Costs fell. The amounts below are given in thousands.", "The amounts below are given in thousands"),
        ("All prices in CHF", "All prices in CHF"),
        ("Catch (in tonnes)", "in tonnes"),
        ("(단위: 백만원)", "단위: 백만원"),
        ("비용 현황 [단위 : 천원, %]", "단위 : 천원, %"),
        ("(억 원)", "억 원"),
        ("Our boats are used in thousands of harbours.", None),
        ("Costs rose (by $3 million) last year:", None),
        ("The fleet cost 2 million", None),
        ("Costs (2024, $3,000)", None),
        ("Costs (in brief)", None),
        ("예산은 3천만 원입니다.", None),
    ],
)
def test_only_a_statement_of_scale_counts(read, above, unit):
    assert units(read("costs.md", f"{above}\n\n{TABLE}")) == [unit] * 3


def test_a_scale_may_stand_in_the_heading_the_corner_or_a_note_below(read):
    assert units(read("a.md", f"# Costs ($m)\n\n## North\n\n{TABLE}"))[0] == "$m"
    assert units(read("a.md", TABLE.replace("Item", "£000")))[0] == "£000"
    assert units(read("a.md", TABLE.replace("| Wages", "| Paid: | (In millions) |\n| Wages")))[-1] == "In millions"
    assert units(read("a.md", f"{TABLE}\nNote: all figures in thousands."))[0] == "all figures in thousands"


def test_a_scale_is_its_own_tables_unless_it_is_stated_for_all(read):
    assert units(read("a.md", f"{TABLE}\n(in thousands)\n\n{TABLE}\nStaff\n\n{TABLE}"))[::3] == [
        *(None, "in thousands", None)
    ]
    report = f"# Accounts\n\nAll amounts are in millions.\n\n## A\n\n{TABLE}\n## B\n\n{TABLE}\n# Staff\n\n{TABLE}"
    assert units(read("a.md", report))[::3] == [*["All amounts are in millions"] * 2, None]


def test_a_total_gives_the_scale_and_a_count_does_not(desk):  # noqa: F811
    desk.add("costs.md", WRITERS["md"]("(In thousands of dollars)"))
    total = desk.total().response.partition("\n")[0]
    assert "5,826" in total
    assert "In thousands of dollars" in total
    assert "thousands" not in desk.run(operation="count").response


def test_amounts_that_are_only_shown_in_thousands_are_not_scaled_again(read):
    rows = [["(In thousands)"], ROWS[0], ["Wages", 3_150_000], ["Fuel", 2_266_000]]
    found = read("a.xlsx", in_excel(*rows, number_format="#,##0,"))
    assert found.blocks[-1].text == "Item: Fuel | Amount: 2,266 | In thousands"
    assert units(found) == [None, None]
