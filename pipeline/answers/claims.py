"""Reads a model's reply as lines of prose, lists and tables, and those as claims, each with the passages it cites."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

from pipeline.answers.prompts import NO_ANSWER
from pipeline.language.citation_marks import INDEX
from pipeline.language.sentences import sentence_spans
from pipeline.scripts import HANGUL

_NUMBERS = r"\d{1,4}(?: ?(?:[,;–-]|and) ?\d{1,4}){0,9}"
_LABEL = r"(?:passages?|sources?|see):? "
_LOCATOR = r"†[^】\]]{0,20}"  # OpenAI's models write 【1†L3-L5】
_MARK = rf"\\?[\[【［]{{1,2}}\^?(?:{_LABEL})?{_NUMBERS}(?:{_LOCATOR})?\\?[\]】］]{{1,2}}"
_MARKS = rf"{_MARK}(?:(?:,? ?| and ){_MARK})*"
_CITATION = re.compile(rf"(?i) ?(?:\((?:{_LABEL})?{_MARKS}\)|\({_LABEL}{_NUMBERS}\)|\A{_LABEL}{_MARKS}\.?\Z|{_MARKS})")
_AGREED_WORD = NO_ANSWER.replace("_", r"\\?_")  # also as Markdown escapes it
_EMPHASIS = re.compile(r"\*\*|`|(?<!\w)\*(?=\w)|(?<=\w)\*(?!\w)")
# Some models write a citation straight after a word, so argv[1] is an index only before one that stands apart.
_CODE = re.compile(rf"(`[^`]+`|{INDEX}(?=.{{0,400}} \[\d))")
# "According to [1]", "[1] says" and "[1]에 따르면" are no sentences without their marks.
_BEFORE_A_SPOKEN_MARK = re.compile(rf"(?i)\b(?:(?:to|in|by|from|per) |{_LABEL})\Z")
_NUMBERING = r"(?:\*\*)?(?P<word>Step )?(?P<number>\d{1,2})(?(word)[.:]|(?:[.)]|단계:))(?:\*\*)?"
_MARKER = re.compile(rf"(?P<indentation> *)(?:(?P<heading>#{{1,6}})|>|(?P<bullet>[-*•+])|{_NUMBERING}) +")
_STEP = re.compile(rf"\A{_NUMBERING} +")
_BOLD_TITLE = re.compile(r"\s*\*\*[^*]*\w\*\*\s*")
_RULE = re.compile(r"[\s|:]*-[\s|:-]*")
_FENCE = re.compile(r"\s*```\w*\s*")
_YES_OR_NO = re.compile(r"(?i)(?:(?P<yes>yes|네|예)|no|아니[요오]|아뇨)(?:[,.!:;]| [-–—]|\Z)\s*(?!\d)")
_SOURCES = r"(?:passages?|documents?|context|texts?|sources?|excerpts?|information)"
_ATTRIBUTION = re.compile(rf"(?i)\A(?:according to|based on)(?: the(?: \w+)? {_SOURCES}(?:ation)?(?: provided)?)?, ")
_DECLINING = re.compile(
    rf"(?i)\b{_SOURCES}(?: \w+){{0,2}} (?:do|does|did)(?: not|n['’]t)(?: \w+ly)? "
    r"(?:say|state|mention|answer|specify|contain|provide|give|include|address|have|tell)"
    r"|\bI (?:do not|don['’]t|cannot|can['’]t|could not|couldn['’]t|am unable to|am not able to) "
    r"(?:know|find|answer|determine|tell|have|see)"
    rf"|\bnot (?:\w+ ){{1,2}}(?:in|by|from) (?:the|these) (?:\w+ )?{_SOURCES}"
    r"|\b(?:no|not enough|insufficient) (?:information|mention)\b|^\W*no answer\W*$"
    r"|(?:정보|내용|언급|답변?)[이가은는]? (?:없|[가-힣 ]{0,10}않)|(?:찾을|알|답변?할|확인할) 수 없"
    r"|(?:나와|언급되어|명시되어) 있지 않|모르겠"
)
_SECOND_CLAUSE = re.compile(r"[,;:—–(@/]|\b(?:but|so|although|though|because)\b|(?:지만|으나|으며|므로)\s")
# Only where each side holds by itself. "Because" and "if" claim a link, which checking the sides would miss.
_BETWEEN_CLAUSES = re.compile(r"[,;] (?:and|but|while|whereas|although|though) |[;:] ")
_SHORTEST_CLAUSE = 3  # words
_LONGEST_FRAGMENT = 4  # words; a longer item that ends in a full stop is taken to stand alone

Kind = Literal["prose", "item", "heading", "header", "row", "blank"]


@dataclass(frozen=True)
class Claim:
    """`written` is as in the reply, `text` is for showing, and `meaning` is what must follow from the passages.

    `text` keeps only the citation marks that are read out, as in "According to [1], …".

    A row is checked in `parts`: each cell with its column's name and the row's first cell. An item too short to stand
    alone has its `lead_in`, and must hold with that too.
    """

    written: str
    text: str
    meaning: str
    cited: tuple[int, ...]
    says_yes: bool | None = None
    step: int | None = None
    speaks_a_mark: bool = False
    lead_in: str = ""
    parts: tuple[str, ...] = ()

    @property
    def is_fragment(self) -> bool:
        return len(self.text.split()) <= _LONGEST_FRAGMENT


@dataclass(frozen=True)
class Line:
    """`marker` is an item's indentation and its bullet or number. A blank line or a rule has no claims."""

    kind: Kind
    written: str
    claims: tuple[Claim, ...] = ()
    marker: str = ""


