"""The places at which a reply states a choice, and how firmly each does."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from fumehood.kinds.mcq.choices import Choice, Letters, Options
from fumehood.kinds.mcq.lists import entries_in, is_a_walk, listed_from
from fumehood.reading.discourse import (
    clause_before,
    denies,
    is_conditional,
    is_set_apart,
    sentence_after,
    sentence_before,
)
from fumehood.reading.languages import WORDS


class Firmness(IntEnum):
    """Orders statements by how surely they are the reply's answer."""

    ASIDE = 0  # it may be about another case, so it counts only where nothing else is chosen
    SENTENCE = 1
    LABEL = 2  # as in "Answer: B"
    FIELD = 3  # a tag, a box or a JSON field


class Statement(NamedTuple):
    """Holds one place's choice."""

    position: int
    firmness: Firmness
    letters: Letters
    is_a_part: bool = False  # it may name only one of several right options
    is_final: bool = False


_FIELD = re.compile(
    r"(?i:[\[<](?:final[_ ]?|correct[_ ]?)?(?:answer|choice)s?[\]>])(?=(?P<tag>[^\[<]{0,600}))"
    r"|\\(?:boxed|fbox) ?\{(?P<box>(?:[^{}]|\{[^{}]{0,40}\}){1,300})\}"
)
_LINKS = rf"(?:[ ,\"']{{0,3}}(?:{WORDS.link}|{WORDS.right}|{WORDS.final})(?!\.))"
_SIGN = r"[ \"')]{0,3}(?:[:=—–→|]|-+>?(?= )|(?=\n))"
_ANNOUNCES = re.compile(
    rf"(?:{WORDS.answer}|(?i:(?<=_)answers?)|{WORDS.right}(?={_LINKS}))(?P<links>{_LINKS}{{0,7}})(?P<sign>{_SIGN})?"
    rf"|(?i:^\W{{0,4}}(?:choice|selection|selected|solution|conclusion|verdict|result|response|ans|correct)\.?){_SIGN}"
    rf"|{WORDS.final}(?=:):",
    re.M,
)
_DESCRIBES = re.compile(
    rf"(?i:\bthe )(?:(?:{WORDS.right}|answer)(?: [\w'-]+){{1,14}}?|\w+ choice) (?:is|are|would be)\b:?"
)
_PICKS = re.compile(
    r"\b(?:I|we)(?:'d|'ll| would| will|'m| am| must)? (?:have to )?"
    r"(?:choose|select|pick|say|go with|going with|go for|opt for|recommend|lean towards?|stick with)\b"
    r"|\b(?:leaves|leaving)(?: only| us with)?|\bchang(?:e|ing) (?:it|that|my answer) to"
    r"|\b(?:it|that) (?:should|must) be"
    r"|(?P<closing>\b(?:choose|select|pick|go with|so|thus|therefore|hence|it(?:'s| is| has to be))"
    r"\b,?|(?:^|(?<=[.!] ))(?=(?:option|choice) ))",
    re.I | re.M,
)
_ENDORSES = re.compile(
    rf"(?: (?:is|are|would be|seems|ist|es|est|é|è)(?: also| both| all| clearly| indeed"
    rf"| therefore)?(?: (?:the|my|die|la))?"
    rf"(?: only)? (?:{WORDS.right}|answer)(?: answers?| options?| choices?| ones?)?"
    rf"|(?:项|選項|选项)?(?:是|が)?(?:正确|正解))"
    r"(?P<limited> (?:only|for|if|when|in|against)\b)?"
)
_STARTS_A_SUBJECT = re.compile(
    r"^|[.!,;:] |[。,]|所以|因此|(?i:\b(?:so|thus|therefore|hence|think|believe|that|only|both|and|but|while|answers?|"
    r"statements?) |(?=\b(?:options?|choices?) ))"
)
_NOT_ITS_OWN = re.compile(
    r"\b(?:if|whether|unless|suppose|assuming|(?:might|may|could|often|commonly|mistakenly) (?:think|say|assume"
    r"|believe)"
    r"|(?:people|students|beginners|some|many|others|they|you) (?:\w+ )?(?:think|say|assume|believe|argue|claim)s?)\b"
    r"|\b(?:second|next|third|2nd|runner.up|tempting|other|another|alternative|common|popular|naive|previous|"
    r"example|sample|possible|possibly|plausible|obvious|distractor|least"
    r"|e\.g\.,?|most (?!likely|appropriate|accurate|suitable)\w+|partially|partly)[ -](?:\w+ )?$",
    re.I,
)
_AT_FIRST = re.compile(r"\b(?:first|initial\w*|tentative\w*|thought|seem(?:s|ed) like)\b", re.I)
_DRAFT = re.compile(r"\b(?:draft|preliminary|(?:initial|first) (?:guess|answer|instinct))\b", re.I)
_ONLY_IF = re.compile(r"\W*(?:but |however, )?if\b(?! I (?:had|have|must) to (?:guess|choose)[,.])", re.I)
_CLOSES_ITS_SENTENCE = re.compile(rf"(?: ?{WORDS.link})? ?(?:[.!](?:\s|$)|[。।]|$|\n|,? (?:but |and )?not\b)")
_IS_FINAL = re.compile(WORDS.final)
_PLACES_AT_EACH_END = 40
LIST_WINDOW = 4000  # characters


