"""Local embedding and reranking models."""

import base64
from collections.abc import Sequence
from contextlib import closing
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fumehood.backends.journal import Journal
from fumehood.backends.weights import Weights, locate
from fumehood.errors import InputError, require
from fumehood.files import digest

_SAVED_EVERY = 512


@cache
def local_model(weights: Weights, reranker: bool = False) -> Any:
    """Load an embedding or a reranking model, once for each revision of its weights."""
    require("rag", "sentence_transformers")
    import sentence_transformers
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    kind = sentence_transformers.CrossEncoder if reranker else sentence_transformers.SentenceTransformer
    try:
        return kind(weights.source, revision=None if Path(weights.source).is_dir() else weights.revision)
    except (OSError, ValueError) as error:
        raise InputError(f"retrieval: {weights.source} cannot be loaded: {error}") from error


def embed(name: str, texts: Sequence[str]) -> NDArray[np.float32]:
    """Embed texts as unit vectors."""
    return (
        local_model(locate(name, None))
        .encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        .astype("<f4")
    )


def embed_changed(name: str, texts: Sequence[str], cache_folder: Path) -> tuple[NDArray[np.float32], int]:
    """Embed the texts that the cache lacks. Return all the vectors, and how many are new."""
    revision = locate(name, None).revision
    keys = {text: digest(name, revision, text) for text in texts}
    with closing(Journal(cache_folder / "embeddings")) as saved:
        missing = [text for text, key in keys.items() if saved.get(key) is None]
        for start in range(0, len(missing), _SAVED_EVERY):
            batch = missing[start : start + _SAVED_EVERY]
            for text, vector in zip(batch, embed(name, batch), strict=True):
                saved.add(keys[text], base64.b64encode(vector.tobytes()).decode())
        vectors = [np.frombuffer(base64.b64decode(saved.get(keys[text])), "<f4") for text in texts]
    return np.stack(vectors), len(missing)