def declines(reply: str) -> bool:
    """The model says that the passages do not answer, by the agreed word or by opening with words of its own."""
    first = opening(reply)
    return says_no_answer(reply) or bool(first and admits_a_gap(first.text))


def says_no_answer(reply: str) -> bool:
    """A model may give its reasons first. Within a cited answer, the word is about one part of the question."""
    before = r"(?:^|[.!?] )\W{0,9}" if _cited(reply) else ""
    return bool(re.search(rf"(?im){before}{_AGREED_WORD}", reply))


def opening(reply: str) -> Claim | None:
    """The first sentence below any headings."""
    claims = [(line.kind == "heading", claim) for line in split_into_lines(reply) for claim in line.claims]
    return min(claims, key=lambda each: each[0])[1] if claims else None


def admits_a_gap(sentence: str) -> bool:
    return bool(_DECLINING.search(sentence))


def is_one_clause(sentence: str) -> bool:
    return not _SECOND_CLAUSE.search(sentence)


def clauses_of(sentence: str) -> list[str]:
    """Each as a sentence."""
    clauses = _BETWEEN_CLAUSES.split(sentence)
    are_whole = all(len(each.split()) >= _SHORTEST_CLAUSE for each in clauses)
    return [each.rstrip(".") + "." for each in clauses] if are_whole else [sentence]


def split_into_claims(reply: str) -> list[Claim]:
    return [claim for line in split_into_lines(reply) for claim in line.claims]


def split_into_lines(reply: str) -> list[Line]:
    texts = unicodedata.normalize("NFC", reply).strip().expandtabs(4).splitlines()
    lines: list[Line] = []
    columns: list[str] = []
    for text, following in pairwise([*texts, ""]):
        if "|" not in text:
            columns = []
        if not columns and "|" in text and "|" in following and _RULE.fullmatch(following):
            columns = cells(text)
            names = " | ".join(columns)
            lines.append(Line("header", text, (Claim(text.strip(), names, names, _cited(text)),)))
        elif _FENCE.fullmatch(text) or not re.search(r"[^\W_]", _CITATION.sub("", text)):
            _cite_backwards(lines, _cited(text))
            lines.append(Line("blank", text))
        else:
            lines.append(_row(text, columns) if columns else _line(text))
    return _with_lead_ins(_with_opening_joined(lines))


def cells(row: str) -> list[str]:
    return [_plain(cell) for cell in re.split(r"(?<!\\)\|", row.strip().removeprefix("|").removesuffix("|"))]


def _row(text: str, columns: list[str]) -> Line:
    values = cells(text)
    names = columns + [""] * len(values)
    named = [f"{name}: {value}".lstrip(": ") for name, value in zip(names, values, strict=False) if value]
    parts = tuple(f"{named[0]} | {each}" for each in named[1:] if re.search(r"\w", each.rpartition(": ")[2]))
    return Line("row", text, (Claim(text.strip(), " | ".join(values), " | ".join(named), _cited(text), parts=parts),))


def _line(text: str) -> Line:
    marker = _MARKER.match(text)
    claims = _sentences(text, marker.end() if marker else 0)
    if marker and (marker["bullet"] or marker["number"]):
        bullet = "- " if marker["bullet"] else f"{marker['number']}. "
        return Line("item", text, claims, marker["indentation"] + bullet)
    is_title = marker["heading"] if marker else _BOLD_TITLE.fullmatch(text)
    return Line("heading" if is_title and claims[0].says_yes is None else "prose", text, claims)