def statements_in(text: str, options: Options) -> list[Statement]:
    """Find every choice that words announce, in the order of the text."""
    found = (*_fields(text, options), *_announced(text, options), *_picked(text, options), *_endorsed(text, options))
    return sorted(found)


def _places(pattern: re.Pattern[str], text: str) -> list[re.Match[str]]:
    """Find a pattern. Of a reply that loops, the first and the last places are enough."""
    found = list(pattern.finditer(text))
    return (
        found if len(found) <= 2 * _PLACES_AT_EACH_END else found[:_PLACES_AT_EACH_END] + found[-_PLACES_AT_EACH_END:]
    )


def letters_from(text: str, position: int, options: Options, announced: bool = True) -> Letters | None:
    """Read the choice that follows a place: on its line, or as a list of lines."""
    following = text[position : position + LIST_WINDOW].lstrip(" \n")
    choice = options.choice_at(following, 0, announced)
    if choice and (len(choice.letters) != 1 or "\n" not in following):
        return choice.letters
    starts_a_line = not position or "\n" in text[position : position + 3]
    if choice and not starts_a_line and not options.multi_select:
        return choice.letters
    if choice and not starts_a_line and re.search(r"\w", following[choice.end :].partition("\n")[0]):
        following = following.partition("\n\n")[0]  # after a sentence, a new paragraph is no further entry
    listed = listed_from(following, options, announced)
    is_a_list = starts_a_line and is_a_walk(entries_in(following.split("\n")[:60], options), options)
    if listed is None and choice and not (is_a_list and following[choice.end : choice.end + 2].strip(".") != "\n\n"):
        return choice.letters
    return listed if choice or starts_a_line else None


def _fields(text: str, options: Options) -> Iterator[Statement]:
    for found in _places(_FIELD, text):
        content = (found["tag"] or found["box"] or "").strip()
        letters = letters_from(content, 0, options, announced=not found["box"])
        if letters is not None and not _NOT_ITS_OWN.search(clause_before(text, found.start())):
            lead = sentence_before(text, found.start())
            firmness = Firmness.ASIDE if is_conditional(lead) and "would" in lead else Firmness.FIELD
            yield Statement(found.start(), firmness, letters, is_a_part=True, is_final=bool(_IS_FINAL.search(lead)))


