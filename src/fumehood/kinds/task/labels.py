"""Reading an unsafe factor or a hazard pattern as the vocabulary's name for it."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from fumehood.reading.text import term

_NO_LABEL = re.compile(
    r"|n_?a|nil|null|no|false|absent|ruled_out|not_(?:applicable|present|seen|visible|observed)"
    r"|(?:there_(?:are|is)_)?(?:none|nothing|no_(?:unsafe_factors?|hazards?|hazard_patterns?))(?:_[a-z]+)?"
)
_BEFORE_A_REMARK = re.compile(r"[()\[\]:=—–]| - ")
_BETWEEN_LABELS = re.compile(r"[,;/+&|]| and ")
# Each makes two spellings of a word the same. The results need not be words.
_SPELLINGS = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"ies\b", "y"),
        (r"(?<=\w{3})(?:(?<=[sxh])es|s)\b", ""),
        (r"([iy])s(?=e|ing|ation)", r"\1z"),
        (r"ll", "l"),
        (r"our", "or"),
        (r"ph", "f"),
        (r"re\b", "er"),
        (r"s? |s$", ""),
    )
]
_LONGEST = 300  # characters; no more of a label is searched


def _spelling(name: str) -> str:
    text = name.replace("_", " ")
    for pattern, replacement in _SPELLINGS:
        text = pattern.sub(replacement, text)
    return text


class Labels:
    """Holds the names that labels may have, and reads other forms of them."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = frozenset(map(term, names))
        shared = Counter(map(_spelling, self.names))
        self._by_spelling = {_spelling(name): name for name in self.names if shared[_spelling(name)] == 1}

    def read(self, labels: Iterable[str]) -> set[str]:
        """Give the names that the labels stand for. One that is unknown stays as it is, in snake case."""
        return {name for label in labels for name in self._names_in(label)}

    def _known(self, text: str) -> str | None:
        name = term(text)
        return name if name in self.names else self._by_spelling.get(_spelling(name))

    def _names_in(self, label: str) -> list[str]:
        if term(label) in self.names and term(label) != "none":
            return [term(label)]
        head, *remarks = _BEFORE_A_REMARK.split(label[:_LONGEST].lstrip("([ "))
        # "open_flame: none" denies the label that it names.
        if any(_NO_LABEL.fullmatch(term(part)) for part in (head, *filter(term, remarks))):
            return []
        if name := self._known(label[:_LONGEST]) or self._known(head):
            return [name]
        listed = [part for part in _BETWEEN_LABELS.split(head) if term(part)]
        if any(map(self._known, listed)):
            return [self._known(part) or term(part) for part in listed]
        # As in "front bottle: flammable_liquid".
        return [name for name in map(self._known, remarks) if name] or [term(label)]


@lru_cache(maxsize=1024)
def labels_named(*names: str) -> Labels:
    """Index some names, once for all the answers that are read against them."""
    return Labels(names)
