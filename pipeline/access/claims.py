"""Whether a sign-in provider vouches for an e-mail address. Each says so in its own way."""

from collections.abc import Mapping
from typing import Any

from starlette.requests import Request

from pipeline import streamlit_internals


def is_verified(claims: Mapping[str, object]) -> bool | None:
    """None where the provider does not say. `xms_edov` is Entra's name for it."""
    said = claims.get("email_verified", claims.get("xms_edov"))
    return None if said is None else said in (True, "true", "1")  # some providers send it as text


def ask_userinfo_too() -> None:
    """Streamlit reads only the ID token, in which Okta, Authelia and Kakao do not say it."""
    streamlit_internals.adjust_oauth_clients(_make_thorough)


def _make_thorough(client: Any) -> None:
    authorize = client.authorize_access_token

    async def authorize_and_ask(request: Request) -> dict[str, Any]:
        token = await authorize(request)
        claims = token.get("userinfo")
        if claims and is_verified(claims) is None and client.server_metadata.get("userinfo_endpoint"):
            told = await client.userinfo(token=token)
            if told.get("sub") == claims["sub"] and "email_verified" in told:
                claims.update(email=told.get("email"), email_verified=told["email_verified"])  # only as a pair
        return token

    client.authorize_access_token = authorize_and_ask
