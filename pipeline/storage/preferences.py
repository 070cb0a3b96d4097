"""The settings that the user chose in the app, as text by field name."""

from collections.abc import Mapping

from pipeline.settings import SECRETS
from pipeline.storage.database import Database


def read_preferences(database: Database) -> dict[str, str]:
    with database.reading() as connection:
        return dict(map(tuple, connection.execute("SELECT name, value FROM preferences")))


def write_preferences(database: Database, chosen: Mapping[str, str]) -> None:
    """An empty value forgets the choice. Keys are never written."""
    with database.writing() as connection:
        for name, value in chosen.items():
            connection.execute("DELETE FROM preferences WHERE name = ?", (name,))
            if value and name not in SECRETS:
                connection.execute("INSERT INTO preferences VALUES (?, ?)", (name, value))