def _sentences(line: str, start: int) -> tuple[Claim, ...]:
    """A citation belongs to the sentence that it stands in or follows, on either side of the full stop."""
    blanked = _CITATION.sub(_blanked, line[start:]).replace("*", " ")
    starts = [start + a for a, b in sentence_spans(blanked) if re.search(r"\w", blanked[a:b])][1:]
    bounds = [start, *(len(line[:each].rstrip("*")) for each in starts), len(line)]
    claims = []
    for first, last in pairwise(bounds):
        text, words = _plain(line[first:last], _if_spoken), _plain(line[first:last])
        reply = _YES_OR_NO.match(words)
        meaning, says_yes = (words[reply.end() :], bool(reply["yes"])) if reply else (words, None)
        written = line[0 if first == start else first : last].strip()
        step = _STEP.match(written)  # also in mid-line, where a list has lost its line breaks
        meaning = _ATTRIBUTION.sub("", meaning if first == start else _STEP.sub("", meaning))  # no source says that
        number = int(step["number"]) if step else None
        claims.append(Claim(written, text, meaning, _cited(written), says_yes, number, speaks_a_mark=text != words))
    return tuple(claims)


def _with_opening_joined(lines: list[Line]) -> list[Line]:
    """A bare yes or no is checked with the sentence that explains it."""
    filled = [index for index, line in enumerate(lines) if line.written.strip()]
    first = lines[filled[0]] if filled else Line("blank", "")
    if not first.claims or first.claims[0].meaning or first.claims[0].says_yes is None:
        return lines
    last = filled[1] if len(first.claims) == 1 and filled[1:] and lines[filled[1]].kind == "prose" else filled[0]
    bare, *rest = (claim for line in lines[filled[0] : last + 1] for claim in line.claims)
    if rest:
        written, text = f"{bare.written} {rest[0].written}", f"{bare.text} {rest[0].text}"
        rest[0] = replace(rest[0], written=written, text=text, cited=_cited(written), says_yes=bare.says_yes, step=None)
        lines[filled[0] : last + 1] = [replace(first, claims=tuple(rest))]
    return lines


def _with_lead_ins(lines: list[Line]) -> list[Line]:
    """The item "Theft" claims nothing by itself; under "The warranty covers:" it does."""
    lead_ins: dict[int, str] = {}  # by indentation, with -1 for the line above the list
    for index, line in enumerate(lines):
        if not line.claims:
            continue
        depth = len(line.marker) - len(line.marker.lstrip()) if line.kind == "item" else -1
        lead_ins = {level: text for level, text in lead_ins.items() if level < depth}
        first, last = line.claims[0], line.claims[-1]
        if lead_ins and (first.is_fragment or not first.text.endswith((".", "!", "?"))):
            first = replace(first, lead_in=" ".join(lead_ins.values()))
            lines[index] = replace(line, claims=(first, *line.claims[1:]))
        if last.text.endswith(":") or line.kind == "heading":
            lead_ins[depth] = last.meaning.rstrip(":") + ":"
    return lines


def _cite_backwards(lines: list[Line], cited: tuple[int, ...]) -> None:
    """For citations on a line of their own."""
    index = next((index for index in reversed(range(len(lines))) if lines[index].claims), None) if cited else None
    if index is not None:
        *before, last = lines[index].claims
        lines[index] = replace(lines[index], claims=(*before, replace(last, cited=(*last.cited, *cited))))


def _plain(text: str, for_mark: Callable[[re.Match[str]], str] | str = "") -> str:
    """Code keeps its stars and brackets."""
    pieces = _CODE.split(text)
    pieces[::2] = (_EMPHASIS.sub("", _CITATION.sub(for_mark, each)) for each in pieces[::2])
    return " ".join("".join(pieces).replace("`", "").split())


def _is_spoken(mark: re.Match[str]) -> bool:
    """Whether the sentence reads the mark out, as one of its words."""
    start = mark.start() + mark[0].startswith(" ")
    before, after = mark.string[max(0, start - 12) : start], mark.string[mark.end() : mark.end() + 2]
    if mark.string[start] == "(":
        return False
    is_subject = not re.search(r"[^.!?\s]\s*\Z", before) and re.fullmatch(" [a-z]", after)
    has_particle = not before[-1:].strip() and re.match(f"[{HANGUL}]", after)
    return bool(is_subject or has_particle or _BEFORE_A_SPOKEN_MARK.search(before))


def _if_spoken(mark: re.Match[str]) -> str:
    return "".join(f" [{number}]" for number in _cited(mark[0])) if _is_spoken(mark) else ""


def _blanked(mark: re.Match[str]) -> str:
    """As long as the mark. One that is read out may open a sentence, as a word with a capital does."""
    return re.sub(r"\S", "X", mark[0]) if _is_spoken(mark) else " " * len(mark[0])


def _cited(text: str) -> tuple[int, ...]:
    numbers: list[int] = []
    for mark in _CITATION.finditer(_CODE.sub("", text)):
        for first, last in re.findall(r"(\d+)(?: ?[–-] ?(\d+))?", re.sub(_LOCATOR, "", mark[0])):
            numbers += list(range(int(first), min(int(last or first), int(first) + 20) + 1)) or [int(first)]
    return tuple(dict.fromkeys(numbers))
