"""Source code and settings, placed by line. Indented lines belong to the line that they are indented under."""

import re
from itertools import groupby, pairwise

from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.records import Extraction

_SHORT = 12  # lines; shorter paragraphs of one definition share a block
_COMMENTS = ("#", "//", "/*", "*", "--", ";", "@", '"""')
_SETTINGS = (".toml", ".ini", ".cfg", ".conf")
_REMARKED = re.compile(r"\s*[#;]+(\s*)(.*)")
# "#port = 80" and "# port: 80", but not "# Note: restart it" or "# see: the manual for more".
_SETTING = re.compile(
    r"""(?:- )?(?:[\w.-]+ *=|\[[\w. "-]+\]$|"?[a-z_][\w./-]*"?:(?:$| +(?:\S+(?: \S+)?(?: +#.*)?$|["'\[{])))"""
)


def read(source: Source) -> Extraction:
    return read_lines(source, source.text(), source.path.suffix.lower() in _SETTINGS)


def commented_out(lines: list[str]) -> set[int]:
    """The settings that a comment mark switches off, with the lines indented under them."""
    found: set[int] = set()
    margin = None
    for number, line in enumerate(lines):
        comment = _REMARKED.match(line)
        continues = comment and margin is not None and (len(comment[1]) > margin or comment[2].startswith("- "))
        if not continues:
            margin = len(comment[1]) if comment and _SETTING.match(comment[2].rstrip()) else None
        if margin is not None:
            found.add(number)
    return found


def _in_block_comments(lines: list[str]) -> set[int]:
    """Statements between /* and */, which no mark of their own shows to be switched off."""
    found: set[int] = set()
    start = None
    for number, line in enumerate(map(str.strip, lines)):
        if start is None and line.startswith("/*") and "*/" not in line:
            start = number
        elif start is not None and "*/" in line:
            inside = [each.strip() for each in lines[start + 1 : number]]
            if line.endswith("*/") and any(each.endswith((";", "{")) and each[0] != "*" for each in inside):
                found.update(range(start, number + 1))
            start = None
    return found


def read_lines(source: Source, content: str, are_settings: bool) -> Extraction:
    outline, lines = Outline(source), content.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    unused = commented_out(lines) if are_settings else _in_block_comments(lines)
    starts: list[int] = []
    owners: list[list[str]] = []
    around: list[tuple[int, str]] = []
    for number, line in enumerate(lines):
        if not (text := line.strip()):
            continue
        indent = len(line) - len(line.lstrip())
        is_statement = text[0] not in ")]}{" and not text.startswith(_COMMENTS)
        if is_statement:
            around = [each for each in around if each[0] < indent]
        follows_a_gap = not starts or not lines[number - 1].strip()
        if follows_a_gap and (not starts or not indent or number - starts[-1] >= _SHORT):
            starts.append(number)
            owners.append([name for its_indent, name in around if its_indent < indent][:2])
        if is_statement:
            around.append((indent, text[:80].rstrip(" {:")))
    for (start, end), names in zip(pairwise([*starts, len(lines)]), owners, strict=True):
        code = "\n".join(lines[start:end]).rstrip()
        last = start + 1 + code.count("\n")
        outline.place = f"lines {start + 1}-{last}" if last > start + 1 else f"line {last}"
        outline.start_section(*names)
        for is_unused, run in groupby(range(start, end), key=unused.__contains__):
            (outline.add_aside if is_unused else outline.add_code)("\n".join(lines[number] for number in run))
    return outline.finish()
