"""How the app is reached. It comes from the environment alone, so that no page and no backup can change it."""

import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pipeline.access import tokens
from pipeline.errors import SettingError
from pipeline.permissions import PEOPLE
from pipeline.settings import given_variables, home_folder, variable

LOOPBACK = frozenset({"localhost", "127.0.0.1", "[::1]"})
_NAME = r"[a-z0-9_.-]+|\[[0-9a-f:.]+\]"
_HOST = re.compile(rf"({_NAME})(:\d+)?", re.ASCII)
_SCOPES = {"https://kauth.kakao.com": "openid account_email"}  # by issuer, where the standard's are refused
_PROVIDER = ("oidc_issuer", "oidc_client_id", "oidc_client_secret", "public_url")


@dataclass(frozen=True)
class Provider:
    """An OpenID Connect provider, and the address that it sends people back to."""

    issuer: str
    client_id: str
    client_secret: str = field(repr=False)
    public_url: str


@dataclass(frozen=True)
class Hosting:
    """With any of `names`, the app is hosted: no account on the machine gets in for being the owner."""

    home: Path
    names: frozenset[str] = frozenset()
    provider: Provider | None = None

    @property
    def has_people(self) -> bool:
        """Whether anyone but the operator may be here, or has been."""
        return self.provider is not None or (self.home / PEOPLE).exists()

    def answers_to(self, host: str) -> bool:
        return name_in(host) in self.names | LOOPBACK

    def streamlit_secrets(self) -> dict[str, Any] | None:
        """What Streamlit's login would read from secrets.toml."""
        if not (provider := self.provider):
            return None
        login = {
            "server_metadata_url": f"{provider.issuer}/.well-known/openid-configuration",
            "client_id": provider.client_id,
            "client_secret": provider.client_secret,
            "redirect_uri": f"{provider.public_url}/oauth2callback",
            "cookie_secret": tokens.issue(self.home, name="cookie-secret"),
            "client_kwargs": {"scope": _SCOPES.get(provider.issuer, "openid email profile")},
        }
        return {"auth": login}


@cache
def current() -> Hosting:
    return load_hosting()


def load_hosting() -> Hosting:
    given = given_variables("names", *_PROVIDER)
    names = {checked_name(each) for each in given.pop("names", "").split(",") if each.strip()}
    if not given:
        return Hosting(home_folder(), frozenset(names))
    if missing := [variable(name) for name in _PROVIDER if name not in given]:
        raise SettingError(f"Signing in also needs {', '.join(missing)}.")
    issuer, public_url = (_protected_address(name, given[name]) for name in ("oidc_issuer", "public_url"))
    if urlsplit(public_url).path:
        raise SettingError(f"{variable('public_url')} must have no path: Glassrag needs a host name of its own.")
    provider = Provider(issuer, given["oidc_client_id"], given["oidc_client_secret"], _as_origin(public_url))
    return Hosting(home_folder(), frozenset({*names, checked_name(urlsplit(public_url).netloc)}), provider)


def name_in(host: str) -> str | None:
    """A Host header without its port."""
    found = _HOST.fullmatch(host.lower())
    return found[1] if found else None


def name_of_interface(address: str) -> str:
    """By which an app that listens there is reached."""
    if address in ("0.0.0.0", "::", "127.0.0.1"):
        return "localhost"
    return f"[{address}]" if ":" in address else address


def checked_name(text: str) -> str:
    if name := name_in(text.strip()):
        return name
    raise SettingError(f"{text!r} is not a host name. Give one such as docs.example.org, without https:// or a path.")


def _protected_address(name: str, url: str) -> str:
    scheme, _, rest = url.partition("://")
    host = name_in(rest.partition("/")[0])
    if not host or not (scheme == "https" or (scheme == "http" and host in LOOPBACK)):
        raise SettingError(f"{variable(name)} must be an address that starts with https://.")
    return url.rstrip("/")


def _as_origin(url: str) -> str:
    """As a browser writes it, since Streamlit compares the two."""
    return url.lower().removesuffix(":443" if url.startswith("https") else ":80")
