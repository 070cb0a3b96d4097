import pytest

from pipeline.readers import formats
from pipeline.readers.source import Source


@pytest.fixture
def read(tmp_path):
    """`read("a.csv", text_or_bytes)` reads in this process, so that a test can lower a limit."""

    def read_file(name, content, password=None):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        formats.check(path, name)
        return formats.extract(Source(path, password), name)

    return read_file
