"""Whether a message that seems to be about many documents fits this library. If not, it is an ordinary question."""

from pipeline.language.words import content_stems, words
from pipeline.models.protocols import Parse, Parser
from pipeline.notes import note
from pipeline.planning.last_turn import LastTurn
from pipeline.planning.plans import Plan, Request
from pipeline.search.files import files_named_in
from pipeline.tables.loading import current, is_spreadsheet


def plan_across(query: str, parse: Parse, last: LastTurn, parser: Parser, *, follows_up: bool) -> Plan | None:
    subject = parse.subject.strip("?!.,: ")
    if parse.task == "mention" and words(subject) and last.library.passage_count():
        is_of_a_file = files_named_in(query, last.library, last.scope)
        why = note("It asks which documents mention something, so all their text is looked through.")
        return None if is_of_a_file else Plan(query, why, Request(kind="mention"), [subject])
    if parse.task == "each" and _fits(query, parse, last):
        why = note("It is a question for each document, so each is asked by itself.")
        return Plan(query, why, Request(kind="each"), [parse.subject])
    if follows_up and not parse.task and (earlier := last.subject(parser)):
        first = parser.parse(earlier[0])
        if first.task == "each" and _fits(f"{earlier[0]} {query}", first, last):
            why = note("It follows up a question for each document, so each is asked again.")
            return Plan(query, why, Request(kind="each", earlier=earlier))
    return None


def _fits(query: str, parse: Parse, last: LastTurn) -> bool:
    """Not with one text, nor where "each invoice" may be the rows of a spreadsheet of invoices."""
    library = last.library
    texts = [each for each in library.documents(last.scope) if not (each.expired or is_spreadsheet(each.name))]
    if len(texts) < 2 or not content_stems(parse.subject) or files_named_in(query, library, last.scope):
        return False
    meant = content_stems(query) - content_stems(parse.subject)
    sheets = (each for each in current(library, last.scope) if is_spreadsheet(each.document))
    return not any(meant & content_stems(" ".join([each.document, *each.columns])) for each in sheets)
