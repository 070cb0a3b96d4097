"""What a step did, in a sentence and in a few words. After an erasure any key may be missing."""

from pipeline.chats import formatting
from pipeline.chats.records import Step, Values
from pipeline.graph import steps
from pipeline.notes import Note, listed, note
from pipeline.ui.language import _, said
from pipeline.ui.text import one_line
from pipeline.ui.trace.markup import Html, tag


def headline(step: Step, before: Values) -> Note | str:
    """Of a finished step. Empty where the node's purpose says it well enough."""
    update = step.update
    match step.node:
        case steps.RESOLVE_QUERY:
            return update.get("resolution") or (update.get("request") or {}).get("reason", "")
        case steps.SEARCH_LOCAL:
            return listed([_searched_documents(update, before), update.get("reason", "")])
        case steps.GRADE:
            return _graded(update, before)
        case steps.ASK_WEB:
            return update.get("web_problem") or (note("The query may go to the web.") if "web_query" in update else "")
        case steps.SEARCH_WEB:
            return update.get("web_problem") or _searched_web(update)
        case steps.ANSWER if update.get("draft"):
            return note("The language model wrote a draft.")
        case steps.ANSWER:
            return note("Picked the sentences to quote.")
        case steps.ASK_DOCUMENT if update.get("cells"):
            return _asked(update["cells"][0])
        case steps.REVIEW:
            return _reviewed(update)
    return update.get("reason", "")


def outcome(step: Step) -> Html:
    update = step.update
    if step.status != "done":
        return _outcome("missed", said(formatting.UNFINISHED[step.status]))
    if "success_flag" in update:
        return _outcome("passed" if update["success_flag"] else "missed", flag_and_confidence(update))
    if update.get("web_status") == "not allowed" and step.node in (steps.ASK_WEB, steps.SEARCH_WEB):
        return _outcome("missed", _("nothing sent"))
    if step.node == steps.COMPUTE_TABLE and "route" not in update:
        return _outcome("", _("not in a table"))
    for asked in update.get("cells", []):
        name, sure = one_line(asked["document"], 28), formatting.percent(asked["cell"]["confidence"])
        return _outcome("passed" if asked["cell"]["answer"] else "missed", f"{name} · {sure}")
    if update.get("candidates"):
        return _outcome("", _("kept {kept} of {found}", **_counts(update)))
    if "candidates" in update:
        return _outcome("missed", _("search failed") if update.get("web_problem") else _("nothing found"))
    return _outcome("", "")


def flag_and_confidence(update: Values) -> str:
    """The confidence is left out where it did not set the flag, or there was nothing to judge."""
    flag, evidence = update["success_flag"], update.get("evidence")
    if "forced_flag" in update:
        return _("flag {flag} · by hand", flag=flag)
    if not evidence or not evidence["findings"] or evidence.get("by_model"):
        return _("flag {flag}", flag=flag)
    return _("flag {flag} · {confidence}", flag=flag, confidence=formatting.percent(evidence["confidence"]))


def _outcome(kind: str, wording: str) -> Html:
    return tag("span", f"t-outcome {kind}", wording)


def _counts(update: Values) -> dict[str, int]:
    """A search for a language model also keeps the rest of a section, which was never a candidate."""
    dropped = sum(bool(each["dropped"]) for each in update["candidates"])
    return {"kept": len(update["passages"]), "found": len(update["passages"]) + dropped}


def _searched_documents(update: Values, before: Values) -> Note:
    if not update.get("candidates"):
        return note("Found nothing in your documents.")
    if before.get("picked") is not None:
        return note("Kept only the passages that you picked: {kept} of {found}.", **_counts(update))
    return note("Searched your documents. Passages kept: {kept} of {found}.", **_counts(update))


def _searched_web(update: Values) -> Note:
    if not update.get("candidates"):
        return note("Got no pages from the web.")
    return note("Searched the web. Passages kept: {kept} of {found}.", **_counts(update))


def _graded(update: Values, before: Values) -> Note:
    if before.get("forced_flag") == 1 and not before.get("passages"):
        return note("You asked for flag 1, but there is no passage to answer from, so it stays 0.")
    if "forced_flag" in update and "reason" in update:
        return update["reason"]
    return note("Set the success flag to {flag}. {why}", flag=update["success_flag"], why=update.get("reason", ""))


def _asked(asked: Values) -> Note:
    cell, name = asked["cell"], asked["document"]
    found = note("{name} says: {answer}", name=name, answer=cell["answer"])
    return listed(
        [found if cell["answer"] else note("I found no clear answer in: {names}", names=name), cell.get("remark", "")]
    )


def _reviewed(update: Values) -> Note:
    if not update["success_flag"]:
        return note("The answer did not stand.")
    if any(check["problem"] for check in update.get("checks", [])):
        return note("Part or all of the draft failed its check, and was not used.")
    return note("Checked the answer's sources.")
