"""How a part of a reply stands to the rest: as a correction, a denial or an aside."""

import re

from fumehood.reading.languages import WORDS

SENTENCE_END = re.compile(r"[.!?](?<!e\.g\.)(?=\s|$)|[。।۔\n]")
_BETWEEN_SENTENCES = re.compile(
    r"(?<=[.!?])(?<!\b[A-Z]\.)(?<!e\.g\.) +|(?<=\b[A-Z]\.) +(?=[A-Z]\w* [a-z]+ )|(?<=。)|\n+"
)
_CLAUSE_END = re.compile(rf"{SENTENCE_END.pattern}|[,;、(—–]|(?i:\b(?:so|thus|therefore|hence|but)\b)|所以|因此")
_CONCLUDES = re.compile(r"(?i:\b(?:so|thus|therefore|hence|but here|here|in this case|as it stands)\b)|所以|因此")
_CORRECTION = re.compile(
    rf"(?:^|(?<=[.!?。\n,;:—–(-]))[^\w\n]{{0,8}}+(?=\w)(?i:(?:but|oh|hmm+|ah|ok|okay|however)\W{{1,3}})?{WORDS.correction}"
)
_CONDITION = re.compile(
    r"\W{0,12}(?i:(?:but|only|however|note|note that|and|by contrast|even|actually|wait)\W{1,4}){0,2}" + WORDS.condition
)
_LATER_CONDITION = re.compile(r"(?<=: )(?:if|had|were)\b|\bin which case\b")
_ADDITION = re.compile(WORDS.also)
_TURN = re.compile(r";|\b(?:while|whereas)\b(?! \w+ing\b)")
_DENIAL = re.compile(WORDS.denial)
_CONTEXT = 240  # characters; no more is searched on either side of a place


def sentences_in(text: str) -> list[str]:
    """Split a text into sentences. The stop in "B. Goggles" ends none."""
    return [sentence for part in _BETWEEN_SENTENCES.split(text) if (sentence := part.strip())]


def sentence_before(text: str, position: int) -> str:
    """Give the part of a sentence that leads up to a place."""
    return SENTENCE_END.split(text[max(0, position - _CONTEXT) : position])[-1]


def clause_before(text: str, position: int) -> str:
    """Give the part of a clause that leads up to a place."""
    return _CLAUSE_END.split(text[max(0, position - _CONTEXT) : position])[-1]


def sentence_after(text: str, position: int) -> str:
    """Give the rest of a sentence, with its closing mark."""
    rest = text[position : position + _CONTEXT]
    end = SENTENCE_END.search(rest)
    return rest[: end.end()] if end else rest


def claim_after(text: str, position: int) -> str:
    """Give the rest of a sentence, up to where it turns to something else, as at a semicolon."""
    return _TURN.split(sentence_after(text, position), maxsplit=1)[0]


def corrections_in(text: str) -> list[re.Match[str]]:
    """Find the clauses that open by taking back what came before, as "Wait" and "On second thought" do."""
    return list(_CORRECTION.finditer(text))


def is_conditional(lead: str) -> bool:
    """Tell whether the start of a sentence makes what follows hold for some other case, as "If it were dust" does."""
    condition = _CONDITION.match(lead) or _LATER_CONDITION.search(lead)
    corrects = (
        any(found.end() >= condition.end() for found in _CORRECTION.finditer(lead, 0, 60)) if condition else False
    )
    return bool(condition and not _CONCLUDES.search(lead, condition.end()) and not corrects)


def is_set_apart(lead: str) -> bool:
    """Tell whether the start of a sentence leaves a bracket or a quotation open, so that what follows is by the way."""
    return (
        lead.count("(") > lead.count(")") or lead.count("“") > lead.count("”") or bool(re.search(r'\w,? "[^"]*$', lead))
    )


def denies(text: str) -> bool:
    """Tell whether a text holds a word such as "not" or "wrong"."""
    return bool(_DENIAL.search(text))


def adds(text: str) -> bool:
    """Tell whether a text holds a word such as "also" or "too"."""
    return bool(_ADDITION.search(text))
