from contextlib import closing

import numpy as np
import pytest

from pipeline.library.chroma_server import ChromaServer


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
