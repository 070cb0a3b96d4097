-- Documents that outlast their deleted files and were made to expire, each with the valid-until that it had.
CREATE TABLE suspended (
    document_id INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    expired_on TEXT NOT NULL,
    valid_until TEXT
)
