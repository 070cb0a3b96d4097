"""The manual's links lead somewhere, and the files that it names exist."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("docs/**/*.md"),
    ROOT / "training/README.md",
    ROOT / "training/tables/README.md",
]


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_every_link_and_named_path_resolves():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?://)([^)]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append((page.name, link))
        named = re.findall(r"`((?:pipeline|tests|benchmarks)/[\w/.]*)`", prose(page))
        broken += [(page.name, path) for path in named if not (ROOT / path).exists()]
    assert not broken
