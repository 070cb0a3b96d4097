"""RTF's form fields and comments, which the library passes over, rewritten as things that it reads."""

import re

from pipeline.readers.outline import BLANK, check_box

COMMENT_BY = "\ue000"  # encloses the author, at the start of a footnote that stands for a comment

_FIELD = re.compile(rb"\{\\field\b")
_BRACE = re.compile(rb"\\.|[{}]", re.DOTALL)
_KIND = re.compile(rb"\\field\b|FORMCHECKBOX|FORMDROPDOWN")
_ENTRY = re.compile(rb"\{\\\*\\ffl\b ?((?:[^{}\\]|\\.)*)\}")
_COMMENT = re.compile(rb"(?:\{\\\*\\atnauthor ?([^{}]*)\}[^{}]{0,40}?)?(?:\\chatn\s*)?\{\\\*\\annotation\b")
_LONGEST_FIELD = 20_000  # bytes
_UNSET = 25  # as a field's result, it stands for the default


def with_fields_as_text(data: bytes) -> bytes:
    data = _COMMENT.sub(lambda found: rb"{\footnote " + escaped(COMMENT_BY).join([b"", found[1] or b"", b""]), data)
    if b"FORMCHECKBOX" not in data and b"FORMDROPDOWN" not in data:
        return data
    pieces, done = [], 0
    for field in _FIELD.finditer(data):
        kind = _KIND.search(data, field.end(), field.end() + _LONGEST_FIELD)
        if kind and kind[0].startswith(b"FORM") and field.start() >= done:
            end = _end_of_group(data, field.start())
            if kind.start() < end:
                pieces += [data[done : field.start()], b"{", _value(data[field.start() : end], kind[0]), b"}"]
                done = end
    return b"".join([*pieces, data[done:]])


def _end_of_group(data: bytes, start: int) -> int:
    depth = 0
    for mark in _BRACE.finditer(data, start, start + _LONGEST_FIELD):
        depth += {b"{": 1, b"}": -1}.get(mark[0], 0)
        if not depth:
            return mark.end()
    return start


def _value(field: bytes, kind: bytes) -> bytes:
    numbers = {name: int(value) for name, value in re.findall(rb"\\(ffres|ffdefres)(\d{1,4})", field)}
    result = numbers.get(b"ffres", _UNSET)
    result = numbers.get(b"ffdefres", 0) if result == _UNSET else result
    if kind == b"FORMDROPDOWN":
        return b"".join(_ENTRY.findall(field)[result : result + 1]).strip() or BLANK.encode()
    # LibreOffice saves no state at all, and that must not read as unticked.
    return escaped(check_box(result == 1) if b"\\formfield" in field else " (a box, ticked or not) ")


def escaped(text: str) -> bytes:
    return b"".join(
        each.encode() if each.isascii() and each not in "{}" else rb"{\uc1\u%d?}" % ord(each) for each in text
    )
