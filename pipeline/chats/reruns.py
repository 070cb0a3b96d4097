"""Where a rerun or a resumed turn picks up, and with which choices."""

from dataclasses import replace

from pipeline import permissions
from pipeline.chats.choices import (
    Changes,
    Choices,
    choices_of,
    inherited,
    is_of_web,
    sorted_scope,
    with_choices,
    within,
)
from pipeline.chats.records import Edit, Turn, Values
from pipeline.chats.store import Chats, now
from pipeline.errors import QuestionError
from pipeline.graph.parts import Parts
from pipeline.graph.steps import (
    ASK_DOCUMENT,
    ASK_WEB,
    CHOOSE_DOCUMENTS,
    RESOLVE_QUERY,
    SEARCH_LOCAL,
    SEARCH_WEB,
    STEPS,
    reads,
)
from pipeline.library.library import Library
from pipeline.notes import note
from pipeline.planning.limits import checked
from pipeline.settings import Settings, Tuning, check_for_one_run, checked_tuning, tuning_of

_OF_WEB_PAGES = {"web_keep", "web_flag"}


def changed(turn: Turn, changes: Changes, settings: Settings) -> Choices:
    """The turn's choices with these changes. Raises GlassragError if they cannot be run.

    Passages and flags were set by hand for one question, and would force a wrong answer on another.
    """
    own, question = inherited(turn, settings), checked(changes.get("question", turn.query))
    if question != turn.query:
        own = replace(own, keep=None, flag=None, web_keep=None, web_flag=None, plans=None)
    tuning = own.tuning | allowed(changes.get("tuning", {}), own.tuning, settings)
    wanted = within(replace(replace(own, **changes), tuning=tuning), settings)
    if not 0 <= (wanted.threshold or 0) <= 1:
        raise QuestionError(note("The threshold must lie between 0 and 1."))
    found = range(len(turn.found_by(SEARCH_WEB)))
    if any(position not in found for position in wanted.web_keep or []):
        raise QuestionError(note("That run found no such passage on the web."))
    keep = None if wanted.keep is None else sorted(set(wanted.keep))
    return replace(wanted, question=question, scope=sorted_scope(wanted.scope), keep=keep)


def allowed(given: Tuning, own: Tuning, settings: Settings) -> Tuning:
    """The values that differ from a run's `own`, checked. Raises GlassragError."""
    changes = dict(checked_tuning(given).items() - own.items())
    permissions.check_may_try(settings.home, dict(changes.items() - tuning_of(settings).items()))
    check_for_one_run(changes, settings)
    return changes


def start_of(turn: Turn, position: int, wanted: Choices, parts: Parts) -> int:
    """`position`, or the earlier step from which the run has to be made again for `wanted` to hold."""
    if not 0 <= position < max(len(turn.steps), 1):
        raise QuestionError(note("That run has no such step to start from."))
    differing = set(wanted.differences(choices_of(turn)))
    if differing & set(STEPS[RESOLVE_QUERY].reads) or not can_go_on(turn, parts.library):
        return 0
    if differing & {"candidates", "keyword_weight"} and any("excerpts" in step.update for step in turn.steps[:1]):
        return 0  # a language model planned from a search of its own
    leaves_the_table = "keep" in differing and turn.position_of(SEARCH_LOCAL) is not None
    if turn.status == "done" and not (turn.graded or leaves_the_table) and differing & {"keep", "flag"}:
        raise QuestionError(note("That run graded no passages, so only its question and its documents can be changed."))
    early = differing - _OF_WEB_PAGES
    readers = [at for at, step in enumerate(turn.steps) if any(reads(step.node, name) for name in early)]
    if (search := turn.position_of(SEARCH_WEB)) is not None and differing & _OF_WEB_PAGES:
        readers.append(search + 1)
    start = min([position, *readers])
    if (fan_out := turn.position_of(CHOOSE_DOCUMENTS)) is not None and turn.steps[start].node == ASK_DOCUMENT:
        return min(start, fan_out)  # the branches run together or not at all
    return (turn.position_of(ASK_WEB) or 0) if start == search else start  # leave to send is for one run only


def fork(turn: Turn, position: int, wanted: Choices, parts: Parts) -> Turn:
    """A new turn that shares the steps before its start. What was decided about web pages lapses with the pages."""
    forked = Turn(
        id=0,
        chat_id=turn.chat_id,
        query=wanted.question,
        status="queued",
        created_at=now(),
        rerun_of=turn.id,
        input=_reusable_input(turn),
        steps=turn.steps[: start_of(turn, position, wanted, parts)],
    )
    return replace(with_choices(forked, wanted, parts.settings), edits=_web_edits(forked, wanted))


def ready(turn: Turn, chats: Chats, parts: Parts) -> Turn:
    """A queued turn as it can be run now: back at its start if its steps no longer hold, and with its history."""
    present = inherited(turn, parts.settings)
    choices = replace(choices_of(turn), tuning=present.tuning)
    if not can_go_on(turn, parts.library) or (turn.steps and choices.graph != present.graph):
        turn = replace(turn, input=_reusable_input(turn), edits=[], steps=[], removal=None, outdated=False)
    if turn.chat_id is not None and "history" not in turn.input:
        # Read now, not as the turn was queued, so that a quick second message can follow up on the first.
        history = chats.history(turn.chat_id, before=chats.family(turn.id)[0])
        turn = replace(turn, input=turn.input | {"history": history})
    return with_choices(turn, choices, parts.settings)


def can_go_on(turn: Turn, library: Library) -> bool:
    """Whether a run can go on from its steps: this graph made them, and their passages could still be found."""
    if turn.removal or turn.outdated or not all(is_of_web(turn, edit) for edit in turn.edits):
        return False
    kept = (each for step in turn.steps for each in step.update.get("passages", []))
    held = {each["id"] for each in kept if each["origin"] == "local"}
    return held == {each["id"] for each in library.current(library.passages(sorted(held)), turn.input.get("scope"))}


def _reusable_input(turn: Turn) -> Values:
    """A history that may quote a removed document, or is of an earlier format, is read from the chat again."""
    is_stale = turn.chat_id is not None and (turn.removal or turn.outdated)
    return {key: value for key, value in turn.input.items() if key != "history" or not is_stale}


def _web_edits(forked: Turn, wanted: Choices) -> list[Edit]:
    search, values = forked.position_of(SEARCH_WEB), Values()
    if search is None:
        return []
    if wanted.web_keep is not None:
        values["passages"] = [forked.found_by(SEARCH_WEB)[at]["passage"] for at in wanted.web_keep]
    if wanted.web_flag is not None:
        values["forced_flag"] = wanted.web_flag
    return [Edit(before=search + 1, values=values)] if values else []
