-- What the user chose in the app, by Settings field. Never a key.
CREATE TABLE preferences (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

CREATE TABLE chats (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    title      TEXT NOT NULL,
    scope      TEXT NOT NULL,  -- JSON
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL
);

CREATE TABLE turns (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    chat_id      INTEGER REFERENCES chats ON DELETE CASCADE,  -- NULL for an evaluation's question
    query        TEXT NOT NULL,
    status       TEXT NOT NULL,
    created_at   TEXT NOT NULL,
    response     TEXT NOT NULL,
    route        TEXT NOT NULL,
    error        TEXT,
    seconds      REAL NOT NULL,
    confidence   REAL,
    rerun_of     INTEGER REFERENCES turns ON DELETE CASCADE,
    exported_to  TEXT,  -- the host of the span collector
    step_through INTEGER NOT NULL,
    runner       TEXT,  -- names the lock that the process running this turn holds
    removal      TEXT CHECK (removal IN ('kept', 'erased')),  -- what became of a removed document's text here
    pause        TEXT,  -- JSON
    edits        TEXT NOT NULL,  -- JSON
    input        TEXT NOT NULL   -- JSON
);
CREATE INDEX turns_by_chat ON turns (chat_id, id);
CREATE INDEX turns_by_original ON turns (rerun_of);
CREATE INDEX turns_under_way ON turns (runner) WHERE status IN ('queued', 'running');

CREATE TABLE citations (
    turn_id  INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    number   INTEGER NOT NULL,
    source   TEXT NOT NULL,
    location TEXT NOT NULL,
    quote    TEXT NOT NULL,
    passage  TEXT NOT NULL,  -- JSON
    PRIMARY KEY (turn_id, number)
);

CREATE TABLE steps (
    turn_id      INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    position     INTEGER NOT NULL,
    node         TEXT NOT NULL,
    status       TEXT NOT NULL,
    started_at   REAL NOT NULL,  -- Unix time
    seconds      REAL NOT NULL,
    error        TEXT,
    branch       TEXT,  -- JSON
    state_update TEXT NOT NULL,  -- JSON
    PRIMARY KEY (turn_id, position)
);

-- Where each document's text went, so that removing it can erase that text.
CREATE TABLE turn_documents (
    turn_id     INTEGER NOT NULL REFERENCES turns ON DELETE CASCADE,
    document_id INTEGER NOT NULL,
    quoted      INTEGER NOT NULL,  -- 1 in the answer, 0 only in the trace
    PRIMARY KEY (turn_id, document_id)
);
CREATE INDEX turn_documents_by_document ON turn_documents (document_id);
