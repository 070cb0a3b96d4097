"""The sample documents and questions."""

import json
from pathlib import Path

_QUESTIONS = "questions.json"


def sample_documents() -> list[Path]:
    return sorted(path for path in _folder().iterdir() if path.name != _QUESTIONS)


def sample_questions() -> dict[str, list[str]]:
    """By the route that they take once the samples are loaded: "local" or "web"."""
    return json.loads((_folder() / _QUESTIONS).read_bytes())


def _folder() -> Path:
    # A wheel carries data/ inside the package; a checkout has it beside the package.
    package = Path(__file__).parent
    return package / "data" if (package / "data").is_dir() else package.parent / "data"
