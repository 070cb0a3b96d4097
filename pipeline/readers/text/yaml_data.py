"""YAML, read as the records and named values that JSON would hold. Every value stays as it is written."""

from collections.abc import Iterator
from itertools import count, groupby
from typing import Any

import yaml

from pipeline.errors import ReadError
from pipeline.notes import note
from pipeline.readers import limits
from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.readers.text import code
from pipeline.readers.text.json_data import add_data
from pipeline.records import Extraction


def read(source: Source) -> Extraction:
    outline, text = Outline(source), source.text()
    try:
        values = documents(text)
    except yaml.MarkedYAMLError as error:
        if "{{" in text or "{%" in text:  # a template, which is YAML only once it is filled in
            return code.read_lines(source, text, are_settings=True)
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise ReadError(
            note("The file is not valid YAML at line {line}: {cause}. Correct it.", line=line, cause=error.problem)
        ) from error
    add_data(outline, values[0] if len(values) == 1 else values)
    outline.start_section()
    outline.place = "comments"
    lines = text.splitlines()
    unused = code.commented_out(lines)
    for (is_comment, is_unused), run in groupby(
        enumerate(lines), key=lambda each: (each[1].lstrip().startswith("#"), each[0] in unused)
    ):
        if is_comment:
            (outline.add_aside if is_unused else outline.add_lines)("\n".join(line for _, line in run))
    return outline.finish()


def documents(text: str) -> list[Any]:
    visits = count()
    return [_value(each, visits, len(text) + limits.MAX_BLOCKS) for each in yaml.compose_all(text, yaml.BaseLoader)]


def _value(node: yaml.Node, visits: Iterator[int], most: int) -> Any:
    """`most` bounds the work, since aliases of aliases multiply."""
    limits.refuse_over(most, next(visits), note("values"))
    if isinstance(node, yaml.SequenceNode):
        return [_value(each, visits, most) for each in node.value]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    own = {str(_value(name, visits, most)): _value(value, visits, most) for name, value in node.value}
    merged = own.pop("<<", [])
    bases = reversed(merged) if isinstance(merged, list) else [merged]
    return {name: value for each in (*bases, own) for name, value in each.items()}
