"""Web search through Serper. Results are journalled with the day on which they were fetched."""

import os
from datetime import date

from fumehood.backends.journal import Journal
from fumehood.backends.limits import RateLimiter
from fumehood.errors import FatalCallError
from fumehood.files import digest
from fumehood.retrieval.search import Passage, SearchFailedError
from fumehood.retrieval.web import fetch_json

PER_MINUTE = 300


class Serper:
    """Searches the web through Serper, and journals the results."""

    on_the_web = True

    def __init__(self, journal: Journal, before: date | None, only_cached: bool = False) -> None:
        self._journal, self._only_cached, self._pace = journal, only_cached, RateLimiter(PER_MINUTE)
        self._url = os.environ.get("SERPER_URL", "https://google.serper.dev/search")
        self._limit = {"tbs": f"cdr:1,cd_max:{before.month}/{before.day}/{before.year}"} if before else {}
        self.description = "the web, through Serper" + (f", up to {before}" if before else "")

    async def search(self, query: str, limit: int) -> list[Passage]:
        """Find at most `limit` results."""
        body = {"q": query[:400], **self._limit}
        key = "serper:" + digest(self._url, body)
        if self._journal.get(key) is None and not self._only_cached:
            self._journal.add(key, await self._fetch(body))
        return [Passage(*found) for found in (self._journal.get(key) or [])[:limit]]

    async def _fetch(self, body: dict[str, str]) -> list[tuple[str, str, str]]:
        if not (secret := os.environ.get("SERPER_API_KEY", "").strip()):
            raise FatalCallError("Web search needs a key: set SERPER_API_KEY")
        reply = await fetch_json("Serper", self._pace, "POST", self._url, json=body, headers={"X-API-KEY": secret})
        try:
            today = date.today().isoformat()
            return [
                (hit["link"], f"{hit.get('title', '')}: {hit.get('snippet', '')}", today) for hit in reply["organic"]
            ]
        except (KeyError, TypeError) as error:
            raise SearchFailedError("Serper's reply holds no list of results") from error
