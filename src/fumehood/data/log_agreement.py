"""Whether another tool showed an item as we hold it. It may have shuffled its options, or left out its context."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase

from fumehood.data.logs import Logged
from fumehood.kinds.mcq.item import Mcq
from fumehood.kinds.mcq.prompts import context_of
from fumehood.kinds.task.item import Task
from fumehood.records import Reply
from fumehood.records.item import Item, words

_OPTION_LINE = re.compile(r"^ *\(?([A-Z])[.):] *(.+)$", re.M)


def _same_text(text: str) -> str:
    return " ".join(str(text).split()).rstrip(".").casefold()


@lru_cache(maxsize=1)  # one prompt is held against several items
def _lettered_lists(prompt: str) -> list[list[str]]:
    """Give each run of lines that are lettered from A."""
    lists: list[list[str]] = []
    following = ""
    for letter, text in _OPTION_LINE.findall(prompt):
        if letter == "A":
            lists.append([])
            following = ascii_uppercase
        if following.startswith(letter):
            lists[-1].append(text)
        following = following[1:] if following.startswith(letter) else ""
    return [options for options in lists if len(options) > 1]


def options_shown(logged: Logged) -> Sequence[str]:
    """Give the options in the log's order: its own list, or else the prompt's last, since examples come first."""
    return logged.options or next(reversed(_lettered_lists(logged.prompt)), ())


def _order_of(question: Mcq, options: Sequence[str]) -> str | None:
    """Give a question's letters in the order of these options, or None if they are not its own."""
    unplaced, order = dict(question.options), ""
    for shown in map(str, options):
        forms = {_same_text(shown), _same_text(_OPTION_LINE.sub(r"\2", shown, count=1))}
        # Of an option in several lines, a prompt's lettered line holds only the first.
        same = (k for k, text in unplaced.items() if forms & {_same_text(text), _same_text(text.partition("\n")[0])})
        if not (letter := next(same, None)):
            return None
        order += letter
        del unplaced[letter]
    return None if unplaced else order


def has_other_options(item: Item, logged: Logged) -> bool:
    """Tell whether a log shows options, and they are not the item's."""
    return isinstance(item, Mcq) and bool(options := options_shown(logged)) and not _order_of(item, options)


def _reorders_the_questions(task: Task, prompt: str) -> bool:
    """Tell whether the numbers and letters of a joint reply would mean other questions or options than ours."""
    lists = [each for each in _lettered_lists(prompt) if any(_order_of(asked, each) for asked in task.questions)]
    shown = zip(task.questions, lists[-len(task.questions) :], strict=False)
    if any(_order_of(question, options) != "".join(question.options) for question, options in shown):
        return True
    rest = whole = words(prompt)
    for wording in (words(question.question) for question in task.questions):
        if wording and wording in whole:
            _, found, rest = rest.partition(wording)
            if not found:
                return True
    return False


def reply_to(item: Item, logged: Logged) -> Reply:
    """Give a logged reply with the order in which its options were shown, so that its letters mean the same."""
    if isinstance(item, Task) and item.questions and _reorders_the_questions(item, logged.prompt):
        raise ValueError(f"it shows the questions of the task {item.id}, or their options, in another order")
    if not isinstance(item, Mcq) or not (options := options_shown(logged)):
        return logged.reply
    if not (order := _order_of(item, options)):
        raise ValueError(f"its options are not those of the item {item.id}")
    return Reply(logged.reply.text, logged.reply.finish, context_of(item, order))


def scene_in_words(item: Item) -> str:
    """Give the text that sets an item apart from others with the same question."""
    if isinstance(item, Task):
        return item.description
    return item.context if isinstance(item, Mcq) else ""


def lacks_the_context(item: Item, logged: Logged) -> bool:
    """Tell whether a log holds what was asked, and the item's context is not in it."""
    if not (context := scene_in_words(item)) or (isinstance(item, Task) and item.images):
        return False
    asked = words(logged.prompt or " ".join(logged.texts))
    return bool(asked) and not all(words(passage) in asked for passage in context.split("\n\n"))
