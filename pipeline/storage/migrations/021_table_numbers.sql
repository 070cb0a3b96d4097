-- A table's number is never used again, or a plan for a removed table would be computed on another one.
CREATE TABLE numbered_tables (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    key TEXT NOT NULL,
    columns TEXT NOT NULL,  -- a JSON list
    row_count INTEGER NOT NULL
);
INSERT INTO numbered_tables SELECT * FROM document_tables;
DROP TABLE document_tables;
ALTER TABLE numbered_tables RENAME TO document_tables;
CREATE INDEX document_tables_by_document ON document_tables (document_id)
