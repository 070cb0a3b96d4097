import asyncio

import pytest

from pipeline.access import claims
from pipeline.access.hosting import Hosting, Provider

OURS, THEIRS = "me@example.org", "other@example.org"


class Client:
    """Authlib's, for a provider whose ID token and userinfo differ."""

    def __init__(self, in_token, at_userinfo):
        self.server_metadata = {"userinfo_endpoint": "https://id.test/userinfo"}
        self._in_token, self._at_userinfo = in_token, at_userinfo

    async def authorize_access_token(self, request):
        return {"userinfo": {"sub": "me", "email": OURS, **self._in_token}}

    async def userinfo(self, token):
        return {"sub": "me", "email": OURS, **self._at_userinfo}


@pytest.mark.parametrize(
    ("in_token", "at_userinfo", "expected"),
    [
        ({}, {"email_verified": True}, (OURS, True)),
        ({}, {"email_verified": True, "email": THEIRS}, (THEIRS, True)),
        ({}, {"email_verified": True, "sub": "other"}, (OURS, None)),
        ({}, {"email_verified": False}, (OURS, False)),
        ({}, {}, (OURS, None)),
        ({"email_verified": False}, {"email_verified": True}, (OURS, False)),
        ({"xms_edov": True}, {}, (OURS, True)),
        ({"xms_edov": "0"}, {}, (OURS, False)),
    ],
)
def test_an_address_counts_only_where_the_provider_vouches_for_it(in_token, at_userinfo, expected):
    client = Client(in_token, at_userinfo)
    claims._make_thorough(client)
    said = asyncio.run(client.authorize_access_token(None))["userinfo"]
    assert (said["email"], claims.is_verified(said)) == expected


def test_kakao_is_asked_for_the_address_by_its_own_name(tmp_path):
    hosting = Hosting(tmp_path, provider=Provider("https://kauth.kakao.com", "id", "secret", "https://docs.test"))
    assert hosting.streamlit_secrets()["auth"]["client_kwargs"] == {"scope": "openid account_email"}
