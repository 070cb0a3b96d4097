"""The list of who may sign in, and each person's folder. It is read at every request, so a change holds at once."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from pipeline.access import tokens
from pipeline.errors import SettingError
from pipeline.permissions import PEOPLE

_ADDRESS = re.compile(r"[!-?A-~]+@[\w.-]+", re.ASCII)  # beyond ASCII, two addresses can share a lower case


@dataclass(frozen=True)
class Person:
    address: str
    home: Path

    @property
    def id(self) -> str:
        return self.home.name

    def token(self, *, renew: bool = False) -> str:
        return tokens.issue(self.home, renew=renew, prefix=f"{self.id}_")


class People:
    def __init__(self, home: Path) -> None:
        self._folder = home / PEOPLE
        self._list = self._folder / "allowed.txt"

    def allowed(self) -> list[Person]:
        try:
            addresses = self._list.read_text(encoding="utf-8-sig").split()
        except FileNotFoundError:
            return []
        return [self._person(each) for each in addresses if _ADDRESS.fullmatch(each)]

    def with_id(self, wanted: str) -> Person | None:
        return next((each for each in self.allowed() if each.id == wanted), None)

    def with_address(self, address: str) -> Person | None:
        return self.with_id(self._person(address).id) if _ADDRESS.fullmatch(address) else None

    def with_token(self, token: str) -> Person | None:
        person = self.with_id(token.partition("_")[0])
        return person if person and tokens.same(token, tokens.stored(person.home)) else None

    def listed(self, address: str) -> Person:
        if person := self.with_address(address):
            return person
        raise SettingError(f"{address} is not on the list of people.")

    def change(self, add: Iterable[str] = (), remove: Iterable[str] = ()) -> None:
        """A removed person's library stays. Their token does not, or it would work again if they came back."""
        for folder in (self._folder.parent, self._folder):
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(self._folder / "allowed.lock"):
            coming, leaving = {self._newcomer(each) for each in add}, {self.listed(each) for each in remove}
            addresses = sorted(each.address for each in {*self.allowed(), *coming} - leaving)
            partial = self._list.with_suffix(".partial")
            partial.write_text("".join(f"{each}\n" for each in addresses), encoding="utf-8")
            partial.replace(self._list)
            for person in leaving:
                (person.home / tokens.FILE_NAME).unlink(missing_ok=True)

    def _newcomer(self, address: str) -> Person:
        if not _ADDRESS.fullmatch(address):
            raise SettingError(f"{address!r} is not an e-mail address in ASCII letters.")
        return self._person(address)

    def _person(self, address: str) -> Person:
        return Person(address.lower(), self._folder / hashlib.sha256(address.lower().encode()).hexdigest()[:32])
