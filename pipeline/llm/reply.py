"""A reply as it arrives, told apart from the thinking that some models send before it."""

import json
import re
from typing import Any

from pipeline.llm.server import Delta

_OPEN, _CLOSE = "<think>", "</think>"
_NATURAL_ENDS = (None, "stop", "eos", "eos_token", "end_turn", "stop_sequence")


class Reply:
    """Some chat templates put the opening tag in the prompt, so that thinking shows only by its closing tag.

    `opens_thinking` is whether this model's replies do that, and None while that is not known.
    """

    def __init__(self, opens_thinking: bool | None) -> None:
        self.opens_thinking = opens_thinking
        self.has_thought = False
        self.finish: str | None = None
        self.is_thinking = bool(opens_thinking)
        self._received = ""

    def add(self, delta: Delta) -> None:
        self._received += delta.text
        self.finish = delta.finish or self.finish
        if delta.is_thinking:
            self.has_thought, self.opens_thinking, self.is_thinking = True, False, False
        if not self.is_thinking and self._received.lstrip().startswith(_OPEN):
            self.has_thought, self.opens_thinking, self.is_thinking = True, False, True
        if _CLOSE in self._received[-len(delta.text) - len(_CLOSE) :]:
            self.opens_thinking = bool(self.opens_thinking) or not self.has_thought
            self.has_thought, self.is_thinking = True, False
            self._received = self._received.rpartition(_CLOSE)[2]

    def end(self) -> None:
        """A reply that ends by itself without a closing tag was never thinking."""
        if not self.has_thought and not self.is_cut_off:
            self.opens_thinking, self.is_thinking = False, False

    @property
    def may_be_thinking(self) -> bool:
        return self.opens_thinking is None

    @property
    def is_cut_off(self) -> bool:
        return self.finish not in _NATURAL_ENDS

    @property
    def text(self) -> str:
        text = self._received.lstrip()
        return "" if self.is_thinking or _OPEN.startswith(text) else text


def json_in(reply: str) -> dict[str, Any] | None:
    """The object that a reply holds, also inside a code fence or after a few words. The caller validates it."""
    opening = re.search(r'\{\s*"', reply)
    try:
        return json.JSONDecoder().raw_decode(reply, opening.start())[0] if opening else None
    except (ValueError, RecursionError):
        return None
