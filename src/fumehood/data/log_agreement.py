"""Whether another tool showed an item as we hold it. It may have shuffled its options, or left out its context."""

import re
from collections.abc import Sequence
from functools import lru_cache
from string import ascii_uppercase

from fumehood.data.logs import Logged
from fumehood.kinds.mcq.item import Mcq
from fumehood.kinds.mcq.prompts import context_of
from fumehood.kinds.task.item import Task
from fumehood.reading.thinking import END_OF_TURN
from fumehood.records import Reply
from fumehood.records.item import Item, words

_OPTION_LINE = re.compile(r"^ *\(?([A-Z])[.):] *(.+)$", re.M)
_LABEL = r"""(?<![\w°])(?<!\w')([A-Za-z])(?:[)\].:*"']{1,4}| [-–—=:])[ \t*"']{0,4}"""


def _same_text(text: str) -> str:
    return " ".join(str(text).split()).rstrip(".").casefold()


@lru_cache(maxsize=1)  # one prompt is held against several items
def _lettered_lists(prompt: str) -> list[list[str]]:
    """Give each run of lines that are lettered from A."""
    lists: list[list[str]] = []
    following = ""
    for letter, text in _OPTION_LINE.findall(END_OF_TURN.sub("\n", prompt).replace("[/INST]", "\n")):
        if letter == "A":
            lists.append([])
            following = ascii_uppercase
        if following.startswith(letter):
            lists[-1].append(text)
        following = following[1:] if following.startswith(letter) else ""
    return [options for options in lists if len(options) > 1]


def _order_of(question: Mcq, options: Sequence[str]) -> str | None:
    """Give a question's letters in the order of these options, or None if they are not its own."""
    unplaced, order = dict(question.options), ""
    for shown in map(str, options):
        forms = (shown.strip(), _OPTION_LINE.sub(r"\2", shown, count=1).strip())
        exactly = [letter for letter, text in unplaced.items() if text in forms]  # "CO" is not "Co"
        loose = set(map(_same_text, forms))
        # Of an option in several lines, a prompt's lettered line holds only the first.
        nearly = (k for k, text in unplaced.items() if loose & {_same_text(text), _same_text(text.partition("\n")[0])})
        if not (letter := exactly[0] if exactly else next(nearly, None)):
            return None
        order += letter
        del unplaced[letter]
    return None if unplaced else order


def _order_in_any_layout(question: Mcq, prompt: str) -> str | None:
    """Find the options by their own texts, each after a letter and a sign, as in `(a) x (b) y` or `"A": "x"`."""
    texts = sorted((text.rstrip(".") for text in question.options.values()), key=len, reverse=True)
    labelled = rf"{_LABEL}({'|'.join(map(re.escape, texts))})(?!\w)"
    by_label = {label.upper(): text for label, text in re.findall(labelled, prompt, re.I)}
    shown = {label: by_label[label] for label in question.options if label in by_label}
    if len(shown) == len(question.options):
        return _order_of(question, list(shown.values()))
    shown.pop("A", None)  # it may open an example's answer, as in "Q: … A: Yes"
    has_moved = any(_same_text(text) != _same_text(question.options[label]) for label, text in shown.items())
    return None if has_moved else ""


def order_shown(item: Item, logged: Logged) -> str | None:
    """Give an item's letters in the log's order: empty if the log shows no options, and None if it shows others."""
    if not isinstance(item, Mcq) or not (logged.options or logged.prompt):
        return ""
    # The prompt's last list is the question's own, since examples come first.
    options = logged.options or next(reversed(_lettered_lists(logged.prompt)), ())
    return _order_of(item, options) if options else _order_in_any_layout(item, logged.prompt)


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
        raise ValueError(
            f"it shows the questions of the task {item.id}, or their options, in another order. "
            "A question that is asked on its own needs its id in the log"
        )
    if (order := order_shown(item, logged)) is None:
        raise ValueError(f"its options are not those of the item {item.id}")
    if not order or not isinstance(item, Mcq):
        return logged.reply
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
