"""The check boxes, lists of choices and comments' anchors of a binary Word file, which no library reports.

Each is overwritten with a sign that the library then gives as text. [MS-DOC] names the structures.
"""

import io
import re
import struct
from collections.abc import Iterator
from dataclasses import dataclass, field

import olefile

from pipeline.readers.outline import BLANK, check_box

_SPARE_SIGNS = "¤¦¬¯¸þðÿ"
_PAGE = 512
_SPECIAL = b"\x55\x08"  # sprmCFSpec: the character is a mark, and not text
_DATA_AT = b"\x03\x6a"  # sprmCPicLocation
_UNSET = 25  # as a field's result, it stands for the default


@dataclass
class Marked:
    """A field reads as its index in `values` between two of `field_sign`, and a comment's anchor as `comment_sign`."""

    data: bytes
    field_sign: str
    comment_sign: str
    values: list[str] = field(default_factory=list)


def marked(data: bytes, text: str, comments: int) -> Marked | None:
    """None where there is nothing to mark. `text` is the document's, which must hold neither sign."""
    signs = [each for each in _SPARE_SIGNS if each not in text]
    file = io.BytesIO(data)
    with olefile.OleFileIO(file, write_mode=True) as container:
        stream = bytearray(container.openstream("WordDocument").read())
        if len(signs) < 2 or not (comments or b"FORM" in stream or "FORM".encode("utf-16-le") in stream):
            return None
        found = Marked(data, signs[0], signs[1])
        table = container.openstream("1Table" if stream[11] & 2 else "0Table").read()
        runs = dict(_formatting(bytes(stream), table))
        _mark_fields(stream, runs, container.openstream("Data").read() if container.exists("Data") else b"", found)
        anchors = [start for start, properties in runs.items() if _SPECIAL in properties and stream[start] == 5]
        for start in sorted(anchors)[:comments]:  # the comments' own text follows, and starts with the same mark
            stream[start] = ord(found.comment_sign)
        container.write_stream("WordDocument", bytes(stream))
        found.data = file.getvalue()
    return found


def _formatting(stream: bytes, table: bytes) -> Iterator[tuple[int, bytes]]:
    """Where each run of characters starts, and its properties: PlcBteChpx and the ChpxFkp pages that it lists."""
    start, size = struct.unpack_from("<II", stream, 0xFA)
    count = (size - 4) // 8
    for number in struct.unpack_from(f"<{count}I", table, start + 4 * (count + 1)):
        page = stream[number * _PAGE : (number + 1) * _PAGE]
        runs = page[-1]
        for position, half in zip(struct.unpack_from(f"<{runs}I", page), page[4 * (runs + 1) :], strict=False):
            if half:
                yield position, page[2 * half + 1 : 2 * half + 1 + page[2 * half]]


def _mark_fields(stream: bytearray, runs: dict[int, bytes], data: bytes, found: Marked) -> None:
    for encoding, pad in (("latin-1", b""), ("utf-16-le", b"\0")):
        kinds = b"|".join(each.encode(encoding) for each in ("FORMCHECKBOX", "FORMDROPDOWN"))
        pattern = b"\x13%b(?: %b)*(?:%b)(?: %b)*(\x01%b)(?:\x14%b)?\x15%b" % (pad, pad, kinds, pad, pad, pad, pad)
        for each in list(re.finditer(pattern, bytes(stream))):
            properties = runs.get(each.start(1), b"")
            if _DATA_AT in properties:
                [offset] = struct.unpack_from("<I", properties, properties.index(_DATA_AT) + 2)
                sign = f"{found.field_sign}{len(found.values)}{found.field_sign}"
                stream[each.start() : each.end()] = sign.ljust(len(each[0]) // (1 + len(pad))).encode(encoding)
                found.values.append(_value(data, offset))


def _value(data: bytes, offset: int) -> str:
    """From FFData, which follows a header as a picture would."""
    start = offset + struct.unpack_from("<H", data, offset + 4)[0]
    bits, _, _, name_length = struct.unpack_from("<4H", data, start + 4)
    position = start + 14 + 2 * name_length
    result = bits >> 2 & 31
    result = struct.unpack_from("<H", data, position)[0] if result == _UNSET else result
    if bits & 3 == 1:
        return check_box(result == 1)
    position += 2
    for _ in range(5):  # its format, help, status and two macros
        position += 4 + 2 * struct.unpack_from("<H", data, position)[0]
    [count], position = struct.unpack_from("<H", data, position + 2), position + 6
    for number in range(count):
        end = position + 2 + 2 * struct.unpack_from("<H", data, position)[0]
        if number == result:
            return data[position + 2 : end].decode("utf-16-le", "replace").strip() or BLANK
        position = end
    return BLANK
