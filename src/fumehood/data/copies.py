"""Finding an item's copies: reordered, respelled, or a few words apart."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise

from fumehood.files.images import content_hash
from fumehood.records.item import Item, words

_NEAR = 0.8  # Jaccard similarity of word pairs
Shingles = set[tuple[str, str]]


def _shingles(*texts: str) -> Shingles:
    return {pair for text in texts for pair in pairwise(["", *words(text).split()])}


def _wordings(item: Item) -> list[tuple[str, Shingles]]:
    """List the ways in which a copy would resemble the item. Only wordings of the same name are compared."""
    pictures = " ".join(sorted(map(content_hash, item.images.values())))
    whole = (pictures, _shingles(item.subject, *item.get_option_texts()))
    if not item.get_option_texts():
        return [whole]
    right = " ".join(sorted(map(words, item.get_right_texts())))
    return [whole, (pictures + right, _shingles(item.subject))]


class NearCopies:
    """Indexes items by their word pairs, to find an item's copies among them."""

    def __init__(self, items: Sequence[Item]) -> None:
        self._holding: dict[object, list[tuple[Item, Shingles]]] = defaultdict(list)
        for item in items:
            self.add(item)

    def add(self, item: Item) -> None:
        """Index one more item."""
        for name, shingles in _wordings(item):
            for shingle in shingles:
                self._holding[name, shingle].append((item, shingles))

    def of(self, item: Item) -> Item | None:
        """Find an indexed item of which this one is a copy."""
        for name, own in _wordings(item):
            # A near copy lacks at most a fifth of the pairs, so it holds one of any longer run of them.
            rarest = sorted(own, key=lambda shingle: (len(self._holding.get((name, shingle), ())), shingle))
            for shingle in rarest[: int((1 - _NEAR) * len(own) + 1.001)]:
                for other, theirs in self._holding.get((name, shingle), ()):
                    if len(own & theirs) >= _NEAR * len(own | theirs):
                        return other
        return None
