-- The version of the readers that made a document's text, the newest that has tried to, and why that one failed.
ALTER TABLE documents ADD COLUMN read_by INTEGER NOT NULL DEFAULT 1;
ALTER TABLE documents ADD COLUMN tried_by INTEGER NOT NULL DEFAULT 1;
ALTER TABLE documents ADD COLUMN reading_problem TEXT NOT NULL DEFAULT '';
CREATE INDEX documents_by_reader ON documents (tried_by, size);

-- Documents whose search terms were made in an older way.
CREATE TABLE terms_queue (document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE);
INSERT INTO terms_queue SELECT id FROM documents;

-- Documents whose vectors are missing or outdated. One that is queued again gets a new ticket.
CREATE TABLE embedding_queue (
    ticket INTEGER PRIMARY KEY AUTOINCREMENT,
    document_id INTEGER NOT NULL UNIQUE REFERENCES documents ON DELETE CASCADE,
    done_through INTEGER NOT NULL DEFAULT 0  -- a passage's id
);
INSERT INTO embedding_queue (document_id) SELECT id FROM documents ORDER BY id;

-- Vectors up to `indexed_through` that Chroma lacks, or holds in an older form.
CREATE TABLE changed_vectors (passage_id INTEGER PRIMARY KEY REFERENCES vectors ON DELETE CASCADE);

-- Ids that stored chats may hold, of passages from before their document was read again.
CREATE TABLE former_passages (
    id INTEGER PRIMARY KEY,
    passage_id INTEGER NOT NULL REFERENCES passages ON DELETE CASCADE,
    likeness INTEGER NOT NULL  -- 2 for the same text, 1 for the same sentences cut otherwise, else 0
);
CREATE INDEX former_passages_by_passage ON former_passages (passage_id);

-- Files whose text the user replaced by an upload, so that syncing their folder does not undo it.
CREATE TABLE replaced_files (
    address BLOB PRIMARY KEY,
    document_id INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    sha256 TEXT NOT NULL
);
CREATE INDEX replaced_files_by_document ON replaced_files (document_id);
CREATE INDEX replaced_files_by_content ON replaced_files (sha256);

-- Files whose documents the user removed. Both paths are hashed, since a name can tell what a file held.
CREATE TABLE removed_files (path TEXT PRIMARY KEY, folder TEXT NOT NULL);

-- Originals that the next erasure deletes, unless a document uses them. '*' stands for all.
CREATE TABLE released_originals (name TEXT PRIMARY KEY);
INSERT INTO released_originals SELECT '*' FROM library_state WHERE erasures_asked > erasures_done;

-- Set once the user has been told that an earlier record was lost.
ALTER TABLE library_state ADD COLUMN recovered INTEGER NOT NULL DEFAULT 0
