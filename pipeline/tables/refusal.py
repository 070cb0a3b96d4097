"""The one way in which a computation stops."""


class Refusal(Exception):
    """Why a table question cannot be computed for certain, as a clause in each language."""

    def __init__(self, english: str, korean: str) -> None:
        super().__init__(english)
        self.english = english
        self.korean = korean
