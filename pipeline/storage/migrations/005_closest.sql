ALTER TABLE turns ADD COLUMN closest TEXT NOT NULL DEFAULT '[]';  -- JSON
ALTER TABLE citations ADD COLUMN direct TEXT;  -- the sentence that answers most directly

-- The state that an earlier graph left can be read, but not run on from. Such a turn starts again from its first step.
ALTER TABLE turns ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
UPDATE turns SET outdated = 1;
