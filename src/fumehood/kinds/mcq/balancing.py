"""Moving the key to each letter in turn, while explanations that name letters stay true."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from fumehood.kinds.mcq.item import Mcq

_LETTER = re.compile(r"(?<![\w°'’/-])[A-Z](?![\w'’/-])")
_NAMES_AN_OPTION = re.compile(
    r"(?:\b(?:options?|choices?|answers?)(?: is| are| would be)?:?[ *(\"]*(?:[A-Z]\)?(?:,? (?:and|or|&) |, )\(?)*"
    r"|\(|^[\s*#-]*(?:\d+\.[\s*]*)?)$",
    re.I,
)
_PART_OF_A_NAME = re.compile(r"\b(?:class|type|level|vitamin|hepatitis|category|group|grade|appendix|UV|\d+) ?$", re.I)
_ARTICLE = re.compile(r"(?:A|I) (?!is |and |or |would |are |does |can |may )[a-z]")
_BY_POSITION = re.compile(r"\b(?:first|second|third|fourth|last|former|latter) (?:option|choice|answer)", re.I)


def relettered(text: str, item: Mcq, new_letter: Mapping[str, str]) -> str | None:
    """Change the letters by which a text names options. Return None if one may or may not name an option."""
    pieces, end = [], 0
    for found in _LETTER.finditer(text):
        letter, after = found[0], text[found.end() :]
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        if new_letter.get(letter, letter) == letter or _PART_OF_A_NAME.search(before):
            continue
        labels_its_text = after.lstrip(":.)* (").casefold().startswith(item.options[letter][:12].casefold())
        lead = _NAMES_AN_OPTION.search(before[-80:])
        announced = lead and (re.search("[a-z]", lead[0]) or re.match(r"[:)]|\. ?[A-Z\n]", after))
        if (labels_its_text and not _ARTICLE.match(letter + after)) or announced:
            pieces += [text[end : found.start()], new_letter[letter]]
            end = found.end()
        elif not (_ARTICLE.match(letter + after) and re.search(r"(?:^|[.:!?*-])\s*$", before)):
            return None
    return None if _BY_POSITION.search(text) else "".join([*pieces, text[end:]])


def balancing_swap(item: Mcq, key_counts: Counter[str]) -> dict[str, str]:
    """Choose the swap that moves the right option to the letter that has been the key least often."""
    key, places = item.answer[0], item.movable_letters
    target = min(places, key=key_counts.__getitem__) if key in places and len(item.answer) == 1 else key
    return {key: target, target: key}


def balanced(item: Mcq, key_counts: Counter[str]) -> Mcq:
    """Make that swap, and count the new key."""
    swap = balancing_swap(item, key_counts)
    answer = tuple(swap.get(letter, letter) for letter in item.answer)
    key_counts.update(answer)
    return replace(
        item,
        options={letter: item.options[swap.get(letter, letter)] for letter in item.options},
        answer=answer,
        explanation=relettered(item.explanation, item, swap) or "",
    )
