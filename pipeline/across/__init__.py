"""Work over many documents: asking each of them, and finding every mention."""
