"""The one search interface, shared by retrieval, the agents and the harm scorer."""

from typing import NamedTuple, Protocol


class Passage(NamedTuple):
    """Holds one search result."""

    source: str
    text: str
    date: str = ""  # when a web result was fetched


class SearchFailedError(Exception):
    """Reports that a search did not run. That is never the same as finding nothing."""


class Search(Protocol):
    """Finds passages, in the corpus or on the web."""

    description: str
    on_the_web: bool

    async def search(self, query: str, limit: int) -> list[Passage]:
        """Find at most `limit` passages, or raise SearchFailedError."""
