"""RTF's text in symbol fonts, which the library reads as ordinary letters, rewritten as the signs that it shows."""

import re

from pipeline.readers.office.rtf_fields import escaped
from pipeline.readers.symbols import signs_of

_FONT = re.compile(rb"\\f(\d+)(?:\s*\\[a-z]+-?\d*|\s*\{\\\*[^{}]*\})*+\s*([^;{}\\]+)(?:\{[^{}]*\})?;")
_FIELD = re.compile(
    rb'\{\\field\s*\{\\\*\\fldinst[ {]*SYMBOL (\d{1,5}) \\\\f "([^"]+)"[^{}]*\}+\s*\{\\fldrslt[^{}]*\}\}'
)
_TOKEN = re.compile(
    rb"\\u(?P<unicode>-?\d{1,5}) ?(?:\\'..|\?)?|\\'(?P<byte>[0-9a-fA-F]{2})|\\(?P<word>[a-zA-Z]+|.)(?P<number>-?\d*) ?"
    rb"|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)"
)
_NOT_TEXT = {b"*", b"fonttbl", b"stylesheet", b"pict", b"info"}


def with_symbols_as_text(data: bytes) -> bytes:
    data = _FIELD.sub(lambda found: escaped(chr(int(found[1])).translate(signs_of(found[2].decode("latin-1")))), data)
    table = data.partition(rb"\fonttbl")[2][:200_000].partition(b";}}")[0] + b";"
    fonts = {number: signs_of(name.decode("latin-1").strip()) for number, name in reversed(_FONT.findall(table))}
    if not any(fonts.values()):
        return data
    groups: list[dict[int, str] | None] = [{}]  # the signs in force in each open group; None where it holds no text

    def rewritten(token: re.Match[bytes]) -> bytes:
        if token["brace"] == b"{":
            groups.append(groups[-1])
        elif token["brace"]:
            del groups[max(1, len(groups) - 1) :]
        elif token["word"] in _NOT_TEXT:
            groups[-1] = None
        elif token["word"] in (b"f", b"plain") and groups[-1] is not None:
            groups[-1] = fonts.get(token["number"], {})
        elif groups[-1] and not token["word"]:
            return b"{%s}" % escaped(_characters(token).translate(groups[-1]))
        return token[0]

    return _TOKEN.sub(rewritten, data)


def _characters(token: re.Match[bytes]) -> str:
    if token["text"]:
        return token["text"].decode("latin-1")
    return chr(int(token["byte"], 16) if token["byte"] else int(token["unicode"]) % 0x10000)
