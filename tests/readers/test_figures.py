"""The rows that a total is made from: all of them, in their columns, with their exact values."""

import random

import openpyxl
import pytest
import xlwt

from tests.readers.files import odf, records, saved

ROWS = [
    ["Name", "Hours", "Cost", "Fee"],
    ["Ann", 2.8, 1, 100],
    ["Bo", 2.8, 1, None],
    ["Old", 9, 1, 9],
    ["Cy", 3, 1, 70],
]


def as_xlsx():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Now"
    for row in ROWS:
        sheet.append(row)
    for cell in sheet["B"]:
        cell.number_format = "0"
    sheet.merge_cells("D2:D3")
    sheet.row_dimensions[4].hidden = sheet.column_dimensions["C"].hidden = True
    book.create_sheet("Then").append(["Ann", 1])
    book["Then"].sheet_state = "hidden"
    return saved(book)


def as_xls():
    book = xlwt.Workbook()
    sheet, old = book.add_sheet("Now", cell_overwrite_ok=True), book.add_sheet("Then")
    for y, row in enumerate(ROWS):
        for x, value in enumerate(row):
            sheet.write(y, x, value, xlwt.easyxf(num_format_str="0"))
    sheet.write_merge(1, 2, 3, 3, 100)
    old.write(0, 0, "Ann")
    sheet.row(3).hidden = sheet.col(2).hidden = old.visibility = 1
    return saved(book)


def as_ods():
    def cell(value):
        if value is None or isinstance(value, str):
            return f"<table-cell><p>{value}</p></table-cell>" if value else "<covered-table-cell/>"
        spans = f'o:number-rows-spanned="{1 + (value == 100)}"'
        return f'<table-cell o:value="{value}" {spans}><p>{round(value)}</p></table-cell>'

    hidden = ' o:visibility="collapse"'
    rows = "".join(f"<table-row{hidden * (row[0] == 'Old')}>{''.join(map(cell, row))}</table-row>" for row in ROWS)
    columns = f'<table-column o:number-columns-repeated="2"/><table-column{hidden}/>'
    rest = '<table-row o:number-rows-repeated="1048000"><table-cell o:number-columns-repeated="16384"/></table-row>'
    sheets = f'<table o:name="Now">{columns}{rows}{rest}</table><table o:name="Then" o:style-name="h">{rows}</table>'
    return odf("spreadsheet", sheets, '<style o:name="h"><p o:display="false"/></style>')


@pytest.mark.parametrize(("name", "write"), [("a.xlsx", as_xlsx), ("a.xls", as_xls), ("a.ods", as_ods)])
def test_a_workbook_gives_exact_values_and_leaves_out_what_is_hidden(read, name, write):
    found = read(name, write())
    assert [(block.row["cells"], block.row.get("values")) for block in found.blocks] == [
        (["Ann", "3", "100"], [None, "2.8", None]),
        (["Bo", "3", "100"], [None, "2.8", ""]),
        (["Cy", "3", "70"], None),
    ]
    assert found.warnings == [
        "Left out: hidden columns of sheet Now (C).",
        "Left out: hidden rows of sheet Now (4).",
        "Left out: hidden sheets (Then).",
    ]


@pytest.mark.parametrize(
    ("value", "code", "exact"),
    [
        (1200400, "#,##0,", "1200400"),
        (1.125, "General", "1.125"),
        (0.126, "0%", "0.126"),
        (0.12, "0%", None),
        (45356, "yyyy", None),
    ],
)
def test_a_value_is_given_where_its_display_would_mislead(read, value, code, exact):
    book = openpyxl.Workbook()
    book.active.append(["Name", "Amount"])
    book.active.append(["Ann", value])
    book.active["B2"].number_format = code
    assert read("a.xlsx", saved(book)).blocks[0].row.get("values", [None, None])[1] == exact


def test_a_merged_amount_on_a_page_counts_once(read):
    found = read("a.html", "<table><tr><th>Item<th>Cost<tr><td>Desk<td rowspan=2>100<tr><td>Lamp</table>")
    assert [block.row.get("values") for block in found.blocks] == [None, [None, ""]]


@pytest.mark.parametrize("seed", range(30))
def test_empty_rows_and_section_labels_never_end_a_table(read, seed):
    chance = random.Random(seed)
    rows = [
        [f"Firm {chr(65 + n)}", chance.choice(["North", "South"]), chance.choice(["10", "2.5", "7", "pending"])]
        for n in range(12)
    ]
    rows[0][2] = "1"
    gaps = ["", *chance.choices(["", "", "\n", ",,\n", "\n\n", "\nContractors\n"], k=11)]
    found = read(
        "a.csv",
        "Firm,Region,Amount\n" + "".join(gap + ",".join(row) + "\n" for gap, row in zip(gaps, rows, strict=True)),
    )
    assert [[record[name] for name in ("Firm", "Region", "Amount")] for record in records(found)] == rows
    assert len({block.row["table"] for block in found.blocks if block.row}) == 1


@pytest.mark.parametrize(
    ("line", "cells"),
    [
        ("Birch, Inc,North,200", ["Birch, Inc", "North", "200"]),
        ("Birch,North,1,200", ["Birch", "North", "1,200"]),
        ("Birch,North,$1,200,000.50", ["Birch", "North", "$1,200,000.50"]),
        ("Birch,North,200,,", ["Birch", "North", "200"]),
        ('Birch,",200', ["Birch", "North", "200"]),
        ('Birch,",",200', ["Birch", ",", "200"]),
        ("Birch,North", ["Birch", "North", ""]),
        ("Birch,200", ["Birch", "", "200"]),
    ],
)
def test_a_ragged_row_is_mended_where_one_reading_fits(read, line, cells):
    found = read("a.csv", f"Firm,Region,Amount\nAlder,North,900\n{line}\nCedar,South,300\n")
    assert [block.row["cells"] for block in found.blocks] == [
        ["Alder", "North", "900"],
        cells,
        ["Cedar", "South", "300"],
    ]
    assert not found.warnings


def test_a_row_with_two_readings_gives_both_and_is_named(read):
    found = read("a.csv", "Firm,Units,Amount\nAlder,2,900\nBirch,1,200,300\n")
    assert records(found)[1] == {"Firm": "Birch", "Units": "1 or 1,200", "Amount": "200,300 or 300"}
    assert "row 3" in found.warnings[0]


def test_a_comma_among_semicolons_is_ambiguous_until_another_figure_settles_it(read):
    found = read("a.csv", "Item;Weight\nAlder;1,250\nBirch;2,500\n")
    assert (found.blocks[0].text, records(found)[0]["Weight"]) == ("Item: Alder | Weight: 1,250", "1.250 or 1250")
    assert "1,250" in found.warnings[0]
    assert records(read("a.csv", "Item;Weight\nAlder;1,250\nBirch;2,5\n"))[0]["Weight"] == "1,250"
