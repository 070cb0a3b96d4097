"""A link that lets one browser in as a person, once. Only a hash of its secret is kept."""

import hashlib
import secrets
import time
from pathlib import Path

from pipeline.access import tokens
from pipeline.access.people import INVITATION, People, Person
from pipeline.errors import SettingError
from pipeline.notes import note

PATH = "/invitation"
DAYS, MOST_DAYS = 7, 30
_DAY = 24 * 3600


class NameTaken(SettingError):
    pass


def invite(home: Path, name: str, days: float = DAYS, *, again: bool = False) -> str:
    """Puts them on the list, and returns the link without its origin. It replaces an earlier one that is unused.

    Without `again` the name must be new, or a namesake would be handed someone's documents and chats.
    """
    people = People(home)
    person = people.named(name)
    if not 0 < days <= MOST_DAYS:
        raise SettingError(f"A link can last for up to {MOST_DAYS} days.")
    if not again and (person.home.exists() or people.with_id(person.id)):
        raise NameTaken(
            note("{name} has a library here already. For someone else, choose another name.", name=person.name)
        )
    people.change([person.name])
    return link_for(person, days)


def link_for(person: Person, days: float = DAYS) -> str:
    """The secret follows "#", so it reaches no server's log, and a messenger's preview cannot use it up."""
    secret = f"{person.id}_{secrets.token_hex(32)}"
    person.home.mkdir(exist_ok=True, mode=0o700)
    (person.home / INVITATION).write_text(f"{_hashed(secret)} {int(time.time() + days * _DAY)}", encoding="ascii")
    return f"{PATH}#{secret}"


def expiry(person: Person) -> int | None:
    """Of their unused link, in Unix time, unless that has passed."""
    until = int((tokens.stored(person.home, INVITATION) or "").partition(" ")[2] or 0)
    return until if time.time() < until else None


def accept(home: Path, secret: str) -> Person | None:
    people = People(home)
    if not (person := people.with_id(secret.partition("_")[0])):
        return None
    with people.locked():
        if not tokens.same(f"{_hashed(secret)} {expiry(person)}", tokens.stored(person.home, INVITATION)):
            return None
        (person.home / INVITATION).unlink()
    return person


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
