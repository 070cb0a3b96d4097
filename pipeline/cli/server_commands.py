"""`glassrag serve`, and `glassrag mcp`, which serves an MCP client on standard input and output."""

import argparse
import threading

from pipeline.cli.options import USUAL_APP, add_command
from pipeline.cli.questioning import warm_up
from pipeline.graph.own import own_graph
from pipeline.session import Session
from pipeline.settings import graph_file


def register(commands: argparse._SubParsersAction) -> None:
    serve = add_command(commands, "serve", _serve, "open the app in a browser", alone=True)
    serve.add_argument("--port", type=_port, help="default: the first free one from 8501")
    serve.add_argument("--host", metavar="ADDRESS", help="listen here; everyone then needs the token or a sign-in")
    serve.add_argument("--name", action="append", default=[], help="a host name that it is reached by; repeatable")
    mcp = add_command(commands, "mcp", _mcp, "let an MCP client ask and read the library")
    mcp.add_argument("--app", default=USUAL_APP, metavar="URL", help="where traces open; default: %(default)s")


def _port(text: str) -> int:
    if not (text.isdecimal() and 1 <= int(text) <= 65535):
        raise argparse.ArgumentTypeError("must be a number from 1 to 65535")
    return int(text)


def _serve(arguments: argparse.Namespace) -> int:
    from pipeline.ui.server import serve  # imports Streamlit

    own_graph(graph_file())  # a mistake in it is one line here
    serve(arguments.port, arguments.host, arguments.name)
    return 0


def _mcp(arguments: argparse.Namespace, session: Session) -> int:
    from pipeline.api.mcp_server import build_server  # imports the SDK

    server = build_server(session, arguments.app)
    # In the background, since a client gives up on a server that is slow to greet it.
    threading.Thread(target=warm_up, args=(session,), kwargs={"one_question": True}, daemon=True).start()
    server.run()
    return 0
