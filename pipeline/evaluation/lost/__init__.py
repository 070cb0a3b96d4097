"""Where the words that should have been the answer were lost. Exact code decides, from a run and the library."""
