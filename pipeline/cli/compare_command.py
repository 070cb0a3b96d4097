"""`glassrag compare`: what changed between two documents."""

import argparse
from pathlib import Path

from pipeline.cli.options import add_command
from pipeline.cli.output import show, show_json, tell
from pipeline.library.names import clean_name
from pipeline.library.records import Incoming
from pipeline.notes import say
from pipeline.session import Session


def register(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "compare", _compare, "show what changed between two documents")
    parser.add_argument("old", metavar="OLD", help="a document's name")
    newer = parser.add_mutually_exclusive_group(required=True)
    newer.add_argument("new", metavar="NEW", nargs="?", help="the name of its new version")
    newer.add_argument("--file", type=Path, metavar="PATH", help="or a new version that is not added, and stays out")
    parser.add_argument("--password", help="opens a locked --file, and is not stored")
    parser.add_argument("--encoding", metavar="NAME", help="of a --file that is not Unicode")
    parser.add_argument("--out", type=_word_file, metavar="FILE.docx", help="also write a Word document")
    parser.add_argument("--json", action="store_true", help="print a JSON object for each change")


def _compare(arguments: argparse.Namespace, session: Session) -> int:
    from pipeline.api.changes import compared_of
    from pipeline.comparing import wording
    from pipeline.export.word import word_document

    new, path = arguments.new, arguments.file
    if path:
        new = Incoming("file", clean_name(path.name), path, password=arguments.password, encoding=arguments.encoding)
    comparison = session.compare(arguments.old, new)
    if arguments.out:
        arguments.out.write_bytes(word_document([comparison]))
    compared = compared_of(comparison)
    for change, line in zip(comparison.changes, compared["changes"], strict=True):
        if arguments.json:
            show_json(line)
            continue
        show(say(wording.title(change)))
        for name, side, marked in (("old", change.old, "[-{}-]"), ("new", change.new, "{{+{}+}}")):
            if side.text:
                said = "".join(marked.format(piece) if is_marked else piece for piece, is_marked in side.pieces())
                show(f"  {', '.join(filter(None, (name, wording.place(side))))}: {' '.join(said.split())}")
        show("")
    for message in (*compared["warnings"], compared["summary"]):
        tell(message)
    return 0


def _word_file(text: str) -> Path:
    """It must be new, since a slip of the hand would otherwise overwrite one of the two versions."""
    path = Path(text)
    if path.suffix.lower() != ".docx" or path.exists():
        raise argparse.ArgumentTypeError("must name a .docx file that does not exist yet")
    return path
