"""Tables of plain text, which wrap at phone width and scroll by keyboard."""

from collections.abc import Sequence

import streamlit as st

from pipeline.ui import text


def show_table(columns: Sequence[str], rows: Sequence[Sequence[str]], kind: str = "") -> None:
    head = "".join(f'<th scope="col">{text.html(name)}</th>' for name in columns)
    body = "".join(f"<tr>{''.join(f'<td>{text.html(cell)}</td>' for cell in row)}</tr>" for row in rows)
    st.html(
        f'<div class="evaluation-table {kind}" role="region" tabindex="0" aria-label="{text.html(", ".join(columns))}">'
        f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
    )
