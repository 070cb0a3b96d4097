-- What a turn worked out from a table and by which plans, or the readings that it offered.
ALTER TABLE turns ADD COLUMN computed TEXT NOT NULL DEFAULT '{}';
