"""What a person who signed in may not do. Their folder tells them from the operator, even while its record is lost."""

import re
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from pipeline.errors import GlassragError
from pipeline.notes import note
from pipeline.settings import Settings, Tuning, from_environment, home_folder

PEOPLE = "people"
# Any other, also a new one, is the operator's.
PERSONAL_SETTINGS = frozenset({"web", "threshold", "language", "passage_size", "candidates", "keyword_weight"})
PEOPLE_LIST = f"{PEOPLE}/allowed.txt"
PERSON_ID = "[0-9a-f]{32}"


class NotAllowed(GlassragError):
    pass


def is_personal(home: Path) -> bool:
    """The operator's commands may still work on a person's folder, by making it GLASSRAG_HOME."""
    return owner_of(home) is not None and home != home_folder()


def owner_of(home: Path) -> Path | None:
    """The operator's folder, if this is a person's."""
    return home.parents[1] if home.parent.name == PEOPLE and re.fullmatch(PERSON_ID, home.name) else None


def personal_homes(home: Path) -> list[Path]:
    """Of everyone who has a library, also those whose access has ended."""
    return sorted({each.parent for each in home.glob(f"{PEOPLE}/*/*.sqlite3") if owner_of(each.parent)})


def check_may_name_paths(home: Path) -> None:
    if is_personal(home):
        raise NotAllowed(note("Only the operator can use files and folders on the server."))


def check_may_choose(home: Path, names: Iterable[str]) -> None:
    if is_personal(home) and not fixed_settings(home).isdisjoint(names):
        raise NotAllowed(note("Only the operator can change this setting."))


def check_may_try(home: Path, changed: Tuning) -> None:
    """For one run or evaluation. A person may do without the language model, but not choose another or its prompts."""
    asked = {name for name, value in changed.items() if (name, value) != ("llm_model", None)}
    if is_personal(home) and asked - PERSONAL_SETTINGS:
        raise NotAllowed(note("Only the operator can change this setting."))


def fixed_settings(home: Path) -> set[str]:
    """Those that the page cannot change. The operator can turn the web off for everyone, but consent for nobody."""
    given = from_environment()
    if not is_personal(home):
        return set(given)
    if given.get("web", "").lower() != "off":
        given.pop("web", None)
    return {each.name for each in fields(Settings)} - PERSONAL_SETTINGS | set(given)
