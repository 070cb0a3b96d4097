from contextlib import closing

import httpx
import numpy as np
import pytest

from pipeline.library.errors import VectorsUnavailable
from pipeline.library.indexing.chroma_server import ChromaServer
from tests.web.loopback import Response, Server


@pytest.mark.server
def test_a_vector_added_after_a_search_is_found_beside_many_alike(chroma_server, tmp_path):
    """Chroma builds its graph on several threads, so one try would show little."""
    random = np.random.default_rng(0)
    with closing(ChromaServer(chroma_server.url, tmp_path)) as chroma:
        for attempt in range(100):
            rows = random.normal(size=64) + 0.3 * random.normal(size=(50, 64))
            new, build = random.normal(size=(1, 64)), f"alike-{attempt}"
            chroma.create(build, replacing=f"alike-{attempt - 1}")
            chroma.add(build, range(50), rows)
            chroma.nearest(build, rows[0], 3)
            chroma.add(build, [50], new)
            assert chroma.nearest(build, new[0], 1)[0][0] == 50


@pytest.mark.server
def test_vectors_go_to_the_tenant_and_database_that_are_set(open_library, chroma_server):
    library = open_library(chroma_url=chroma_server.url, chroma_tenant="acme", chroma_database="papers")
    library.add_upload("gate.txt", b"The gate code is 4417.")
    with pytest.raises(VectorsUnavailable, match="no such tenant or database"):
        library.wait_until_indexed()
    with httpx.Client(base_url=f"{chroma_server.url}/api/v2", trust_env=False) as client:
        client.post("/tenants", json={"name": "acme"}).raise_for_status()
        client.post("/tenants/acme/databases", json={"name": "papers"}).raise_for_status()
        library.wait_until_indexed()
        assert client.get("/tenants/acme/databases/papers/collections_count").json() == 1


def test_the_token_is_sent_and_a_refusal_is_not_called_an_outage(tmp_path):
    with Server() as server, closing(ChromaServer(server.url, tmp_path, token="old-token")) as chroma:
        server.respond = lambda request: Response("Unauthorized", 401)
        with pytest.raises(VectorsUnavailable, match="Check the token") as refusal:
            chroma.count("build")
    assert server.requests[0].headers["X-Chroma-Token"] == "old-token"
    assert "old-token" not in str(refusal.value)
