import random
import textwrap

import pytest

from pipeline.comparing.changes import NotComparable, compare
from pipeline.language.chunking import cut_into_chunks
from pipeline.library.adding.preview import as_passages
from pipeline.records import Block, Extraction
from tests.comparing.leases import NEW, OLD
from tests.fakes import FakeEmbedder
from tests.graph.world import add
from tests.readers.files import lines, pdf

FILLER = ["The parties have read this agreement and accept all of its terms.", "Notices are sent to the office."]


def passages(paragraphs, name="a.txt"):
    chunks = cut_into_chunks(Extraction([Block(each) for each in paragraphs]), FakeEmbedder().count_tokens, limit=40)
    return as_passages(name, chunks)


def changes(old, new, name="b.txt"):
    return compare(passages([*FILLER, *old]), passages([*FILLER, *new], name)).changes


def marked(side):
    return [piece for piece, is_marked in side.pieces() if is_marked]


def test_amounts_dates_and_negations_come_first_with_their_words_marked(session):
    add(session, "old.md", OLD)
    add(session, "new.md", NEW)
    found = session.compare("old.md", "new.md").changes
    assert [(each.kind, each.concerns, marked(each.old), marked(each.new)) for each in found] == [
        ("changed", ["amount"], ["1,200"], ["1,350"]),
        ("changed", ["negation"], [], ["not"]),
        ("changed", ["date"], ["1 March"], ["15 April"]),
        ("changed", [], ["cellar"], ["<b>attic"]),
        ("removed", [], ["5. Parking\n\nOne parking space belongs to the flat."], []),
        ("added", [], [], ["5. Smoking\n\nSmoke outdoors only."]),
    ]
    assert [each.position for each in found] == [0, 1, 3, 2, 4, 5]
    assert found[0].new.source["quote"] == "The rent is $1,350 a month."
    assert found[-1].old.source["source"] == "old.md"


def test_new_numbers_are_no_change_nor_references_that_follow_them_and_a_moved_section_is_one(session):
    title, rent, pets, keys, deposit, parking = OLD.split("## ")
    sections = [parking.replace("5.", "1."), rent.replace("1.", "2."), pets.replace("2.", "3.").replace("n 4", "n 5")]
    sections += [keys.replace("3.", "4."), deposit.replace("4.", "5.")]
    add(session, "old.md", OLD)
    add(session, "new.md", "\n## ".join([title, *sections]))
    comparison = session.compare("old.md", "new.md")
    assert [(each.kind, each.new.text[:10]) for each in comparison.changes] == [("moved", "1. Parking")]
    assert comparison.renumbered == 5


def test_another_format_is_no_change_even_where_a_sentence_runs_over_a_page(session):
    first = "1. The tenant's deposit is kept in a separate account and is returned within thirty days after the"
    last = "Tenancy ends. See the rules (https://example.org/rules) for more."
    add(session, "old.txt", f"{first.replace(chr(39), '’')} {last}\n\n2. The rent is 900 euros.")
    pages = (
        lines(*textwrap.wrap(first, 60)),
        lines("Tenancy ends. See the rules for more.", "2. The rent is 950 euros."),
    )
    session.library.add_upload("new.pdf", pdf(*pages))
    (change,) = session.compare("old.txt", "new.pdf").changes
    assert (marked(change.old)[-1], marked(change.new)[-1], change.new.source["location"]) == ("900", "950", "page 2")
    assert "deposit" not in change.old.text


