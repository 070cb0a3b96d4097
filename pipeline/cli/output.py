"""Results go to standard output and messages to standard error. Neither can carry a command to the terminal."""

import json
import re
import sys

# C0 and C1 controls but tab and newline, and the marks that reverse the direction of text.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNSAFE_IN_JSON = re.compile(f"{_CONTROL.pattern}|[\u2028\u2029\ud800-\udfff]")


def show(text: str) -> None:
    print(_harmless(text), flush=True)


def show_json(value: object) -> None:
    """One line, which reads back as exactly `value`."""
    line = json.dumps(value, ensure_ascii=False)
    print(_UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", line), flush=True)


def show_either(as_json: bool, value: object, text: str) -> None:
    if as_json:
        show_json(value)
    else:
        show(text)


def tell(message: str, end: str = "\n") -> None:
    print(_harmless(message), end=end, file=sys.stderr, flush=True)


def _harmless(text: str) -> str:
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))
