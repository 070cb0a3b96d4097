"""Chats and marks that are limited to a document know it by its name."""

import sqlite3

_HOLDS = "EXISTS (SELECT 1 FROM json_each({}, '{}') WHERE value = :old)"
_RENAMED = """UPDATE {table} SET {column} = json_set({column}, '{path}', json((
                  SELECT json_group_array(DISTINCT iif(value = :old, :new, value)) FROM json_each({column}, '{path}'))))
              WHERE {among} AND {holds}"""
_LIMITED_CHATS = f"SELECT id FROM chats WHERE {_HOLDS.format('scope', '$.documents')}"


def follow_rename(connection: sqlite3.Connection, old: str, new: str) -> None:
    for table, column, path, among in (
        ("turns", "input", "$.scope.documents", f"chat_id IN ({_LIMITED_CHATS})"),
        ("chats", "scope", "$.documents", "TRUE"),
        ("marks", "scope", "$.documents", "TRUE"),
    ):
        update = _RENAMED.format(table=table, column=column, path=path, among=among, holds=_HOLDS.format(column, path))
        connection.execute(update, {"old": old, "new": new})


def limits_a_chat(connection: sqlite3.Connection, name: str) -> bool:
    return connection.execute(_LIMITED_CHATS, {"old": name}).fetchone() is not None
