"""Puts a form's values beside their printed labels, and its boxes before theirs."""

import re
from typing import NamedTuple

from pipeline.readers.outline import BLANK, check_box, tidy
from pipeline.readers.pdf.layout.geometry import Box, Line, StyleOf, Word, insert, lines_of

_BLANK_LINE = re.compile(r"[_ ]{3,}$")  # on which to write
_NEAR = 1.5  # lines
_FAR = 400  # points, as from a tax form's item to its amount


class Field(NamedTuple):
    """`name` is the file's own, often such as "Text3". `ticked` is set for a box, and `typed_on` for free text."""

    box: Box
    value: str
    name: str = ""
    ticked: bool | None = None
    typed_on: bool = False


def fill_in(words: list[Word], fields: list[Field], style_of: StyleOf) -> list[str]:
    """Changes `words`. Returns the fields that have no printed label, under their own names."""
    if not fields:
        return []
    words[:] = [word for word in words if not _is_covered(word, fields)]
    lines, unlabelled = lines_of(words, style_of), []
    is_filled = any(field.value or field.ticked for field in fields)
    entries = [field for field in fields if field.ticked is None]
    labelled: dict[Word, Word] = {}
    in_place: list[Field] = []
    for field in (field for field in entries if field.value or is_filled):
        label, value = _label(field, lines, entries), tidy(field.value)
        if words and (label in labelled or _is_in_a_table(field, entries, lines)):
            if value:
                in_place.append(field)
        elif label:
            labelled[label] = _with_value(label, value or BLANK, field, lines)
        elif value:
            unlabelled.append(f"{field.name}: {value}" if field.name else value)
    words[:] = [labelled.get(word, word) for word in words]
    for field in in_place:
        insert(words, f"{tidy(field.value)} ", field.box, filled=True)
    for field in (field for field in fields if field.ticked is not None):
        if any(_is_level(line.box, field.box) for line in lines):
            insert(words, check_box(bool(field.ticked)).lstrip(), field.box)
        elif field.ticked or is_filled:
            unlabelled.append(check_box(bool(field.ticked)) + field.name)
    return unlabelled


def _is_covered(word: Word, fields: list[Field]) -> bool:
    """The box or line that is printed under a field."""
    return not word.text.strip("□☐○❑•_ ") and any(field.box.grown(2).holds(*word.box.centre) for field in fields)


def _with_value(label: Word, value: str, field: Field, lines: list[Line]) -> Word:
    """A gap in a sentence takes no colon."""
    after = [line for line in lines if _is_level(line.box, field.box) and line.box.right - field.box.right > 0]
    following = [word for line in after for word in line.words if -3 < word.box.left - field.box.right < 12]
    text = _BLANK_LINE.sub("", label.text).rstrip()
    in_a_sentence = bool(following) and following[0].text[0] in "abcdefghijklmnopqrstuvwxyz,.;"
    colon = "" if in_a_sentence or text[-1:] in ":?：$£€₩" else ":"
    reach = label.box._replace(right=field.box.right) if in_a_sentence else label.box
    return Word(f"{text}{colon} {value} ", reach, label.number, filled=not in_a_sentence)


def _is_level(line: Box, field: Box) -> bool:
    """With the first line of a field that has several."""
    return line.level_with(field._replace(bottom=min(field.bottom, field.top + 2.2 * line.height)))


def _label(field: Field, lines: list[Line], fields: list[Field]) -> Word | None:
    """Its last word. The label is on the left or else above, whichever is close, and seldom below."""
    box = field.box
    worded = [line for line in lines if line.text.strip(" ._")]
    level = [word for line in worded if _is_level(line.box, box) for word in line.words if word.text.strip(" ._")]
    left = max((word for word in level if word.box.left < box.left - 1), key=lambda word: word.box.left, default=None)
    if left and (box.left - left.box.right > _FAR or any(_is_between(left.box, each.box, box) for each in fields)):
        left = None
    if left and (left.text.rstrip(" _")[-1] in ":：" or box.left - left.box.right < _NEAR * left.box.height):
        return left
    over = [
        line for line in worded if line.box.shared_width(box) > 0 and line.box.left > box.left - 3 * line.box.height
    ]
    above = [line for line in over if 0 < box.top + line.box.height / 2 - line.box.top < (1 + _NEAR) * line.box.height]
    below = [line for line in over if -3 < line.box.top - box.bottom < line.box.height / 2]
    above = [line for line in above if not any(each.box.holds(*line.box.centre) for each in fields if each != field)]
    if above and not field.typed_on and not (left and any(_is_level(above[-1].box, each.box) for each in fields)):
        lowest = max(line.box.top for line in above)
        return min((line for line in above if line.box.top > lowest - 2), key=lambda line: line.box.left).words[-1]
    if field.typed_on:
        return left if left and box.left - left.box.right < _FAR / 3 and len(level) < 8 else None
    return left or (below[0].words[-1] if below else None)


def _is_between(label: Box, other: Box, field: Box) -> bool:
    return other.level_with(field) and label.right - 1 <= other.left < field.left - 1


def _is_in_a_table(field: Field, fields: list[Field], lines: list[Line]) -> bool:
    """It has fields beside it and above or below it, with no text between. Its row and column then label it."""
    box = field.box
    beside = [x.box for x in fields if x.box.level_with(box) and -12 < box.shared_width(x.box) < 2]
    stacked = [
        x.box for x in fields if abs(x.box.left - box.left) < 2 and 2 < abs(x.box.top - box.top) < 2 * box.height
    ]
    if not (beside and stacked):
        return False
    top, bottom = min(box.top, stacked[0].top), max(box.bottom, stacked[0].bottom)
    return not any(box._replace(top=top, bottom=bottom).holds(*line.box.centre) for line in lines)
