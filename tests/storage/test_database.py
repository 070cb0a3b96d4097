import shutil
import sqlite3
from contextlib import closing

import pytest

from pipeline.errors import LibraryError
from pipeline.storage import database as storage
from pipeline.storage.database import Database


def version(database):
    with database.reading() as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


@pytest.fixture
def next_migration(database, tmp_path, monkeypatch):
    folder = shutil.copytree(storage.MIGRATIONS, tmp_path / "migrations")
    monkeypatch.setattr(storage, "MIGRATIONS", folder)
    return folder / f"{version(database) + 1:03}_next.sql"


def test_each_migration_has_the_next_number():
    numbers = sorted(int(path.name[:3]) for path in storage.MIGRATIONS.glob("*.sql"))
    assert numbers == list(range(1, len(numbers) + 1))  # of two with one number, only one would run


def test_a_new_migration_runs_once(database, settings, next_migration):
    before = version(database)
    next_migration.write_text("CREATE TABLE later (n INTEGER)")
    Database(settings.home).close()
    Database(settings.home).close()
    assert version(database) == before + 1


def test_a_migration_that_fails_changes_nothing(database, settings, next_migration):
    before = version(database)
    next_migration.write_text("CREATE TABLE later (n INTEGER); DROP TABLE missing")
    with pytest.raises(LibraryError):
        Database(settings.home)
    with database.reading() as connection:
        assert not connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'later'").fetchall()
    assert version(database) == before


def test_a_library_from_a_newer_release_is_refused(database, settings):
    with database.connection() as connection:
        connection.execute("PRAGMA user_version = 999")
    with pytest.raises(LibraryError, match="newer Glassrag"):
        Database(settings.home)


def test_a_file_that_is_no_database_is_reported_and_left_alone(settings):
    settings.home.mkdir()
    path = settings.home / storage.FILE_NAME
    path.write_bytes(b"precious " * 200)
    with pytest.raises(LibraryError, match="cannot be used"):
        Database(settings.home)
    assert path.read_bytes() == b"precious " * 200


def test_helper_files_left_read_only_get_the_records_permissions_back(database, settings):
    with database.writing() as connection:
        connection.execute("INSERT INTO preferences VALUES ('web', 'off')")
    helpers = list(settings.home.glob(f"{storage.FILE_NAME}-*"))
    for path in helpers:
        path.chmod(0o444)
    with closing(Database(settings.home)):
        assert [path.stat().st_mode for path in helpers] == [database.path.stat().st_mode] * 2


def test_a_record_that_is_deleted_while_open_is_reported_and_not_written_to(database):
    database.path.unlink()
    with pytest.raises(storage.RecordUnusable, match="missing"), database.writing():
        pass
    assert not database.path.exists()


def test_an_old_sqlite_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(LibraryError, match=r"needs SQLite 3\.35"):
        Database(tmp_path / "home")
    assert not (tmp_path / "home").exists()