def _stated(text: str, found: re.Match[str], letters: Letters | None, firmness: Firmness) -> Iterator[Statement]:
    """Weigh a choice by the words that lead up to it."""
    clause = clause_before(text, found.start())
    if letters is None or denies(clause + found[0]) or _NOT_ITS_OWN.search(clause):
        return
    is_final = bool(_IS_FINAL.search(clause[-20:] + found[0]))
    lead = sentence_before(text, found.start())
    adds_another_case = _ONLY_IF.match(lead) and is_conditional(lead) and found.start() > len(lead)
    since_its_turn = lead.rpartition(", so ")[2]
    if adds_another_case or (_DRAFT.search(since_its_turn) and not is_final):
        return
    if is_conditional(lead) or is_set_apart(lead) or (_AT_FIRST.search(since_its_turn) and not is_final):
        firmness = Firmness.ASIDE
    yield Statement(found.start(), firmness, letters, is_final=is_final)


def _closes(text: str, choice: Choice | None) -> Letters | None:
    return choice.letters if choice and _CLOSES_ITS_SENTENCE.match(text, choice.end) else None


def _announced(text: str, options: Options) -> Iterator[Statement]:
    for found in _places(_ANNOUNCES, text):
        is_label = found["sign"] is not None or found["links"] is None
        if is_label or found["links"]:
            # The links may have taken the first word of an option's text, or a letter that is also a word.
            last_word = text.rfind(" ", found.start(), found.end())
            letters = letters_from(text, _after_links(text, found.end()), options)
            if letters is None and not is_label and last_word > 0:
                letters = _closes(text, options.choice_at(text, last_word))
        else:  # "Answer B leaves gaps" chooses nothing
            letters = _closes(text, options.choice_at(text, found.end()))
        has_its_own_line = is_label and len(sentence_before(text, found.start()).split()) <= 3
        yield from _stated(text, found, letters, Firmness.LABEL if has_its_own_line else Firmness.SENTENCE)
    for found in _places(_DESCRIBES, text):
        yield from _stated(text, found, letters_from(text, found.end(), options), Firmness.ASIDE)


def _after_links(text: str, position: int) -> int:
    """Pass over words such as "both" and "la" that stand right before a letter."""
    links = re.compile(rf"(?:{_LINKS}| {WORDS.answer}){{1,2}}(?= \(?[A-Z]\b)").match(text, position)
    return links.end() if links else position


def _picked(text: str, options: Options) -> Iterator[Statement]:
    for found in _places(_PICKS, text):
        if found["closing"] is None:
            letters = letters_from(text, found.end(), options, announced=False)
        elif re.compile(r" ?(?:(?i:option|choice) )?\(?[A-Z]\b").match(text, found.end()):
            choice = options.choice_at(text, found.end())
            is_an_entry = not found[0] and choice and text[choice.end : choice.end + 99].strip(" .\n")
            letters = None if is_an_entry else _closes(text, choice)
        else:
            continue
        yield from _stated(text, found, letters, Firmness.SENTENCE)


def _endorsed(text: str, options: Options) -> Iterator[Statement]:
    for found in _places(_ENDORSES, text):
        lead = text[max(0, found.start() - 200) : found.start()].rpartition("\n")[2]
        if (subject := _subject_of(lead, options)) is None or sentence_after(text, found.end()).endswith("?"):
            continue
        start, letters = subject
        clause = clause_before(lead, start)
        if not denies(clause) and not _NOT_ITS_OWN.search(clause):
            is_aside = found["limited"] or is_conditional(sentence_before(lead, start))
            yield Statement(found.start(), Firmness.ASIDE if is_aside else Firmness.SENTENCE, letters, is_a_part=True)


def _subject_of(lead: str, options: Options) -> tuple[int, Letters] | None:
    """Find the options with which some words end, from the start of a clause, so that "Vitamin C" is none."""
    for start in _STARTS_A_SUBJECT.finditer(lead):
        choice = options.choice_at(lead, start.end())
        if choice and re.fullmatch(r"(?: ?\([^()]*\))?,?", lead[choice.end :]):
            return start.end(), choice.letters
    return None
