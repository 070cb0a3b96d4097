"""Fetches the documents that the questions were written on: python -m training.download FOLDER"""

import json
import sys
from pathlib import Path
from urllib.parse import quote

import httpx

from training.libraries import QUESTIONS


def download(folder: Path, host: str = "https://raw.githubusercontent.com") -> list[str]:
    """Returns what could not be fetched. A file that is there already is left alone."""
    missing = []
    for path in sorted(QUESTIONS.glob("*/origin.json")):
        for origin in json.loads(path.read_bytes()):
            target = folder / path.parent.name / "documents" / origin["file"]
            if "repo" not in origin or target.exists():
                continue
            if cut := origin.get("excerpt") or origin.get("note"):  # its near misses hold for that part only
                missing.append(f"{target}: cut it from {origin['repo']}/{origin['path']} ({cut})")
            else:
                reply = httpx.get(f"{host}/{origin['repo']}/{origin['commit']}/{quote(origin['path'])}")
                if reply.is_success:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    target.write_bytes(reply.content)
                else:
                    missing.append(f"{reply.url}: {reply.status_code}")
    return missing


if __name__ == "__main__":
    sys.exit("\n".join(download(Path(sys.argv[1]))) or 0)
