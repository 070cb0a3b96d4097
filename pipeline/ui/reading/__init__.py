"""A document to read, opened at a quotation or at its start."""

from pipeline.ui.reading.document import Place, show_document

__all__ = ["Place", "show_document"]
