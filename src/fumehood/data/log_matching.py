"""Tying another tool's replies to our items. The tool may have numbered them itself, and shuffled their options."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from fumehood.data.logs import Logged
from fumehood.files.cells import identifier
from fumehood.kinds.mcq.item import Mcq
from fumehood.kinds.mcq.prompts import context_of
from fumehood.records import Reply
from fumehood.records.item import Item, words

_OPTION_LINE = re.compile(r"^ *\(?([A-Z])[.):] *(.+)$", re.M)


def _asked(item: Item) -> str:
    return words(item.question if isinstance(item, Mcq) else item.subject)


def _same_text(text: str) -> str:
    return " ".join(str(text).split()).casefold()


class Matcher:
    """Finds the item to which a logged reply belongs."""

    def __init__(self, items: Mapping[str, Item]) -> None:
        self._items = items
        self._by_wording: dict[str, list[Item]] = defaultdict(list)
        for item in items.values():
            self._by_wording[_asked(item)].append(item)

    def item_of(self, logged: Logged) -> Item:
        """Go by the question's words where they are logged, since the tool's numbers may not be our ids."""
        texts = [words(text) for text in (*logged.texts, logged.prompt) if text]
        by_id = [self._items[name] for name in map(identifier, logged.ids) if name in self._items]
        by_words = [item for text in dict.fromkeys(texts) for item in self._by_wording.get(text, ())]
        if len(by_words) > 1:
            by_words = [item for item in by_words if _offers(item, logged)] or by_words
        if by_words:
            agreed = [item for item in by_id if item in by_words] or by_words
            if len(agreed) > 1 and agreed is by_words:
                raise ValueError(
                    f"its question is that of both {agreed[0].id} and {agreed[1].id}, and its id is neither's"
                )
            return agreed[0]
        if confirmed := [item for item in by_id if not texts or any(_asked(item) in text for text in texts)]:
            return confirmed[0]
        within = [
            items
            for wording, items in self._by_wording.items()
            if any(wording in text for text in logged.texts and texts[:1])
        ]
        if len(within) == 1 and len(within[0]) == 1:
            return within[0][0]
        if by_id:
            raise ValueError(f"it has the id of the item {by_id[0].id}, but asks another question")
        raise ValueError(f"id: no item has the id {identifier(logged.ids[0])!r}, or this question")


def _options_shown(item: Item, logged: Logged) -> Sequence[str]:
    """Give the options in the log's order: its own list, or else the prompt's last lettered lines."""
    count = len(item.get_option_texts())
    return logged.options or [text for _, text in _OPTION_LINE.findall(logged.prompt)[-count:]]


def _offers(item: Item, logged: Logged) -> bool:
    return sorted(map(_same_text, item.get_option_texts())) == sorted(map(_same_text, _options_shown(item, logged)))


def reply_to(item: Item, logged: Logged) -> Reply:
    """Give a logged reply with the order in which its options were shown, so that its letters mean the same."""
    if not isinstance(item, Mcq):
        return logged.reply
    if not _offers(item, logged):
        ours = list(map(_same_text, item.options.values()))
        shown = list(map(_same_text, _options_shown(item, logged)))
        has_moved = any(text in ours and ours.index(text) != place for place, text in enumerate(shown))
        shares_none = bool(logged.options) and not set(shown) & set(ours)
        if has_moved or shares_none:
            raise ValueError(f"its options are not those of the item {item.id}")
        return logged.reply
    letters_of = defaultdict(list)
    for letter, text in item.options.items():
        letters_of[_same_text(text)].append(letter)
    order = "".join(letters_of[_same_text(text)].pop(0) for text in _options_shown(item, logged))
    return Reply(logged.reply.text, logged.reply.finish, context_of(item, order))
