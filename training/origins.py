"""Where each document comes from, and how one that is not a whole file is made from its source."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NotRequired, TypedDict

import yaml
from lxml import etree, html

Blocks = Iterator[str]  # paragraphs, headings, items and tables, as Markdown

_LONGEST_HEADING = 70
_AMENDED = re.compile(
    r"\s*(<(개정|신설|타법개정)[^>]*>|\[(전문개정|본조신설|제목개정|종전|시행일|제\d+조[^\]]*이동)[^\]]*\])"
)


class Origin(TypedDict):
    """An entry of an origin.json. One without a `repo` is made up, and lies in `documents` beside that file."""

    file: str
    repo: NotRequired[str]
    commit: NotRequired[str]
    path: NotRequired[str]
    licence: NotRequired[str]
    encoding: NotRequired[str]  # of a source that is not UTF-8
    pages: NotRequired[tuple[int, int]]  # the first and the last that belong to the library
    layout: NotRequired[str]  # a key of LAYOUTS
    part: NotRequired[str]  # which of the documents in the source, in its layout's terms
    blocks: NotRequired[str]  # which of the layout's blocks, as "0-12,15"


def origins_of(folder: Path) -> list[Origin]:
    return json.loads((folder / "origin.json").read_bytes())


def document_from(source: bytes, origin: Origin) -> bytes:
    """A near miss holds only for the text that its writer saw, so an excerpt leaves the rest out."""
    if "encoding" in origin:
        source = source.decode(origin["encoding"]).encode()
    if "layout" not in origin:
        return source
    blocks = [each for each in LAYOUTS[origin["layout"]](source.decode(), origin) if each.strip("#- \n")]
    if "blocks" in origin:
        blocks = [blocks[number] for number in _numbers(origin["blocks"])]
    return ("\n\n".join(blocks) + "\n").encode()


def _numbers(ranges: str) -> list[int]:
    ends = (each.split("-") for each in ranges.split(","))
    return [number for each in ends for number in range(int(each[0]), int(each[-1]) + 1)]


def _markdown(source: str, origin: Origin) -> Blocks:
    yield from source.split("\n\n")


def _aws_guide(source: str, origin: Origin) -> Blocks:
    unescaped = re.sub(r"\\([^\w\s])", r"\1", re.sub(r"<a name=[^>]*></a>", "", source))
    yield from re.sub(r"(?m)^#", "\n#", unescaped).split("\n\n")


def _wikipedia_text(source: str, origin: Origin) -> Blocks:
    yield f"# {Path(origin['path']).stem}"
    for line in map(str.strip, source.splitlines()):
        is_heading = 0 < len(line) < _LONGEST_HEADING and line[-1] not in '.:,;"!?'
        yield f"## {line}" if is_heading else re.sub(r" ?\([;,\s]*\)", "", line)


def _wikipedia_dump(source: str, origin: Origin) -> Blocks:
    """`part` is the article's address."""
    article = source.partition(f'url="{origin["part"]}"')[2].partition("</doc>")[0]
    _, title, *lines = article.splitlines()
    yield f"# {title}"
    yield from lines


def _statute(source: str, origin: Origin) -> Blocks:
    """A Korean statute in Markdown. `part` has the numbers of its articles."""
    articles, is_wanted = _numbers(origin["part"]), False
    body = re.split(r"(?m)^#+ 부칙", source.split("\n---\n", 1)[1])[0]
    body = re.sub(r"\s*\n\s*(?=(\d+(의\d+)?|[가-하])\\?\. )", " ", body)  # items run on in their paragraph
    for line in map(str.strip, body.splitlines()):
        if line.startswith("# "):
            yield line
        elif article := re.match(r"#+ (제(\d+)조\S*) ?(.*)", line):
            if is_wanted := int(article[2]) in articles:
                yield f"## {article[1]}{article[3]}"
        elif line.startswith("#"):
            is_wanted = False
        elif is_wanted:
            yield _AMENDED.sub("", line).replace("**", "").replace("\\.", ".")


