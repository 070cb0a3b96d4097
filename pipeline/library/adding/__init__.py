"""How a file, an upload or a web page becomes a document."""
