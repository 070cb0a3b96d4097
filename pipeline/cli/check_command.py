"""`glassrag check`: the review alone, on answers written anywhere."""

import argparse

from pipeline.answers.checks.support import why
from pipeline.cli.options import add_command
from pipeline.cli.output import tell
from pipeline.cli.questioning import Line, batch_lines, run_batch
from pipeline.errors import QuestionError
from pipeline.models.specs import ENTAILMENT
from pipeline.notes import say
from pipeline.records import bare_passage
from pipeline.session import Session

LONGEST_ANSWER = 20_000  # characters
LONGEST_PASSAGES = 500_000


def register(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "check", _check, "check each sentence of written answers against their passages")
    line = '{"question", "answer", "passages": ["text"]}'
    parser.add_argument("--batch", metavar="FILE", required=True, help=f"JSON Lines of {line}; - reads standard input")
    parser.add_argument("--json", action="store_true", help="print JSON, as it always does")


def _check(arguments: argparse.Namespace, session: Session) -> int:
    lines = batch_lines(arguments.batch)
    if not ENTAILMENT.folder(session.settings.cache).exists():
        tell(f"The entailment model is downloaded when first needed: {ENTAILMENT.megabytes} MB, once only.")
    return run_batch(lines, lambda line: sentences_of(line, session), lambda _: {"sentences": []}, "answer")


def sentences_of(given: Line, session: Session) -> Line:
    """A table's rule claims nothing, and is listed so that the whole answer is covered."""
    question, texts = _validated(given)
    passages = [bare_passage(number, text) for number, text in enumerate(texts)]
    sentences: list[Line] = []
    for line, supports in session.check(question, given["answer"], passages):
        if not line.claims and line.written.strip():
            sentences.append({"text": line.written.strip(), "supported": True})
        for claim, support in zip(line.claims, supports, strict=True):
            outcome: Line = {"quotes": [sentence.text for sentence in support.evidence]}
            if support.fault:
                outcome = {"reason": say(why(support, in_full=True))}
            sentences.append({"text": claim.written, "supported": not support.fault, **outcome})
    return {"sentences": sentences}


def _validated(given: Line) -> tuple[str, list[str]]:
    question, texts = given.get("question") or "", given.get("passages")
    if not (isinstance(question, str) and isinstance(texts, list) and all(isinstance(text, str) for text in texts)):
        raise QuestionError('"question" must be a string, and "passages" a list of strings.')
    if len(question) + len(given["answer"]) > LONGEST_ANSWER or sum(map(len, texts)) > LONGEST_PASSAGES:
        raise QuestionError(
            f"Question and answer may have {LONGEST_ANSWER:,} characters, and their passages {LONGEST_PASSAGES:,}."
        )
    try:
        "".join([question, given["answer"], *texts]).encode()
    except UnicodeEncodeError as error:
        raise QuestionError("The line holds half of a surrogate pair, which is not text.") from error
    return question, texts
