"""A question, with the earlier ones that it leans on."""

from collections.abc import Iterable

_ARROW = " → "


class Question(str):
    """`text` is what is asked now, and `earlier` what it follows up, oldest first.

    As a string it is what the models were taught to read: all of them, joined by arrows.
    """

    text: str
    earlier: tuple[str, ...]

    def __new__(cls, text: str, earlier: Iterable[str] = ()) -> "Question":
        earlier = tuple(filter(None, earlier))
        question = super().__new__(cls, _ARROW.join(each.replace(_ARROW, " -> ") for each in (*earlier, text)))
        question.text, question.earlier = text, earlier
        return question

    @classmethod
    def read(cls, joined: str) -> "Question":
        """From its string, as marks and the chats of earlier formats store it."""
        *earlier, text = joined.split(_ARROW)
        return cls(text, earlier)

    @property
    def in_words(self) -> str:
        """For a reader that was not taught the arrows."""
        return " ".join([*self.earlier, self.text])

    def reworded(self, text: str) -> "Question":
        return Question(text, self.earlier)
