"""No sentence reaches the page except through `_()` or a note, where tests/test_notes.py finds it."""

import ast
import re
from pathlib import Path

import pipeline.ui

# Streamlit's calls whose first argument is shown, and the keywords that are shown whatever the call.
TEXT_CALLS = {
    *("title", "header", "subheader", "markdown", "caption", "text", "write", "html", "badge", "metric"),
    *("error", "warning", "info", "success", "toast", "spinner", "status", "progress"),
    *("button", "download_button", "form_submit_button", "link_button", "popover", "expander", "dialog", "tabs"),
    *("checkbox", "toggle", "radio", "selectbox", "multiselect", "pills", "segmented_control", "slider"),
    *("text_input", "text_area", "number_input", "date_input", "chat_input", "file_uploader"),
}
TEXT_KEYWORDS = {"label", "help", "placeholder", "caption", "captions", "title", "alt", "show_spinner"}
ESCAPING = {"markdown", "label", "html", "one_line", "said"}
NOT_WORDS = re.compile(
    r"(?s)<script.*|<[^>]*>?|:material/\w+:|:[a-z-]+\[|&\w+;|\bGlassrag\b|https?://\S+|\b[A-Z]{2,}\b"
)


def literal_texts(node):
    """What an expression shows as it is written, with 0 for each value that is filled in."""
    match node:
        case ast.Constant(value=str()):
            return [node.value]
        case ast.JoinedStr():
            whole = "".join(part.value if isinstance(part, ast.Constant) else "0" for part in node.values)
            return [whole]
        case ast.IfExp():
            parts = [node.body, node.orelse]
        case ast.BinOp():
            parts = [node.left, node.right]
        case ast.BoolOp():
            parts = node.values
        case ast.List() | ast.Tuple():
            parts = node.elts
        case ast.Call(func=ast.Attribute(attr=name) | ast.Name(id=name)) if name in ESCAPING:
            parts = node.args[:1]
        case _:
            parts = []
    return [text for part in parts for text in literal_texts(part)]


def untranslated(source):
    for call in ast.walk(ast.parse(source)):
        if isinstance(call, ast.Call):
            shown = [keyword.value for keyword in call.keywords if keyword.arg in TEXT_KEYWORDS]
            if isinstance(call.func, ast.Attribute) and call.func.attr in TEXT_CALLS:
                shown += call.args[:2] if call.func.attr == "progress" else call.args[:1]
            texts = [text for each in shown for text in literal_texts(each)]
            yield from ((call.lineno, text) for text in texts if re.search(r"[^\W\d_]{2}", NOT_WORDS.sub("", text)))


def test_a_bare_sentence_is_found_and_markup_is_not():
    bare = ['st.button("Save")', 'tab.caption(text.label(f"{n} rows"))', 'st.toggle(x, help=y or "Why")']
    fine = [
        'st.button(_("Save"), key="save")',
        "st.html(f'<div class=\"a {b}\">{c}</div>')",
        'st.button(":material/x:")',
    ]
    assert [len(list(untranslated(each))) for each in bare + fine] == [1, 1, 1, 0, 0, 0]


def test_no_page_shows_a_bare_sentence():
    folder = Path(pipeline.ui.__file__).parent
    found = [
        f"{path.relative_to(folder)}:{line}: {text[:60]}"
        for path in sorted(folder.rglob("*.py"))
        for line, text in untranslated(path.read_text(encoding="utf-8"))
    ]
    assert found == []
