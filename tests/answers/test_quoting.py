"""What is quoted, given what the judge chose."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.answers.layout import followed_by, laid_out
from pipeline.answers.quoting import quote_answer
from pipeline.judging.trained import TrainedJudge
from pipeline.language.chunking import cut_into_chunks
from pipeline.language.passages import cite
from pipeline.language.question import Question
from pipeline.records import Block, Extraction
from tests.fakes import FakeModels
from tests.graph.world import add, say

WORDS = ["The", "pump", "weighs", "X-203", "4 kg", "[2]", "펌프는", "\n", "\n\n•", "\n\n1.", ".", ":", "?"]
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=30).map(" ".join).map(str.strip).filter(bool)
ITEMS = [
    f"Bring item {number}, which the front desk checks against the long list from last spring" for number in range(14)
]


def web_passage(text, number, trust):
    (chunk,) = cut_into_chunks(Extraction([Block(text)]), lambda texts: [1] * len(texts))
    labels = dict.fromkeys(("document_id", "page", "row", "date", "valid_until", "fetched_at"))
    names = {"source": f"{number}.txt", "title": "", "heading": "", "location": ""}
    return {"id": number, "origin": "web", "text": chunk.text, "trust": trust, **labels, **names}


@settings(derandomize=True, max_examples=150, deadline=None)
@given(TEXTS, st.lists(st.tuples(TEXTS, st.sampled_from(["low", "normal", "high"])), min_size=1, max_size=4))
def test_every_mark_is_a_citation_and_every_quote_a_slice_of_its_passage(question, texts):
    question = Question(question)
    passages = [web_passage(text, number, trust) for number, (text, trust) in enumerate(texts)]
    grade = TrainedJudge(FakeModels()).grade([question], passages, 0.5)
    assert grade["success"] == (grade["confidence"] >= 0.5)
    answer = quote_answer([question], passages, grade | {"by_hand": not grade["success"]}, None, "en")
    citations = answer["citations"]
    assert re.findall(r"\[(\d+)\]", answer["response"]) == [str(number + 1) for number in range(len(citations))]
    assert all(each["quote"] and each["quote"] in each["passage"]["text"] for each in citations)
    assert all(each.get("direct", "") in each["quote"] for each in citations)
    assert citations[0]["passage"] == cite(passages[grade["findings"][0]["passage"]])["passage"]


def test_an_index_is_quoted_as_it_stands_and_a_footnote_is_no_citation():
    quoted = laid_out([cite(web_passage("Read argv[1] and grid2[0][1], as Knuth [2] says.[3]", 0, "low"))])
    assert followed_by(quoted, quoted)["response"].endswith("Read argv[1] and grid2[0][1], as Knuth (2) says.(3) [2]")


@pytest.fixture
def ask(session):
    def ask(text, question, name="guide.md"):
        add(session, name, text)
        return session.ask(question, web_mode="off")

    return ask


def test_a_fact_gets_its_sentence_under_its_heading(ask):
    turn = ask(
        "# House\n\n## Bins\n\nWelcome in. Glass goes out on Friday. Park in the lane.", "When does glass go out?"
    )
    assert turn.response == "Bins\nGlass goes out on Friday. [1]"


def test_a_list_gets_all_its_items_even_over_several_passages(ask):
    text = (
        "# Day one\n\nNewcomers pack these things:\n\n"
        + "\n".join(f"- {each}" for each in ITEMS)
        + "\n\n# Lunch\n\nIt is free."
    )
    turn = ask(text, "Which things do newcomers pack?")
    lines = re.sub(r" \[\d+\]", "", turn.response).split("\n")
    assert lines == ["Day one", "Newcomers pack these things:", *(f"• {each}" for each in ITEMS)]
    assert len(turn.citations) > 1


def test_a_list_ends_with_its_last_item(ask):
    turn = ask("Newcomers pack these things:\n\n- A pen\n- A cup\n\nLunch is free.", "Which things do newcomers pack?")
    assert turn.response == "Newcomers pack these things:\n• A pen\n• A cup [1]"


def test_a_how_to_gets_its_command_with_its_line_breaks(ask):
    turn = ask(
        "Restore a snapshot so:\n\n```\ntool open \\\n  --latest\n```\n\nThen rest.", "How to restore a snapshot?"
    )
    assert turn.response == "Restore a snapshot so:\ntool open \\\n  --latest [1]"


def test_an_faq_gets_its_answer_marked_and_not_the_next_question(ask):
    turn = ask(
        "Guests\n\nCan I bring a dog?\n\nOnly on a lead.\n\nIs there a lift?\n\nNo.", "Can I bring a dog?", "faq.txt"
    )
    assert turn.citations[0]["direct"] == "Only on a lead." and "lift" not in turn.response


def test_a_wide_row_leads_with_the_cell_that_answers(ask):
    fillers = [f"Note {number}" for number in range(12)]
    rows = [["Boat", *fillers, "Harbour master"], ["Solveig", *["nothing to say"] * 12, "the elder"]]
    turn = ask("\n".join(map(",".join, rows)), "Harbour master Solveig", "boats.csv")
    assert (
        "the elder" in turn.response[:120] and "Solveig" in turn.response and turn.response.count("nothing to say") <= 1
    )


def test_each_part_comes_from_its_own_source_and_a_missing_one_is_named(session):
    both = session.ask("kettle warranty months and also orchard gate code", web_mode="off")
    assert [each["source"] for each in both.citations] == ["manual.txt", "gate.txt"]
    half = session.ask("kettle warranty months and also who painted Mars", web_mode="off")
    assert half.route == "local" and half.response.endswith("no clear answer to this part: “who painted Mars”")


def test_an_acronym_is_searched_for_in_both_its_forms(ask):
    text = "# Terms\n\nWe call it remote travel fund (RTF).\n\n# Sums\n\nThe remote travel fund pays 80 pounds."
    assert "80 pounds" in ask(text, "Pounds that the rtf pays?").response


@pytest.mark.parametrize("question", ["What does article 12 say?", "section 12"])
def test_a_numbered_article_is_found_and_not_one_that_refers_to_it(ask, question):
    text = "# Article 1 Scope\n\nArticle 12 says more.\n\n"
    text += "# Article 12 Pets\n\nCats may stay. Dogs may not.\n\n# Article 120 End\n\nNone."
    assert ask(text, question).response == "Article 12 Pets\nCats may stay. Dogs may not. [1]"


@pytest.mark.parametrize("position", [0, 17, 39])
@pytest.mark.parametrize("labels", [{"trust": "high", "date": "2001-01-01"}, {"date": "2030-01-01"}])
def test_the_trusted_or_newest_of_forty_answers_wins_and_another_is_shown(session, tmp_path, position, labels):
    memos = [tmp_path / f"memo{number}.txt" for number in range(39)]
    for number, memo in enumerate(memos):
        memo.write_text(f"The daily meal allowance is {number} euros.")
    session.library.add(memos[:position], {"date": "2020-01-01"})
    add(session, "rule.txt", "After much debate on many things, the daily meal allowance became 99 euros.", **labels)
    session.library.add(memos[position:], {"date": "2020-01-01"})
    session.library.wait_until_indexed()
    first, other = session.ask("What is the daily meal allowance in euros?").response.split("\n\n")
    assert "99 euros" in first and re.match("Another source may differ. memo|Earlier, memo", other)


def test_the_newest_single_memo_beats_hundreds_in_older_groups(session, tmp_path):
    for year, count in ((2021, 100), (2022, 100), (2023, 99), (2024, 1)):
        (folder := tmp_path / str(year)).mkdir()
        for number in range(count):
            wording = "After a long debate the daily" if count == 1 else "The daily"
            (folder / f"{year}_{number}.txt").write_text(
                f"{wording} meal allowance is {year % 100} euros. Memo {number}."
            )
        session.library.add([folder], {"date": f"{year}-01-01"})
    session.library.wait_until_indexed()
    first, earlier = session.ask("What is the daily meal allowance in euros?").response.split("\n\n")
    assert "24 euros" in first and earlier.startswith("Earlier, ")


def test_a_decline_offers_the_closest_passages_with_the_text_around_them(ask):
    turn = ask(
        "# Boats\n\nThe ferry Solveig sails daily.\n\n# Fares\n\nAsk the crew.",
        "Which dog does ferry Solveig hate most?",
    )
    assert turn.route == "none" and "no clear answer" in turn.response
    assert turn.closest[0]["quote"] == "Boats\n\nThe ferry Solveig sails daily.\n\nFares\n\nAsk the crew."
    assert ask("Nothing.", "Who painted Mars?", "other.txt").closest == []


def test_an_accepted_passage_comes_with_its_whole_list_as_the_users_choice(session, chat):
    add(session, "day.md", "# Day one\n\nNewcomers pack:\n\n" + "\n".join(f"- {each}" for each in ITEMS))
    session.choose(web="off")
    declined = say(session, chat, "Must newcomers on day one pack boots, rope or a tent for hiking?")
    accepted = session.wait(session.accept(declined.id, 0).id)
    assert all(each in accepted.response for each in ITEMS)
    assert "your choice" in accepted.response and accepted.confidence is None


def test_a_closest_passage_is_on_the_pause_and_accepting_it_sends_nothing(session, chat, web):
    session.choose(web="ask")
    paused = say(session, chat, "Does the kettle warranty cover dents and rust abroad?")
    assert paused.pause and session.chats.turn(paused.id, trace=False).closest[0]["source"] == "manual.txt"
    accepted = session.wait(session.accept(paused.id, 0).id)
    assert (accepted.route, accepted.citations[0]["source"], web.requests) == ("local", "manual.txt", [])
    session.remove(["manual.txt"])
    assert "24 months" not in repr(session.chats.turn(paused.id))


@pytest.fixture
def quotes(session):
    add(session, "larch.txt", "The roof warranty lasts 5 years.", trust="high")
    add(session, "rowan.txt", "The roof warranty lasts 8 years.")
    return lambda question: session.ask(question, web_mode="off").response


def test_a_named_file_is_the_only_one_searched_and_two_are_compared(quotes):
    assert quotes("Roof warranty in ROWAN.txt?") == "The roof warranty lasts 8 years. [1]"
    assert re.findall(r"\d years", quotes("Roof warranty: rowan.txt, larch.txt")) == ["5 years", "8 years"]


def test_the_same_sentence_about_another_subject_neither_wins_nor_is_quoted(quotes):
    assert quotes("How many years lasts the roof warranty of Rowan?") == "The roof warranty lasts 8 years. [1]"


def test_a_comment_is_quoted_whole(ask):
    comment = "Comment by Editor on “Paint dries in a day”: Too hopeful. It took a week in May."
    assert ask(f"Sand first.\n\n{comment}", "Which comment did the editor make?").response == f"{comment} [1]"


def test_an_article_is_taken_from_the_document_that_spells_it_so(session):
    add(session, "규정.md", "## 제7조(분실)\n\n잃어버린 책은 변상한다.")
    assert "변상" in session.ask("What does article 7 say?", web_mode="off").response
    add(session, "rules.md", "## Article 7. Fires\n\nNo bonfire may be lit.")
    assert "bonfire" in session.ask("What does article 7 say?", web_mode="off").response


def test_a_short_documents_summary_has_several_sentences(ask):
    text = "We offer you the post of surveyor. The salary is 41,500 pounds. Probation lasts four months."
    assert len(ask(text, "Summarise guide.md").citations) == 3
