"""A diagnosis as HTML: how far the words got, and the evidence."""

from pipeline.chats import formatting
from pipeline.evaluation.lost.fates import Fate
from pipeline.evaluation.lost.losses import STAGES, WAY, Loss
from pipeline.evaluation.lost.places import Piece
from pipeline.notes import note
from pipeline.ui import locations, text
from pipeline.ui.language import _, said
from pipeline.ui.trace.markup import Html, tag

_WAY_NAMES = (note("Reading"), note("Cutting"), note("Search"), note("Ranking"), note("Judging"), note("Quoting"))
_PIECES_SHOWN = 4


def loss_html(loss: Loss) -> Html:
    pieces = [_piece(loss, *each) for each in loss.pieces[:_PIECES_SHOWN]]
    several = _("They stand in {count} of this run's passages. This one got furthest.", count=loss.places)
    lacking = _("It lacks: {words}", words=text.one_line(", ".join(loss.lacking), 200))
    return tag(
        "div",
        f"t-loss {loss.stage}",
        _way(loss),
        tag("div", "", tag("h3", "", said(STAGES[loss.stage])), tag("p", "", said(loss.why)), role="status"),
        pieces,
        tag("p", "t-small", several) if loss.places > 1 else None,
        tag("p", "t-small", lacking) if loss.lacking else None,
    )


def _way(loss: Loss) -> Html | None:
    if loss.stage not in (*WAY, "not_lost"):
        return None
    reached = WAY.index(loss.stage) if loss.stage in WAY else len(WAY)
    kinds = ["passed"] * reached + ["lost"] + ["ahead"] * len(WAY)
    steps = [tag("li", kind, said(name)) for name, kind in zip(_WAY_NAMES, kinds, strict=False)]
    return tag("ol", "t-way-through", steps, **{"aria-hidden": "true"})


def _piece(loss: Loss, piece: Piece, fate: Fate | None) -> Html:
    place, whole = locations.place(piece.passage), piece.passage["text"]
    start, end = piece.span or (0, 0)
    marked = [whole[:start], tag("mark", "", whole[start:end]) if end else None, whole[end:]]
    if loss.stage == "not_read":
        place, facts = _("The nearest text that was read: {place}", place=place), []
    else:
        facts = _facts(loss, fate) if fate else [_("Not among the candidates")] * (loss.stage in WAY)
        facts += [] if piece.span else [_("In other words")]
    about = tag("p", "t-small", " · ".join(facts)) if facts else None
    return tag("div", "t-judged", tag("b", "", place), about, tag("div", "", marked, tabindex="0"))


def _facts(loss: Loss, fate: Fate) -> list[str]:
    facts = [_("Rank {rank} of {count}", rank=fate.rank, count=fate.candidates)] if fate.rank else []
    if fate.grading and fate.confidence is not None and loss.stage != "under_threshold":  # its reason has both
        figures = {"sure": formatting.percent(fate.confidence), "needed": fate.grading.grade["threshold"]}
        is_the_models = fate.grading.grade.get("by_model")
        facts += [] if is_the_models else [_("Confidence {sure}, threshold {needed:.0%}", **figures)]
    return facts + ([_("Cited")] if fate.is_cited else [] if fate.grading else [_("Not kept")])
