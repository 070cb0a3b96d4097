"""`glassrag token`."""

import argparse

from pipeline.access import tokens
from pipeline.settings import home_folder


def register(commands: argparse._SubParsersAction) -> None:
    parser = commands.add_parser("token", help="print the token that programs and other accounts need")
    parser.add_argument("--renew", action="store_true", help="make a new one; the old one stops working at once")
    parser.set_defaults(run_alone=_token)


def _token(arguments: argparse.Namespace) -> int:
    print(tokens.issue(home_folder(), renew=arguments.renew), flush=True)
    return 0
