"""The planner that runs on this machine. The sifter's network reads the message; code finds what it points at."""

from collections.abc import Sequence
from itertools import groupby
from typing import cast

from pipeline.language.sentences import sentences
from pipeline.language.terms import terms
from pipeline.library.library import Library
from pipeline.models.local import Models
from pipeline.models.protocols import Parse
from pipeline.notes import note
from pipeline.planning.documents import documents_meant, documents_named, documents_offered, without_its_name
from pipeline.planning.last_turn import LastTurn
from pipeline.planning.plans import Plan, Request, Revisit, SmallTalk
from pipeline.planning.tasks import plan_across, plan_task
from pipeline.records import Message, Scope
from pipeline.scripts import is_korean
from pipeline.search.files import files_named_in, has_file_name
from pipeline.search.places import heading_named, place_named

SURE = 0.6  # that it is no question; below this it is searched for, which does least harm
FOLLOWS_UP = 0.05  # low, since the judge was taught to ignore an earlier question that has no bearing
_MAY_BE_A_SUMMARY = 0.02
_SMALL_TALK = ("greeting", "thanks", "goodbye", "help", "documents")
_POSITIONS = {"first": 0, "second": 1, "third": 2, "last": -1}
_LEADS = 2
_HEADINGS_TRIED = 5
_SHORT = 120  # characters; the models were taught on questions with a short sentence of background at most
_LONG = 200


class TrainedPlanner:
    def __init__(self, library: Library, models: Models) -> None:
        self._library = library
        self._parser = models.parser

    def plan(self, query: str, history: Sequence[Message], scope: Scope | None) -> Plan:
        query = self._question_in(query)
        parse, last = self._parser.parse(query), LastTurn.of(history, self._library, scope)
        intent = max(parse.intents, key=parse.intents.__getitem__)
        intent = intent if 1 - parse.intents.get("search", 0) - parse.intents.get("follow-up", 0) >= SURE else "search"
        if chosen := _chosen_document(query, intent, last):
            why = note("It picks one of the documents that were listed.")
            return Plan(query, why, Request(kind="summary", documents=chosen))
        if task := plan_task(query, parse.task, last, self._parser):
            return task
        follows_up = intent in ("search", "follow-up") and parse.intents.get("follow-up", 0) >= SURE
        if across := plan_across(query, parse, last, self._parser, follows_up=follows_up):
            return across
        if intent in _SMALL_TALK:
            return Plan(query, note("It needs no search."), Request(kind=cast(SmallTalk, intent)))
        if intent == "summary" and self._is_of_a_section(query, last):
            intent = "search"
        elif intent == "summary" or self._asks_for_a_whole_file(query, parse, last):
            why = note("It asks for a summary of a whole document, which a few passages cannot give.")
            meant = [each.id for each in documents_meant(query, last)]
            return Plan(query, why, Request(kind="summary", documents=meant))
        if intent in ("search", "follow-up"):
            return self._search(query, parse, last)
        return self._about_last_answer(query, intent, last)

    def _question_in(self, message: str) -> str:
        """Of a long one: the last sentences that ask, or else the last, with the one before if they lean on it."""
        if len(message) <= _SHORT:
            return message
        said = list(dict.fromkeys(sentences(" ".join(word for word, _ in groupby(message.split())))))
        asking = [at for at, each in enumerate(said) if each.endswith(("?", "？"))]
        if not asking and len(message) <= _LONG:
            return message
        first = last = asking[-1] if asking else len(said) - 1
        if last and (last - 1 in asking or _follows_up(self._parser.parse(said[last]))):
            first -= 1
        return " ".join(said[first : last + 1])

    def _is_of_a_section(self, query: str, last: LastTurn) -> bool:
        """It names a place, or a heading and no document."""
        if place_named(query):
            return True
        if has_file_name(query) or documents_named(query, self._library.documents(last.scope)):
            return False
        hits = self._library.passages(dict(self._library.keyword_search(query, _HEADINGS_TRIED, last.scope)))
        return any(heading_named(query, each, wants_topic=True) for each in hits)

    def _asks_for_a_whole_file(self, query: str, parse: Parse, last: LastTurn) -> bool:
        """The words of a file's name would pass for a topic, so the message is read again without them."""
        names = list(files_named_in(query, self._library, last.scope))
        if len(names) == 1:
            plain = query.replace(names[0], "이 파일" if is_korean(query) else "this file")
        elif not names and parse.intents.get("summary", 0) >= _MAY_BE_A_SUMMARY:
            plain = without_its_name(query, self._library.documents(last.scope))
        else:
            return False
        return bool(plain) and not place_named(query) and self._parser.parse(plain).intents.get("summary", 0) >= SURE

    def _search(self, query: str, parse: Parse, last: LastTurn) -> Plan:
        earlier = last.subject(self._parser) if _follows_up(parse) else []
        request = Request(kind="question")
        if earlier:
            request |= {"earlier": earlier, "leads": last.cited_ids()[:_LEADS]}
        if parts := self._parts(query, parse, last):
            if parts == parse.parts and _follows_up(self._parser.parse(parts[1])):
                request["chained"] = True
            return Plan(query, note("It asks two things, each searched for."), request, parts)
        if not earlier:
            return Plan(query, note("Took the question as it was asked."), request)
        if names := last.names(unless_in=" ".join([*earlier, query])):  # it may be who "she" is
            request["names"] = names
        return Plan(query, note("It follows up an earlier question, so the two are read together."), request)

    def _parts(self, query: str, parse: Parse, last: LastTurn) -> list[str]:
        files = list(files_named_in(query, self._library, last.scope))
        if len(files) == 2 and not (parse.parts and all(map(has_file_name, parse.parts))):
            return [query.replace(other, "") for other in reversed(files)]
        return parse.parts

    def _about_last_answer(self, query: str, intent: str, last: LastTurn) -> Plan:
        *earlier, question = last.subject(self._parser) or [""]
        if intent == "wrong" and question:
            why = note("It rejects the last answer, so the documents are searched again without its passages.")
            return Plan(question, why, Request(kind="wrong", earlier=earlier, rejected=last.refused_with_it()))
        kind = cast(Revisit, intent) if intent in ("sure", "more") else "pick"
        request = Request(kind=kind, earlier=earlier, rejected=last.refused_with_it())
        if kind == "pick":
            request["position"] = _POSITIONS.get(intent, 0)
        return Plan(question or query, note("It is about the last answer."), request)


def _follows_up(parse: Parse) -> bool:
    return 1 - parse.intents.get("search", 0) >= FOLLOWS_UP


def _chosen_document(query: str, intent: str, last: LastTurn) -> list[int]:
    """After a list of documents, a position, a number or a bare name picks one."""
    offered = documents_offered(last)
    number = query.strip(" .번")
    position = int(number) - 1 if number.isdecimal() and len(number) < 4 else _POSITIONS.get(intent)
    if position is not None:
        return [each.id for each in offered[position:][:1]]
    named = documents_named(query, offered)
    is_bare_name = len(named) == 1 and len(query.split()) <= len(terms(named[0].name)) and "?" not in query
    return [named[0].id] if is_bare_name else []