def _run_on_statute(source: str, origin: Origin) -> Blocks:
    """A Korean statute that has lost its line breaks."""
    yield f"# {Path(origin['path']).stem}"
    text = re.sub(r"<[^>]*\d[^>]*>", "", _AMENDED.sub("", source))
    text = re.sub(r"(?:제\d+[장절] [^.\d]{1,30})*(제\d+조(?:의\d+)?\([^)]*\))", r"\n## \1\n", text)
    text = re.sub(r"(?=[①-⑳])|(?<=[가-힣.)])(?<!\d의)(?=\d+(?:의\d+)?\.[ 가-힣「])", "\n", text)
    yield from map(str.strip, text.splitlines())


def _translation(source: str, origin: Origin) -> Blocks:
    """A site's strings in YAML. `part` is the page."""
    (pages,) = yaml.load(source, yaml.BaseLoader).values()
    for key, marked in pages[origin["part"]].items():
        text = " ".join(re.sub(r"<[^>]+>", "", marked).split())
        if key == "pagetitle":
            yield f"# {text}"
        elif key != "title":
            yield f"## {text}" if len(text) < 45 and "txt" not in key else text


def _page_lines(source: str, origin: Origin) -> Blocks:
    """A line of JSON for each page. `part` is the document's id."""
    yield from (page["text"] for page in map(json.loads, source.splitlines()) if page["document_id"] == origin["part"])


def _gov_uk(source: str, origin: Origin) -> Blocks:
    page = json.loads(source)
    body = html.fragment_fromstring(page["details"]["body"], create_parent=True)
    etree.strip_elements(body, "sup", with_tail=False)
    yield f"# {page['title']}"
    yield from _walk(body)


def _jats(source: str, origin: Origin) -> Blocks:
    root = _xml(source, without=("fig", "table-wrap", "supplementary-material", "disp-formula"))
    yield f"# {_words(root.find('.//article-title'))}"
    for abstract in root.iter("abstract"):
        yield "## Abstract"
        yield from _walk(abstract, 2)
    for block in _walk(root.find("body")):
        yield re.sub(r"\s*\[\d+(?:[,–-]\s*\d+)*\](?:[,–-]\s*\[\d+\])*", "", block)  # references


def _cnxml(source: str, origin: Origin) -> Blocks:
    root = _xml(source, without=("figure", "exercise"))
    yield f"# {_words(root.find('title'))}"
    yield from _walk(root.find("content"))


def _xml(source: str, without: tuple[str, ...]) -> etree._Element:
    root = etree.fromstring(source.encode(), etree.XMLParser(recover=True, resolve_entities=False))
    for element in root.iter(etree.Element):
        element.tag = etree.QName(element).localname
    etree.strip_elements(root, *without, with_tail=False)
    return root


def _walk(element: etree._Element, depth: int = 1) -> Blocks:
    """Reads HTML, JATS and CNXML alike."""
    for child in element.iterchildren(etree.Element):
        if re.fullmatch(r"h[1-6]", child.tag):
            yield f"{'#' * int(child.tag[1])} {_words(child)}"
        elif child.tag == "title":
            yield f"{'#' * max(depth, 2)} {_words(child)}"
        elif child.tag in ("p", "para"):
            yield _words(child)
        elif child.tag in ("li", "item", "list-item"):
            yield f"- {_words(child)}"
        elif child.tag != "table":
            yield from _walk(child, depth + (child.tag in ("sec", "section", "note")))
        elif rows := [[_words(cell) for cell in row.iterchildren(etree.Element)] for row in child.iter("tr", "row")]:
            yield "\n".join(f"| {' | '.join(row)} |" for row in (rows[0], ["---"] * len(rows[0]), *rows[1:]))


def _words(element: etree._Element) -> str:
    return " ".join("".join(element.itertext()).split())


LAYOUTS: dict[str, Callable[[str, Origin], Blocks]] = {
    "markdown": _markdown,
    "aws guide": _aws_guide,
    "wikipedia text": _wikipedia_text,
    "wikipedia dump": _wikipedia_dump,
    "statute": _statute,
    "run-on statute": _run_on_statute,
    "translation": _translation,
    "page lines": _page_lines,
    "gov.uk": _gov_uk,
    "jats": _jats,
    "cnxml": _cnxml,
}
