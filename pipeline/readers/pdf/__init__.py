"""PDFs, scans and pictures: words that have only positions."""
