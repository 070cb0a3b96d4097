"""`glassrag token` and `glassrag people`."""

import argparse

from pipeline.access import tokens
from pipeline.access.people import People
from pipeline.settings import home_folder


def register(commands: argparse._SubParsersAction) -> None:
    token = commands.add_parser("token", help="print the token that programs and other accounts need")
    token.add_argument("--renew", action="store_true", help="make a new one; the old one stops working at once")
    token.add_argument("--person", metavar="ADDRESS", help="that of someone who signs in, instead of your own")
    token.set_defaults(run_alone=_token)
    people = commands.add_parser("people", help="list or change who may sign in")
    for option, does in (("--add", "let them sign in"), ("--remove", "shut them out at once; their libraries stay")):
        people.add_argument(option, nargs="+", action="extend", default=[], metavar="ADDRESS", help=does)
    people.set_defaults(run_alone=_people)


def _token(arguments: argparse.Namespace) -> int:
    home, renew = home_folder(), arguments.renew
    person = None if arguments.person is None else People(home).listed(arguments.person)
    print(person.token(renew=renew) if person else tokens.issue(home, renew=renew), flush=True)
    return 0


def _people(arguments: argparse.Namespace) -> int:
    people = People(home_folder())
    if arguments.add or arguments.remove:
        people.change(arguments.add, arguments.remove)
    for person in people.allowed():
        print(f"{person.address}\t{person.home}", flush=True)
    return 0
