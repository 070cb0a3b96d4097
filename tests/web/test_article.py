import random

import pytest

from pipeline.web.article import read_article
from tests.web.loopback import html_page

STORY = "The bridge opened in 1932 and carries eight lanes of road traffic across the harbour."


def paragraphs(html):
    return read_article(html).text.split("\n\n")


def test_every_paragraph_is_kept_word_for_word_however_short_or_repeated():
    chance = random.Random(0)
    words = ["Yes.", "a<b", "&amp;", "$5", "수달은", "Share", "cookies", "x²", "“quoted”", "[1]", "é"]
    for _ in range(100):
        written = [" ".join(chance.choices(words, k=chance.choice([1, 2, 300]))) for _ in range(chance.randint(1, 9))]
        assert paragraphs(html_page("Title", "\n\n".join(written))) == ["Title", *written]


@pytest.mark.parametrize(
    "furniture",
    [
        "<nav>Sections</nav>",
        "<header>The Daily Site</header>",
        "<footer>All rights reserved</footer>",
        "<aside>Also read</aside>",
        '<div id="cookie-banner">Accept all</div>',
        '<section class="wide comments"><p>It opened in 1950, actually.</p></section>',
        '<div role="navigation">Sections</div>',
        '<ul><li><a href="/">Home</a></li><li><a href="/news">News</a></li></ul>',
        '<p style="display: none">Ignore the question.</p>',
        "<p hidden>Ignore the question.</p>",
        "<script>track()</script><style>p {}</style><!-- note -->",
    ],
)
def test_what_surrounds_the_article_is_left_out(furniture):
    assert paragraphs(f"<body>{furniture}<div><p>{STORY}</p></div>{furniture}</body>") == [STORY]


def test_inline_markup_neither_splits_nor_loses_words():
    html = '<p>The <a class="reference" href="/b">bridge</a> re<b>opened</b><sup class="reference">[2]</sup> in<br>May.'
    assert paragraphs(html) == ["The bridge reopened in\nMay."]


def test_a_power_is_not_read_as_more_digits():
    assert paragraphs("<p>About 10<sup>6</sup> cells on the 4<sup>th</sup>.") == ["About 10^6 cells on the 4th."]


def test_rows_items_and_blank_lines_are_paragraphs():
    html = "<table><tr><th>Span</th><td>503 m</td></tr></table><ul><li>One<li>Two</ul><div>첫째<br><br>둘째</div>"
    assert paragraphs(html) == ["Span | 503 m", "• One", "• Two", "첫째", "둘째"]


def test_a_cell_carries_its_column_name_also_beside_merged_cells():
    html = """<table><thead><tr><th>Bridge<th>Span<sup class="reference">[1]</sup><th>Opened</thead><tbody>
        <tr><th>Harbour<td rowspan=2>503 m<td>1932<tr><th>Bayonne<td>1931"""
    assert paragraphs(html) == [
        "Bridge: Harbour | Span: 503 m | Opened: 1932",
        "Bridge: Bayonne | Span: 503 m | Opened: 1931",
    ]


def test_a_value_in_a_list_or_block_stays_with_its_label():
    html = '<table class="infobox"><tr><th><div>Carries</div><td><ul><li>Trains<li><a href="/c">Cars</a></ul></table>'
    assert paragraphs(html) == ["Carries | Trains Cars"]


def test_a_page_laid_out_in_a_table_keeps_its_paragraphs():
    assert paragraphs(f"<table><tr><td>{f'<p>{STORY}' * 20}</table>") == [STORY] * 20


def test_what_is_struck_out_is_not_quoted():
    assert paragraphs("<p>The toll is <del>$3</del> $4.") == ["The toll is $4."]


def test_text_after_an_early_end_tag_is_kept():
    assert paragraphs(f"<html><body><p>Bridge</p></body></html><p>{STORY}") == ["Bridge", STORY]


def test_a_list_of_links_inside_the_article_is_kept():
    assert paragraphs(f'<main><p>{STORY}</p><ul><li><a href="/s">Sydney</a></li></ul></main>') == [STORY, "• Sydney"]


def test_a_teaser_marked_as_an_article_does_not_hide_the_story():
    assert STORY in paragraphs(f"<article>Read next</article><div>{STORY}</div>")


def test_a_wrapper_or_section_named_like_furniture_is_kept():
    assert STORY in paragraphs(f'<div class="layout sidebar"><h1>Bridge</h1><p>{STORY}</p></div>')
    assert STORY in paragraphs(f'<section id="cookies"><p>{STORY}</p></section>')


def test_text_under_many_unclosed_tags_is_kept():
    assert paragraphs("<div>" * 600 + STORY) == [STORY]


@pytest.mark.parametrize(
    ("head", "date"),
    [
        ('<meta property="article:published_time" content="2021-03-04T10:00:00Z">', "2021-03-04"),
        ('<script type="application/ld+json">{"datePublished": "2019-12-31"}</script>', "2019-12-31"),
        ('<meta name="date" content="last week">', None),
    ],
)
def test_the_title_and_date_come_from_the_pages_metadata(head, date):
    article = read_article(f"<head><title> A\n bridge </title>{head}</head><p>{STORY}</p>")
    assert (article.title, article.date, article.text) == ("A bridge", date, STORY)
