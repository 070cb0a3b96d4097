"""`glassrag list`, `show`, `edit`, `remove` and `collection`."""

import argparse
from contextlib import suppress
from dataclasses import asdict

from pipeline.api.outputs import document_of
from pipeline.cli.options import add_command, add_json, add_keep_quotations, add_labels, labels_of
from pipeline.cli.output import show, show_either, tell
from pipeline.cli.progress import wait_for_index
from pipeline.errors import GlassragError, LibraryError
from pipeline.library import wording
from pipeline.library.labels import collection_name, known_collection
from pipeline.library.names import clean_name
from pipeline.notes import say
from pipeline.session import Session

_CHROMA_SECONDS = 3  # that a removal waits for it


def register(commands: argparse._SubParsersAction) -> None:
    listing = add_command(commands, "list", _list, "list the documents")
    listing.add_argument("--failed", action="store_true", help="list the files that could not be added, and why")
    add_json(listing)
    text = add_command(commands, "show", _show, "print the text that was extracted from a document")
    text.add_argument("name", metavar="NAME")
    purpose = "change documents' trust, dates, collection or encoding; an empty value clears one"
    edit = add_command(commands, "edit", _edit, purpose)
    add_labels(edit)
    remove = add_command(commands, "remove", _remove, "erase documents, and their quotations in old chats")
    add_keep_quotations(remove)
    for parser in (edit, remove):
        parser.add_argument("names", nargs="+", metavar="NAME")
    purpose = "list the collections, or keep one's questions off the web"
    collection = add_command(commands, "collection", _collection, purpose)
    collection.add_argument("name", nargs="?", metavar="NAME")
    collection.add_argument("--web", choices=["never", "allowed"], help="whether its questions may go to the web")
    add_json(collection)


def _list(arguments: argparse.Namespace, session: Session) -> int:
    if arguments.failed:
        for failure in session.library.failures():
            show_either(arguments.json, asdict(failure), f"{failure.name}: {failure.message}")
        return 0
    documents = session.library.documents()
    if not documents:
        tell("The library is empty. Fill it with `glassrag add PATH`.")
    for each in documents:
        facts = [
            say(wording.passages(each.passages)),
            f"{each.trust} trust",
            each.date and f"dated {each.date}",
            each.valid_until and f"{'expired after' if each.expired else 'valid until'} {each.valid_until}",
            each.collection and f"in {each.collection}",
            *wording.cautions(each),
        ]
        line = f"{each.name}  ({', '.join(str(fact) for fact in facts if fact)})"
        show_either(arguments.json, document_of(each), line)
    return 0


def _show(arguments: argparse.Namespace, session: Session) -> int:
    show(session.library.text(arguments.name))
    return 0


def _edit(arguments: argparse.Namespace, session: Session) -> int:
    if not (labels := labels_of(arguments)) and arguments.encoding is None:
        raise LibraryError("Say what to change: --trust, --date, --valid-until, --collection or --encoding.")
    session.library.edit(arguments.names, labels)
    if arguments.encoding is not None:
        for name in dict.fromkeys(arguments.names):
            session.library.read_as(name, arguments.encoding)
        wait_for_index(session)
    tell(f"Changed {say(wording.documents(len(set(arguments.names))))}.")
    return 0


def _remove(arguments: argparse.Namespace, session: Session) -> int:
    names = list(dict.fromkeys(map(clean_name, arguments.names)))
    answers = session.remove(names, keep_quotations=arguments.keep_quotations)
    tell(f"Removed {names[0] if len(names) == 1 else say(wording.documents(len(names)))}.")
    if answers:
        tell(wording.quotations(answers, arguments.keep_quotations))
    with suppress(GlassragError):  # the removal stands, and Chroma catches up when it can
        session.library.wait_until_indexed(_CHROMA_SECONDS)
    return 0


def _collection(arguments: argparse.Namespace, session: Session) -> int:
    name = arguments.name and collection_name(arguments.name)
    if name:
        with session.library.database.reading() as connection:
            name = known_collection(connection, name)
    shown = [each for each in session.library.collections() if name in (None, each.name)]
    if name is not None and not shown:  # marking a misspelt name would protect nothing
        raise LibraryError(f'There is no collection named "{name}". `glassrag collection` lists them.')
    if arguments.web:
        session.library.set_never_web(name or "", arguments.web == "never")
        shown = [each for each in session.library.collections() if name == each.name]
    for each in shown:
        line = f"{each.name}  ({say(wording.documents(each.documents))}{', never uses the web' * each.never_web})"
        show_either(arguments.json, asdict(each), line)
    return 0
