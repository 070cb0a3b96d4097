from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.api.markdown import as_markdown, escaped, response_in
from tests.api.rendering import active_parts, shown_words

PIECES = [*"[]()<>!`*_\\&#:|~$-+=.@/ \n1a가", "[1]", "http://", "www.", "x.com", "&lt;", "&#46;", "<b>", "---", "\n\n"]
TRACE = "http://localhost:8501/?chat=1"


@settings(max_examples=500, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_any_text_is_shown_as_it_is_and_can_be_read_back(text):
    cited = {"source": text, "location": text, "quote": text}
    for offered in ({"citations": [cited]}, {"citations": [], "closest": [cited]}):
        markdown = as_markdown({"response": text, "route": "local", **offered}, TRACE)
        assert active_parts(markdown) == [TRACE]
        assert response_in(markdown).split() == text.split()
    assert shown_words(escaped(text)) == text.split()


def test_ordinary_prose_is_left_alone():
    prose = "The pump (model X_2) costs 3.50, e.g. in R&D. [1] 연차는 25일입니다. [2]"
    assert escaped(prose) == prose
