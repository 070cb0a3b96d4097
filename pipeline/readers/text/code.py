"""Source code and settings, placed by line. Indented lines belong to the line that they are indented under."""

from itertools import pairwise

from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.records import Extraction

_SHORT = 12  # lines; shorter paragraphs of one definition share a block
_COMMENTS = ("#", "//", "/*", "*", "--", ";", "@", '"""')


def read(source: Source) -> Extraction:
    outline, lines = Outline(source), source.text().replace("\r\n", "\n").replace("\r", "\n").split("\n")
    starts: list[int] = []
    owners: list[list[str]] = []
    around: list[tuple[int, str]] = []
    for number, line in enumerate(lines):
        if not (text := line.strip()):
            continue
        indent = len(line) - len(line.lstrip())
        if text[0] not in ")]}{" and not text.startswith(_COMMENTS):
            around = [each for each in around if each[0] < indent]
        follows_a_gap = not starts or not lines[number - 1].strip()
        if follows_a_gap and (not starts or not indent or number - starts[-1] >= _SHORT):
            starts.append(number)
            owners.append([name for its_indent, name in around if its_indent < indent][:2])
        if text[0] not in ")]}{" and not text.startswith(_COMMENTS):
            around.append((indent, text[:80].rstrip(" {:")))
    for (start, end), names in zip(pairwise([*starts, len(lines)]), owners, strict=True):
        code = "\n".join(lines[start:end]).rstrip()
        last = start + 1 + code.count("\n")
        outline.place = f"lines {start + 1}-{last}" if last > start + 1 else f"line {last}"
        outline.start_section(*names)
        outline.add_code(code)
    return outline.finish()
