"""The library page: documents, failed files, collections, folders and backups."""
