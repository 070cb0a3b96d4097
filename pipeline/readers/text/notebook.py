"""Jupyter notebooks: their prose, their code and the text that it printed."""

import json
import re
from dataclasses import replace
from typing import Any

from pipeline.notes import note
from pipeline.readers.outline import Outline
from pipeline.readers.source import Source
from pipeline.readers.text.html import add_html
from pipeline.readers.text.markdown import add_markdown
from pipeline.records import Extraction

_PREVIEW = re.compile(r"\.(?:head|tail|sample|limit)\(|\b(?:head|tail)\(|(?i:\blimit \d)")
_SHORTENED = re.compile(r">\s*(?:\.\.\.|…|⋮)\s*<")


def read(source: Source) -> Extraction:
    outline, notebook = Outline(source), json.loads(source.text())
    for number, cell in enumerate(notebook["cells"], 1):
        outline.place = f"cell {number}"
        if cell["cell_type"] == "markdown":
            add_markdown(outline, "".join(cell["source"]))
        else:
            outline.add_code("".join(cell["source"]))
        for output in cell.get("outputs", ()):
            _add_output(outline, output, bool(_PREVIEW.search("".join(cell["source"]))))
    return outline.finish()


def _add_output(outline: Outline, output: dict[str, Any], is_preview: bool) -> None:
    data = {
        kind: "".join(value) for kind, value in output.get("data", {}).items() if kind.startswith(("text/", "image/"))
    }
    if any(kind.startswith("image/") for kind in data):
        outline.leave_out(note("pictures"), outline.place)
    elif "<table" in data.get("text/html", ""):
        start = len(outline.blocks)
        add_html(outline, data["text/html"])
        if is_preview or _SHORTENED.search(data["text/html"]):
            _mark_as_preview(outline, start)
    elif "text/markdown" in data:
        add_markdown(outline, data["text/markdown"])
    elif output["output_type"] == "error":
        outline.add_code(f"{output['ename']}: {output['evalue']}")
    else:
        outline.add_code(data.get("text/plain") or "".join(output.get("text", "")))


def _mark_as_preview(outline: Outline, start: int) -> None:
    """Each row is still true, but together they are no table to count, total or rank."""
    for index, block in enumerate(outline.blocks[start:], start):
        if block.row:
            text = f"One row of a preview, not of the whole table: {block.text}"
            outline.blocks[index] = replace(block, text=text, kind="text", row=None, opens=True)
