"""What is left to read where a reply announces no choice: a labelled line, or a sentence that answers the question."""

import re
from collections.abc import Iterator

from fumehood.kinds.mcq.choices import Choice, Letters, Options
from fumehood.reading.discourse import clause_before, denies, sentences_in
from fumehood.records.item import words

ASKS_FOR_THE_WRONG_ONE = re.compile(r"\b(?:not|except|incorrect|false|wrong|(?<!at )least|never)\b", re.I)
_LABEL = re.compile(r"^[^\n:]{1,60}: ?", re.M)
_NO_ANSWER = re.compile(r"\b(?:options|choices|second|runner|class|type|grade|group|example|hint|note|unsafe)\b", re.I)
_ONLY_POINTING = {"this", "that", "the", "it", "statement", "is", "s", "still"}
# With these and the question's own, a sentence can say nothing of an option but that it answers the question.
_NEUTRAL = _ONLY_POINTING | {
    "a", "an", "these", "those", "its", "them", "they", "you", "your", "we", "i", "one", "ones", "thing", "things",
    "item", "items", "option", "options", "choice", "choices", "are", "be", "ll", "d", "should", "must", "need",
    "needs", "needed", "required", "essential", "will", "would", "want", "to", "in", "into", "at", "on", "under", "for",
    "of", "with", "as", "and", "both", "all", "only", "always", "just", "simply", "clearly", "here", "among", "given",
    "listed", "do", "use", "used", "wear", "worn", "put", "place", "placed", "keep", "kept", "store", "stored", "go",
    "goes", "choose", "pick", "select", "take", "work", "recommended", "appropriate", "proper", "correct", "right",
    "best", "safest", "standard", "good", "practice", "most", "likely", "closest", "least",
    "definitely", "certainly", "also", "too",
}  # fmt: skip
_WORD_START = re.compile(r"(?<![A-Za-z0-9.°-])(?=\S)")
_A_LETTER = re.compile(r"\(?\b(?:[B-HJ-Z]\b(?!')|A(?=[.,)]| (?:and|is)\b|$))")
_ENDS_THE_CLAIM = re.compile(r"[,;:(—–]| - |\b(?:because|since|so|which|rather than|instead of|as (?:it|they))\b")
_LEADS_TO_A_CHOICE = re.compile(
    r"\b(?:in|into|at|to|for|under|on|is|are|be|least|use|using|wear|wearing|need|go with)$", re.I
)
_SINGLES_OUT = re.compile(r"(?: \w+)? is (?:the one|the only|what you need)\b")
_OPENS_A_SUBJECT = re.compile(r"\W*(?:an?|a pair of|only)?\W*", re.I)
_TURNS = re.compile(r"\b(?:but|however|though|although|unless|if)\b(?! not\b| never\b)", re.I)
_DOUBTS = re.compile(
    r"\b(?:no|without|except|unlike|either|or|than|instead of|if|unless|whether|unsure|maybe|perhaps|unsafe|dangerous|"
    r"bad|draft|guess|poor|popular|common|hazardous|risky|mistake|tempt\w+|rejects?|excludes?|forget|"
    r"consider|might|may|could|think|say|believe|assume|people|next to|close to|"
    r"\w+(?<!'d)(?<!\bI)(?<!\b[Yy]ou) would(?! be\b))\b",
    re.I,
)
_SENTENCES_AT_EACH_END = 4
_BRIEF = 400  # characters, beyond the options' own
_STEM = 4  # letters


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


def mentioned(text: str, options: Options, question: str, in_bold: list[str]) -> Letters | None:
    """Read sentences such as "Broken glass goes in the glass box", if any other option is only turned down."""
    sentences = sentences_in(text)
    at_an_end = dict.fromkeys([*sentences[:_SENTENCES_AT_EACH_END], *sentences[-_SENTENCES_AT_EACH_END:]])
    asked = _Question(question, is_answered_briefly=len(text) <= options.longest + _BRIEF)
    if stressed := _stressed(in_bold, [*sentences[:1], *sentences[-1:]], options, asked):
        return stressed
    answers = {each: letters for each in at_an_end if (letters := asked.answered_by(each[:600], options))}
    chosen = {letter for letters in answers.values() for letter in letters}
    if not chosen:
        return None
    ends_on_a_letter = sentences[-1] in answers and _A_LETTER.search(sentences[-1], 1) and not options.multi_select
    return tuple(chosen) if options.unrejected_in(sentences[-1] if ends_on_a_letter else text) <= chosen else None


