"""The commands that fill, inspect and move the library."""

import argparse
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, cast

from pipeline.api.outputs import document_of, result_of
from pipeline.cli.output import show, show_json, tell
from pipeline.errors import GlassragError, LibraryError
from pipeline.library import recovery, wording
from pipeline.library.adding.jobs import answers_quoting_removed
from pipeline.library.labels import TRUSTS, collection_name, known_collection
from pipeline.library.names import clean_name
from pipeline.library.records import Labels, Result
from pipeline.notes import say
from pipeline.permissions import personal_homes
from pipeline.session import Session
from pipeline.settings import load_settings
from pipeline.web.fetching import checked_address

Arguments = argparse.Namespace

_PROGRESS_SECONDS = 3


def register(subparsers: Any) -> None:
    def command(name: str, run: Callable[..., int], purpose: str, way: str = "run") -> argparse.ArgumentParser:
        """One that runs alone is given no session, since it must work where the library does not open."""
        parser: argparse.ArgumentParser = subparsers.add_parser(name, help=purpose, description=purpose)
        parser.set_defaults(**{way: run})
        return parser

    add = command("add", _add, "add files, folders and web addresses, and wait until they are indexed")
    add.add_argument("paths", nargs="+", type=_path_or_address, metavar="PATH")
    sync = command("sync", _sync, "take in a folder's new, changed and deleted files; the app then watches it")
    sync.add_argument("folder", type=_path, metavar="FOLDER")
    unfollow = command("unfollow", _unfollow, "take a folder off the list of synced ones; its documents stay")
    unfollow.add_argument("folder", type=_path, metavar="FOLDER")
    listing = command("list", _list, "list the documents")
    listing.add_argument("--failed", action="store_true", help="list the files that could not be added, and why")
    command("show", _show, "print the text that was extracted from a document").add_argument("name", metavar="NAME")
    edit = command("edit", _edit, "change documents' trust, dates, collection or encoding; an empty value clears one")
    remove = command("remove", _remove, "erase documents, and their quotations in old chats")
    collection = command("collection", _collection, "list the collections, or keep one's questions off the web")
    collection.add_argument("name", nargs="?", metavar="NAME")
    collection.add_argument("--web", choices=["never", "allowed"], help="whether its questions may go to the web")
    command("index", _index, "finish any indexing that is left")
    backup = command("backup", _backup, "save the library and its chats", "run_alone")
    backup.add_argument("file", type=_path, metavar="FILE")
    backup.add_argument("--everyone", action="store_true", help="with every person's library and chats")
    rebuild = command("rebuild", _rebuild, "after the record was lost, add the stored originals again", "run_alone")
    restore = command("restore", _restore, "load a backup", "run_alone")
    restore.add_argument("file", type=_path, metavar="FILE")
    restore.add_argument("--replace", action="store_true", help="erase the documents and chats that are here now")

    for parser in (edit, remove):
        parser.add_argument("names", nargs="+", metavar="NAME")
    for parser in (add, sync, edit):
        parser.add_argument("--trust", choices=TRUSTS)
        parser.add_argument("--date", metavar="YYYY-MM-DD")
        parser.add_argument("--valid-until", metavar="YYYY-MM-DD", help="the last day on which it is answered from")
        parser.add_argument("--collection", metavar="NAME")
        parser.add_argument("--encoding", metavar="NAME", help="of text that is not Unicode, such as cp949, or auto")
    for parser in (add, sync, rebuild):
        parser.add_argument("--password", help="opens protected files, and is not stored")
    for parser in (remove, sync):
        parser.add_argument("--keep-quotations", action="store_true", help="leave old chats as they are")
    for parser in (add, sync, listing, collection, rebuild):
        parser.add_argument("--json", action="store_true", help="print a JSON object a line")


