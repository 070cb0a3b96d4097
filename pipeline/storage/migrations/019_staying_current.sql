-- A file's size and times when it was last taken in. Where there is none, its absence removes nothing by itself.
ALTER TABLE sources ADD COLUMN stamp TEXT;

-- The web address that a document was fetched from.
ALTER TABLE documents ADD COLUMN url TEXT;
UPDATE documents SET url =
    (SELECT CAST(address AS TEXT) FROM sources WHERE document_id = documents.id AND kind = 'page' ORDER BY id);

CREATE TRIGGER page_linked AFTER INSERT ON sources WHEN new.kind = 'page' BEGIN
    UPDATE documents SET url = coalesce(url, CAST(new.address AS TEXT)) WHERE id = new.document_id;
END;

CREATE TRIGGER page_unlinked AFTER DELETE ON sources WHEN old.kind = 'page' BEGIN
    UPDATE documents SET url =
        (SELECT CAST(address AS TEXT) FROM sources WHERE document_id = documents.id AND kind = 'page' ORDER BY id)
    WHERE id = old.document_id;
END;

-- What changed lately. A document's entries go with it.
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document_id INTEGER REFERENCES documents ON DELETE CASCADE,
    name TEXT NOT NULL,
    status TEXT NOT NULL,
    message TEXT NOT NULL,
    cause TEXT NOT NULL,
    happened_at TEXT NOT NULL
);
CREATE INDEX events_by_document ON events (document_id);

-- What a document said until an event.
CREATE TABLE earlier_texts (
    event_id INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    size INTEGER NOT NULL,
    passages TEXT NOT NULL  -- JSON
);

CREATE TRIGGER earlier_text_deleted AFTER DELETE ON earlier_texts BEGIN
    UPDATE library_state SET erasures_asked = erasures_asked + 1;
END;

-- Documents that went with their files, and that had labels or that chats have seen. It holds none of their text.
CREATE TABLE deleted_files (
    document_id INTEGER PRIMARY KEY,
    address BLOB NOT NULL,
    sha256 TEXT NOT NULL,
    labels TEXT NOT NULL  -- JSON
);
CREATE INDEX deleted_files_by_address ON deleted_files (address);
CREATE INDEX deleted_files_by_content ON deleted_files (sha256)
