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
_LAST_CALL = re.compile(r"\.(?:head|tail|sample)\([\w=]*\)\s*\Z")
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
            start = len(outline.blocks)
            _add_output(outline, output)
            if _is_preview("".join(cell["source"]), output.get("data", {})):
                _set_aside(outline, start)
    return outline.finish()


def _is_preview(code: str, data: dict[str, Any]) -> bool:
    """Without HTML to show that it is a table, only the result of the cell's last line counts."""
    if "<table" in (page := "".join(data.get("text/html", ""))):
        return bool(_PREVIEW.search(code) or _SHORTENED.search(page))
    return bool(data and _LAST_CALL.search(code))


def _add_output(outline: Outline, output: dict[str, Any]) -> None:
    data = {
        kind: "".join(value) for kind, value in output.get("data", {}).items() if kind.startswith(("text/", "image/"))
    }
    if any(kind.startswith("image/") for kind in data):
        outline.leave_out(note("pictures"), outline.place)
    elif "<table" in data.get("text/html", ""):
        add_html(outline, data["text/html"])
    elif "text/markdown" in data:
        add_markdown(outline, data["text/markdown"])
    elif output["output_type"] == "error":
        outline.add_code(f"{output['ename']}: {output['evalue']}")
    else:
        outline.add_code(data.get("text/plain") or "".join(output.get("text", "")))


def _set_aside(outline: Outline, start: int) -> None:
    """A few rows would be taken for the whole table, in a total, a count or a list."""
    outline.blocks[start:] = [replace(block, kind="aside", row=None) for block in outline.blocks[start:]]
