"""What all items of a run share. Each source is opened when it is first needed."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fumehood.backends.journal import Journal
from fumehood.backends.limits import RateLimiter
from fumehood.retrieval.search import Search
from fumehood.settings import Setup

if TYPE_CHECKING:
    from fumehood.retrieval.corpus import Corpus


class RunContext:
    """Gives solvers and graders what a run shares: its settings, its journal and its searches."""

    def __init__(self, setup: Setup, journal: Journal, index: Callable[[], Path], forecasting: bool = False) -> None:
        self.setup, self.journal = setup, journal
        self._index, self.forecasting = index, forecasting
        self.pubchem_pace = RateLimiter(240)  # it allows five requests a second

    @cached_property
    def corpus(self) -> "Corpus":
        """Open the index of the user's documents."""
        from fumehood.retrieval.corpus import Corpus

        return Corpus(self._index(), self.setup.retrieval, self.journal)

    @cached_property
    def _web(self) -> Search:
        from fumehood.retrieval.serper import Serper

        return Serper(self.journal, self.setup.agents.search_before, only_cached=self.forecasting)

    def may_go_out(self, restricted: bool) -> bool:
        """Tell whether a query about an item may go to a web service."""
        return not restricted or self.setup.restricted.web_search

    def search(self, restricted: bool) -> Search:
        """Give the search to use: the web where it is chosen and allowed, and otherwise the corpus."""
        return self._web if self.setup.agents.search == "serper" and self.may_go_out(restricted) else self.corpus
