-- The labels that a synced folder gives its new files, as a JSON object.
ALTER TABLE synced_folders ADD COLUMN labels TEXT NOT NULL DEFAULT '{}';
