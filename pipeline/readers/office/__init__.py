"""Word, PowerPoint, OpenDocument, Hangul and Rich Text."""
