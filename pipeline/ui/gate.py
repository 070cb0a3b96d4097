"""The small page that a visitor gets in place of the app, and the ways from there into it and out again."""

from functools import cache
from html import escape
from pathlib import Path
from string import Template

from starlette.responses import HTMLResponse, JSONResponse, RedirectResponse, Response

from pipeline import streamlit_internals
from pipeline.access import admission, invitations, passes, tokens
from pipeline.access.callers import KEY_PROTOCOL, Caller
from pipeline.access.claims import is_verified
from pipeline.access.hosting import Hosting
from pipeline.access.people import PASS_SECRET, People
from pipeline.notes import Language, Note, note, say

SIGN_IN, SIGN_OUT, TO_PROVIDER = "/sign-in", "/sign-out", "/sign-in/provider"
_TRYING, _TRYING_SECONDS = "glassrag_signing_in", 600  # a cookie, since Streamlit hides that a sign-in failed
_STATIC = Path(__file__).with_name("static")


def page(caller: Caller, hosting: Hosting) -> Response:
    provider, was_invited = hosting.provider, bool(admission.invited_as(caller))
    words = {
        "title": note("Sign in to open your library") if provider else note("This library is private"),
        "lead": _lead(caller, hosting),
        "sign_in": note("Sign in"),
        "operator": note("Operator"),
        "how": note("To open it, enter its token. The owner gets the token by running this command:"),
        "label": note("Token"),
        "button": note("Open the library"),
        "wrong": note("That is not the token. It may have been renewed."),
    }
    html = _filled(
        "gate.html",
        words,
        caller,
        path=SIGN_IN,
        to_provider=escape(provider.public_url + TO_PROVIDER) if provider else "",
        hidden_without_provider="" if provider else "hidden",
        hidden_for_operator="" if provider or was_invited or hosting.has_people else "hidden",
        open_for_operator="" if provider or was_invited else "open",
    )
    return HTMLResponse(html, 401, {"WWW-Authenticate": "Bearer"})


def signed_in_app(*, has_pass: bool) -> Response:
    """Streamlit's own page, with a script that hands a pass's key to the socket, and leaves when access ends."""
    script = _template("signed_in.js").substitute(protocol=KEY_PROTOCOL, path=SIGN_IN, has_pass=int(has_pass))
    html = streamlit_internals.index_page()
    return HTMLResponse(html.replace("<head>", f"<head><script>{script}</script>", 1))


def _sign_in(caller: Caller, hosting: Hosting) -> Response:
    token = tokens.stored(hosting.home)
    if not (token and tokens.same(caller.bearer or "", token)):
        return page(caller, hosting)
    return _with_pass(caller, passes.issue(token, caller.account), passes.SECONDS)


def _invitation(caller: Caller, hosting: Hosting) -> Response:
    if caller.scope["method"] != "POST":
        words = {
            "title": note("You are invited"),
            "lead": note("Ask the documents that are shared with you, and add your own. This browser stays signed in."),
            "button": note("Accept the invitation"),
            "wrong": note("This link has been used or has expired. Ask for a new one."),
        }
        return HTMLResponse(_filled("invitation.html", words, caller, path=invitations.PATH))
    if not (person := invitations.accept(hosting.home, caller.bearer or "")):
        return Response(status_code=401)
    secret = tokens.issue(person.home, name=PASS_SECRET)
    return _with_pass(caller, passes.issue(secret, caller.account, person.id), passes.INVITED_SECONDS)


def _with_pass(caller: Caller, given: passes.Pass, seconds: int) -> Response:
    response = JSONResponse({"key": given.key})
    response.set_cookie(caller.cookie_name, given.cookie, seconds, httponly=True)
    return response


def _filled(name: str, words: dict[str, Note], caller: Caller, **values: str) -> str:
    language = _language(caller)
    values |= {key: escape(say(each, language)) for key, each in words.items()}
    body = _template(name).substitute(values)
    return _template("gate_frame.html").substitute(language=language, title=values["title"], body=body)


def _to_provider(_caller: Caller, hosting: Hosting) -> Response:
    """Where `st.login` would send the browser. That address is good for two minutes, so the page cannot hold it."""
    response = RedirectResponse(streamlit_internals.login_url() if hosting.provider else "/", 303)
    response.set_cookie(_TRYING, "1", _TRYING_SECONDS, httponly=True)
    return response


def _sign_out(caller: Caller, hosting: Hosting) -> Response:
    admission.sign_out(caller, hosting)
    response = RedirectResponse("/auth/logout" if hosting.provider else "/", 303)
    response.delete_cookie(caller.cookie_name)
    response.delete_cookie(_TRYING)
    return response


def _lead(caller: Caller, hosting: Hosting) -> Note:
    if admission.invited_as(caller):
        return note("Your access has ended. Ask the operator for a new link.")
    if not hosting.provider:
        return note(
            "If you were invited, open your link. Each link works once, so ask for a new one if you have used it."
        )
    claims = admission.claims_of(caller, hosting)
    address = str(claims.get("email", ""))
    if not claims and _TRYING in caller.cookies:
        return note("The sign-in was refused or not finished. Try again, or ask the operator to check the app's log.")
    if claims and is_verified(claims) is None:
        return note("Your sign-in service does not say if your e-mail address is verified. Tell the operator.")
    if claims and not is_verified(claims):
        return note("Your sign-in service has not verified your e-mail address. Verify it there, then sign in again.")
    if claims and not People(hosting.home).with_address(address):
        return note(
            "{address} is not on the list. Ask the operator to add it, or use another account.", address=address
        )
    return note("Everyone here has documents and chats of their own.")


def _language(caller: Caller) -> Language:
    return "ko" if caller.headers.get("accept-language", "").lower()[:3].rstrip("-,;") == "ko" else "en"


@cache
def _template(name: str) -> Template:
    return Template((_STATIC / name).read_text(encoding="utf-8"))


ROUTES = {SIGN_IN: _sign_in, TO_PROVIDER: _to_provider, SIGN_OUT: _sign_out, invitations.PATH: _invitation}
