CREATE TABLE evaluations (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    name       TEXT NOT NULL,  -- JSON: a file's name, or a note
    created_at TEXT NOT NULL,
    total      INTEGER NOT NULL,  -- it has fewer results if it was cut short
    threshold  REAL NOT NULL,
    uses_web   INTEGER NOT NULL,
    model      TEXT  -- the language model
);

CREATE TABLE evaluation_results (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    evaluation_id INTEGER NOT NULL REFERENCES evaluations ON DELETE CASCADE,
    turn_id       INTEGER REFERENCES turns ON DELETE SET NULL,  -- the trace of a miss
    expected      TEXT,  -- the case's route, which outlives an erasure
    asked         TEXT,  -- the case as JSON; NULL once erased
    response      TEXT NOT NULL,
    outcome       TEXT NOT NULL,  -- JSON that holds no text
    overruled     INTEGER  -- whether the user called the reply right
);
CREATE INDEX evaluation_results_by_evaluation ON evaluation_results (evaluation_id);
CREATE INDEX evaluation_results_by_turn ON evaluation_results (turn_id);

-- The documents whose words a result's question, expected answer or reply may hold.
CREATE TABLE evaluation_documents (
    result_id   INTEGER NOT NULL REFERENCES evaluation_results ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    PRIMARY KEY (result_id, document_id)
);
CREATE INDEX evaluation_documents_by_document ON evaluation_documents (document_id);

CREATE TRIGGER erase_results_with_their_document AFTER DELETE ON evaluation_documents
BEGIN
    UPDATE evaluation_results SET asked = NULL, response = '' WHERE id = old.result_id;
    DELETE FROM turns WHERE id = (SELECT turn_id FROM evaluation_results WHERE id = old.result_id);
END;

CREATE TRIGGER delete_traces_with_their_result AFTER DELETE ON evaluation_results
BEGIN
    DELETE FROM turns WHERE id = old.turn_id;
END;
