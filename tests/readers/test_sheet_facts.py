"""What a figure worked out from a sheet needs to know of it."""

import openpyxl

from tests.readers.files import saved, unzipped, zipped

PIVOT_LINK = (
    '<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="p" '
    'Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/pivotTable" Target="../pivot.xml"/>'
    "</Relationships>"
)


def workbook():
    book = openpyxl.Workbook()
    book.active.title = "Fees"
    for row in (["Payee", "Amount"], ["Oak", 100], ["Ash", 57], ["Yew", 20], ["Oak", 3]):
        book.active.append(row)
    summary = book.create_sheet("Summary")
    for row in (["Row Labels", "Sum of Amount"], ["Oak", 103], ["Yew", 20]):
        summary.append(row)
    return book


def marked(extraction, key):
    return [(each.location, each.row[key]) for each in extraction.blocks if each.row and key in each.row]


def test_a_tables_first_row_counts_the_filled_rows_that_its_sheet_hides(read):
    book = workbook()
    for number in (3, 9):
        book.active.row_dimensions[number].hidden = True
    assert marked(read("fees.xlsx", saved(book)), "hidden") == [("Fees, row 2", 1)]


def test_a_pivot_table_is_known_from_the_workbook_and_not_from_its_words(read):
    parts = unzipped(saved(workbook()))
    assert marked(read("plain.xlsx", zipped(parts)), "pivot") == []
    parts["xl/worksheets/_rels/sheet2.xml.rels"] = PIVOT_LINK
    parts["xl/pivot.xml"] = '<pivotTableDefinition><location ref="A1:B3"/></pivotTableDefinition>'
    assert marked(read("pivot.xlsx", zipped(parts)), "pivot") == [("Summary, row 2", True)]
