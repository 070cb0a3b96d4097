"""JSON and JSON Lines. A list of records is a table; every other value is named by its path."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import limits
from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.readers.tables.rows import add_table
from pipeline.records import Extraction

_SPACE = re.compile(r"\s*")
_LONGEST_CELL = 600  # characters; a record with a longer value is an article, to be cut into passages


def read(source: Source) -> Extraction:
    outline, text = Outline(source), source.text()
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, strict=False, object_pairs_hook=grouped)
    values, position = [], 0
    try:
        while (space := _SPACE.match(text, position)) and space.end() < len(text):
            value, position = decoder.raw_decode(text, space.end())
            values.append(value)
    except json.JSONDecodeError as error:
        raise ReadError(
            note("The file is not valid JSON at line {line}: {cause}. Correct it.", line=error.lineno, cause=error.msg)
        ) from error
    add_data(outline, values[0] if len(values) == 1 else values)
    return outline.finish()


def grouped(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A name that is repeated gets a list of its values."""
    groups: dict[str, list[Any]] = {}
    for name, value in pairs:
        groups.setdefault(name, []).append(value)
    return {name: values[0] if len(values) == 1 else values for name, values in groups.items()}


def add_data(outline: Outline, value: Any, path: tuple[str, ...] = ()) -> None:
    limits.refuse_over(limits.MAX_NESTING, len(path), note("levels of nesting"))
    outline.start_section(*path)
    outline.place = " > ".join(path)[-200:]
    if _is_plain(value):
        outline.add_lines(f"{path[-1]}: {_text(value)}" if path and _text(value) else _text(value))
    elif isinstance(value, dict):
        for name, each in sorted(value.items(), key=lambda item: not _is_plain(item[1])):
            if not _is_plain(each):
                add_data(outline, each, (*path, name))
            elif text := _text(each):
                outline.add_lines(f"{name}: {text}" if name else text)
    elif table := _table(value):
        add_table(outline, table, header=True)
    else:
        for number, each in enumerate(value, 1):
            add_data(outline, each, (*path, str(number)))


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return not any(isinstance(each, dict | list) for each in value)
    return not isinstance(value, dict)


def _text(value: Any) -> str:
    if isinstance(value, list):
        texts = list(filter(None, map(_text, value)))
        return ("\n" if any(len(text) > 60 for text in texts) else ", ").join(texts)
    return "" if value is None else value if isinstance(value, str) else json.dumps(value)


def _table(values: list[Any]) -> list[list[str]]:
    if not all(isinstance(each, dict) for each in values):
        return []
    records = [grouped(_fields(each)) for each in values]
    names = list(dict.fromkeys(name for record in records for name in record))
    if len(names) < 2 or len(names) * len(records) > 4 * sum(map(len, records)):
        return []
    if not all(_is_plain(value) and len(_text(value)) <= _LONGEST_CELL for each in records for value in each.values()):
        return []
    return [names, *([_text(record.get(name)) for name in names] for record in records)]


def _fields(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in record.items():
        if isinstance(value, dict):
            yield from _fields(value, f"{prefix}{name} ")
        else:
            yield f"{prefix}{name}".strip(), value
