"""A total is right, or declined with its cause."""

import random
from decimal import Decimal
from statistics import mean, median

import openpyxl
import pytest

from pipeline.library.records import Table
from pipeline.records import Row
from pipeline.tables.computing import compute
from pipeline.tables.doubts import Doubt, NotInTable
from pipeline.tables.plan import Condition, Plan
from pipeline.tables.sheets.sheet import Sheet
from tests.readers.files import saved
from tests.tables.conftest import states, where

TOTALS = ["Total", "Grand total", "Summe", "Gesamt", "Totale", "Итого", "合計", "합계", "Razem", "Amount due", ""]
SUBTOTALS = ["Subtotal", "Zwischensumme", "Sous-total", "소계", "Подытог", ""]
CUSTOMERS = ["Alder", "Birch", "Cedar", "Dune", "Elm", "Total Wine", "Sum Ting", "Average Joe's", "Fir Total Care"]
NORTH = ["North", "North", "North", "north", "North.", "Ｎｏｒｔｈ", "NORTH"]
SPELLINGS = [
    str,
    lambda value: f"${value:,}",
    lambda value: f"{value:,} €".translate(str.maketrans(",.", ".,")),
    lambda value: f"({-value})" if value < 0 else f"{value}",
    lambda value: f"{value:,}".replace(",", "'"),
]


def sheet_of(columns, grid, stored=None):
    rows = [Row(table="", columns=columns, cells=[*cells, *[""] * (len(columns) - len(cells))]) for cells in grid]
    for number, value in (stored or {}).items():
        rows[number]["values"] = [value if name == "Amount" else None for name in columns]
    passages = [{"row": row, "location": f"row {number}"} for number, row in enumerate(rows, 2)]
    return Sheet(Table(1, 1, "ledger.csv", "", columns, len(rows)), passages)


