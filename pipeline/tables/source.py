"""What is decided after a search. It imports nothing, so that the graph's state can name it."""

from typing import Literal

from typing_extensions import TypedDict


class Source(TypedDict, total=False):
    """`table` and `text` are the chances that each answers. `data_rows` are passages that must not be quoted."""

    kind: Literal["table", "text"]
    table: float
    text: float
    data_rows: list[int]
