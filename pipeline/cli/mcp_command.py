"""`glassrag mcp`: serves the library to an MCP client on standard input and output."""

import argparse
import threading

from pipeline.cli.options import add_command
from pipeline.cli.questioning import warm_up
from pipeline.session import Session


def register(commands: argparse._SubParsersAction) -> None:
    parser = add_command(commands, "mcp", _serve, "let an MCP client ask and read the library")
    parser.add_argument(
        "--app", default="http://localhost:8501", metavar="URL", help="where traces open; default: %(default)s"
    )


def _serve(arguments: argparse.Namespace, session: Session) -> int:
    from pipeline.api.mcp_server import build_server  # imports the SDK

    server = build_server(session, arguments.app)
    # In the background, since a client gives up on a server that is slow to greet it.
    threading.Thread(target=warm_up, args=(session,), kwargs={"one_question": True}, daemon=True).start()
    server.run()
    return 0
