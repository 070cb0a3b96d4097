import random
from html.parser import HTMLParser

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some
from markdown_it import MarkdownIt

from pipeline.ui import text

HOSTILE = [
    "From $5 to $10, or $x^2$ and $$y$$",
    "![a](http://127.0.0.1/a.png) ![b][ref] <img src=/c.png> [link](/d)",
    "[ref]: /b.png",
    "https://example.com/a_b www.example.com someone@example.com",
    ":tada: :+1: :material/home: :streamlit: :red[red] :small[x]{a=b} 10:30:15",
    "```mermaid\ngraph TD; A-->B\n```",
    "a -> b <- c <-> d -- e >= f <= g ~= h",
    "# title\n1. one\n- two\n> three\n---\n===\n| a | b |\n|---|---|",
    "**bold** _under_ ~~gone~~ `code` \\* &amp; &#65; 연차는 **15일**",
]
PIECES = [*"\\`*_[]{}<>()$&~|#:!@-+=./ \n1aw", "www", "http://", "tada", "material/", "red", "가", "    "]


def mixtures(count):
    chance = random.Random(7)
    return ["".join(chance.choices(PIECES, k=chance.randint(1, 25))) for _ in range(count)]


@pytest.mark.parametrize("escape", [text.markdown, text.label])
def test_markdown_finds_only_text(escape):
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    for sample in HOSTILE + mixtures(1500):
        blocks = parser.parse(escape(sample).replace(":red[]", ""))
        inline = [child for block in blocks for child in block.children or []]
        assert {block.type for block in blocks} <= {"paragraph_open", "inline", "paragraph_close"}, sample
        assert {child.type for child in inline} <= {"text", "hardbreak"}, sample
        assert "".join("".join(child.content for child in inline).split()) == "".join(sample.split())


@settings(derandomize=True, database=None)
@given(some.text())
def test_html_is_read_back_as_the_same_text(sample):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, attributes))
    parser.feed(f'<p title="x{text.html(sample)}">{text.html(sample)}</p>')
    assert found == [("p", [("title", f"x{sample}")])]


def test_a_label_is_one_line_within_its_limit():
    assert text.label("annual\n  report.pdf") == "annual report.pdf"
    assert text.label("a very long name", limit=8) == "a very…"
