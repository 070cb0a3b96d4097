-- The graph's state has changed shape, so a stored turn can be read, but starts again from its first step.
UPDATE turns SET outdated = 1;

ALTER TABLE chats RENAME COLUMN door TO client;
