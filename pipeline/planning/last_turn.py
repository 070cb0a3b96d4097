"""What the last turn asked, cited and offered. A stored chat says so; of a bare history it is worked out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline.answers.direct import is_small_talk
from pipeline.language.passages import cite, sentences_of
from pipeline.library.library import Library
from pipeline.models.protocols import Parser
from pipeline.records import Citation, Message, Passage, Scope

_TURNS_BACK = 4
_LONGEST_QUESTION = 240  # characters
_TELLING_SENTENCE = 12
_SURE = 0.5
_FULL_NAME = re.compile(r"\b[A-Z][a-z]{2,}(?: [A-Z][a-z]+)+\b")


@dataclass(frozen=True)
class LastTurn:
    history: Sequence[Message]
    library: Library
    scope: Scope | None

    @classmethod
    def of(cls, history: Sequence[Message], library: Library, scope: Scope | None) -> "LastTurn":
        """A thank-you or a greeting in between does not count as a turn."""
        end = len(history)
        while end > 1 and history[end - 1]["role"] == "assistant" and is_small_talk(history[end - 1]["content"]):
            end -= 2
        return cls(history[:end], library, scope)

    @property
    def reply(self) -> Message:
        last = self.history[-1] if self.history else None
        return last if last and last["role"] == "assistant" else Message(role="assistant", content="")

    def subject(self, parser: Parser) -> list[str]:
        """The question that set the subject, and the latest that followed it up."""
        if "question" in self.reply:
            chain = [*self.reply.get("earlier", []), self.reply["question"]]
        else:
            chain = self._typed_chain(parser)
        return [each[-_LONGEST_QUESTION:] for each in chain[:1] + chain[1:][-1:]]

    def citations(self) -> list[Citation]:
        """Only those that are still in the library and in the chat's scope, or are from the web."""
        if "citations" not in self.reply:
            return self._recovered()
        given = self.reply["citations"]
        stored = {each["id"] for each in self._usable([each["passage"]["id"] for each in given])}
        return [each for each in given if each["passage"]["origin"] == "web" or each["passage"]["id"] in stored]

    def names(self, unless_in: str) -> str:
        """The first full name in the last answer's most direct sentence, or in a short reply."""
        direct = (each["direct"] for each in self.reply.get("citations", []) if "direct" in each)
        said = next(direct, self.reply["content"])
        found = _FULL_NAME.findall(said) if len(said) <= _LONGEST_QUESTION else []
        return next((each for each in found if each.split()[-1].casefold() not in unless_in.casefold()), "")

    def refused_with_it(self) -> list[int]:
        """The passages to leave out if the last reply is called wrong: its own, and those of the answer it is about."""
        return list(dict.fromkeys([*self.reply.get("rejected", []), *self.cited_ids()]))

    def cited_ids(self) -> list[int]:
        passages = (each["passage"] for each in self.citations())
        return list(dict.fromkeys(each["id"] for each in passages if each["origin"] == "local"))

    def closest(self) -> list[Passage]:
        return self._usable(self.reply.get("closest", []))

    def _usable(self, ids: list[int]) -> list[Passage]:
        return self.library.current(self.library.passages(ids), self.scope)

    def _typed_chain(self, parser: Parser) -> list[str]:
        chain: list[str] = []
        for typed in [each["content"] for each in reversed(self.history) if each["role"] == "user"][:_TURNS_BACK]:
            intents = parser.parse(typed).intents
            if intents.get("search", 0) + intents.get("follow-up", 0) >= _SURE:
                chain.insert(0, typed)
            if intents.get("search", 0) >= _SURE:
                break
        return chain

    def _recovered(self) -> list[Citation]:
        said = " ".join(re.sub(r"\[\d+\]", "", self.reply["content"]).split())
        hits = self.library.keyword_search(said[:600], 3, self.scope, expired=False) if said else []
        found = []
        for passage in self.library.passages(number for number, _ in hits):
            own = (each for each in sentences_of(passage) if each not in passage["heading"])
            telling = (each for each in own if len(each) >= _TELLING_SENTENCE)
            if quote := next((each for each in telling if " ".join(each.split()) in said), None):
                found.append(cite(passage, quote))
        return found