def _add(arguments: Arguments, session: Session) -> int:
    labels, report = _labels(arguments), _reporter(arguments)
    addresses = [checked_address(each, session.settings) for each in arguments.paths if isinstance(each, str)]
    paths = [each for each in arguments.paths if isinstance(each, Path)]
    with _telling_progress(session):
        results = session.library.add(paths, labels, arguments.password, report, arguments.encoding)
        for address in dict.fromkeys(addresses):
            results.append(session.add_address(address, labels, arguments.password, arguments.encoding))
            report(results[-1])
    if not results:
        raise LibraryError("There are no files there to add.")
    return _finish(results, session)


def _sync(arguments: Arguments, session: Session) -> int:
    before = session.library.documents()
    with _telling_progress(session):
        results = session.sync(
            arguments.folder,
            _labels(arguments),
            arguments.password,
            _reporter(arguments),
            keep_quotations=arguments.keep_quotations,
            encoding=arguments.encoding,
        )
    if answers := answers_quoting_removed(session.library, before, results):
        tell(wording.quotations(answers, arguments.keep_quotations))
    return _finish(results, session)


def _unfollow(arguments: Arguments, session: Session) -> int:
    session.library.unfollow(arguments.folder)
    tell(f"{arguments.folder} is no longer listed as synced. Its documents stay.")
    return 0


def _list(arguments: Arguments, session: Session) -> int:
    if arguments.failed:
        for failure in session.library.failures():
            _print(arguments, asdict(failure), f"{failure.name}: {failure.message}")
        return 0
    documents = session.library.documents()
    if not documents:
        tell("The library is empty. Fill it with `glassrag add PATH`.")
    for each in documents:
        facts = [
            _counted(each.passages, "passage"),
            f"{each.trust} trust",
            each.date and f"dated {each.date}",
            each.valid_until and f"{'expired after' if each.expired else 'valid until'} {each.valid_until}",
            each.collection and f"in {each.collection}",
            *wording.cautions(each),
        ]
        line = f"{each.name}  ({', '.join(str(fact) for fact in facts if fact)})"
        _print(arguments, document_of(each), line)
    return 0


def _show(arguments: Arguments, session: Session) -> int:
    show(session.library.text(arguments.name))
    return 0


def _edit(arguments: Arguments, session: Session) -> int:
    if not (labels := _labels(arguments)) and arguments.encoding is None:
        raise LibraryError("Say what to change: --trust, --date, --valid-until, --collection or --encoding.")
    session.library.edit(arguments.names, labels)
    if arguments.encoding is not None:
        for name in dict.fromkeys(arguments.names):
            session.library.read_as(name, arguments.encoding)
        _wait_for_index(session)
    tell(f"Changed {_counted(len(set(arguments.names)), 'document')}.")
    return 0


def _remove(arguments: Arguments, session: Session) -> int:
    names = list(dict.fromkeys(map(clean_name, arguments.names)))
    answers = session.remove(names, keep_quotations=arguments.keep_quotations)
    tell(f"Removed {names[0] if len(names) == 1 else _counted(len(names), 'document')}.")
    if answers:
        tell(wording.quotations(answers, arguments.keep_quotations))
    with suppress(GlassragError):  # the removal stands, and Chroma catches up when it can
        session.library.wait_until_indexed(_PROGRESS_SECONDS)
    return 0


def _collection(arguments: Arguments, session: Session) -> int:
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
        line = f"{each.name}  ({_counted(each.documents, 'document')}{', never uses the web' * each.never_web})"
        _print(arguments, asdict(each), line)
    return 0


def _index(_arguments: Arguments, session: Session) -> int:
    session.library.retry_outdated()
    session.library.warm_up()
    _wait_for_index(session)
    for each in session.library.documents():
        if each.outdated:
            tell(f"{each.name}: {each.outdated}")
    tell(f"{wording.indexing(session.library.index_progress())}.")
    return 0


