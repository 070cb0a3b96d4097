"""Files of text: plain, marked up, or data."""
