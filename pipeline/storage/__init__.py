"""The SQLite file that records documents, passages, chats and traces."""
