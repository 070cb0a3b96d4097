from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.language.chunking import cut_into_chunks
from pipeline.records import Block, Extraction, Row

ROW = Row(table="1", columns=["Part"], cells=["X"])
TEXTS = st.text("ab Z.,:?\n가다", min_size=1, max_size=120).map(str.strip).filter(bool)
BLOCKS = st.builds(
    Block, TEXTS, page=st.sampled_from([1, 2]), kind=st.sampled_from(["text", "heading", "item", "code"])
) | st.builds(Block, TEXTS, kind=st.just("row"), row=st.just(ROW))


def count_letters(texts):
    return [len("".join(text.split())) for text in texts]


@settings(derandomize=True, deadline=None)
@given(st.lists(BLOCKS, max_size=6), st.integers(3, 60))
def test_chunks_are_slices_that_fit_and_lose_nothing(blocks, limit):
    extraction = Extraction(blocks)
    chunks = cut_into_chunks(extraction, count_letters, limit)
    assert all(chunk.text == extraction.text[chunk.start : chunk.end] for chunk in chunks)
    assert "".join("".join(chunk.text for chunk in chunks).split()) == "".join(extraction.text.split())
    assert all(count_letters([chunk.text])[0] <= limit for chunk in chunks if not chunk.row)
    rows = zip((chunk for chunk in chunks if chunk.row), (block for block in blocks if block.row), strict=True)
    assert all(chunk.text == block.text or count_letters([block.text])[0] > 2 * limit for chunk, block in rows)


def test_chunks_are_whole_sentences_and_keep_their_place():
    blocks = [
        Block("Care", "page 1", "Care", 1, "heading"),
        Block("Rinse it weekly. Dry it well. Store it flat.", "page 1", "Care", 1),
        Block("Never iron it.", "page 2", "Care", 2),
    ]
    chunks = cut_into_chunks(Extraction(blocks), count_letters, 30)
    assert [(chunk.text, chunk.page, chunk.heading) for chunk in chunks] == [
        ("Care\n\nRinse it weekly. Dry it well.", 1, "Care"),
        ("Store it flat.", 1, "Care"),
        ("Never iron it.", 2, "Care"),
    ]


def cut(limit, *blocks):
    return cut_into_chunks(Extraction(list(blocks)), count_letters, limit)


def test_a_lead_in_starts_the_chunk_of_its_list():
    items = [Block(f"• {name}", kind="item") for name in ("a torch", "a whistle", "a map")]
    chunks = cut(40, Block("The race is very long. Always bring:"), *items)
    assert [chunk.text for chunk in chunks] == [
        "The race is very long.",
        "Always bring:\n\n• a torch\n\n• a whistle\n\n• a map",
    ]


def test_code_stays_whole_where_it_fits_and_is_otherwise_cut_between_lines():
    code = Block("if ready. Then:\n    start now\n    wait a bit", kind="code")
    assert [chunk.text for chunk in cut(30, Block("Do this."), code)] == ["Do this.", code.text]
    assert [chunk.text for chunk in cut(18, code)] == ["if ready. Then:", "    start now\n    wait a bit"]


def test_a_question_stays_with_its_answer():
    chunks = cut(38, Block("We sail daily at noon."), Block("May I bring a dog?"), Block("On a lead."))
    assert [chunk.text for chunk in chunks] == ["We sail daily at noon.", "May I bring a dog?\n\nOn a lead."]


def test_a_chunk_has_the_path_that_its_blocks_share():
    turns = [
        ("Ann", "Hello."),
        ("Bo", "Hi."),
        ("Ann", "The oven is far too hot now. It burns all the bread."),
        ("Bo", "Oh."),
    ]
    chunks = cut(30, *(Block(f"{name}: {words}", heading=f"Monday › {name}") for name, words in turns))
    assert [(chunk.heading, chunk.text) for chunk in chunks] == [
        ("Monday", "Ann: Hello.\n\nBo: Hi."),
        ("Monday › Ann", "Ann: The oven is far too hot now."),
        ("Monday › Ann", "It burns all the bread."),
        ("Monday › Bo", "Bo: Oh."),
    ]


def test_the_end_of_a_very_long_row_is_a_chunk_that_knows_its_row():
    text = "Site: Quay | Notes: " + "The fence is sound. " * 12 + "The gate code is 4417."
    first, *rest = cut(40, Block(text, "row 2", "Sites", kind="row", row=ROW))
    assert first.row == ROW
    assert {(chunk.row, chunk.heading, chunk.location) for chunk in rest} == {(None, "Sites › Site: Quay", "row 2")}
    assert rest[-1].text.endswith("The gate code is 4417.")


def test_an_aside_is_in_no_chunk():
    assert [chunk.text for chunk in cut(99, Block("Up."), Block("0 5 10", kind="aside"), Block("Down."))] == [
        "Up.",
        "Down.",
    ]
