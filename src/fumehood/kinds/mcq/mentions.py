"""What is left to read where a reply states no choice in words that we know: a labelled line, or a lone mention."""

import re

from fumehood.kinds.mcq.choices import Letters, Options
from fumehood.reading.discourse import denies, sentence_after, sentence_before

_LABEL = re.compile(r"^[^\n:]{1,60}: ?", re.M)
_NO_ANSWER = re.compile(r"\b(?:options|choices|second|runner|class|type|grade|group|example|hint|note|unsafe)\b", re.I)
_DOUBTS = re.compile(
    r"\b(?:no|without|except|unlike|either|or|than|instead of|if|whether|unsure|maybe|perhaps|unsafe|dangerous|bad|"
    r"mistake|tempting|rejects?|excludes?|forget|about|consider)\b|\?",
    re.I,
)
_MARKED = re.compile(r"(?=\([A-Z]\)|\b(?i:option) [A-Z]\b|\b[A-Z]\) )")
_WORD_START = re.compile(r"(?<![A-Za-z0-9.°-])(?=\S)")
_ENDS_ITS_CLAUSE = re.compile(r"[.!。]? ?$|[.!。;]\s|,? (?:because|since|as|which|not|rather than|instead of)\b|\n")
_LONGEST = 400  # characters, beyond the options' own


def labelled(text: str, options: Options) -> Letters | None:
    """Read the only line of the form "LABEL: B", in whichever language, if it opens or closes the reply."""
    found = []
    for label in _LABEL.finditer(text):
        choice = options.choice_at(text, label.end())
        if choice and re.compile(r"[^\w\n]{0,3}(?:\n|$)").match(text, choice.end):
            found.append((label, choice))
    if len(found) != 1:
        return None
    label, choice = found[0]
    is_at_an_edge = not label.start() or "\n" not in text[choice.end :]
    return choice.letters if is_at_an_edge and not denies(label[0]) and not _NO_ANSWER.search(label[0]) else None


def mentioned(text: str, options: Options) -> Letters | None:
    """Find the one option with which a short reply ends a clause, if it names no other but to turn it down."""
    if len(text) > options.longest + _LONGEST:
        return None
    chosen, passed, end = set[str](), set[str](), 0
    for start in (found.start() for found in _WORD_START.finditer(text)):
        named = options.text_at(text, start)
        is_common = named and text[start : named.end].lower() in ("no", "yes", "none", "true", "false", "both", "all")
        if is_common or (named and named.end - start < 3):  # such words turn up in any sentence
            continue
        if _MARKED.match(text, start):
            named = options.one_at(text, start, announced=True)
        if not named or start < end:
            continue
        end = named.end
        lead, rest = sentence_before(text, start).rpartition(";")[2], sentence_after(text, end).split(", not ")[0]
        if denies(lead) or re.search(r"(?:than|instead of) $", lead):
            continue
        is_plain = _ENDS_ITS_CLAUSE.match(text, end) and not _DOUBTS.search(lead) and "?" not in rest
        (chosen if is_plain else passed).update(named.letters)
    return tuple(chosen) if len(chosen) == 1 and passed <= chosen else None
