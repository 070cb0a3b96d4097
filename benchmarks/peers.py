"""The two stacks that speed.py runs beside Glassrag, in an environment of their own, with default inference.

python peers.py STACK HOME add FOLDER      prints the seconds that indexing took once the model was loaded
python peers.py STACK HOME ask FILE        a question a line; prints {"answered", "seconds"} for each
"""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

EMBEDDER = "sentence-transformers/all-MiniLM-L6-v2"
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
READER = "deepset/tinyroberta-squad2"
LEAST_COSINE = 0.55

Add = Callable[[list[str]], None]
Ask = Callable[[str], bool]


def langchain(home: Path, _verb: str) -> tuple[Add, Ask]:
    """Chunks of 1,000 characters in Chroma. A cosine threshold decides."""
    from langchain_chroma import Chroma
    from langchain_huggingface import HuggingFaceEmbeddings
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    embeddings = HuggingFaceEmbeddings(model_name=EMBEDDER)
    store = Chroma("documents", embeddings, str(home), collection_metadata={"hnsw:space": "cosine"})

    def add(texts: list[str]) -> None:
        store.add_documents(RecursiveCharacterTextSplitter(chunk_size=1000, chunk_overlap=200).create_documents(texts))

    def ask(question: str) -> bool:
        return any(cosine >= LEAST_COSINE for _, cosine in store.similarity_search_with_relevance_scores(question, 3))

    return add, ask


def haystack(home: Path, verb: str) -> tuple[Add, Ask]:
    """Ten hits each by vector and BM25, the best three by a cross-encoder, then an extractive reader."""
    from haystack import Document
    from haystack.components.preprocessors import DocumentSplitter
    from haystack.document_stores.in_memory import InMemoryDocumentStore
    from haystack_integrations.components.embedders import sentence_transformers as embedders
    from haystack_integrations.components.rankers.sentence_transformers import SentenceTransformersSimilarityRanker
    from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

    saved = str(home / "documents.json")
    store = InMemoryDocumentStore() if verb == "add" else InMemoryDocumentStore.load_from_disk(saved)
    of_documents = embedders.SentenceTransformersDocumentEmbedder(model=EMBEDDER, progress_bar=False)
    of_questions = embedders.SentenceTransformersTextEmbedder(model=EMBEDDER, progress_bar=False)
    ranker, reader = SentenceTransformersSimilarityRanker(model=RERANKER), TransformersExtractiveReader(model=READER)
    for component in [of_documents] if verb == "add" else [of_questions, ranker, reader]:
        component.warm_up()

    def add(texts: list[str]) -> None:
        pieces = DocumentSplitter(split_length=150, split_overlap=20).run([Document(content=text) for text in texts])
        store.write_documents(of_documents.run(**pieces)["documents"])
        store.save_to_disk(saved)

    def ask(question: str) -> bool:
        by_vector = store.embedding_retrieval(of_questions.run(question)["embedding"], top_k=10)
        hits = {hit.id: hit for hit in by_vector + store.bm25_retrieval(question, top_k=10)}
        best = ranker.run(query=question, documents=list(hits.values()), top_k=3)["documents"]
        answers = reader.run(query=question, documents=best, top_k=1)["answers"]
        return max(answers, key=lambda answer: answer.score).data is not None

    return add, ask


def texts_in(path: Path) -> list[str]:
    if path.suffix != ".pdf":
        return [path.read_text(encoding="utf-8")]
    from pypdf import PdfReader

    return [page.extract_text() for page in PdfReader(path).pages]


def main(stack: str, home: str, verb: str, target: str) -> None:
    os.environ.update(HAYSTACK_TELEMETRY_ENABLED="False", ANONYMIZED_TELEMETRY="False", HF_HUB_DISABLE_TELEMETRY="1")
    Path(home).mkdir(parents=True, exist_ok=True)
    add, ask = {"langchain": langchain, "haystack": haystack}[stack](Path(home), verb)
    if verb == "add":
        started = time.perf_counter()
        add([text for path in sorted(Path(target).iterdir()) for text in texts_in(path)])
        print(json.dumps({"seconds": time.perf_counter() - started}))
        return
    for question in Path(target).read_text(encoding="utf-8").splitlines():
        started = time.perf_counter()
        answered = ask(question)
        print(json.dumps({"answered": answered, "seconds": time.perf_counter() - started}))


if __name__ == "__main__":
    main(*sys.argv[1:])
