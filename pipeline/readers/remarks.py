"""A link's address and a reviewer's comment, which travel inside the text that they are about until it is placed.

A reader puts `link` or `comment` after the words concerned. They are set off by Unicode's annotation characters.
"""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from pipeline.language.sentences import sentence_spans

_START, _AUTHOR_ENDS, _END = "\ufff9", "\ufffa", "\ufffb"
_REMARK = re.compile("\ufff9(?:(?P<by>[^\ufff9-\ufffb]*)\ufffa)?(?P<text>[^\ufff9-\ufffb]*)\ufffb")
_LINK = re.compile("([ .,;:!?]{0,4})\ufff9([^\ufff9-\ufffb]*)\ufffb([가-힣]*)")  # with a Korean word's ending
_LINK_OR_PART = re.compile("\ufff9[^\ufffb]*\ufffb?|^[^\ufff9]*\ufffb")
_STRAY = re.compile("[\ufff9-\ufffb]")
_ADDRESS = re.compile(r"(?i)(?:https?|ftp)://(.+)|mailto:([^?]+).*|tel:(.+)")
_COMMENT, _RESOLVED = "Comment", "Resolved comment"
_WORDED_COMMENT = re.compile(f"(?:{_COMMENT}|{_RESOLVED}) (?:by|on) ")
_LONGEST_ADDRESS = 400  # longer ones count clicks, and nobody could use them
_LONGEST_QUOTATION = 160


def link(address: str | None) -> str:
    """Nothing for an address that means something only beside the file, such as another part of it."""
    found = _ADDRESS.fullmatch((address or "").strip())
    if not found or len(found[0]) > _LONGEST_ADDRESS:
        return ""
    shown = found[0].replace(" ", "%20") if found[1] else unquote(found[2] or found[3])
    return f"{_START}{_STRAY.sub('', shown)}{_END}"


def comment(text: str, author: str | None = "", resolved: bool = False) -> str:
    author, text = " ".join(bare(author or "").split()), " ".join(with_addresses(text).split())
    if not (text := text.removeprefix(f"{author}:").strip()):  # Excel starts a note with its author
        return ""
    by = (_RESOLVED if resolved else _COMMENT) + (f" by {author}" if author else "")
    return f"{_START}{by}{_AUTHOR_ENDS}{text}{_END}"


def is_comment(paragraph: str) -> bool:
    """As `on_sentences` and `on_cell` word one."""
    return bool(_WORDED_COMMENT.match(paragraph))


def holds_any(text: str) -> bool:
    return _START in text


def bare(text: str) -> str:
    return _STRAY.sub("", _REMARK.sub("", text)).strip() if _START in text else text


def alone(text: str) -> str:
    """The remarks without the text."""
    return "".join(found[0] for found in _REMARK.finditer(text))


def with_addresses(text: str) -> str:
    """Each address in brackets after its words, once, unless the text shows it anyway. Comments are left out."""
    if _START not in text:
        return text
    has_words, last = bool(bare(text)), {found[2]: found.end() for found in _LINK.finditer(text)}

    def written(found: re.Match[str]) -> str:
        near = text[max(0, found.start() - _LONGEST_ADDRESS) : found.end() + _LONGEST_ADDRESS]
        wanted = has_words and last[found[2]] == found.end() and not _shows(_LINK_OR_PART.sub("", near), found[2])
        address = f" ({found[2]})" if wanted else ""
        return f"{address}{found[1]}{found[3]}" if found[1] else f"{found[3]}{address}"

    return re.sub(r"(?<=\S) {2,}", " ", bare(_LINK.sub(written, text))).strip()


def on_sentences(text: str) -> Iterator[str]:
    """Each comment, with the sentence that it is about."""
    shown = _REMARK.sub("", text)
    spans, removed, at = sentence_spans(shown), 0, 0
    for found in _REMARK.finditer(text):
        while at + 1 < len(spans) and spans[at + 1][0] < found.start() - removed:
            at += 1
        removed += len(found[0])
        if found["by"]:
            yield _worded(found, shown[slice(*spans[at])] if spans else "")


def on_cell(remarks: str, cell: str) -> list[str]:
    """Each comment and address, with the cell that it is about."""
    wanted = (found for found in _REMARK.finditer(remarks) if found["by"] or not _shows(cell, found["text"]))
    return list(dict.fromkeys(_worded(found, cell) for found in wanted))


def _worded(remark: re.Match[str], about: str) -> str:
    about = " ".join(about.split()).rstrip(".:。")
    if len(about) > _LONGEST_QUOTATION:
        about = f"{about[:_LONGEST_QUOTATION].rsplit(' ', 1)[0]}…"
    return f"{remark['by'] or 'Link'}{f' on “{about}”' if about else ''}: {remark['text']}"


def _shows(text: str, address: str) -> bool:
    core = address.rpartition("://")[2].removeprefix("www.").rstrip("/")
    return core in text or unquote(core) in text
