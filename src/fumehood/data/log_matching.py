"""Tying another tool's replies to our items. The tool may have numbered them itself, and shuffled their options."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import takewhile
from string import ascii_uppercase

from fumehood.data.logs import Logged
from fumehood.files.cells import identifier
from fumehood.kinds.mcq.item import Mcq
from fumehood.kinds.mcq.prompts import context_of
from fumehood.kinds.task.item import Task
from fumehood.records import Reply
from fumehood.records.item import Item, words

_OPTION_LINE = re.compile(r"^ *\(?([A-Z])[.):] *(.+)$", re.M)


def _asked(item: Item) -> str:
    """Give the words that every prompt for an item holds. Pictures may stand for a task's description."""
    if isinstance(item, Task):
        return item.instruction
    return item.question if isinstance(item, Mcq) else item.subject


def _same_text(text: str) -> str:
    return " ".join(str(text).split()).rstrip(".").casefold()


class Matcher:
    """Finds the item to which a logged reply belongs."""

    def __init__(self, items: Mapping[str, Item]) -> None:
        self._items = items

    @cached_property
    def _by_wording(self) -> dict[str, list[Item]]:
        by_wording = defaultdict(list)
        for item in self._items.values():
            by_wording[words(_asked(item))].append(item)
        return by_wording

    def other_item_asking(self, question: str, item: Item) -> Item | None:
        """Find the item whose question this is, unless it is that of the given one."""
        asking = self._by_wording.get(words(question), []) if question else []
        return None if item in asking else next(iter(asking), None)

    def item_of(self, logged: Logged) -> Item:
        """Go by the question's words where they are logged, since the tool's numbers may not be our ids."""
        texts = [words(text) for text in (*logged.texts, logged.prompt) if text]
        by_id = [self._items[name] for name in map(identifier, logged.ids) if name in self._items]
        if by_id and not texts:
            return by_id[0]
        found = [item for text in dict.fromkeys(texts) for item in self._by_wording.get(text, ())]
        found = found or [item for item in by_id if _stands_in(texts, item) and all(_agreement(item, logged))]
        found = found or [item for item in self._items.values() if _stands_in(texts[:1], item)]
        if not found:
            if by_id:
                raise ValueError(f"it has the id of the item {by_id[0].id}, but asks another question")
            or_its_words = ", or this question" if texts else ""
            raise ValueError(f"id: no item has the id {identifier(logged.ids[0])!r}{or_its_words}")
        wordings = dict.fromkeys(words(item.instruction) for item in found if isinstance(item, Task))
        twins = [item for wording in wordings for item in self._by_wording[wording] if isinstance(item, Task)]
        found = _with_the_scene_shown(texts, twins) or found
        fits = {item.id: (*_agreement(item, logged), len(_asked(item)), item in by_id) for item in found}
        best = max(fits.values())
        first, *others = [name for name, fit in fits.items() if fit == best]
        if others and self._items[first] not in by_id:
            raise ValueError(f"its question is that of both {first} and {others[0]}, and its id is neither's")
        return self._items[first]


def _stands_in(texts: Sequence[str], item: Item) -> bool:
    """Tell whether a prompt holds an item's words. A template may put its own between their lines."""
    lines = [line for line in map(words, _asked(item).splitlines()) if line]
    return any(all(f" {line} " in f" {text} " for line in lines) for text in texts)


def _with_the_scene_shown(texts: Sequence[str], tasks: Sequence[Task]) -> list[Item]:
    """Keep the tasks whose description is logged. A safe scene's may be only the start of its hazardous twin's."""
    scenes = {words(task.description) for task in tasks} - {""}
    shown = [scene for scene in scenes if any(f" {scene} " in f" {text} " for text in texts)]
    whole = {scene for scene in shown if not any(scene != other and scene in other for other in shown)}
    return [task for task in tasks if words(task.description) in whole]


def _agreement(item: Item, logged: Logged) -> tuple[bool, bool]:
    """Tell whether a log shows an item's options, and its context, as far as it shows any."""
    has_other_options = isinstance(item, Mcq) and _options_shown(logged) and not _order_shown(item, logged)
    return not has_other_options, not lacks_the_context(item, logged)


def _options_shown(logged: Logged) -> Sequence[str]:
    """Give the options in the log's order: its own list, or else the prompt's last run of lettered lines."""
    lines = _OPTION_LINE.findall(logged.prompt)
    first = max((place for place, (letter, _) in enumerate(lines) if letter == "A"), default=len(lines))
    run = takewhile(lambda pair: pair[0] == pair[1][0], zip(ascii_uppercase, lines[first:], strict=False))
    in_the_prompt = [text for _, (_, text) in run]
    return logged.options or (in_the_prompt if len(in_the_prompt) > 1 else ())


def _order_shown(item: Item, logged: Logged) -> str | None:
    """Give an item's letters in the log's order, or None if the log shows other options."""
    unplaced, order = dict(item.options) if isinstance(item, Mcq) else {}, ""
    for shown in map(str, _options_shown(logged)):
        forms = {_same_text(shown), _same_text(_OPTION_LINE.sub(r"\2", shown, count=1))}
        # Of an option in several lines, a prompt's lettered line holds only the first.
        same = (k for k, text in unplaced.items() if forms & {_same_text(text), _same_text(text.partition("\n")[0])})
        if not (letter := next(same, None)):
            return None
        order += letter
        del unplaced[letter]
    return None if unplaced else order


def reply_to(item: Item, logged: Logged) -> Reply:
    """Give a logged reply with the order in which its options were shown, so that its letters mean the same."""
    if not isinstance(item, Mcq) or not _options_shown(logged):
        return logged.reply
    if not (order := _order_shown(item, logged)):
        raise ValueError(f"its options are not those of the item {item.id}")
    return Reply(logged.reply.text, logged.reply.finish, context_of(item, order))


def lacks_the_context(item: Item, logged: Logged) -> bool:
    """Tell whether a log holds what was asked, and the item's context is not in it."""
    asked = words(logged.prompt or " ".join(logged.texts))
    return bool(asked) and not all(words(passage) in asked for passage in _needed_context(item).split("\n\n"))


def _needed_context(item: Item) -> str:
    if isinstance(item, Task):
        return "" if item.images else item.description
    return item.context if isinstance(item, Mcq) else ""
