CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    title TEXT NOT NULL DEFAULT '',
    trust TEXT NOT NULL DEFAULT 'normal' CHECK (trust IN ('high', 'normal', 'low')),
    date TEXT,
    date_from TEXT CHECK (date_from IN ('user', 'document', 'file')),
    valid_until TEXT,
    collection TEXT,
    sha256 TEXT NOT NULL,
    suffix TEXT NOT NULL DEFAULT '',
    size INTEGER NOT NULL DEFAULT 0,
    warnings TEXT NOT NULL DEFAULT '',  -- one a line
    passages INTEGER NOT NULL DEFAULT 0,
    stored_at TEXT NOT NULL DEFAULT ''
);
CREATE INDEX documents_by_content ON documents (sha256);
CREATE INDEX documents_by_collection ON documents (collection);
CREATE INDEX documents_by_expiry ON documents (valid_until) WHERE valid_until NOT NULL;

CREATE TABLE document_texts (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    text TEXT NOT NULL
);

-- Where a document's bytes came from. Identical files share a document, which is named after its first source.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('file', 'upload', 'page')),
    address BLOB UNIQUE,  -- a path, which need not be valid Unicode, or a URL
    name TEXT NOT NULL,
    mount BLOB  -- where a file's drive was mounted
);
CREATE INDEX sources_by_document ON sources (document_id);

CREATE TABLE document_tables (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    key TEXT NOT NULL,
    columns TEXT NOT NULL,  -- a JSON list
    row_count INTEGER NOT NULL
);
CREATE INDEX document_tables_by_document ON document_tables (document_id);

-- A document's passages have consecutive ids, in reading order.
CREATE TABLE passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    heading TEXT NOT NULL,
    location TEXT NOT NULL,
    page INTEGER,
    text TEXT NOT NULL,
    table_id INTEGER,
    cells TEXT  -- a JSON list
);
CREATE INDEX passages_by_document ON passages (document_id);

CREATE VIRTUAL TABLE passage_terms USING fts5 (terms, tokenize = 'porter unicode61 remove_diacritics 2');

CREATE TABLE vectors (
    passage_id INTEGER PRIMARY KEY REFERENCES passages ON DELETE CASCADE,
    vector BLOB NOT NULL  -- little-endian float16
);

-- Vectors that Chroma still holds although their passages are gone.
CREATE TABLE stale_vectors (passage_id INTEGER PRIMARY KEY);

CREATE TABLE webless_collections (name TEXT PRIMARY KEY);

CREATE TABLE synced_folders (address BLOB PRIMARY KEY);

CREATE TABLE failures (
    address BLOB PRIMARY KEY,  -- as in sources, or an upload's name
    name TEXT NOT NULL,
    message TEXT NOT NULL,
    failed_at TEXT NOT NULL
);

-- What the user removed, so that syncing its folder does not bring it back.
CREATE TABLE removed_contents (sha256 TEXT PRIMARY KEY);

CREATE TABLE library_state (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    passages INTEGER NOT NULL DEFAULT 0,
    vectors INTEGER NOT NULL DEFAULT 0,
    embedder TEXT NOT NULL DEFAULT '',
    index_place TEXT NOT NULL DEFAULT '',
    index_build TEXT NOT NULL DEFAULT '',
    indexed_through INTEGER NOT NULL DEFAULT 0,  -- Chroma holds every passage up to this id; -1 if it must be rebuilt
    index_deletions INTEGER NOT NULL DEFAULT 0,
    erasures_asked INTEGER NOT NULL DEFAULT 0,
    erasures_done INTEGER NOT NULL DEFAULT 0
);
INSERT INTO library_state (id) VALUES (1);

CREATE TRIGGER passages_counted AFTER UPDATE OF passages ON documents BEGIN
    UPDATE library_state SET passages = passages + new.passages - old.passages;
END;

CREATE TRIGGER vector_added AFTER INSERT ON vectors BEGIN
    UPDATE library_state SET vectors = vectors + 1;
END;

CREATE TRIGGER vector_removed AFTER DELETE ON vectors BEGIN
    UPDATE library_state SET vectors = vectors - 1;
    INSERT INTO stale_vectors SELECT old.passage_id FROM library_state WHERE index_build != '';
END
