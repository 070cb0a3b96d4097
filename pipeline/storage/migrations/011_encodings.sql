-- The encoding in which a file that is not Unicode was read, and the one that the user chose for it.
ALTER TABLE documents ADD COLUMN encoding TEXT NOT NULL DEFAULT '';
ALTER TABLE documents ADD COLUMN chosen_encoding TEXT NOT NULL DEFAULT ''
