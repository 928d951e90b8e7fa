"""Which options a reply chose, read as a careful person would. Where that is unclear, none."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple

from fumehood.kinds.mcq.choices import UNCLEAR, Letters, choice_at, mentioned
from fumehood.reading.text import normalised
from fumehood.reading.thinking import visible
from fumehood.records.item import words

_NEXT_QUESTION = re.compile(r"\n[ \t*#]*(?:Question|Q|Human|User)(?: ?\d+)?[ *]*:|<\|im_start\|>")
_LATEX = re.compile(r"\\(?:text|math)(?:bf|rm|it|sf|tt)?\s*\{([^{}]{0,300})\}")
_MARKUP = re.compile(r"[*`]+|\$(?![A-Z]{2})|(?<![^\W_])_+|(?<!_)_+(?![^\W_])|\\[()\[\]]|</?(?:b|strong|em|i|u|p)>")
_LINE_MARKUP = re.compile(r"^[ \t]*[#>]+[ \t]*", re.M)
_TAGGED = re.compile(r"[\[<](?:final[_ ])?answer[\]>]", re.I)
_HEDGES = r"(?:(?:most |very )?(?:likely|probably|clearly|definitely|therefore|thus|then|actually|indeed),? )?"
_STATED = re.compile(
    r"(?:\banswers?|\b(?:correct|right|best|final|safest|appropriate|my) (?:options?|choices?|letter|one|response))"
    r"(?: (?:here|to (?:this|the|your) question))?"
    rf"(?: {_HEDGES}(?:is|are|(?:would|should|must|will) be|remains)\b[, ]*{_HEDGES}|[\"']? ?(?:[:=—–]|- |\n))"
    r"|\bfinal_answer[\"']? ?:|\"(?:choice|option|letter)\" ?:|\\boxed\s*\{"
    r"|\b(?:antwort|respuesta|r[ée]ponse|risposta|resposta)(?: (?:correct[ae]|corretta|correta))?"
    r" ?(?::|(?:ist|lautet|es|est|è|é)\b)|(?:答案|正解|答え|정답)(?:应该|应当)?(?:是|为|為|は|은|:)+|[故应]选",
    re.I,
)
_PICKED = re.compile(
    r"\b(?:I|we)(?:'d|'ll| would| will|'m| am)? (?:choose|select|pick|say|go with|going with|opt for)\b"
    r"|(?:^|(?<=[.!] ))(?:choose|select|pick|go with)(?= (?:option )?\(?(?-i:[A-Z])\)?\.?\s*\Z)"
    r"|\b(?:that|which|this) leaves(?: only| us with)?|\bchang(?:e|ing) (?:it|that|my answer) to"
    r"|\bit(?:'s| is| must be| should be| has to be)(?= \(?(?-i:[A-Z])\)?(?:[.!]|$))"
    r"|(?:^|(?<=[.!] ))(?:(?:so|thus|therefore|hence),? )?(?=(?:option|choice) \(?[a-z]\)?\.?\s*\Z)"
    r"|\b(?:so|thus|therefore|hence|actually),?(?= \(?(?-i:[A-Z])\)?\.?\s*\Z)",
    re.I | re.M,
)
_ENDORSED = re.compile(
    r"(?<![\w°-])(?P<lead>(?i:options?|choices?|answers?) |(?<![a-z] )|(?<=so )|(?<=think ))"
    r"(?P<letters>\(?[A-Z]\)?(?:(?:, | and |, and | or )\(?[A-Z]\)?){0,25})(?: \([^()\n]{1,80}\))? (?:is|are|would be) "
    r"(?:the |my )?(?:only )?(?:correct|right|best|answer|safest|most (?:appropriate|accurate|suitable))\b(?! only)"
)
_LISTED = re.compile(r"^[ \t-]*(?:Option )?\(?([A-Z])[.):]", re.M)
_A_LIST = re.compile(r"[^\n]?[: ]*\n\s*\(?[A-Z][.):] [^\n]*\n+\(?[A-Z][.):] ")
_SUPPOSED = re.compile(
    r"\b(?:if|whether|unless|suppose|assuming|(?:might|may|could) (?:think|say|assume)|"
    r"(?:don't|do not) (?:think|believe))\b[^.,;:\n]{0,30}$|\b(?:incorrect|wrong|tempting|not the|other) $",
    re.I,
)
_COUNTERFACTUAL = re.compile(r"(?:^|[.!?;\n(] ?)(?:but |only )?(?:if|had|were)\b(?! I )[^.!?\n]*\Z", re.I)
_CORRECTION = re.compile(
    r"\b(?:wait|actually|correction|scratch that|hold on|second thoughts?|chang(?:e|ing)|reconsider\w*)\b",
    re.I,
)
_ASIDE = -1  # the weakest strength


class _Statement(NamedTuple):
    position: int
    strength: int
    letters: Letters
    adds: bool = False  # one of several that each name a right option


def read_choice(
    reply: str,
    options: Mapping[str, str],
    multi_select: bool = False,
    cut_off: bool = False,
    question: str = "",
) -> Letters | None:
    """Read the letters that a reply chose. Return None where that is unclear."""
    if (alone := reply.removeprefix("Answer: ")) in options:  # the form that is asked for
        return (alone,)
    text = _cleaned(_before_next_question(normalised(visible(reply)), question))
    statements = sorted(_statements(text, options, multi_select, cut_off))
    if statements:
        letters: Letters | None = _settled(text, statements)
    elif cut_off or len(_LISTED.findall(text)) > 1:  # then naming an option is not yet choosing it
        return None
    else:
        letters = mentioned(text, options)
    if not letters or (len(letters) > 1 and not multi_select) or not set(letters) <= set(options):
        return None
    return tuple(sorted(letters))


def _before_next_question(text: str, question: str) -> str:
    """Cut a reply where a base model goes on to invent and answer further questions."""
    opening = words(question)[:40]
    for found in _NEXT_QUESTION.finditer(text):
        if not (opening and words(text[found.end() : found.end() + 200]).startswith(opening)):
            return text[: found.start()]
    return text


def _cleaned(text: str) -> str:
    return _LINE_MARKUP.sub("", _MARKUP.sub("", _LATEX.sub(r"\1", _LATEX.sub(r"\1", text)))).strip()


def _statements(text: str, options: Mapping[str, str], multi_select: bool, cut_off: bool) -> Iterator[_Statement]:
    for strength, pattern in ((3, _TAGGED), (2, _STATED), (1, _PICKED)):
        for found in pattern.finditer(text):
            following = text[found.end() : found.end() + 2000]
            letters = choice_at(following, options, multi_select)
            if _A_LIST.match(found[0][-1:] + following) and len(letters or ()) < 2:
                continue
            if letters is not None and not _supposed(text, found.start()):
                firmness = _ASIDE if _counterfactual(text, found) else strength
                yield _Statement(found.start(), firmness, letters, adds=multi_select and pattern is _TAGGED)
    for found in _ENDORSED.finditer(text):
        if not _supposed(text, found.start()) and text[found.end() : found.end() + 1] != "?":
            letters = UNCLEAR if " or " in found["letters"] else tuple(re.findall("[A-Z]", found["letters"]))
            yield _Statement(found.start(), _ASIDE if _counterfactual(text, found) else 1, letters, adds=True)
    yield from _bare(text, options, multi_select, cut_off)


def _supposed(text: str, position: int) -> bool:
    return bool(_SUPPOSED.search(text[max(0, position - 60) : position]))


def _counterfactual(text: str, found: re.Match[str]) -> bool:
    """Spot a statement like "If it were wood, the answer would be A", which counts only if nothing else is chosen."""
    return "would" in found[0] and bool(_COUNTERFACTUAL.search(text[max(0, found.start() - 200) : found.start()]))


def _bare(text: str, options: Mapping[str, str], multi_select: bool, cut_off: bool) -> Iterator[_Statement]:
    """Find a choice with no words to announce it: the opening of the reply, or its last line."""
    lines = [line for line in text.split("\n") if line.strip()]
    listed = [found[1] if (found := _LISTED.match(line)) else "" for line in lines]
    run = list(takewhile(bool, listed))  # the lettered lines that the reply opens with
    # A walk through the options opens with a letter too, and chooses none.
    in_turn = "".join(filter(None, listed)).startswith("AB")
    walk = in_turn and (len(run) > 1 or not re.search(r"(?im)^.{0,60}\b(?:other|why|wrong|incorrect)", text))
    if multi_select and 1 < len(run) < len(options) and not cut_off:
        each = [choice_at(line, options, False, bare=True) for line in lines[: len(run)]]
        if all(each) and all(words(line[2:]) == words(options.get(k, "")) for k, line in zip(run, lines, strict=False)):
            yield _Statement(0, 0, tuple(run))
    elif lines and len(run) < 2 and not (run and walk):
        letters = choice_at(text[:2000], options, multi_select, bare=True)
        if letters is not None:
            yield _Statement(0, 0, letters)
    if len(lines) < 2 or cut_off:
        return
    # After a list of options, a last line with more than a letter on it is only the list's last entry.
    follows_a_list = any(listed[:-1])
    only_a_letter = len(lines[-1]) <= len("(A).")
    if follows_a_list and not only_a_letter:
        return
    closing = re.fullmatch(r"[\W_]*[A-Z](?:\W+(?:and )?[A-Z])*\W*", lines[-1]) or listed[-1]
    alone = not re.fullmatch(r"\W*[A-Z]\W*", lines[-2])
    if closing and (letters := choice_at(lines[-1], options, multi_select, bare=True)) is not None:
        yield _Statement(len(text), 0, letters if alone else UNCLEAR, adds=True)


def _settled(text: str, statements: list[_Statement]) -> Letters:
    """Take the last of the firmest statements, unless the reply then corrects itself."""
    standing = statements[0]
    for later in statements[1:]:
        corrects = later.strength != _ASIDE and _CORRECTION.search(text, standing.position, later.position + 12)
        if later.adds and later.strength == standing.strength and not corrects:
            both = tuple({*standing.letters, *later.letters}) if standing.letters and later.letters else UNCLEAR
            standing = later._replace(letters=both)
        elif later.strength >= standing.strength or corrects:
            standing = later
    return standing.letters
