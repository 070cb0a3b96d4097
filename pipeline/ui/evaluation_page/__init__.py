"""The page on which users measure Glassrag on their own questions."""
