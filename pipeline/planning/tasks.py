"""Whether a request to compare, show a figure, rewrite or go over many documents fits this library and chat.

If it does not, it is an ordinary question.
"""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from pipeline.language.words import content_stems, words
from pipeline.library.records import Document
from pipeline.models.protocols import Parse, Parser, Task
from pipeline.notes import note
from pipeline.planning.documents import documents_named
from pipeline.planning.last_turn import LastTurn
from pipeline.planning.plans import Plan, Request
from pipeline.search.figures import names_a_number
from pipeline.search.files import files_named, files_named_in, has_file_name
from pipeline.tables.loading import current, is_spreadsheet

_BARE = 4  # telling words, as in "what changed between the two versions"


def plan_task(query: str, task: Task | None, last: LastTurn, parser: Parser) -> Plan | None:
    if task == "compare" and (pair := _versions_meant(query, last)):
        why = note("It asks what changed between two documents.")
        return Plan(query, why, Request(kind="compare", documents=[each.id for each in pair]))
    if task == "figure" and (holders := _holders_of_figures(query, last)):
        return Plan(query, note("It asks to see a figure or a table."), Request(kind="figure", documents=holders))
    if task == "rewrite" and last.reply["content"]:
        *earlier, question = last.subject(parser) or [query]
        return Plan(question, note("It is about the last answer."), Request(kind="rewrite", earlier=earlier))
    return None


def plan_across(query: str, parse: Parse, last: LastTurn, parser: Parser, *, follows_up: bool) -> Plan | None:
    subject = parse.subject.strip("?!.,: ")
    if parse.task == "mention" and words(subject) and last.library.passage_count():
        is_of_a_file = files_named_in(query, last.library, last.scope)
        why = note("It asks which documents mention something, so all their text is looked through.")
        return None if is_of_a_file else Plan(query, why, Request(kind="mention"), [subject])
    if parse.task == "each" and _fits_each(query, parse, last):
        why = note("It is a question for each document, so each is asked by itself.")
        return Plan(query, why, Request(kind="each"), [parse.subject])
    if follows_up and not parse.task and (earlier := last.subject(parser)):
        first = parser.parse(earlier[0])
        if first.task == "each" and _fits_each(f"{earlier[0]} {query}", first, last):
            why = note("It follows up a question for each document, so each is asked again.")
            return Plan(query, why, Request(kind="each", earlier=earlier))
    return None


def _fits_each(query: str, parse: Parse, last: LastTurn) -> bool:
    """Not with one text, nor where "each invoice" may be the rows of a spreadsheet of invoices."""
    library = last.library
    texts = [each for each in library.documents(last.scope) if not (each.expired or is_spreadsheet(each.name))]
    if len(texts) < 2 or not content_stems(parse.subject) or files_named_in(query, library, last.scope):
        return False
    meant = content_stems(query) - content_stems(parse.subject)
    sheets = (each for each in current(library, last.scope) if is_spreadsheet(each.document))
    return not any(meant & content_stems(" ".join([each.document, *each.columns])) for each in sheets)


def _holders_of_figures(query: str, last: LastTurn) -> list[int]:
    """The documents that are named, else those that the last answer cited, else all that have figures.

    A word of a title may be there by chance, and a subject may be in any document, so only a number is so limited.
    """
    holding = {each.document_id for each in last.library.figures(last.scope) if each.figure.caption}
    holders = [each for each in last.library.documents(last.scope) if each.id in holding]
    if has_file_name(query):
        return [each.id for each in documents_named(query, holders)]
    if names_a_number(query):
        cited = {each["source"] for each in last.citations()}
        holders = documents_named(query, holders) or [each for each in holders if each.name in cited] or holders
    return [each.id for each in holders]


def _versions_meant(query: str, last: LastTurn) -> list[Document]:
    """The older first. Unless two are named, they are the latest two of the only set of versions that can be meant."""
    documents = last.library.documents(last.scope)
    typed = files_named(query, documents) if has_file_name(query) else {}
    named = [each for name in sorted(typed, key=query.index) for each in typed[name]]
    if len(typed) == len(named) == 2:
        return sorted(named, key=_numbers) if _stem(named[0]) == _stem(named[1]) else named
    named = named or documents_named(query, documents)
    if not named:
        if has_file_name(query) or re.search(r"\d", query) or len(content_stems(query)) > _BARE:
            return []
        cited = {each["source"] for each in last.citations()}
        named = [each for each in documents if each.name in cited] or documents
    if len(named) != 2:
        meant = set(map(_stem, named))
        versions = defaultdict(list)
        for each in documents:
            versions[_stem(each)].append(each)
        sets = [each for stem, each in versions.items() if stem in meant and len(each) > 1]
        if len(sets) != 1:
            return []
        named = _oldest_first(sets[0])[: None if len(named) > 1 else _place_of(named[0], sets[0])][-2:]
    return _oldest_first(named)


def _place_of(document: Document, versions: list[Document]) -> int:
    """So that one version is compared with the one before it, and the first with the second."""
    return max(2, _oldest_first(versions).index(document) + 1)


def _oldest_first(versions: list[Document]) -> list[Document]:
    if len(set(map(_stem, versions))) == 1:
        return sorted(versions, key=lambda each: (_numbers(each), each.date or "", each.id))
    is_dated = all(each.date for each in versions)
    return sorted(versions, key=lambda each: (each.date if is_dated else "", each.id))


def _stem(document: Document) -> str:
    """Its name without what tells versions apart: the folder, the format, and a number or date.

    It is wider than `search.precedence.are_versions`: the user has asked for a comparison, so "invoice-1" and
    "invoice-2" may be meant, where a search must not let the one overrule the other.
    """
    return re.sub(r"(?:(?<![a-z])v)?\d+|[\W_]", "", PurePosixPath(document.name).stem.casefold())


def _numbers(document: Document) -> list[int]:
    return [int(each) for each in re.findall(r"\d{1,18}", str(PurePosixPath(document.name).with_suffix("")))]
