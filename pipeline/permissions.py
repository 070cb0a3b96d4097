"""What a person who signed in may not do. Their folder tells them from the operator, even while its record is lost."""

import re
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

from pipeline.errors import GlassragError
from pipeline.notes import note
from pipeline.settings import Settings, from_environment, home_folder

PEOPLE = "people"
PERSONAL_SETTINGS = frozenset({"web", "threshold", "language"})  # any other, also a new one, is the operator's


class NotAllowed(GlassragError):
    pass


def is_personal(home: Path) -> bool:
    """The operator's commands may still work on a person's folder, by making it GLASSRAG_HOME."""
    return home.parent.name == PEOPLE and bool(re.fullmatch("[0-9a-f]{32}", home.name)) and home != home_folder()


def check_may_name_paths(home: Path) -> None:
    if is_personal(home):
        raise NotAllowed(note("Only the operator can use files and folders on the server."))


def check_may_choose(home: Path, names: Iterable[str]) -> None:
    if is_personal(home) and not fixed_settings(home).isdisjoint(names):
        raise NotAllowed(note("Only the operator can change this setting."))


def fixed_settings(home: Path) -> set[str]:
    """Those that the page cannot change. The operator can turn the web off for everyone, but consent for nobody."""
    given = from_environment()
    if not is_personal(home):
        return set(given)
    if given.get("web", "").lower() != "off":
        given.pop("web", None)
    return {each.name for each in fields(Settings)} - PERSONAL_SETTINGS | set(given)
