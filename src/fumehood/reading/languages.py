"""The few words that give a reply its structure, as patterns that match them in any of the table's languages."""

from typing import NamedTuple

import yaml

from fumehood.bundled import BUNDLED
from fumehood.reading.text import normalised

SPACED_LETTER = "[A-Za-zÀ-ɏͰ-ӿḀ-ỿ]"  # of the Latin, Greek and Cyrillic scripts


class Words(NamedTuple):
    """Holds a pattern for each role that a word can have. reply_words.yaml explains them."""

    answer: str
    link: str
    right: str
    denial: str
    both: str
    also: str
    either: str
    because: str
    condition: str
    correction: str
    final: str
    level: str


def _load() -> Words:
    text = (BUNDLED / "tables" / "reply_words.yaml").read_text(encoding="utf-8")
    table = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))

    def any_of(scripts: str, role: str) -> str:
        return normalised("|".join(dict.fromkeys(word for words in table[scripts].values() for word in words[role])))

    whole_word = (
        rf"(?:(?<!{SPACED_LETTER})|(?='))(?i:{{}})(?!{SPACED_LETTER})"  # a Turkish ending follows an apostrophe
    )
    return Words(
        *(f"(?:{whole_word.format(any_of('spaced', role))}|{any_of('unspaced', role)})" for role in Words._fields)
    )


WORDS = _load()
