-- The web mode and the threshold that a run was made with, which its reruns inherit.
ALTER TABLE turns ADD COLUMN settings TEXT NOT NULL DEFAULT '{}';  -- JSON

-- A turn that had not begun took its scope from its chat.
UPDATE turns SET input = json_set(input, '$.scope', json((SELECT scope FROM chats WHERE chats.id = chat_id)))
WHERE chat_id IS NOT NULL AND json_type(input, '$.scope') IS NULL;
