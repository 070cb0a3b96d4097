"""The operator's Session and one for each person, over one set of loaded models."""

import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.errors import GlassragError, SettingError
from pipeline.notes import note
from pipeline.permissions import PERSONAL_SETTINGS, fixed_settings
from pipeline.settings import Settings, parse
from pipeline.storage.preferences import read_preferences

if TYPE_CHECKING:
    from pipeline.session import Session


class Sessions:
    """Each is opened at first use, and follows its stored settings, which a restore or a command may change."""

    def __init__(self) -> None:
        self._open: dict[Path | None, Session] = {}
        self._followed: dict[Path, object] = {}
        self._locks: defaultdict[Path | None, threading.Lock] = defaultdict(threading.Lock)

    def operators(self) -> "Session":
        from pipeline.session import Session

        with self._locks[None]:
            if None not in self._open:
                self._open[None] = Session()
            self._open[None].follow_stored_settings()
            return self._open[None]

    def personal(self, home: Path) -> "Session":
        from pipeline.session import Session

        try:
            operator = self.operators()
        except GlassragError as error:  # the page would offer this person to mend the operator's library
            raise GlassragError(note("Glassrag cannot be used until its operator has mended it.")) from error
        with self._locks[home]:
            if home not in self._open:
                self._open[home] = Session(_personal(operator, home, {}), operator.parts.models)
                self._open[home].library.start_indexing()
            session = self._open[home]
            stored = read_preferences(session.parts.database)
            if self._followed.get(home) != (basis := (stored, operator.settings)):
                self._followed[home] = basis
                session.parts.apply(_personal(operator, home, stored), operator.parts.models)
            session.follow_shares()
            return session

    def close(self) -> None:
        for session in list(self._open.values()):
            session.close()


def _personal(operator: "Session", home: Path, stored: dict[str, str]) -> Settings:
    """Whatever else is stored is passed over: a person's backup may have been written anywhere."""
    free = PERSONAL_SETTINGS - fixed_settings(home)
    own = {name: getattr(Settings(), name) for name in free}
    for name in free & stored.keys():
        with suppress(SettingError):
            own |= parse({name: stored[name]})
    key = operator.llm.key if operator.llm else None  # the keyring files it under the operator's folder
    return replace(operator.settings, home=home, llm_key=key, llm_key_store=None, **own)
