-- A PDF's figures and tables, in the order of its pages.
CREATE TABLE document_figures (
    id INTEGER PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    kind TEXT NOT NULL CHECK (kind IN ('figure', 'table')),
    number TEXT NOT NULL,
    caption TEXT NOT NULL,
    page INTEGER NOT NULL,
    box TEXT NOT NULL,  -- a JSON list: left, top, right and bottom, as shares of the page
    turns INTEGER NOT NULL,
    table_key TEXT NOT NULL
);
CREATE INDEX document_figures_by_document ON document_figures (document_id)
