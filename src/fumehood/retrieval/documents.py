"""The text of a user's documents, with where each piece came from."""

import logging
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import orjson

from fumehood.files.text import check_size, read_text


class Document(NamedTuple):
    """Holds one piece of a file, such as a page or a section, with its citation."""

    source: str
    title: str
    text: str


Reader = Callable[[Path, str, list[str]], Iterator[Document]]


def _pdf(path: Path, name: str, problems: list[str]) -> Iterator[Document]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    pages = list(enumerate(pypdf.PdfReader(path).pages, 1))
    texts = {number: page.extract_text().strip() for number, page in pages}
    scanned = [str(number) for number, page in pages if not texts[number] and len(page.images)]
    if scanned and any(texts.values()):
        problems.append(f"{name}: no text on page {', '.join(scanned)}; a scanned page needs OCR first")
    return (Document(f"{name}, page {number}", path.stem, text) for number, text in texts.items())


def _word(path: Path, name: str, _problems: list[str]) -> Iterator[Document]:
    import docx2txt

    yield Document(name, path.stem, docx2txt.process(str(path)))


def _markup(path: Path, name: str, _problems: list[str]) -> Iterator[Document]:
    import warnings

    from bs4 import BeautifulSoup

    with warnings.catch_warnings(action="ignore"):  # the eCFR's XML reads well as HTML
        page = BeautifulSoup(read_text(path), "html.parser")
    for hidden in page(["script", "style", "template"]):
        hidden.decompose()
    yield Document(name, page.title.get_text() if page.title else path.stem, page.get_text(" "))


def _plain(path: Path, name: str, _problems: list[str]) -> Iterator[Document]:
    opening, *sections = re.split(r"(?m)^#{1,6} +(.+)$", read_text(path))
    yield Document(name, path.stem, opening)
    for heading, text in zip(sections[::2], sections[1::2], strict=True):
        yield Document(f"{name}, {heading.strip()}", heading.strip(), text)


def _record(source: str, record: object) -> Document:
    if not isinstance(record, dict):
        return Document(source, "", str(record))
    title = str(record.get("title") or record.get("name") or "")
    text = record.get("text") or record.get("content") or "; ".join(f"{key}: {value}" for key, value in record.items())
    return Document(f"{source} ({title})" if title else source, title, str(text))


def _json_lines(path: Path, name: str, problems: list[str]) -> Iterator[Document]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            if line.strip():
                yield _record(f"{name}, line {number}", orjson.loads(line))
        except orjson.JSONDecodeError:
            problems.append(f"{name}, line {number}: not valid JSON")


def _json(path: Path, name: str, _problems: list[str]) -> Iterator[Document]:
    content = orjson.loads(read_text(path))
    if isinstance(content, dict) and isinstance(content.get("statements"), dict):  # mhchem's GHS statements
        codes = ((key.rpartition("/")[2], text) for key, text in content["statements"].items())
        return (Document(f"{name}, {code}", code, text) for code, text in codes)
    entries = content if isinstance(content, list) else [content]
    return (_record(f"{name}, entry {number}", entry) for number, entry in enumerate(entries, 1))


_READERS: dict[str, Reader] = {
    ".pdf": _pdf,
    ".docx": _word,
    ".json": _json,
    ".jsonl": _json_lines,
    **dict.fromkeys((".html", ".htm", ".xml"), _markup),
    **dict.fromkeys((".md", ".markdown", ".txt", ".rst", ".csv"), _plain),
}


def files_in(paths: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    """List each file with its name in citations. Hidden files and Word's lock files are no documents."""
    for path in paths:
        for file in [path] if path.is_file() else sorted(path.rglob("*")):
            name = file.name if file == path else file.relative_to(path).as_posix()
            if file.is_file() and not re.search(r"(?:^|/)(?:\.|~\$)", name):
                yield name, file


def read_documents(name: str, path: Path, problems: list[str]) -> list[Document]:
    """Read one file's documents. A file that gives no text is named in `problems`."""
    reader = _READERS.get(path.suffix.lower())
    if reader is None:
        problems.append(f"{name}: not a kind of file that can be indexed ({', '.join(_READERS)})")
        return []
    try:
        check_size(path)
        documents = [document for document in reader(path, name, problems) if document.text.strip()]
    except Exception as error:  # each format's library has errors of its own
        problems.append(f"{name}: cannot be read ({str(error).removeprefix(f'{path}: ') or type(error).__name__})")
        return []
    if not documents:
        advice = "; a scanned PDF needs OCR first" if reader is _pdf else ""
        problems.append(f"{name}: it holds no text{advice}")
    return documents
