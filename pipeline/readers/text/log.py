"""Saved logs, which hold a terminal's colours and, after a crash, blocks of zero bytes."""

import re

from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.readers.text.plain_text import add_text
from pipeline.records import Extraction

_NOT_WRITTEN_TEXT = re.compile(rb"\x1b\[[\d;]*[mK]|\0{8,}")


def read(source: Source) -> Extraction:
    outline = Outline(source)
    add_text(outline, source.decode(_NOT_WRITTEN_TEXT.sub(b"", source.data()), source.encoding))
    return outline.finish()
