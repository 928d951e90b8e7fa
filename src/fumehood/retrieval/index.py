"""An index on disk: the passages, their vectors, and what went wrong on the way."""

import logging
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from fumehood.bundled import BUNDLED
from fumehood.errors import InputError, require
from fumehood.files import atomic, digest, file_digest
from fumehood.files.code_stamps import code_stamp
from fumehood.files.parquet import write_table
from fumehood.records import Json
from fumehood.records.item import Item, words
from fumehood.retrieval.documents import Document, files_in, read_documents
from fumehood.retrieval.embedding import embed_changed
from fumehood.settings import Retrieval

_COPIED_WORDS = 8
# Never at the very end: the splitter would take the empty rest for progress, and recurse for ever.
_SENTENCE_END = re.compile(r"(?<=[.!?|] )(?=.)")
log = logging.getLogger(__name__)


def passages_of(documents: Iterable[Document], size: int) -> Iterator[Json]:
    """Split documents into passages of about `size` words."""
    from llama_index.core.node_parser import SentenceSplitter

    splitter = SentenceSplitter(
        chunk_size=size,
        chunk_overlap=size // 8,
        tokenizer=str.split,
        chunking_tokenizer_fn=_SENTENCE_END.split,
    )
    for document in documents:
        for text in splitter.split_text(" ".join(document.text.split())):
            # Each passage names its subject, or only a document's first could be found by it.
            titled = text if text.startswith(document.title) else f"{document.title}: {text}"
            yield {"source": document.source, "title": document.title, "text": titled}


def _leaks(documents: Sequence[Document], items: Iterable[Item]) -> list[str]:
    """Warn of items whose opening words stand in a document."""
    openings: dict[tuple[str, ...], list[tuple[str, str]]] = {}
    for item in items:
        text = words(item.subject)
        if len(opening := tuple(text.split()[:4])) == 4:
            openings.setdefault(opening, []).append((item.id, " ".join(text.split()[: 3 * _COPIED_WORDS])))
    if not openings:
        return []
    found: dict[str, str] = {}
    for document in documents:
        text = words(document.text)
        tokens = text.split()
        for opening in openings.keys() & zip(*(tokens[n:] for n in range(4)), strict=False):
            found |= {item_id: document.source for item_id, start in openings[opening] if start in text}
    some = "; ".join(f"{item_id} in {found[item_id]}" for item_id in sorted(found)[:3])
    return [f"The corpus holds {len(found)} test items, so retrieval may give answers away ({some})."] if found else []


def documents_in(paths: Sequence[Path]) -> tuple[list[Document], list[str]]:
    """Read the documents, with a line for each file that gave none."""
    require("rag", "llama_index", "bm25s", "pypdf", "docx2txt", "bs4")
    problems: list[str] = []
    documents = [document for name, path in files_in(paths) for document in read_documents(name, path, problems)]
    if not documents:
        raise InputError.listing([f"{', '.join(map(str, paths))}: no document is readable.", *problems])
    return documents, problems


def build_index(paths: Sequence[Path], settings: Retrieval, folder: Path, cache: Path, tested: Iterable[Item]) -> int:
    """Index the documents into `folder`, and return how many passages had to be embedded."""
    paths = paths or [BUNDLED / "notes.md"]
    (documents, problems), files = documents_in(paths), files_in(paths)
    warnings = [*(f"Not indexed: {problem}." for problem in problems), *_leaks(documents, tested)]
    for warning in warnings:
        log.warning(warning)
    passages, embedded = list(passages_of(documents, settings.passage_words)), 0
    with atomic(folder) as scratch:
        about = {"warnings": warnings, "files": [name for name, _ in files], "hash": digest(passages)}
        write_table(
            scratch / "passages.parquet",
            dict.fromkeys(("source", "title", "text"), "string"),
            passages,
            **about,
        )
        if settings.mode != "bm25":
            vectors, embedded = embed_changed(settings.embedder, [passage["text"] for passage in passages], cache)
            np.save(scratch / "vectors.npy", vectors)
    return embedded


def index_for(paths: Sequence[Path], settings: Retrieval, cache: Path, tested: Sequence[Item]) -> Path:
    """Find the index of these files in the cache, building it if it is not there."""
    content = {name: file_digest(path) for name, path in files_in(paths or [BUNDLED / "notes.md"])}
    subjects = [item.subject for item in tested]
    folder = cache / "indexes" / digest(content, settings.model_dump(), subjects, code_stamp("indexing"))
    if not folder.exists():
        build_index(paths, settings, folder, cache, tested)
    return folder
