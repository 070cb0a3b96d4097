"""Names the stage of a run that lost some words."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from pipeline.answers.layout import shown
from pipeline.chats.choices import Changes
from pipeline.chats.records import Turn
from pipeline.chats.reruns import can_go_on
from pipeline.errors import QuestionError
from pipeline.evaluation.lost.fates import Fate, fates_in
from pipeline.evaluation.lost.in_library import Lookup
from pipeline.evaluation.lost.in_run import loss_of
from pipeline.evaluation.lost.losses import AGAIN, Loss, Rerun
from pipeline.evaluation.lost.places import Piece, Words
from pipeline.graph.steps import COMPUTE_TABLE, GRADE, RESOLVE_QUERY, SEARCH_LOCAL
from pipeline.language.citation_marks import replace_citations
from pipeline.library.library import Library
from pipeline.notes import listed, note
from pipeline.records import passage_key

_IN_THE_REPLY = note("The reply has these words.")


def diagnose(turn: Turn, text: str, library: Library, *, loosely: bool = False) -> Loss:
    """The turn must have been read with its trace. Raises QuestionError if `text` has no words, or is too long.

    Words that stand in several places are judged by the one that got furthest. A few words count in any form, as "3"
    for "three". `loosely` also takes most of a long text's words, as an evaluation does, where it is nowhere whole.
    """
    words = Words(text)
    if turn.removal == "erased" or turn.outdated:
        return Loss("unknown", note("This trace is partly erased, or was made by an earlier version."), reruns=[AGAIN])
    loss = _of_the_whole_or_a_part(turn, words, library, loosely)
    if loss.reruns and not can_go_on(turn, library):  # its passages could not be kept
        return replace(loss, reruns=[AGAIN], passage_size=None)
    return loss


def diagnose_answers(turn: Turn, answers: Sequence[str], library: Library) -> tuple[str, Loss] | None:
    """Of an evaluation's expected answers, the one that got furthest, and where it was lost."""
    losses = []
    for answer in answers:
        with suppress(QuestionError):  # it is only a sign, or too long
            losses.append((answer, diagnose(turn, answer, library, loosely=True)))
    return max(losses, key=lambda each: each[1].progress, default=None)


def _of_the_whole_or_a_part(turn: Turn, words: Words, library: Library, loosely: bool) -> Loss:
    fates = fates_in(turn)
    loss = _diagnosed(turn, words, fates, library, in_any_form=words.are_few)
    if loss is None and loosely and not words.are_few:
        loss = _diagnosed(turn, words, fates, library, in_any_form=True)
    if loss or not _has_graded(turn):
        return loss or _without_a_grade(turn)
    unread = Lookup(turn, fates, library).unread(words)
    for nearest, _ in unread.pieces:
        part = words.part_read_in(library.text(nearest.passage["source"]))
        if part and (loss := _diagnosed(turn, part, fates, library, in_any_form=False)):
            rest = note("Only the marked words were followed. The rest is a page number, or was read elsewhere.")
            return replace(loss, why=listed([loss.why, rest]))
    return unread


def _diagnosed(turn: Turn, words: Words, fates: list[Fate], library: Library, *, in_any_form: bool) -> Loss | None:
    """The documents come first, as they do in the graph: what they lost is told even if the web made up for it."""
    holding = _holding(fates, words, in_any_form)
    is_replied = _is_in_reply(turn, words, in_any_form)
    replied = Loss("not_lost", _IN_THE_REPLY, [each for each in holding if each[1].is_cited][:1])
    if is_replied and turn.route == "local":
        return replied
    if not _has_graded(turn):
        return None
    local = [each for each in holding if each[1].passage["origin"] == "local"]
    loss = _furthest(local, turn)
    if loss is None or loss.stage == "outside":
        lookup = Lookup(turn, [each for each in fates if each.passage["origin"] == "local"], library)
        loss = lookup.exactly(words) or (lookup.in_other_words(words) if in_any_form else None) or loss
    if is_replied:
        return replace(loss, why=listed([loss.why, note("The reply from the web has them.")])) if loss else replied
    return loss or _furthest(holding, turn)


def _has_graded(turn: Turn) -> bool:
    is_graded = any(step.node == GRADE and step.status == "done" for step in turn.steps)
    return is_graded and turn.position_of(SEARCH_LOCAL) is not None


def _holding(fates: Sequence[Fate], words: Words, in_any_form: bool) -> list[tuple[Piece, Fate]]:
    found = []
    for fate in fates:
        if place := next(words.places_in([fate.passage]), None):
            found.append((place[0], fate))
        elif in_any_form and words.are_meant_by(fate.passage["text"]):
            found.append((Piece(fate.passage, None), fate))
    return found


def _furthest(holding: list[tuple[Piece, Fate]], turn: Turn) -> Loss | None:
    places = len({passage_key(piece.passage) for piece, _ in holding})
    losses = (replace(loss_of(fate, turn), pieces=[(piece, fate)], places=places) for piece, fate in holding)
    return max(losses, key=lambda each: each.progress, default=None)


def _is_in_reply(turn: Turn, words: Words, in_any_form: bool) -> bool:
    """The quotations are also read without the headings between them."""
    if turn.route == "none":
        return False
    reply = replace_citations(turn.response, lambda _: "")
    quoted = "\n".join(each["quote"] for each in turn.citations if shown(each["quote"]) in turn.response)
    return words.stand_in(reply) or words.stand_in(quoted) or (in_any_form and words.are_meant_by(reply))


def _without_a_grade(turn: Turn) -> Loss:
    if turn.status != "done":
        return Loss("unknown", note("This run has not got as far as a grade."))
    if turn.position_of(COMPUTE_TABLE) is not None:
        why = note("The question was taken to be about a table, so its cells were used and no passage was graded.")
        as_text = Rerun(note("Rerun with the passages instead"), _as_text(turn))
        return Loss("other_branch", why, reruns=[as_text] if as_text.changes["keep"] else [])
    node = next((step.node for step in turn.steps if step.node not in (RESOLVE_QUERY, SEARCH_LOCAL)), RESOLVE_QUERY)
    return Loss("other_branch", note("This run went to {node}, so no passage was graded.", node=node))


def _as_text(turn: Turn) -> Changes:
    """Passages that are picked by hand are never weighed against the tables."""
    return Changes(keep=[each["id"] for each in turn.state.get("passages", [])], plans=None, web_mode="off")
