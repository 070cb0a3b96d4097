"""Fetches the document of every origin.json under training/, into WORK/<library>/documents."""

import argparse
import subprocess
import sys
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path
from urllib.parse import quote

import httpx2

from training.files import DATA, whole
from training.origins import document_from, origins_of

Fetch = Callable[[str, str, str], bytes]  # a repository, a commit and a path; raises OSError


def from_github(repo: str, commit: str, path: str, host: str = "https://raw.githubusercontent.com") -> bytes:
    try:
        reply = httpx2.get(f"{host}/{repo}/{commit}/{quote(path)}", follow_redirects=True, timeout=60)
    except httpx2.HTTPError as error:
        raise OSError(str(error) or type(error).__name__) from error
    if not reply.is_success:
        raise OSError(f"{reply.status_code} {reply.reason_phrase}")
    return reply.content


def from_clones(clones: Path, repo: str, commit: str, path: str) -> bytes:
    shown = subprocess.run(["git", "-C", clones / repo, "cat-file", "blob", f"{commit}:{path}"], capture_output=True)
    if shown.returncode:
        raise OSError(shown.stderr.decode(errors="replace").strip())
    return shown.stdout


def download(work: Path, fetch: Fetch = from_github, data: Path = DATA) -> list[str]:
    """Returns what could not be fetched, and why. A document that is there already is left alone."""
    fetch, missing = lru_cache(4)(fetch), []  # some sources hold many documents
    for folder in sorted(path.parent for path in data.rglob("origin.json")):
        for origin in origins_of(folder):
            target = work / folder.name / "documents" / origin["file"]
            if "repo" not in origin or target.exists():
                continue
            try:
                source = fetch(origin["repo"], origin["commit"], origin["path"])
            except OSError as error:
                missing.append(f"{folder.name}: {origin['repo']}/{origin['path']} ({error})")
            else:
                with whole(target) as draft:
                    draft.write_bytes(document_from(source, origin))
    return missing


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m training.download", description=__doc__)
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument(
        "--clones", type=Path, help="read from git clones at CLONES/<owner>/<name>, and not from GitHub"
    )
    given = parser.parse_args()
    failures = download(given.work, partial(from_clones, given.clones) if given.clones else from_github)
    sys.exit("\n".join(["Not fetched:", *failures]) if failures else 0)
