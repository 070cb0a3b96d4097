"""`glassrag token`, `people`, `invite`, `share` and `unshare`."""

import argparse
from contextlib import closing
from typing import Any

from pipeline.access import hosting, invitations, tokens
from pipeline.access.people import People
from pipeline.cli.options import USUAL_APP, add_command
from pipeline.cli.output import tell
from pipeline.errors import LibraryError
from pipeline.library.sharing.shares import EVERYONE
from pipeline.session import Session
from pipeline.settings import home_folder


def register(commands: argparse._SubParsersAction) -> None:
    token = add_command(commands, "token", _token, "print the token that programs and other accounts need", alone=True)
    token.add_argument("--renew", action="store_true", help="make a new one; the old one stops working at once")
    token.add_argument("--person", metavar="NAME", help="that of someone on the list, instead of your own")

    people = add_command(commands, "people", _people, "list or change who may come in", alone=True)
    several: dict[str, Any] = {"nargs": "+", "action": "extend", "default": []}
    people.add_argument("--add", **several, metavar="ADDRESS", help="let them sign in with your provider")
    people.add_argument("--remove", **several, metavar="NAME", help="shut them out at once; their libraries stay")

    invite = add_command(commands, "invite", _invite, "print a link that lets a person in, once", alone=True)
    invite.add_argument("name", metavar="NAME", help="a name or an e-mail address")
    invite.add_argument("--days", type=float, default=invitations.DAYS, help="until it expires; default: %(default)s")
    invite.add_argument("--again", action="store_true", help="it is for someone who has a library here already")
    invite.add_argument("--app", metavar="URL", help=f"where they reach the app; default: {USUAL_APP}")

    share = add_command(commands, "share", _share, "let people read a collection, or list what is shared")
    share.add_argument("collection", nargs="?", metavar="COLLECTION")
    share.add_argument("--with", dest="names", **several, metavar="NAME", help="people on the list")
    share.add_argument("--all", action="store_true", help="everyone, also those who come later")

    unshare = add_command(commands, "unshare", _unshare, "stop sharing a collection, and erase it from people's chats")
    unshare.add_argument("collection", metavar="COLLECTION")
    unshare.add_argument("--with", dest="names", **several, metavar="NAME", help="only with these; default: anyone")


def _token(arguments: argparse.Namespace) -> int:
    home, renew = home_folder(), arguments.renew
    person = None if arguments.person is None else People(home).listed(arguments.person)
    print(person.token(renew=renew) if person else tokens.issue(home, renew=renew), flush=True)
    return 0


def _people(arguments: argparse.Namespace) -> int:
    people = People(home_folder())
    leaving = _ids(arguments.remove)
    if arguments.add or leaving:
        people.change([people.addressed(each).name for each in arguments.add], arguments.remove)
    if leaving:
        with closing(Session()) as session:
            for each in leaving:
                session.library.stop_sharing_with(each)
    for person in people.allowed():
        print(f"{person.name}\t{person.home}", flush=True)
    return 0


def _invite(arguments: argparse.Namespace) -> int:
    provider = hosting.load_hosting().provider
    app = arguments.app or (provider.public_url if provider else USUAL_APP)
    link = invitations.invite(home_folder(), arguments.name, arguments.days, again=arguments.again)
    print(app.rstrip("/") + link, flush=True)
    tell(f"It works once, within {arguments.days:g} days. `glassrag share` gives them something to read.")
    return 0


def _share(arguments: argparse.Namespace, session: Session) -> int:
    readers = _ids(arguments.names) + [EVERYONE] * arguments.all
    if readers and arguments.collection is None:
        raise LibraryError("Name the collection first: `glassrag share COLLECTION --with NAME`.")
    return _list_shares(session, arguments.collection and session.library.share(arguments.collection, readers))


def _unshare(arguments: argparse.Namespace, session: Session) -> int:
    return _list_shares(session, session.library.share(arguments.collection, remove=_ids(arguments.names) or None))


def _ids(names: list[str]) -> list[str]:
    return [People(home_folder()).listed(name).id for name in names]


def _list_shares(session: Session, collection: str | None) -> int:
    names = {EVERYONE: "everyone", **{each.id: each.name for each in People(home_folder()).allowed()}}
    shares = session.library.shares()
    for each in [collection] if collection else shares:
        readers = [name for reader, name in names.items() if reader in shares.get(each, ())]
        print(f"{each}\t{', '.join(readers) or 'only you'}", flush=True)
    return 0
