"""A Chroma server, through its HTTP API. Chroma's own client has no time-out, so a stalled server would stall us."""

import hashlib
import json
import os
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlsplit

from pipeline import outgoing
from pipeline.library.errors import IndexDamaged, VectorsUnavailable
from pipeline.library.indexing.chroma import CONFIGURATION
from pipeline.library.indexing.vectors import Hits
from pipeline.models.protocols import Vectors
from pipeline.notes import Note, note

if TYPE_CHECKING:
    import httpx2

QUERY_SECONDS = 3.0
WRITE_SECONDS = 30.0
REQUEST_VECTORS = 512  # a server limits the size of a request
REST_SECONDS = 10.0  # after a time-out, so that the next questions do not each wait for their own


class ChromaServer:
    is_loaded = True

    def __init__(
        self, url: str, home: Path, token: str | None = None, tenant: str | None = None, database: str | None = None
    ) -> None:
        within = (
            f"tenants/{quote(tenant or 'default_tenant', '')}/databases/{quote(database or 'default_database', '')}"
        )
        self._collections = f"{url}/api/v2/{within}/collections"
        self._headers = {"X-Chroma-Token": token} if token else {}
        self._host = urlsplit(url).netloc.rpartition("@")[2]
        self._ids: dict[str, str] = {}
        self._resting_until = 0.0
        # A copy of a library must not write into its original's collection.
        address = self._collections if tenant or database else url
        self.place = hashlib.sha256(os.fsencode(f"{address} {socket.gethostname()} {home.resolve()}")).hexdigest()

    def load(self) -> None:
        _ = self._client

    def looks_intact(self, build: str) -> bool:
        return True

    def create(self, build: str, replacing: str) -> None:
        self._call("GET", "_count")  # a stalled server is found out by a call with a short time-out
        if replacing:
            with suppress(IndexDamaged):
                self._call("DELETE", f"/glassrag-{replacing}", seconds=WRITE_SECONDS)
        self._call("POST", "", {"name": f"glassrag-{build}", "configuration": CONFIGURATION}, WRITE_SECONDS)

    def add(self, build: str, ids: Sequence[int], vectors: Vectors) -> None:
        for start in range(0, len(ids), REQUEST_VECTORS):
            part = slice(start, start + REQUEST_VECTORS)
            body = {"ids": list(map(str, ids[part])), "embeddings": vectors[part].tolist()}
            self._call("POST", f"/{self._id(build)}/upsert", body, WRITE_SECONDS)

    def delete(self, build: str, ids: Sequence[int]) -> None:
        self._call("POST", f"/{self._id(build)}/delete", {"ids": list(map(str, ids))}, WRITE_SECONDS)

    def count(self, build: str) -> int:
        return self._call("GET", f"/{self._id(build)}/count")

    def nearest(self, build: str, query: Vectors, limit: int) -> Hits:
        body = {"query_embeddings": [query.tolist()], "n_results": limit, "include": ["distances"]}
        found = self._call("POST", f"/{self._id(build)}/query", body)
        return [(int(each), 1 - distance) for each, distance in zip(*found["ids"], *found["distances"], strict=True)]

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()

    @cached_property
    def _client(self) -> "httpx2.Client":
        import httpx2

        # The address is the user's own choice; a proxy meant for the web should not see the vectors.
        # No connection is kept, so that Stop can hang up on one without harming another run.
        return httpx2.Client(headers=self._headers, trust_env=False, limits=httpx2.Limits(max_keepalive_connections=0))

    def _id(self, build: str) -> str:
        if build not in self._ids:
            self._ids[build] = self._call("GET", f"/glassrag-{build}")["id"]
        return self._ids[build]

    def _call(self, method: str, path: str, body: object = None, seconds: float | None = None) -> Any:
        import httpx2

        seconds = seconds or QUERY_SECONDS
        if time.monotonic() < self._resting_until:
            raise self._too_slow()
        url = self._collections + path
        sent = f"{method} collections{path}" + (f"\n{json.dumps(body)}" if path.endswith("/query") else "")
        trace = outgoing.http_trace(lambda: outgoing.record(self._host, "search the Chroma server", sent))
        try:
            response = self._client.request(method, url, json=body, timeout=seconds, extensions={"trace": trace})
            if response.status_code == 404 and path.startswith("/") and "NotFoundError" in response.text:
                raise IndexDamaged(note("The Chroma server no longer has this library's collection."))
            return response.raise_for_status().json()
        except httpx2.TimeoutException as error:
            self._resting_until = time.monotonic() + REST_SECONDS
            raise self._too_slow() from error
        except httpx2.HTTPStatusError as error:
            raise self._refusal(error.response) from error
        except httpx2.HTTPError as error:
            raise _outage(note("The Chroma server at {host} cannot be reached.", host=self._host)) from error
        except ValueError as error:
            raise _outage(note("The server at {host} does not answer as Chroma does.", host=self._host)) from error

    def _too_slow(self) -> VectorsUnavailable:
        return _outage(note("The Chroma server at {host} does not answer in time.", host=self._host))

    def _refusal(self, response: "httpx2.Response") -> VectorsUnavailable:
        host, status = self._host, response.status_code
        if status in (401, 403):
            return VectorsUnavailable(
                note(
                    "The Chroma server at {host} refuses access. Check the token, the tenant and the database.",
                    host=host,
                )
            )
        if status in (400, 404) and "Database [" in response.text:
            return VectorsUnavailable(note("The Chroma server at {host} has no such tenant or database.", host=host))
        return _outage(note("The Chroma server at {host} answers with error {status}.", host=host, status=status))


def _outage(problem: Note) -> VectorsUnavailable:
    return VectorsUnavailable(note("{problem} Until it is back, search is by keyword only.", problem=problem))