def _backup(arguments: Arguments) -> int:
    from pipeline.library.backup import back_up_folder

    if unsound := back_up_folder(load_settings().home, arguments.file, arguments.everyone):
        tell(say(wording.unsound_originals(unsound)))
    tell(f"Saved the library and its chats to {arguments.file}.")
    if people := len(personal_homes(load_settings().home)):
        libraries = "1 person's library" if people == 1 else f"{people} people's libraries"
        tell(f"It holds {libraries} too." if arguments.everyone else f"It lacks {libraries}, which --everyone adds.")
    return 0


def _restore(arguments: Arguments) -> int:
    from pipeline.library.backup import restore

    if unsound := restore(load_settings().home, arguments.file, arguments.replace):
        tell(say(wording.unsound_originals(unsound)))
    with closing(Session()) as session:
        tell(f"Restored {_counted(len(session.library.documents()), 'document')} and the chats.")
        if strays := recovery.strays(session.library.database):
            tell(f"The backup lacks {_counted(len(strays), 'stored file')}, which `glassrag rebuild` adds.")
        _tell_of_damaged_records(session.settings.home)
        _wait_for_index(session)
    return 0


def _rebuild(arguments: Arguments) -> int:
    recovery.make_usable(load_settings().home)
    with closing(Session()) as session:
        _tell_of_damaged_records(session.settings.home)
        with _telling_progress(session):
            offers = recovery.offers(session.library.database, arguments.password)
            results = session.library.take(offers, _reporter(arguments))
        tell(say(recovery.LOST_LABELS) if results else "No stored original is without its document.")
        return _finish(results, session)


def _tell_of_damaged_records(home: Path) -> None:
    if damaged := recovery.damaged_records(home):
        tell(wording.set_aside(damaged[0]))


def _finish(results: list[Result], session: Session) -> int:
    if any(each.status != "failed" for each in results):
        _wait_for_index(session)
    if len(results) > 1:
        tell(f"{wording.summary(results)}.")
    return int(any(each.status == "failed" for each in results))


def _wait_for_index(session: Session) -> None:
    try:
        with _telling_progress(session):
            session.library.wait_until_indexed()
    except GlassragError as error:
        raise LibraryError(f"The text is stored, but indexing is not finished. {error}") from error


@contextmanager
def _telling_progress(session: Session) -> Iterator[None]:
    done = threading.Event()

    def keep_telling() -> None:
        last = ""
        with suppress(GlassragError):  # the command meets the same error, and reports it
            while not done.wait(_PROGRESS_SECONDS):
                download, progress = session.model_progress, session.library.index_progress()
                line = say(download.message) if download else progress.stage and wording.indexing(progress)
                if line and line != last:
                    tell(last := line)

    teller = threading.Thread(target=keep_telling, daemon=True)
    teller.start()
    try:
        yield
    finally:
        done.set()
        teller.join()


def _reporter(arguments: Arguments) -> Callable[[Result], None]:
    def report(result: Result) -> None:
        message = (
            f"{result.message} Give it with --{result.needs}."
            if result.needs in ("password", "encoding")
            else result.message
        )
        line = f"{result.status:9} {result.name}{message and ': '}{message}"
        if result.status == "failed" and not arguments.json:
            tell(line)
        else:
            _print(arguments, result_of(result), line)

    return report


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _labels(arguments: Arguments) -> Labels:
    given = {key: getattr(arguments, key) for key in Labels.__annotations__}
    return cast(Labels, {key: value for key, value in given.items() if value is not None})


def _path(typed: str) -> Path:
    if not typed:  # an unset shell variable must not come to mean the working folder
        raise argparse.ArgumentTypeError("the path is empty")
    return Path(typed).expanduser()


def _path_or_address(typed: str) -> Path | str:
    return typed if typed.lower().startswith(("http://", "https://")) else _path(typed)


def _print(arguments: Arguments, fields: object, line: str) -> None:
    if arguments.json:
        show_json(fields)
    else:
        show(line)
