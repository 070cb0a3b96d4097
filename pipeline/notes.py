"""Messages as keys and values, put into words only when they are shown.

A key is the English sentence, as in gettext. `locale/ko/*.po` holds the Korean.
"""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, Literal

from typing_extensions import TypedDict  # pydantic cannot describe typing's own before Python 3.12

from pipeline.scripts import is_korean

Language = Literal["en", "ko"]
LOCALE = Path(__file__).with_name("locale")


class Note(TypedDict):
    """A value is plain, or a note of its own."""

    key: str
    values: dict[str, Any]


class Worded(str):
    """A message in English, as the command line and programs take it, that the page can still put into Korean."""

    message: Note | str

    def __new__(cls, message: Note | str = "") -> "Worded":
        worded = super().__new__(cls, say(message))
        worded.message = _bare(message)
        return worded


def note(key: str, /, **values: Any) -> Note:
    """Give `key` as a literal, so that Babel can find it."""
    return Note(key=key, values={name: _bare(value) for name, value in values.items()})


def counted(one: str, many: str, count: int, /, **values: Any) -> Note:
    """As gettext's ngettext. The number is the value `count`."""
    return note(one if count == 1 else many, count=count, **values)


def listed(parts: Iterable[Note | str], between: str = " ") -> Note:
    """Whole sentences, or the items of a list, one after another. Empty ones are left out."""
    values = {f"part{number}": _bare(part) for number, part in enumerate(filter(None, parts))}
    return Note(key=between.join(f"{{{name}}}" for name in values), values=values)


def say(message: Note | str, language: Language = "en") -> str:
    """Text, such as an error's, is shown as it is."""
    message = _bare(message)
    if isinstance(message, str):
        return message
    values = {name: say(value, language) if is_note(value) else value for name, value in message["values"].items()}
    return translations(language).get(message["key"], message["key"]).format(**values)


def is_note(value: object) -> bool:
    return isinstance(value, dict) and value.keys() == {"key", "values"}


def _bare(message: Note | str) -> Note | str:
    return message.message if isinstance(message, Worded) else message


def language_of(text: str) -> Language:
    return "ko" if is_korean(text) else "en"


@cache
def translations(language: Language) -> dict[str, str]:
    found: dict[str, str] = {}
    for path in sorted((LOCALE / language).glob("*.po")):
        from babel.messages.pofile import read_po  # English needs no catalogue

        with path.open("rb") as file:
            for each in read_po(file, locale=language):
                if isinstance(each.id, str):
                    found |= {each.id: str(each.string)} if each.id and each.string else {}
                elif each.string:  # Korean has one form for any number
                    found |= dict.fromkeys(each.id, each.string[0])
    return found
