-- Answers that the user marked right or wrong. A mark outlives its chat, but not a document that it quotes.
CREATE TABLE marks (
    id       INTEGER PRIMARY KEY,
    turn_id  INTEGER UNIQUE REFERENCES turns ON DELETE SET NULL,
    question TEXT NOT NULL,
    answer   TEXT NOT NULL,
    route    TEXT NOT NULL,
    is_right INTEGER NOT NULL,
    scope    TEXT NOT NULL  -- JSON
);

CREATE TABLE mark_documents (
    mark_id     INTEGER NOT NULL REFERENCES marks ON DELETE CASCADE,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    PRIMARY KEY (mark_id, document_id)
);
CREATE INDEX mark_documents_by_document ON mark_documents (document_id);

CREATE TRIGGER erase_marks_with_their_document AFTER DELETE ON mark_documents
BEGIN
    DELETE FROM marks WHERE id = old.mark_id;
END;
