"""Choosing worked examples."""

import random
from collections import Counter
from collections.abc import Sequence

from fumehood.bundled import BUNDLED
from fumehood.data.items import read_items
from fumehood.errors import InputError
from fumehood.files.images import content_hash
from fumehood.records.item import Item, words

_ALIKE_FROM = 0.8  # the share of two items' words that both have


class ShotPool:
    """Gives every item the same seeded examples, so that prompts share a prefix, except any copy of the item."""

    def __init__(self, benchmark: str, items: Sequence[Item] | None, seed: int) -> None:
        self._benchmark, self._items, self._seed = benchmark, items, seed
        self._by_kind: dict[str, list[tuple[Item, set[str]]]] = {}

    def examples_for(self, item: Item, count: int) -> list[Item]:
        """Choose `count` examples of the item's kind that do not give it away."""
        if not count:
            return []
        own, chosen = _marks(item), []
        for example, marks in self._candidates(item.kind):
            if not marks & own and not _alike(example, item):
                chosen.append(example)
            if len(chosen) == count:
                return chosen
        raise InputError(
            f"{self._benchmark}: {count} shots were asked for, but the pool has only {len(chosen)} "
            f"{item.kind} examples besides {item.id}. Ask for fewer, or give a larger pool."
        )

    def _candidates(self, kind: str) -> list[tuple[Item, set[str]]]:
        if kind not in self._by_kind:
            items = _bundled_examples(kind) if self._items is None else self._items
            examples = [example for example in items if example.kind == kind]
            random.Random(self._seed).shuffle(examples)
            self._by_kind[kind] = [(example, _marks(example)) for example in _varied(examples)]
        return self._by_kind[kind]


def _bundled_examples(kind: str) -> list[Item]:
    path = BUNDLED / f"{kind}_examples.jsonl"
    return read_items(path) if path.exists() else []


def _marks(item: Item) -> set[str]:
    """Give the item's family and pictures. Two items that share one of these give each other away."""
    return {item.family, *map(content_hash, item.images.values())}


def _alike(example: Item, item: Item) -> bool:
    first, second = set(words(example.subject).split()), set(words(item.subject).split())
    if len(first & second) < _ALIKE_FROM * len(first | second):
        return False
    if item.get_option_texts():
        return bool(set(map(words, example.get_option_texts())) & set(map(words, item.get_option_texts())))
    return not item.images


def _varied(examples: list[Item]) -> list[Item]:
    """Take the answers in turn, so that a few shots do not teach one letter or one level."""
    seen: Counter[str] = Counter()
    ranks = []
    for example in examples:
        label = repr(example.get_answer_label())
        ranks.append(seen[label])
        seen[label] += 1
    return [examples[index] for index in sorted(range(len(examples)), key=ranks.__getitem__)]
