"""Whether a sign-in provider vouches for an e-mail address. Each says so in its own way."""

from collections.abc import Mapping
from typing import Any

from starlette.requests import Request
from streamlit.web.server.starlette import starlette_auth_routes

_create_client = starlette_auth_routes._create_oauth_client


def is_verified(claims: Mapping[str, object]) -> bool | None:
    """None where the provider does not say. `xms_edov` is Entra's name for it."""
    said = claims.get("email_verified", claims.get("xms_edov"))
    return None if said is None else said in (True, "true", "1")  # some providers send it as text


def ask_userinfo_too() -> None:
    """Streamlit reads only the ID token, in which Okta, Authelia and Kakao do not say it."""
    starlette_auth_routes._create_oauth_client = _thorough_client


def _thorough_client(provider: str) -> tuple[Any, str]:
    client, redirect_uri = _create_client(provider)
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
    return client, redirect_uri
