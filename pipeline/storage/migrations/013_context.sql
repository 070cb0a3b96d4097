-- What a document is about in its own words, and whether its date is one that it or its name states.
ALTER TABLE documents ADD COLUMN subject TEXT NOT NULL DEFAULT '';
ALTER TABLE documents ADD COLUMN is_dated INTEGER NOT NULL DEFAULT 0;
UPDATE documents SET is_dated = 1 WHERE date_from = 'user' AND date NOT NULL OR date LIKE '% %';

-- What governs a passage that starts inside a list, and the date of its heading or message.
ALTER TABLE passages ADD COLUMN lead_in TEXT NOT NULL DEFAULT '';
ALTER TABLE passages ADD COLUMN date TEXT;
ALTER TABLE passages ADD COLUMN gap TEXT DEFAULT '

';  -- the white space before it, or NULL where other text stands there
CREATE INDEX passages_by_date ON passages (date, document_id) WHERE date NOT NULL;