@pytest.mark.parametrize(
    ("old", "new", "concerns"),
    [
        (["2.5 GB of storage is included."], ["3.5 GB of storage is included."], ["amount"]),
        (["30 Days of notice are given."], ["60 Days of notice are given."], ["amount"]),
        (["The balance is -40 euros."], ["The balance is 40 euros."], ["amount"]),
        (["It costs 5 in May and 7 in June."], ["It costs 7 in May and 5 in June."], ["amount"]),
        (["It takes three witnesses."], ["It takes five witnesses."], ["amount"]),
        (["4. Pay within 4 days."], ["5. Pay within 5 days."], ["amount"]),
        (["Damage is paid under section 4."], ["Damage is paid under section 9."], []),
        (["J. Smith signs for the tenant."], ["R. Smith signs for the tenant."], []),
        (["제5조 제1항에 따라 지급한다."], ["제8조 제1항에 따라 지급한다."], []),
        (["Others may use it."], ["Third parties may use it."], []),
        (["See the terms (https://a.example/1)."], ["See the terms (https://a.example/2)."], []),
        (["2024. 3. 1. 부터 시행한다."], ["2025. 3. 1. 부터 시행한다."], ["date"]),
        (["보증금은 500만 원으로 한다."], ["보증금은 700만 원으로 한다."], ["amount"]),
        (["임차인은 전대할 수 있다."], ["임차인은 전대할 수 없다."], ["negation"]),
    ],
)
def test_a_small_difference_is_never_taken_for_layout(old, new, concerns):
    assert [(each.kind, each.concerns) for each in changes(old, new)] == [("changed", concerns)]


def test_a_list_that_is_renumbered_does_not_hide_a_reference_to_another_section(session):
    add(session, "old.md", f"{OLD}\n4. Sweep the stairs.\n")
    add(session, "new.md", f"{OLD.replace('section 4', 'section 3')}\n3. Sweep the stairs.\n")
    assert [marked(each.new) for each in session.compare("old.md", "new.md").changes] == [["3"]]


def test_korean_spacing_and_renumbered_articles_are_no_change():
    old = ["제3조(차임) 차임은 매월 말일에 지급한다.", "제4조(해지) 제3조를 위반하면 계약을 해지할 수 있다."]
    new = ["제4조(차임) 차임은 매월 말일에 지 급한다.", "제5조(해지) 제4조를 위반하면 계약을 해지 할 수 있다."]
    assert changes(old, new) == []


def test_two_fees_that_change_places_are_changes_and_no_moves():
    def fees(first, second):
        return [
            f"The fee is ${first} a year.",
            "Companies pay as follows.",
            "They get an invoice.",
            f"The fee is ${second} a year.",
        ]

    assert [each.concerns for each in changes(fees(10, 90), fees(90, 10))] == [["amount"], ["amount"]]


def test_a_text_without_paragraphs_is_not_one_clause():
    text = " ".join(f"Rule {number} applies to room {number * 7}." for number in range(400))
    (change,) = changes([text], [text.replace("room 1400.", "room 1401.")])
    assert marked(change.new) == ["1401"] and len(change.new.text) < 2000


@pytest.mark.parametrize("seed", range(40))
def test_every_edit_is_found_and_nothing_else_whatever_is_renumbered_split_or_moved(seed):
    chance = random.Random(seed)
    vocabulary = ["".join(chance.choices("abcdefghiklmnoprstu", k=6)) for _ in range(150)]

    def clause():
        return " ".join(
            f"{' '.join(chance.choices(vocabulary, k=9)).capitalize()}." for _ in range(chance.randint(1, 4))
        )

    old = [clause() for _ in range(30)]
    new, (edited, removed, split) = list(old), chance.sample(range(30), 3)
    new[edited], new[removed] = old[edited].replace(" ", " never ", 1), ""
    new[split] = old[split].replace(" ", "\n\n", 1)
    new.insert(chance.randrange(30), added := clause())
    new.insert(chance.randrange(30), new.pop(chance.randrange(30)))
    numbered = ([f"{n}. {each}" for n, each in enumerate(filter(None, side), 1)] for side in (old, new))
    found = [each for each in changes(*numbered) if each.kind != "moved"]
    assert {(each.kind, (each.new.text or each.old.text).partition(" ")[2]) for each in found} == {
        ("changed", old[edited].replace(" ", " never ", 1)),
        ("removed", old[removed]),
        ("added", added),
    }


def test_a_document_is_not_compared_with_itself_or_with_a_stranger(session):
    with pytest.raises(NotComparable, match="with itself"):
        session.compare("manual.txt", "manual.txt")
    with pytest.raises(NotComparable, match="almost no text in common"):
        session.compare("manual.txt", "gate.txt")