def generated(pick):
    """A ledger in one of the shapes that people keep, with each record's region and amount."""
    spell, has_region, subtotal = pick.choice(SPELLINGS), pick.random() < 0.7, pick.choice([None] * 9 + SUBTOTALS)
    step, most = pick.choice([(Decimal("0.01"), 900_000), (Decimal(1), 3000), (Decimal(10), 60)])
    grid, stored, records = [], {}, []

    def add(customer, region, cell):
        grid.append([customer, region, cell] if has_region else [customer, cell])

    for _ in range(pick.randint(1, 4) if subtotal is None else pick.randint(2, 4)):
        run = [step * pick.randint(-most // 20, most) for _ in range(pick.randint(3, 9))]
        for amount in run:
            is_north, oddity = pick.random() < 0.5, pick.random()
            region = pick.choice(NORTH) if is_north else "South"
            records.append((is_north, amount))
            if oddity < 0.05:  # shown rounded
                stored[len(grid)] = str(amount)
            add(pick.choice(CUSTOMERS), region, spell(round(amount, 0) if oddity < 0.05 else amount))
            if 0.05 < oddity < 0.08:  # merged over two rows
                stored[len(grid)] = ""
                add(pick.choice(CUSTOMERS), region, spell(amount))
            if oddity > 0.97:
                add(pick.choice(CUSTOMERS), "South", pick.choice(["", "pending", "n/a"]))
        if subtotal is not None:
            add(subtotal, "", spell(sum(run)))
    if pick.random() < 0.7:
        add(pick.choice(TOTALS), "", spell(sum(amount for _, amount in records)))
    columns = ["Customer", "Region", "Amount"] if has_region else ["Customer", "Amount"]
    if pick.random() < 0.03:  # an unquoted thousands comma
        columns.append(f"Column {len(columns) + 1}")
        grid.append([*grid[0][:-1], "1", "200"])
        records.append((grid[0][-2] != "South", Decimal(1200)))
    return sheet_of(columns, grid, stored), records


def test_a_figure_equals_an_independent_sum_or_is_declined_and_few_are():
    wrong, declined, tables = [], 0, 1000
    for seed in range(tables):
        sheet, records = generated(random.Random(seed))
        is_filtered = seed % 2 and "Region" in sheet.table.columns and any(is_north for is_north, _ in records)
        north = [Condition(column="Region", values=["North"])] if is_filtered else []
        try:
            (figure,) = compute(Plan(table=1, operation="sum", columns=["Amount"], where=north), sheet).entries
        except Doubt:
            declined += 1
            continue
        if figure.value != sum(amount for is_north, amount in records if is_north or not is_filtered):
            wrong.append(seed)
    assert wrong == []
    assert declined < tables / 10


NORTH_ONLY, BOTH = [where("Region", "North")], [where("Region", "North", "South")]
LARGE = [where("Amount", "100", relation=">")]
SUM = {"operation": "sum", "columns": ["Amount"]}
# Each plan, and what it must give for the amounts of the North, of the South, and of all the rows in their order.
OPERATIONS = {
    "average": ({**SUM, "operation": "average", "where": NORTH_ONLY}, lambda north, south, every: mean(north)),
    "median": ({**SUM, "operation": "median"}, lambda north, south, every: median(every)),
    "top few": ({**SUM, "order": "highest", "limit": 3}, lambda north, south, every: sum(sorted(every)[-3:])),
    "difference": ({**SUM, "where": BOTH, "compare": "difference"}, lambda n, s, every: abs(sum(n) - sum(s))),
    "ratio": ({**SUM, "where": BOTH, "compare": "ratio"}, lambda north, south, every: sum(north) / sum(south)),
    "spread": (
        {"columns": ["Amount"], "order": "highest", "compare": "difference"},
        lambda north, south, every: max(every) - min(every),
    ),
    "share": ({**SUM, "operation": "share", "where": NORTH_ONLY}, lambda n, s, every: 100 * sum(n) / sum(every)),
    "share of a subgroup": (
        {**SUM, "operation": "share", "where": LARGE, "within": NORTH_ONLY},
        lambda north, south, every: 100 * sum(each for each in north if each > 100) / sum(north),
    ),
    "range": (
        {**SUM, "where": [*LARGE, where("Amount", "2000", relation="<=")]},
        lambda north, south, every: sum(each for each in every if 100 < each <= 2000),
    ),
    "top group": (
        {**SUM, "group": "Region", "order": "highest", "limit": 1},
        lambda north, south, every: max(sum(north), sum(south)),
    ),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_every_operation_equals_an_independent_figure_or_is_declined(name):
    (plan, work_out), wrong, given = OPERATIONS[name], [], 0
    for seed in range(200):
        sheet, records = generated(random.Random(seed))
        north, south = ([amount for is_north, amount in records if is_north == side] for side in (True, False))
        if "Region" in sheet.table.columns and north and south:
            try:
                result = compute(Plan(table=1, **plan), sheet)
            except (Doubt, NotInTable):
                continue
            given += 1
            figure = (result.compared or result.entries[0]).value
            wrong += [seed] * (abs(figure - work_out(north, south, [each for _, each in records])) > Decimal("1e-9"))
    assert wrong == []
    assert given > 100


def test_first_last_and_neighbours_are_records_and_never_totals():
    given = 0
    for seed in range(200):
        pick = random.Random(seed)
        amounts = [pick.randint(1000, 90_000) for _ in range(pick.randint(6, 12))]
        names, cut = [f"Payee {letter}" for letter in "ABCDEFGHIJKL"[: len(amounts)]], pick.randint(3, len(amounts) - 3)
        rows = [[name, str(amount)] for name, amount in zip(names, amounts, strict=True)]
        subtotals = [["Subtotal", str(sum(each))] for each in (amounts[:cut], amounts[cut:])]
        sheet = sheet_of(["Customer", "Amount"], [*rows[:cut], subtotals[0], *rows[cut:], subtotals[1]])
        at = pick.randrange(1, len(names) - 1)
        plans = {
            names[0]: {"order": "first", "limit": 1},
            names[-1]: {"order": "last", "limit": 1},
            names[at + 1]: {"where": [where("Customer", names[at])], "step": 1},
            names[at - 1]: {"where": [where("Customer", names[at])], "step": -1},
        }
        for name, plan in plans.items():
            (entry,) = compute(Plan(table=1, **plan), sheet).entries
            given += sheet.label(entry.rows[0]) == name or pytest.fail(f"{seed}: {plan}")
    assert given > 600


@pytest.mark.parametrize(
    ("rows", "total", "named"),
    [
        ("Oak;10,50\nAsh;20,25\nYew;5,00\nSomme;35,75", "35.75", "Left out as totals: “Somme”"),
        ("Yhteensä;177\nOak;100\nAsh;57\nYew;20", "177", "Left out as totals: “Yhteensä”"),
        ("Desk;300\nLamp;45\nRug;25\nSubtotal;370\nTax;74\nTo pay;444", "444", "“Subtotal”, “To pay”"),
        ("Oak;100\nTotal Fitness;40\nAsh;20\nYew;5", "165", "all 4 rows"),
        ("Oak;10\nAsh;20\nYew;30", "60", "“Yew” equals the sum of rows above it, and was counted"),
        ("Oak;3.4\nAsh;3.3\nYew;3.4\nTotal;10", "10.1", "Left out as totals"),
        ("Oak;1\nAsh;1", "2", "Sum of Amount"),
        ("Oak;1\nAsh;0\nYew;1\nElm;1", "3", "all 4 rows"),
        ("Oak;$1.5M\nAsh;$250K", "$1,750,000", "all 2 rows"),
        ("Oak;7\nAsh;pending\nYew;5", "12", "no number in Amount left out: 1"),
    ],
)
def test_a_total_row_is_known_by_its_arithmetic_and_place(desk, rows, total, named):
    desk.add("ledger.csv", f"Payee;Amount\n{rows}")
    outcome = desk.total()
    assert states(outcome.value, total)
    assert named in outcome.response


@pytest.mark.parametrize("last", ["Dune,,3,99", "Dune,,1,1"])
def test_a_last_row_with_a_blank_is_still_a_record(desk, last):
    desk.add("ledger.csv", f"Payee,Region,Boxes,Amount\nOak,North,1,10\nAsh,South,1,25\nYew,North,1,40\n{last}")
    assert states(desk.total().value, 75 + int(last.split(",")[-1]))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Payee;Amount\nOak;$5\nAsh;€7", "mixes units or currencies"),
        ("Payee;Amount\nOak;1.200\nAsh;3.400", "decimal point or a decimal comma"),
        ("Payee;Amount\nOak;5\nAsh;7\nYew;9\nElm;about 10", "not a plain number"),
        ("Payee;Amount\nOak;5 or 6\nAsh;7 or 8", "not a plain number"),
        ("Payee;Amount;Currency\nOak;5;USD\nAsh;7;EUR", "differ in Currency"),
        ("Payee;Amount\nSales;1250\nCosts;410\nGewinn;840", "“Gewinn” may be worked out"),
        ("Day;Paid;Amount\nMon;900;900\nTue;40;860\nWed;15;845", "running balance"),
    ],
)
def test_what_reads_in_two_ways_is_declined_with_its_cause(desk, text, cause):
    desk.add("ledger.csv", text)
    outcome = desk.total()
    assert cause in outcome.response
    assert outcome.citations == []


@pytest.mark.parametrize("slipped", [["Ash", " Inc", "South", "200"], ["Ash", "South", "1", "200"], ["Ash", "200"]])
def test_a_row_whose_cells_have_slipped_stops_a_total(slipped):
    columns = ["Payee", "Region", "Amount", "Column 4"][: max(3, len(slipped))]
    sheet = sheet_of(columns, [["Oak", "North", "900"], slipped, ["Yew", "East", "30"], ["Elm", "East", "7"]])
    with pytest.raises(Doubt, match="row 3 do not line up"):
        compute(Plan(table=1, operation="sum", columns=["Amount"]), sheet)


def test_a_stored_fraction_that_is_shown_as_a_percentage_stays_one():
    sheet = sheet_of(["Name", "Amount"], [["Oak", "12%"], ["Ash", "30%"]], {0: "0.124"})
    assert compute(Plan(table=1, operation="sum", columns=["Amount"]), sheet).entries[0].text == "42.4%"


def test_spellings_that_differ_in_form_are_one_value_and_a_likely_typo_is_named(desk):
    regions = ["North", "north.", "Ｎｏｒｔｈ", "North", "Norht", "South", "C++", "C"]
    desk.add("sales.csv", "Region,Amount\n" + "".join(f"{each},7\n" for each in regions))
    outcome = desk.run(operation="count", where=[where("Region", "North")])
    assert states(outcome.value, 4)
    assert "“Norht”" in outcome.response
    assert states(desk.run(operation="count", where=[where("Region", "C++")]).value, 1)


def test_values_whose_digits_are_parted_otherwise_are_not_one_value():
    days = ["1/11/2024", "11/1/2024", "2024-1-12", "2024-11-2", "1-2", "12", "-12"]
    sheet = sheet_of(["Day", "Amount"], [[day, "7"] for day in days])
    result = compute(Plan(table=1, operation="sum", columns=["Amount"], group="Day"), sheet)
    assert [(entry.name, entry.text) for entry in result.entries] == [(day, "7") for day in days]


def test_a_figure_names_the_rows_that_its_sheet_hides(desk):
    book = openpyxl.Workbook()
    book.active.title = "Fees"
    parts = book.create_sheet("Parts")
    for row in (["Payee", "Amount"], ["Oak", 100], ["Ash", 57], ["Yew", 20]):
        book.active.append(row)
    for row in (["Part", "Stock"], ["Fan", 4], ["Hose", 9]):
        parts.append(row)
    book.active.row_dimensions[3].hidden = True
    desk.library.add_upload("ledger.xlsx", saved(book))
    assert states(desk.total().value, 120)
    assert desk.total().response.endswith("Left out: 1 hidden row.")
    assert "hidden" not in desk.run(number=1, operation="sum", columns=["Stock"]).response


def test_a_cell_whose_decimal_mark_is_unknown_is_given_as_it_is_written(desk):
    desk.add("crates.csv", "Crate,Weight (kg)\nOak,1.200\nAsh,3.400\n")
    outcome = desk.run(columns=["Weight (kg)"], where=[where("Crate", "Oak")])
    assert outcome.response.startswith("Weight (kg): 1.200 kg — Oak")


@pytest.mark.parametrize(
    "text",
    [
        "Fund,Fund name,Amount\n1010,General,5\n2230,Roads,7\n1010,General,9\n2230,Roads,4",
        "Fund,Payee,Amount\n0101,Oak,5\n2230,Ash,7\n4100,Yew,9",
    ],
)
def test_a_code_is_not_an_amount(desk, text):
    desk.add("ledger.csv", text)
    assert "column of amounts" in desk.run(operation="sum", columns=["Fund"]).response
    assert desk.run(operation="sum", columns=["Amount"], where=[where("Fund", "2230")]).value in ("7", "11")
