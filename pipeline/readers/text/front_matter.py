"""The fields above a note's text: its title, date, aliases and other properties."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

import yaml

from pipeline.readers.dates import first_date, written_dates
from pipeline.readers.outline import Outline
from pipeline.readers.text.yaml_data import documents

_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+)[ \t]*\n((?:\s*#[^\n]*\n)*?\s*\w[\w -]*[:=].{0,10000}?)\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL
)
_FIELD = re.compile(r"^(\w[\w -]*?) ?[:=] *(.*)$", re.MULTILINE)
_DATES = ("updated", "last_modified_at", "lastmod", "modified", "date modified", "date", "created", "date created")


def take_front_matter(outline: Outline, text: str) -> tuple[list[str], str]:
    """Adds the fields. Returns the note's other names, and its text."""
    found = _FRONT_MATTER.match(text)
    fields = dict(_flat(_parsed(found[2], is_toml=found[1] == "+++"))) if found else {}
    if not found or not fields:
        return [], text
    known = {name.lower(): values for name, values in fields.items() if values}
    outline.title = " ".join(known.get("title", []))
    outline.date = next(filter(None, (_date(known[name][0]) for name in _DATES if name in known)), None)
    outline.add_heading(outline.title, 0)
    for name, values in fields.items():
        is_the_date = name.lower() == "date" and values and outline.date and _date(values[0]) == outline.date
        if values and name.lower() != "title" and not is_the_date:
            outline.add_lines(f"{name}: {', '.join(values)}")
    aliases = known.get("aliases") or known.get("alias", [])
    return [each for each in aliases if "/" not in each], text[found.end() :]  # a site's aliases are its old addresses


def _parsed(text: str, is_toml: bool) -> Any:
    try:
        return tomllib.loads(text) if is_toml else documents(text)[0]
    except (yaml.YAMLError, tomllib.TOMLDecodeError):  # often a colon in a title that has no quotation marks
        return {name: value.strip().strip("\"'") for name, value in _FIELD.findall(text)}


def _flat(fields: Any, prefix: str = "") -> Iterator[tuple[str, list[str]]]:
    for name, value in fields.items() if isinstance(fields, dict) else ():
        if isinstance(value, dict):
            yield from _flat(value, f"{prefix}{name} ")
        else:
            yield f"{prefix}{name}", list(filter(None, map(_text, value if isinstance(value, list) else [value])))


def _text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_text(each)}" for name, each in value.items())
    return ", ".join(map(_text, value)) if isinstance(value, list) else str(value).strip()


def _date(text: str) -> str | None:
    """None where day and month could be either way round."""
    readings = written_dates(text)
    return first_date(text) or (readings[0].date().isoformat() if len(readings) == 1 else None)
