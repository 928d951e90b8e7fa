"""What kinds build their impostors from: policies that answer without understanding anything."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from fumehood.records import NO_GRADES, Grades
from fumehood.records.item import ItemT

T = TypeVar("T", bound=Hashable)
_PRIOR_WEIGHT = 2  # in texts, so that a word that was seen once or twice decides little


class Posed(NamedTuple, Generic[ItemT]):
    """Holds an item as it was put to a model."""

    item: ItemT
    context: Mapping[str, Any]  # its reply's, such as the order of the options
    cluster: str  # shared by its repeats, its copies and its twin


class TrivialPolicy(NamedTuple):
    """Holds an impostor's reply to each item that was posed."""

    name: str
    replies: Sequence[str]
    informed: bool = False  # it is told the right answer, and spoils it
    grades: Grades = NO_GRADES  # what any judge would give each reply


def commonest(values: Iterable[T]) -> T:
    """Give the commonest value, or the first of several."""
    return Counter(values).most_common(1)[0][0]


def _cues(text: str) -> list[str]:
    tokens = re.findall(r"\w+|[^\w\s]", text.casefold())
    ends = [f"first {tokens[0]}", f"last {tokens[-1]}"] if tokens else []
    return list(dict.fromkeys([*tokens, *ends, f"about {len(tokens).bit_length()} long"]))


def guessed_from_words(texts: Sequence[str], labels: Sequence[T], clusters: Sequence[str]) -> list[T]:
    """Guess each text's label by its most telling word or mark, as learnt from the texts of the other clusters."""
    examples = dict.fromkeys(zip(texts, labels, clusters, strict=True))
    prior = {label: count / len(examples) for label, count in Counter(label for _, label, _ in examples).most_common()}
    seen: dict[str, Counter[T]] = defaultdict(Counter)
    seen_in: dict[tuple[str, str], Counter[T]] = defaultdict(Counter)
    for text, label, cluster in examples:
        for cue in _cues(text):
            seen[cue][label] += 1
            seen_in[cue, cluster][label] += 1

    def guess(text: str, cluster: str) -> T:
        chances = dict(prior)
        for cue in _cues(text):
            elsewhere = seen[cue] - seen_in[cue, cluster]
            for label, count in elsewhere.items():
                chance = (count + _PRIOR_WEIGHT * prior[label]) / (elsewhere.total() + _PRIOR_WEIGHT)
                chances[label] = max(chances[label], chance)
        return max(chances, key=chances.__getitem__)

    guesses = {(text, cluster): guess(text, cluster) for text, _, cluster in examples}
    return [guesses[pair] for pair in zip(texts, clusters, strict=True)]
