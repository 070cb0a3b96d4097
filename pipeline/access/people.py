"""The list of who may come in, and each person's folder. It is read at every request, so a change holds at once."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from pipeline.access import tokens
from pipeline.errors import SettingError
from pipeline.notes import note
from pipeline.permissions import PEOPLE, PEOPLE_LIST

INVITATION, PASS_SECRET = "invitation", "pass-secret"  # files in a person's folder
NAME_CHARS = 60
_ADDRESS = re.compile(r"[!-?A-~]+@[\w.-]+", re.ASCII)  # beyond ASCII, two addresses can share a lower case


@dataclass(frozen=True)
class Person:
    """`name` is an e-mail address or, for someone who was invited, any name."""

    name: str
    home: Path

    @property
    def id(self) -> str:
        return self.home.name

    def token(self, *, renew: bool = False) -> str:
        return tokens.issue(self.home, renew=renew, prefix=f"{self.id}_")


class People:
    def __init__(self, home: Path) -> None:
        self._folder = home / PEOPLE
        self._list = home / PEOPLE_LIST

    def allowed(self) -> list[Person]:
        try:
            lines = self._list.read_text(encoding="utf-8-sig").splitlines()
        except FileNotFoundError:
            return []
        names = (name for line in lines for name in (line.split() if "@" in line else [line]))
        return [self._person(name) for name in map(_tidied, names) if _is_name(name)]

    def with_id(self, wanted: str) -> Person | None:
        return next((each for each in self.allowed() if each.id == wanted), None)

    def with_address(self, address: str) -> Person | None:
        return self.with_id(self._person(address).id) if _ADDRESS.fullmatch(address) else None

    def with_token(self, token: str) -> Person | None:
        person = self.with_id(token.partition("_")[0])
        return person if person and tokens.same(token, tokens.stored(person.home)) else None

    def listed(self, name: str) -> Person:
        if person := self.with_id(self._person(_tidied(name)).id):
            return person
        raise SettingError(note("{name} is not on the list of people.", name=name))

    def named(self, name: str) -> Person:
        """On the list or not."""
        if not _is_name(name := _tidied(name)):
            wanted = note(
                "Give an e-mail address in ASCII letters, or a name of up to {most} letters.", most=NAME_CHARS
            )
            raise SettingError(wanted)
        return self._person(name)

    def addressed(self, address: str) -> Person:
        """On the list or not. A provider vouches only for an address."""
        if not _ADDRESS.fullmatch(address):
            raise SettingError(f"{address!r} is not an e-mail address in ASCII letters.")
        return self._person(address)

    def change(self, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
        """A removed person's library stays. Their ways in do not, or those would work again if they came back."""
        for folder in (self._folder.parent, self._folder):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self.locked():
            coming, leaving = [self.named(each) for each in add], [self.listed(each) for each in remove]
            names = {each.home: each.name for each in [*coming, *self.allowed()]}
            for person in leaving:
                names.pop(person.home, None)
            partial = self._list.with_suffix(".partial")
            partial.write_text("".join(f"{each}\n" for each in sorted(names.values())), encoding="utf-8")
            partial.replace(self._list)
            for person in leaving:
                for file in (tokens.FILE_NAME, INVITATION, PASS_SECRET):
                    (person.home / file).unlink(missing_ok=True)

    def locked(self) -> FileLock:
        return FileLock(self._folder / "allowed.lock")

    def _person(self, name: str) -> Person:
        key = name.lower()
        return Person(key if "@" in name else name, self._folder / hashlib.sha256(key.encode()).hexdigest()[:32])


def _tidied(name: str) -> str:
    return name if "@" in name else unicodedata.normalize("NFC", " ".join(name.split()))


def _is_name(name: str) -> bool:
    return bool(_ADDRESS.fullmatch(name)) if "@" in name else 0 < len(name) <= NAME_CHARS and name.isprintable()
