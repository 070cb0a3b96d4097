-- A question from another program gets a chat of its own. NULL for a chat that began on the page.
ALTER TABLE chats ADD COLUMN door TEXT;
CREATE INDEX chats_of_programs ON chats (id) WHERE door IS NOT NULL;
