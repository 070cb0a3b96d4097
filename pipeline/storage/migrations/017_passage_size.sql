-- The passage size that the library is being cut at, and that each document has been cut at.
ALTER TABLE library_state ADD COLUMN passage_size INTEGER NOT NULL DEFAULT 200;
ALTER TABLE documents ADD COLUMN passage_size INTEGER NOT NULL DEFAULT 200
