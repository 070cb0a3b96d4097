import pytest

from pipeline.access.hosting import load_hosting
from pipeline.errors import SettingError

PROVIDER = {
    "OIDC_ISSUER": "https://id.test/realm/",
    "OIDC_CLIENT_ID": "app",
    "OIDC_CLIENT_SECRET": "s3",
    "PUBLIC_URL": "https://Docs.test:443/",
}


def load(monkeypatch, **variables):
    for name, value in variables.items():
        monkeypatch.setenv(f"GLASSRAG_{name}", value)
    return load_hosting()


def test_a_provider_makes_the_app_hosted_at_its_public_address(monkeypatch):
    hosting = load(monkeypatch, NAMES="Other.test:8443, [fd00::1],", **PROVIDER)
    login = hosting.streamlit_secrets()["auth"]
    assert hosting.names == {"docs.test", "other.test", "[fd00::1]"}
    assert login["redirect_uri"] == "https://docs.test/oauth2callback"
    assert login["server_metadata_url"] == "https://id.test/realm/.well-known/openid-configuration"
    assert login["cookie_secret"] == load_hosting().streamlit_secrets()["auth"]["cookie_secret"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"OIDC_CLIENT_SECRET": ""}, "also needs GLASSRAG_OIDC_CLIENT_SECRET"),
        ({"PUBLIC_URL": "http://docs.test"}, "starts with https://"),
        ({"OIDC_ISSUER": "id.test"}, "starts with https://"),
        ({"PUBLIC_URL": "https://docs.test/glassrag"}, "no path"),
        ({"NAMES": "https://docs.test"}, "not a host name"),
        ({"NAMES": "*"}, "not a host name"),
    ],
)
def test_a_set_up_that_is_unsafe_or_incomplete_is_refused(monkeypatch, change, message):
    with pytest.raises(SettingError, match=message):
        load(monkeypatch, **PROVIDER | change)
