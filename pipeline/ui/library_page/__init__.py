"""The library page: documents, failed files, collections, folders and backups."""

from pipeline.ui.library_page.page import show

__all__ = ["show"]
