"""The small page that a visitor gets in place of the app, and its form for the token."""

from functools import cache
from html import escape
from pathlib import Path
from string import Template

from starlette.responses import HTMLResponse, Response
from streamlit.file_util import get_static_dir

from pipeline.access.callers import KEY_PROTOCOL, Caller
from pipeline.notes import Language, note, say

PATH = "/sign-in"
_NOT_KEPT = {"Cache-Control": "no-store"}
_STATIC = Path(__file__).with_name("static")


def page(caller: Caller) -> Response:
    language = _language(caller)
    words = {
        "title": note("This library is private"),
        "how": note("To open it, enter its token. The owner gets the token by running this command:"),
        "label": note("Token"),
        "button": note("Open the library"),
        "wrong": note("That is not the token. It may have been renewed."),
    }
    values = {name: escape(say(each, language)) for name, each in words.items()}
    html = _template("gate.html").substitute(values, language=language, path=PATH)
    return HTMLResponse(html, 401, {"WWW-Authenticate": "Bearer", **_NOT_KEPT})


def app_with_key() -> Response:
    """Streamlit's own page, with a script that hands the key of the browser's pass to the socket."""
    script = _template("socket_key.js").substitute(protocol=KEY_PROTOCOL, path=PATH)
    html = (Path(get_static_dir()) / "index.html").read_text(encoding="utf-8")
    return HTMLResponse(html.replace("<head>", f"<head><script>{script}</script>", 1), headers=_NOT_KEPT)


def _language(caller: Caller) -> Language:
    return "ko" if caller.headers.get("accept-language", "").lower()[:3].rstrip("-,;") == "ko" else "en"


@cache
def _template(name: str) -> Template:
    return Template((_STATIC / name).read_text(encoding="utf-8"))
