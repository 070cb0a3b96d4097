-- Whether a sync of the folder has run to its end, so that its documents stand for all of its files.
ALTER TABLE synced_folders ADD COLUMN is_whole INTEGER NOT NULL DEFAULT 1
