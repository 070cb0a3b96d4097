"""What is made from the documents and can be made again: passages, search terms, vectors and Chroma."""
