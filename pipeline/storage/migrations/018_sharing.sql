-- In the owner's record: who may read a collection. `person` is a person's id, or '*' for everyone.
CREATE TABLE shares (collection TEXT NOT NULL, person TEXT NOT NULL, PRIMARY KEY (collection, person));

-- In a person's record: the documents that are copies of the owner's.
CREATE TABLE copies (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    never_web INTEGER NOT NULL,
    source TEXT NOT NULL  -- JSON: the owner's document as it was when it was copied
);

CREATE VIEW own_documents AS SELECT * FROM documents WHERE id NOT IN (SELECT document_id FROM copies);

-- The collections that are kept off the web, by this library's user or by the owner who shares them.
CREATE VIEW kept_off_the_web AS
    SELECT name, FALSE AS is_binding FROM webless_collections
    UNION SELECT collection, TRUE FROM copies JOIN documents ON id = document_id WHERE never_web;

-- `revision` changes with anything that copies must follow. It is random, so a restored record repeats none.
-- `followed` is the owner's revision that has been passed on, or that this person's copies are of.
ALTER TABLE library_state ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE library_state ADD COLUMN followed INTEGER NOT NULL DEFAULT 0;

CREATE TRIGGER document_changed AFTER UPDATE ON documents BEGIN UPDATE library_state SET revision = random(); END;
CREATE TRIGGER document_removed AFTER DELETE ON documents BEGIN UPDATE library_state SET revision = random(); END;
CREATE TRIGGER document_embedded AFTER DELETE ON embedding_queue BEGIN UPDATE library_state SET revision = random(); END;
CREATE TRIGGER share_added AFTER INSERT ON shares BEGIN UPDATE library_state SET revision = random(); END;
CREATE TRIGGER share_removed AFTER DELETE ON shares BEGIN UPDATE library_state SET revision = random(); END;
CREATE TRIGGER web_banned AFTER INSERT ON webless_collections BEGIN UPDATE library_state SET revision = random(); END;
CREATE TRIGGER web_allowed AFTER DELETE ON webless_collections BEGIN UPDATE library_state SET revision = random(); END
