"""The app as docs/reference/hosting.md sets it up: behind nginx with https, and with a real OpenID Connect provider."""

import os
import re
import shutil
import socket
import ssl
import subprocess
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.cookiejar import DefaultCookiePolicy
from pathlib import Path

import httpx
import pytest
import trustme

from pipeline.access.people import People
from tests.ui.running_app import ROOT, START_SECONDS, RunningApp

NAME = "docs.test"  # conftest.py has Chromium find it on loopback
_AROUND_THE_SERVER = """
daemon off; master_process off; pid nginx.pid; error_log error.log;
events {{}}
http {{
    access_log access.log;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
    {server}
}}
"""


@dataclass
class Site:
    app: RunningApp
    url: str
    client: httpx.Client
    provider: str | None

    @property
    def people(self):
        return People(self.app.home)

    def call(self, method, path, token=None, headers=None, **options):
        bearer = {"Authorization": f"Bearer {token}"} if token else {}
        return self.client.request(method, path, headers=bearer | (headers or {}), **options)

    def register(self, subject, address, verified=True):
        claims = {"email": address, "email_verified": verified}
        claims = {name: value for name, value in claims.items() if value is not None}
        self.client.put(f"{self.provider}/users/{subject}", json=claims).raise_for_status()


@contextmanager
def hosted(folder, provider=None, real_models=False, **settings):
    port = _free_port()
    url = f"https://{NAME}:{port}"
    if provider:
        settings |= {"public_url": url, "oidc_issuer": provider, "oidc_client_id": "app", "oidc_client_secret": "s3"}
    options = ["--host", "127.0.0.1", "--name", NAME]
    command = ["pipeline", "serve", *options, "--port"] if real_models else ["tests.ui.fake_app", *options]
    headers = {"Host": f"{NAME}:{port}"}
    with (
        RunningApp(folder, command=command, **settings) as app,
        _nginx(folder / "nginx", port, app.port) as trust,
        httpx.Client(
            base_url=f"https://127.0.0.1:{port}", headers=headers, verify=trust, trust_env=False, timeout=200
        ) as client,
    ):
        client.cookies.jar.set_policy(DefaultCookiePolicy(allowed_domains=[]))
        yield Site(app, url, client, provider)


@contextmanager
def running_provider():
    installed_for_ci = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "glassrag-ci" / "oidc" / "bin"
    port = _free_port()
    with _server([_program("oidc-provider-mock", installed_for_ci), "--port", str(port), "--require-nonce", "1"], port):
        yield f"http://127.0.0.1:{port}"


@contextmanager
def _nginx(folder, port, app_port):
    """Yields an SSL context that trusts it."""
    program = _program("nginx", "/usr/sbin")
    folder.mkdir()
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    certificate = authority.issue_cert(NAME, "127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(folder / "glassrag.pem")
    certificate.private_key_pem.write_to_path(folder / "glassrag.key")
    manual = (ROOT / "docs/reference/hosting.md").read_text(encoding="utf-8")
    server = re.search(r"```nginx\n(.*?)```", manual, re.DOTALL)[1]
    ours = {"443": f"127.0.0.1:{port}", "8501": str(app_port), "docs.example.org": NAME, "/etc/ssl": str(folder)}
    server = re.sub("|".join(ours), lambda found: ours[found[0]], server)
    (folder / "nginx.conf").write_text(_AROUND_THE_SERVER.format(server=server), encoding="utf-8")
    with _server([program, "-p", folder, "-c", "nginx.conf", "-e", "error.log"], port):
        yield trust


def _program(name, otherwise):
    return shutil.which(name) or shutil.which(name, path=otherwise) or pytest.skip(f"{name} is missing")


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def _server(command, port):
    with subprocess.Popen(command) as process:
        try:
            deadline = time.monotonic() + START_SECONDS
            while not _listens(port):
                assert process.poll() is None and time.monotonic() < deadline, f"{command[0]} did not start"
                time.sleep(0.05)
            yield
        finally:
            process.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
