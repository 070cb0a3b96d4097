"""Questions that a document really answers: proposed from its structure, and kept only if the graph answers them."""
