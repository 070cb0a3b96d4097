from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.language.chunking import cut_into_chunks
from pipeline.records import Block, Extraction, Row

ROW = Row(table="1", columns=["Part"], cells=["X"])
TEXTS = st.text("ab Z.,\n가다", min_size=1, max_size=120).map(str.strip).filter(bool)
BLOCKS = st.builds(Block, TEXTS, page=st.sampled_from([1, 2]), kind=st.sampled_from(["text", "heading"])) | st.builds(
    Block, TEXTS, kind=st.just("row"), row=st.just(ROW)
)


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
    assert [chunk.text for chunk in chunks if chunk.row] == [block.text for block in blocks if block.row]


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
