-- A grid is of the whole library, or of its `collections` and its grid_documents together.
CREATE TABLE grids (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    is_of_all INTEGER NOT NULL,
    collections TEXT NOT NULL,  -- a JSON list
    created_at TEXT NOT NULL
);

CREATE TABLE grid_documents (
    grid_id INTEGER NOT NULL REFERENCES grids ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    PRIMARY KEY (grid_id, document_id)
);
CREATE INDEX grid_documents_by_document ON grid_documents (document_id);

CREATE TABLE grid_questions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    grid_id INTEGER NOT NULL REFERENCES grids ON DELETE CASCADE,
    text TEXT NOT NULL,
    UNIQUE (grid_id, text)
);

CREATE TABLE grid_cells (
    question_id INTEGER NOT NULL REFERENCES grid_questions ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    first_passage_id INTEGER NOT NULL,  -- the document's, which is another once it has been read again
    cell TEXT NOT NULL,  -- JSON
    PRIMARY KEY (question_id, document_id)
);
CREATE INDEX grid_cells_by_document ON grid_cells (document_id);

-- What the user typed. It outlasts a change of the document, which `sha256` then shows.
CREATE TABLE grid_corrections (
    question_id INTEGER NOT NULL REFERENCES grid_questions ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    sha256 TEXT NOT NULL,
    text TEXT NOT NULL,
    PRIMARY KEY (question_id, document_id)
);
CREATE INDEX grid_corrections_by_document ON grid_corrections (document_id);

-- A changed document's old words go with its old text.
CREATE TRIGGER grid_cells_outdated AFTER DELETE ON document_texts BEGIN
    DELETE FROM grid_cells WHERE document_id = old.document_id;
END
