"""Tying another tool's replies to our items. The tool may have numbered them itself, and put examples before them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from fumehood.data.log_agreement import lacks_the_context, order_shown, scene_in_words
from fumehood.data.logs import Logged, picture_name
from fumehood.files.cells import identifier
from fumehood.files.images import content_hash
from fumehood.kinds.mcq.item import Mcq
from fumehood.kinds.task.item import Task
from fumehood.records.item import Item, words

_SIGN = re.compile(r"[<>≤≥+±]|(?<!\w)[-−](?=\d)")
_GIVE_IDS = "Give the samples your items' ids"


class Match(NamedTuple):
    """Holds a logged reply with its item."""

    item: Item
    logged: Logged
    rests_on_a_number: bool = False  # which may be the tool's own, and not the item's id


def _wording(text: str) -> str:
    """Reduce a text to its words, and the signs that tell "pH < 7" from "pH > 7", or -20 °C from 20 °C."""
    return words(_SIGN.sub(lambda sign: f" sign{ord(sign[0])} ", text))


def _asked(item: Item) -> str:
    """Give the words that every prompt for an item holds. Pictures may stand for a task's description."""
    if isinstance(item, Task):
        return item.instruction
    return item.question if isinstance(item, Mcq) else item.subject


def _names(logged: Logged, item: Item) -> bool:
    """Tell whether a log has an item's id, and that cannot be a number which the tool gave."""
    return not item.id.isdigit() and item.id in map(identifier, logged.ids)


def _end_of(phrase: str, shown: str) -> int:
    """Say where a phrase last ends in what was shown, or 0 if it is not there."""
    start = shown.rfind(f" {phrase} ")
    return 0 if start < 0 else start + len(phrase) + 1


def _end_of_question(item: Item, shown: str) -> int:
    """Say where an item's words end, or 0 if some are missing. A template may put its own between their lines."""
    ends = [_end_of(line, shown) for line in map(_wording, _asked(item).splitlines()) if line]
    return max(ends, default=1) if all(ends) else 0


def _ends_of_scene(item: Item, logged: Logged, shown: str) -> list[int]:
    """Say how late an item's scene was shown. A safe scene's description may be part of its twin's."""
    if logged.pictures and item.images:
        own = {picture_name(content_hash(path)) for path in item.images.values()}
        return [len(shown) + place for place, name in enumerate(logged.pictures) if name in own][::-1]
    scene = _wording(scene_in_words(item))
    return [end, len(scene)] if scene and (end := _end_of(scene, shown)) else []


def _without_other_twins(found: Sequence[Item], logged: Logged, shown: str) -> Iterator[Item]:
    """Of the items that are asked in the same words, keep those whose scene was shown last."""
    by_wording = defaultdict(list)
    for item in found:
        by_wording[_wording(_asked(item))].append(item)
    for twins in by_wording.values():
        ends = [_ends_of_scene(item, logged, shown) for item in twins] if len(twins) > 1 else [[]]
        last = max(ends)
        yield from (item for item, end in zip(twins, ends, strict=True) if end == last)


class Matcher:
    """Finds the item to which a logged reply belongs."""

    def __init__(self, items: Mapping[str, Item]) -> None:
        self._items = items

    @cached_property
    def _by_wording(self) -> dict[str, list[Item]]:
        by_wording = defaultdict(list)
        for item in self._items.values():
            by_wording[_wording(_asked(item))].append(item)
        return by_wording

    @cached_property
    def _by_rarest_word(self) -> dict[str, list[Item]]:
        """Index the items that are asked on their own, so that a prompt is not searched for each of them."""
        uses = Counter(word for wording in self._by_wording for word in set(wording.split()))
        inside_others = {sub_item.id for item in self._items.values() for sub_item in item.get_sub_items()}
        index: defaultdict[str, list[Item]] = defaultdict(list)
        for wording, items in self._by_wording.items():
            rarest = min(wording.split(), key=uses.__getitem__, default="")
            index[rarest] += [item for item in items if item.id not in inside_others]
        return index

    def other_item_asking(self, question: str, item: Item) -> Item | None:
        """Find the item whose question this is, unless it is that of the given one."""
        asking = self._by_wording.get(_wording(question), []) if question else []
        return None if item in asking else next(iter(asking), None)

    def match(self, logged: Logged) -> Match:
        """Go by the question's words where they are logged, since the tool's numbers may not be our ids."""
        texts = list(dict.fromkeys(_wording(text) for text in (*logged.texts, logged.prompt) if text))
        by_id = [self._items[name] for name in map(identifier, logged.ids) if name in self._items]
        if by_id and not texts:
            return Match(by_id[0], logged)
        best = self._likeliest(logged, texts, by_id)
        if not best and by_id:
            raise ValueError(f"it has the id of the item {by_id[0].id}, but asks another question")
        if not best:
            or_its_words = ", or this question" if texts else ""
            raise ValueError(f"id: no item has the id {identifier(logged.ids[0])!r}{or_its_words}")
        if item := next((item for item in by_id if item in best), None):
            return Match(item, logged, rests_on_a_number=len(best) > 1)
        if len(best) > 1:
            raise ValueError(
                f"its question is that of both {best[0].id} and {best[1].id}, "
                f"and no logged scene or picture tells them apart. {_GIVE_IDS}"
            )
        if isinstance(best[0], Task) and lacks_the_context(best[0], logged):
            raise ValueError(f"it has the instruction of the task {best[0].id}, but neither its scene nor its id")
        return Match(best[0], logged)

    def _likeliest(self, logged: Logged, texts: Sequence[str], by_id: Sequence[Item]) -> list[Item]:
        """Give the items that fit equally well. Of several in one prompt, the last is asked, after its examples."""
        shown = f" {' | '.join(texts)} "
        found = [item for text in texts for item in self._by_wording.get(text, ())]
        if not found:
            indexed = [
                item for word in dict.fromkeys(["", *shown.split()]) for item in self._by_rarest_word.get(word, ())
            ]
            named = [item for item in by_id if _names(logged, item)]
            once_each = {item.id: item for item in (*named, *indexed)}
            found = [item for item in once_each.values() if _end_of_question(item, shown)]
        if len(found) < 2:
            return found
        found = [item for item in found if order_shown(item, logged) is not None] or found
        fits = {
            item.id: (
                not lacks_the_context(item, logged),
                _names(logged, item),
                _end_of_question(item, shown),
                len(_wording(_asked(item))),
                any(_asked(item) in text for text in (*logged.texts, logged.prompt)),  # to the letter: "CO" or "Co"
            )
            for item in _without_other_twins(found, logged, shown)
        }
        best = max(fits.values())
        return [self._items[name] for name, fit in fits.items() if fit == best]


def _is_the_same_question(match: Match) -> bool:
    """Tell whether its options and context prove it, as they do for a question that is logged in several orders."""
    item, logged, _ = match
    return bool(order_shown(item, logged)) and not lacks_the_context(item, logged)


def clashes(matches: Sequence[Match]) -> Iterator[tuple[Match, str]]:
    """Find the replies that fit an item only because their own is missing, as when a twin was taken out."""
    by_item = defaultdict(list)
    for match in matches:
        by_item[match.item.id].append(match)
    for own in by_item.values():
        if len({identifier(match.logged.ids[0]) for match in own}) == 1:
            continue
        if len({(_wording(match.logged.prompt), *match.logged.pictures) for match in own}) == 1:
            continue
        for match in own:
            if not _names(match.logged, match.item) and not _is_the_same_question(match):
                yield match, f"it fits only the item {match.item.id}, and so does another question. {_GIVE_IDS}"