def _stressed(in_bold: list[str], sentences: list[str], options: Options, asked: "_Question") -> Letters | None:
    """Read the only option that a reply sets in bold, if one of these sentences asserts it."""
    found = {
        choice.letters: text
        for text in in_bold
        if (choice := options.choice_at(text, 0)) and not text[choice.end :].strip(" .")
    }
    if len(found) != 1 or options.multi_select or asked.is_negative:
        return None
    ((letters, text),) = found.items()
    own = next((each[:600] for each in sentences if (f"({text})" if len(text) == 1 else text) in each), "")
    is_an_article = re.search(r"\(A\) (?!is\b)[a-z]", own)
    return (
        letters if asked.is_asserted(own) and options.unrejected_in(own) == set(letters) and not is_an_article else None
    )


class _Question:
    """Tells whether a sentence gives an option in the place of a question's "which" or "what"."""

    def __init__(self, question: str, is_answered_briefly: bool) -> None:
        asking = [each for each in sentences_in(question) if each.endswith("?")] or [question]
        self._stems = {word[:_STEM] for word in words(question).split()}
        self.is_negative = bool(ASKS_FOR_THE_WRONG_ONE.search(asking[-1]))
        self._is_answered_briefly = is_answered_briefly

    def is_asserted(self, sentence: str) -> bool:
        """Tell whether a sentence states something, without a doubt, a denial or a turn."""
        return not (
            sentence.endswith(("?", ":")) or denies(sentence) or _TURNS.search(sentence) or self._doubts(sentence)
        )

    def _doubts(self, text: str) -> bool:
        return any(word.lower()[:_STEM] not in self._stems for word in _DOUBTS.findall(text))

    def answered_by(self, sentence: str, options: Options) -> Letters | None:
        if sentence.endswith(("?", " is", " are")) or not (first := next(_choices_in(sentence, options), None)):
            return None
        start, choice = first
        lead, rest = sentence[:start].rstrip("( "), sentence[choice.end :].lstrip(")")
        if _TURNS.search(rest) or self._doubts(lead):
            return None
        clause, predicate = clause_before(lead, len(lead)), _ENDS_THE_CLAIM.split(rest)[0]
        is_the_answer = self._is_echoed_by(f"{clause} {predicate}") or self._points_to(clause, predicate)
        return choice.letters if is_the_answer else None

    def _is_echoed_by(self, claim: str) -> bool:
        """Tell whether the words around an option only repeat the question, with its "not" if it has one."""
        said = words(claim).split()
        is_negative = bool(ASKS_FOR_THE_WRONG_ONE.search(claim)) or denies(claim)
        agrees = is_negative == self.is_negative or set(said) <= _ONLY_POINTING
        return bool(said) and agrees and all(word in _NEUTRAL or word[:_STEM] in self._stems for word in said)

    def _points_to(self, clause: str, predicate: str) -> bool:
        """Tell whether a brief reply singles an option out, or ends a clause on it: "It belongs in the glass box"."""
        if _SINGLES_OUT.match(predicate) and _OPENS_A_SUBJECT.fullmatch(clause) and self._is_answered_briefly:
            return not self.is_negative and self.is_asserted(predicate)
        is_plain = self._is_answered_briefly and not (self.is_negative or denies(clause) or words(predicate))
        return is_plain and bool(_LEADS_TO_A_CHOICE.search(clause))


def _choices_in(sentence: str, options: Options) -> Iterator[tuple[int, Choice]]:
    for start in (found.start() for found in _WORD_START.finditer(sentence)):
        named = options.text_at(sentence, start)
        is_common = named and sentence[start : named.end].lower() in ("no", "yes", "none", "both", "all")
        letter = _A_LETTER.match(sentence, start)
        by_letter = letter and not options.is_in_a_name(sentence, letter.end() - 1)
        by_text = named and named.end - start > 2 and not is_common
        if (by_letter or by_text) and (choice := options.choice_at(sentence, start, in_a_sentence=True)):
            yield start, choice
