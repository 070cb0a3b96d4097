"""The loss of words whose passage the run saw."""

from math import floor

from pipeline.chats.choices import Changes
from pipeline.chats.records import Turn
from pipeline.evaluation.lost.fates import Fate, Grading
from pipeline.evaluation.lost.losses import Loss, Rerun
from pipeline.graph.steps import SEARCH_LOCAL, SEARCH_WEB
from pipeline.notes import listed, note
from pipeline.records import Passage, passage_key
from pipeline.search.picking import NOT_PICKED
from pipeline.settings import CANDIDATES

EXPIRED = note("Their document has expired, so it is not used. You can change its date in the Library.")
_ALONE = note("Rerun with this passage alone")


def loss_of(fate: Fate, turn: Turn) -> Loss:
    if fate.is_cited:
        return _beside_the_quotation(fate, turn)
    if fate.dropped == "expired":
        return Loss("outside", EXPIRED)
    if fate.grading is None:
        return _dropped(fate, turn)
    grade = fate.grading.grade
    if grade.get("by_hand") and not fate.grading.flag:
        as_graded = Rerun(note("Rerun with the flag as graded"), _setting(turn, fate.passage, None))
        return Loss("under_threshold", note("The flag was set to 0 by hand."), reruns=[as_graded])
    if grade.get("by_model") and not fate.grading.flag:
        why = note("The language model read their passage, and said that it does not answer.")
        return Loss("under_threshold", why, reruns=[_whole(fate, turn)])
    if grade.get("by_model") or (fate.confidence or 0) >= grade["threshold"]:
        return _passed_over(fate, fate.grading, turn)
    if fate.confidence is None:
        why = note("The search kept their passage, but the judge reads only the best of those.")
        return Loss("ranked_low", why, reruns=[Rerun(_ALONE, _keeping(turn, [fate.passage]))])
    return _doubted(fate, fate.confidence, fate.grading, turn)


def keeping_too(turn: Turn, passages: list[Passage]) -> Rerun:
    """As if the search had kept these too."""
    node = SEARCH_WEB if passages[0]["origin"] == "web" else SEARCH_LOCAL
    searches = [step.update.get("passages", []) for step in turn.steps if step.node == node]
    label = note("Rerun with these passages kept") if passages[1:] else note("Rerun with this passage kept")
    return Rerun(label, _keeping(turn, [*passages, *(each for kept in searches[-1:] for each in kept)]))


def _dropped(fate: Fate, turn: Turn) -> Loss:
    reruns = [keeping_too(turn, [fate.passage])]
    if fate.dropped == NOT_PICKED:
        return Loss("ranked_low", note("The passages were picked by hand, and theirs was not."), reruns=reruns)
    if fate.was_sifted:
        why = note("Their passage was found and read, but others scored higher and went on to the judge.")
        return Loss("ranked_low", why, reruns=reruns)
    if fate.passage["origin"] == "local" and fate.hit and fate.hit <= CANDIDATES[1] and "picked" not in turn.input:
        count = min(2 * fate.hit, CANDIDATES[1])  # a longer list of hits may put it further down
        changes = Changes(tuning={"candidates": count}, web_mode="off")
        reruns.insert(0, Rerun(note("Rerun reading {count} candidates", count=count), changes))
    return Loss("ranked_low", note("The search found their passage, but too far down to be read."), reruns=reruns)


def _doubted(fate: Fate, sure: float, grading: Grading, turn: Turn) -> Loss:
    needed, lower = grading.grade["threshold"], floor(sure * 100) / 100
    why = note(
        "The judge is {sure:.0%} sure that their passage answers, and {needed:.0%} is needed.",
        sure=lower,  # rounded down, so that it never seems to be enough
        needed=needed,
    )
    if sure >= grading.grade["confidence"] and fate.passage["origin"] == "local":
        label = note("Rerun at a threshold of {threshold:.0%}", threshold=lower)
        return Loss("under_threshold", why, reruns=[Rerun(label, Changes(threshold=lower, web_mode="off"))])
    other = note("It is surer of another passage.") if sure < grading.grade["confidence"] else ""
    rerun = Rerun(note("Rerun with this passage as the answer"), _setting(turn, fate.passage, 1, alone=True))
    return Loss("under_threshold", listed([why, other]), reruns=[rerun])


def _passed_over(fate: Fate, grading: Grading, turn: Turn) -> Loss:
    if grading.withheld:
        why = listed([note("The review withheld the answer."), grading.withheld])
        return Loss("left_out", why, reruns=[_whole(fate, turn)])
    if turn.status != "done" and not turn.pause:
        return Loss("unknown", note("Their passage passed the grade, but the run ended before it answered."))
    if grading.grade.get("by_model"):
        why = note("The language model read their passage, and answered from others.")
    elif grading.grade["preferred"]:
        why = note("Their passage passed the grade, but a more trusted or newer source was quoted.")
    else:
        why = note("Their passage passed the grade, but another was quoted.")
    return Loss("left_out", why, reruns=[Rerun(_ALONE, _keeping(turn, [fate.passage]))])


def _beside_the_quotation(fate: Fate, turn: Turn) -> Loss:
    if (draft := turn.state.get("draft")) and not draft.get("problem"):
        plain = Rerun(note("Rerun without the language model"), Changes(tuning={"llm_model": None}, web_mode="off"))
        why = note("The reply cites their passage, but the language model wrote it without these words.")
        return Loss("left_out", why, reruns=[plain] if fate.passage["origin"] == "local" else [])
    why = note("The reply quotes their passage, but not all of these words.")
    return Loss("left_out", why, reruns=[_whole(fate, turn)])


def _whole(fate: Fate, turn: Turn) -> Rerun:
    """A passage that is made the answer against the grade is quoted whole, and no grade reaches a threshold of 1."""
    changes = _setting(turn, fate.passage, 1, alone=True)
    if fate.passage["origin"] == "local":
        changes["threshold"] = 1.0
    return Rerun(note("Rerun with this passage as the answer"), changes)


def _setting(turn: Turn, passage: Passage, flag: int | None, *, alone: bool = False) -> Changes:
    changes = _keeping(turn, [passage]) if alone else Changes()
    return changes | (Changes(web_flag=flag) if passage["origin"] == "web" else Changes(flag=flag, web_mode="off"))


def _keeping(turn: Turn, passages: list[Passage]) -> Changes:
    """A test of the documents sends nothing to the web."""
    if passages[0]["origin"] == "local":
        return Changes(keep=[each["id"] for each in passages], flag=None, web_mode="off")
    kept, found = set(map(passage_key, passages)), turn.found_by(SEARCH_WEB)
    return Changes(web_keep=[at for at, each in enumerate(found) if passage_key(each["passage"]) in kept])
