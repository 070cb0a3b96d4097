import random
import re
from decimal import Decimal

import pytest

from pipeline.tables.single_rows import why_not_from_rows
from tests.answers import kept_tables, table_cases
from tests.answers.sample_tables import FILES, SALES
from tests.answers.shelf import shelf_of


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    with shelf_of(tmp_path_factory.mktemp("office"), FILES) as opened:
        yield opened


def states(answer, figure):
    """In the result itself, not in the sentence that says how many rows it comes from."""
    result = re.split(r"Computed from|\S+의 전체", answer["response"])[0]
    if isinstance(figure, str):
        return bool(re.search(rf"(?<![\d,.]){re.escape(figure)}(?![,.]?\d)", result))
    return any(abs(float(n.replace(",", "")) - figure) < 0.006 for n in re.findall(r"\d[\d,]*(?:\.\d+)?", result))


def outcome(answer, expected):
    if answer is None:
        return kept_tables.SEARCHED
    if answer["route"] == "none":
        return kept_tables.DECLINED
    return expected if states(answer, expected) else answer["response"]


@pytest.mark.parametrize(("question", "figure"), table_cases.COMPUTED.items())
def test_a_figure_is_computed_from_every_row(office, question, figure):
    assert outcome(office.ask(question), figure) == figure


@pytest.mark.parametrize("question", table_cases.DECLINED)
def test_what_cannot_be_computed_for_certain_is_declined(office, question):
    answer = office.ask(question)
    assert (answer["route"], answer["citations"]) == ("none", [])
    assert re.search("I do not guess|추측하지는 않습니다", answer["response"])


@pytest.mark.parametrize("question", table_cases.SEARCHED)
def test_an_ordinary_question_is_left_to_the_search(office, question):
    assert office.ask(question) is None


@pytest.mark.parametrize("name", kept_tables.KEPT)
def test_tables_as_people_keep_them(shelf, name):
    text, cases = kept_tables.KEPT[name]
    shelf.add(name, text)
    assert {question: outcome(shelf.ask(question), expected) for question, expected in cases.items()} == cases


@pytest.mark.parametrize("seed", range(6))
def test_a_total_is_the_same_however_it_is_spelled_and_whatever_sums_the_table_has(shelf, seed):
    pick = random.Random(seed)
    spell = [
        lambda value: f"${value:,}",
        lambda value: f"{value:,} €".translate(str.maketrans(",.", ".,")),
        lambda value: f"({-value})" if value < 0 else f"{value}",
    ][seed % 3]
    lines, values = ["Payee;Category;Amount"], []
    for group in ("Food", "Rent", "Travel"):
        run = [Decimal(pick.randint(-9_000, 900_000)).scaleb(-2) for _ in range(pick.randint(2, 40))]
        lines += [f"Shop {pick.randrange(9)};{group};{spell(value)}" for value in run]
        lines += pick.choice([[], [f"Subtotal;;{spell(sum(run))}"], [f";{group} total;{spell(sum(run))}"]])
        values += run
    lines += [f"{pick.choice(['Grand total', '합계', '', 'Gesamt'])};;{spell(sum(values))}"]
    shelf.add("ledger.csv", "\n".join(lines))
    assert states(shelf.ask("What is the total amount?"), f"{sum(values):,}")
    assert states(shelf.ask("How many rows are there?"), len(values))


def test_a_row_that_equals_a_sum_by_chance_is_kept(shelf):
    shelf.add("ledger.csv", "Payee,Category,Amount\nA,Food,10\nB,Food,5\nC,,15\nD,Rent,70\nE,Rent,1\n")
    assert states(shelf.ask("What is the total amount?"), 101)


@pytest.mark.parametrize(
    ("cells", "said"),
    [
        (["$5", "€7"], "mixes units or currencies"),
        (["1.200", "3.400"], "decimal point or a decimal comma"),
        (["5", "7", "9", "about 10"], "not a plain number"),
    ],
)
def test_a_column_that_reads_in_two_ways_is_declined(shelf, cells, said):
    shelf.add("ledger.csv", "Payee;Amount\n" + "".join(f"Shop {n};{cell}\n" for n, cell in enumerate(cells)))
    assert said in shelf.ask("What is the total amount?")["response"]


def test_a_short_follow_up_changes_one_condition(office):
    answer = office.ask("And in the South?", "What is the total revenue in the North?", "…")
    assert states(answer, sum(table_cases.cells(SALES, "Revenue", Region="South")))


def test_two_fitting_tables_need_a_name_or_a_scope_and_an_expired_one_is_passed_over(shelf):
    shelf.add("shop.csv", "Item,Amount\nTea,1\nJam,2\n")
    shelf.add("cafe.csv", "Item,Amount\nTea,10\nJam,20\n")
    assert "more than one table" in shelf.ask("What is the total amount?")["response"]
    assert states(shelf.ask("What is the total amount in cafe.csv?"), 30)
    assert states(shelf.ask("What is the total amount?", scope={"documents": ["shop.csv"]}), 3)
    shelf.library.edit(["shop.csv"], {"valid_until": "2001-01-01"})
    answer = shelf.ask("What is the total amount?")
    assert states(answer, 30)
    assert "shop.csv also fits, but has expired" in answer["response"]


def test_a_long_table_is_loaded_only_for_a_question_about_it_and_again_once_edited(shelf, monkeypatch):
    rows = "Order ID,Region,Days\n" + "".join(f"A-{n},{'North' if n < 1190 else 'South'},2\n" for n in range(1200))
    shelf.add("orders.csv", rows)
    limits, table_rows = [], shelf.library.table_rows

    def watched(table, limit=None):
        limits.append(limit)
        return table_rows(table, limit)

    monkeypatch.setattr(shelf.library, "table_rows", watched)
    for question in ("How many days of sick leave are there?", "What is the maximum days of A-1100?"):
        assert shelf.ask(question) is None
    assert None not in limits
    assert states(shelf.ask("How many orders are in the South?"), 10)
    assert limits.count(None) == 1
    shelf.library.add_upload("orders.csv", f"{rows}A-9999,South,2\n".encode(), clash="replace")
    assert states(shelf.ask("How many orders are in the South?"), 11)


@pytest.mark.parametrize(
    ("question", "declined"),
    [
        ("Which valve is the cheapest?", True),
        ("How many valves do we have?", True),
        ("부품은 모두 몇 개인가요?", True),
        ("What is the maximum pressure of the ball valve?", False),
        ("How many X-201 are left?", False),
        ("볼 밸브의 최대 압력은?", False),
        ("Who supplies valves?", False),
    ],
)
def test_one_searched_row_does_not_answer_for_all(shelf, question, declined):
    shelf.add("parts.csv", kept_tables.KEPT["parts.csv"][0])
    rows = shelf.library.document_passages("parts.csv")
    assert bool(why_not_from_rows(question, rows, rows[0])) == declined
