"""Searching an index with LlamaIndex. Results are journalled, so a rerun loads nothing."""

from collections import Counter
from functools import cached_property
from math import log
from pathlib import Path
from typing import Any

import numpy as np

from fumehood.backends.journal import Journal
from fumehood.backends.weights import locate
from fumehood.errors import require
from fumehood.files import digest
from fumehood.files.code_stamps import code_stamp
from fumehood.files.parquet import read_table
from fumehood.retrieval.embedding import embed, local_model
from fumehood.retrieval.search import Passage
from fumehood.settings import Retrieval

# CAS numbers, locants such as 1,2 and single letters such as the n of n-hexane all tell chemicals apart.
_TOKENS = r"(?u)\b\d{2,7}-\d\d-\d\b|\b\d+(?:,\d+)+\b|\b\w+\b"
_CANDIDATES = 200
_RERANKED = 30
_REPEAT_DISCOUNT = 0.8
_WEIGHTS = {"bm25": 0.7, "dense": 0.3}  # embeddings barely tell one name or number from another


def _best_first(scores: dict[int, float]) -> list[int]:
    return sorted(scores, key=lambda number: (-round(log(scores[number]), 5), number))


class Corpus:
    """Searches an index of the user's documents."""

    on_the_web = False

    def __init__(self, folder: Path, settings: Retrieval, journal: Journal) -> None:
        self._folder, self._settings, self._journal = folder, settings, journal
        about = read_table(folder / "passages.parquet")[0]
        self.warnings: list[str] = about["warnings"]
        files = about["files"] if len(about["files"]) <= 3 else [*about["files"][:3], "…"]
        self.description = f"the local corpus ({', '.join(files)})"
        models = [settings.embedder if settings.mode != "bm25" else None, settings.reranker]
        self._identity = [
            about["hash"],
            settings.mode,
            _CANDIDATES,
            _REPEAT_DISCOUNT,
            *((name, locate(name, None).revision) for name in models if name),
            *code_stamp("search"),
        ]

    async def search(self, query: str, limit: int) -> list[Passage]:
        """Find the best passages for a query."""
        key = "search:" + digest(self._identity, query, limit)
        if self._journal.get(key) is None:
            self._journal.add(key, self._search(query, limit) if query.strip() else [])
        return [Passage(*found) for found in self._journal.get(key)]

    def _search(self, query: str, limit: int) -> list[tuple[str, str]]:
        from llama_index.core import QueryBundle

        bundle = QueryBundle(query)
        if self._settings.mode != "bm25":
            bundle.embedding = embed(self._settings.embedder, [query])[0].tolist()
        scores: dict[int, float] = {}
        for mode, retriever in self._retrievers.items():
            hits = [hit for hit in retriever.retrieve(bundle) if hit.score > 0]
            for hit in hits:
                number = int(hit.node_id)
                scores[number] = scores.get(number, 0) + _WEIGHTS[mode] * hit.score / hits[0].score
        ranked = self._spread(scores)
        if self._settings.reranker and ranked:
            pairs = [(query, self._passages[number][1]) for number in ranked[: max(limit, _RERANKED)]]
            relevance = local_model(locate(self._settings.reranker, None), reranker=True).predict(
                pairs, show_progress_bar=False
            )
            ranked = [ranked[place] for place in np.argsort(-relevance, kind="stable")]
        return [self._passages[number] for number in ranked[:limit]]

    def _spread(self, scores: dict[int, float]) -> list[int]:
        """Rank passages. Each further one of a source counts for less, so a long one cannot take every place."""
        seen, discounted = Counter[str](), {}
        for number in _best_first(scores):
            source = self._passages[number][0]
            discounted[number] = scores[number] * _REPEAT_DISCOUNT ** seen[source]
            seen[source] += 1
        return _best_first(discounted)

    @cached_property
    def _passages(self) -> list[tuple[str, str]]:
        return [(row["source"], row["text"]) for row in read_table(self._folder / "passages.parquet")[1]]

    @cached_property
    def _retrievers(self) -> dict[str, Any]:
        require("rag", "llama_index", "bm25s")
        import logging

        from llama_index.core import MockEmbedding, VectorStoreIndex
        from llama_index.core.schema import TextNode
        from llama_index.retrievers.bm25 import BM25Retriever

        logging.getLogger("bm25s").setLevel(logging.ERROR)
        nodes = [TextNode(id_=str(number), text=text) for number, (_, text) in enumerate(self._passages)]
        most, found = min(len(nodes), max(_CANDIDATES, self._settings.passages)), {}
        if self._settings.mode != "dense":
            found["bm25"] = BM25Retriever.from_defaults(nodes=nodes, similarity_top_k=most, token_pattern=_TOKENS)
        if self._settings.mode != "bm25":
            vectors = np.load(self._folder / "vectors.npy")
            for node, vector in zip(nodes, vectors, strict=True):
                node.embedding = vector.tolist()
            # Passages and queries bring their vectors. Without a stand-in, LlamaIndex would reach for OpenAI's.
            index = VectorStoreIndex(nodes, embed_model=MockEmbedding(embed_dim=vectors.shape[1]))
            found["dense"] = index.as_retriever(similarity_top_k=most)
        return found
