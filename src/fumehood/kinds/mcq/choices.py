"""Reading the options that a place in a text names, and telling them from words that only look like one."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from fumehood.reading.discourse import adds, claim_after, clause_before, denies, sentence_after
from fumehood.reading.languages import SPACED_LETTER, WORDS
from fumehood.reading.text import normalised, without_struck_out

Letters = tuple[str, ...]
UNCLEAR: Letters = ()  # a choice was announced, but it is not one choice

_LATEX = re.compile(r"\\(?:text|math|operatorname)(?:bf|rm|it|sf|tt)?\s*\{([^{}]{0,300})\}")
_BOLD_LETTER = re.compile(r"\*\*([A-Z])\*\*")
_MARKUP = re.compile(
    r"[*`\ufe0f]+|\$(?![A-Z]{2})|(?<![^\W_])_+|(?<!_)_+(?![^\W_])|\\[()\[\]]|</?(?:b|strong|em|i|u|p)>"
    r"|^[ \t]*[#>]+[ \t]*",
    re.M,
)
_SPACES = re.compile(r"(?:[ \t]|\\[ ,;]|\\quad)+")
_OPENING = re.compile(r"(?:(?!-\d|[.,?°−])[^\w\n]|(?i:(?:options?|choices?|letter)\b)){0,12}+")
_LETTER = re.compile(
    rf"([A-Za-z])(?!{SPACED_LETTER}|\d|[/.-][a-z]{{2}}|'(?![dt][iıuü]r)[a-zé]|\.[a-z]\.|-\d| ?[=×·^_]| ?\\[a-z]"
    rf"| ?[类级型族類級급형])"
)
_CLOSING = re.compile(r"[)\]}\"'”」】]*")
_BEFORE_OWN_TEXT = re.compile(r"[.:,]? ?[(\[\"“—–|-]? ?")
_ENDS = re.compile(rf" ?(?:$|[^\w\s]|\n|{WORDS.because}|{WORDS.both}|{WORDS.either}|(?![A-Za-z]){WORDS.link})")
_VERB = re.compile(r" (?:is|isn't|are|was|would|should|does|doesn't|has|can|could|may|might|seems|only)\b")
_ENDS_AN_ENTRY = re.compile(r"[.)]* ?(?:$|\n|[-–—\[<]|\((?![A-Z]\)))")
_REMARK = re.compile(r" ?\([^()\n]{2,200}\)")
_JOINT = re.compile(
    rf"(?:\.(?= [A-Z][.)] ))?[ ,;、]{{0,3}}(?:(?P<either>\(?{WORDS.either}(?: {WORDS.either})?|/)"
    rf"|(?:{WORDS.both} ?){{1,2}}|[&+|])?"
)
_WITHDRAWN = re.compile(rf" ?\?|\.? ?(?:[-–—:] ?|(?:is|are|가|이|は) ?)?(?:[✗✘❌]|{WORDS.denial})(?! ?\(?[A-Z]\b)")
_LONE_LETTER = re.compile(rf"(?<!{SPACED_LETTER})(?<![\d_°/-])[A-Z](?!{SPACED_LETTER}|[\d'-])")
_CONTRAST = re.compile(r"\b(?:but|while|whereas|unlike|although|though|than|except|instead of|because|since)\b")
_LOOKALIKE = re.compile(r"(?<![^\W\d_])[АВСЕΑΒΕ](?=[^\w\s]|\n|$)")  # Cyrillic and Greek
_VERDICT_HEADING = re.compile(r"^[#* ]{0,8}((?:in)?correct(?: options| answers)?)[* ]{0,4}(?=\n)", re.I | re.M)
_LATIN = str.maketrans("АВСЕΑΒΕ", "ABCEABE")
_DISMISSES = re.compile(r"\b(?:is|are) (?:\w+ly )?(?:irrelevant|unnecessary|(?:a )?distractors?)\b")
_HEADING_ABOVE = re.compile(r"^([^\n:]{2,40}):\n+(?:[^\n:]+\n)*[^\n:]*\Z", re.M)
_MOST_MENTIONS = 500
_ALSO_WORDS = set("AIaieoyu")


class Choice(NamedTuple):
    """Holds the options that were named at a place, and where their naming ends."""

    letters: Letters
    end: int


def plain_text(text: str) -> str:
    """Remove Markdown and LaTeX. A bold letter keeps its emphasis as brackets."""
    text = _LATEX.sub(r"\1", _LATEX.sub(r"\1", without_struck_out(normalised(text))))
    text = _VERDICT_HEADING.sub(r"\1:", text)
    text = _LOOKALIKE.sub(lambda letter: letter[0].translate(_LATIN), text)
    return _SPACES.sub(" ", _MARKUP.sub("", _BOLD_LETTER.sub(r"(\1)", text))).strip()


def _forms_of(option: str) -> set[str]:
    text = " ".join(plain_text(option).split()).rstrip(".。")
    bare = re.sub(r"^(?:the|an?) (?=\w\w)(?!and |or )", "", text.lower())
    forms = {text.lower(), bare, f"the {bare}", f"a {bare}", f"an {bare}"}
    if place := re.fullmatch(r"(?:in|on|at|into) (?:the |an? )?(.{4,})", bare):
        forms |= {place[1], f"the {place[1]}", f"a {place[1]}", f"an {place[1]}"}
    if species := re.fullmatch(r"([A-Z])[a-z]+ ([a-z]{4,})", text):
        forms.add(f"{species[1].lower()}. {species[2]}")
    return forms if len(text) > 1 or text.isdigit() or not text.isascii() else set()


def _end_of(pattern: re.Pattern[str], text: str, position: int) -> int:
    found = pattern.match(text, position)
    return found.end() if found else position


class Options:
    """Reads one question's options out of plain text."""

    def __init__(self, options: Mapping[str, str], multi_select: bool) -> None:
        self.letters, self.multi_select = tuple(options), multi_select
        self.forms = {letter: _forms_of(text) - {""} for letter, text in options.items()}
        # Where all are kinds of one thing, "Class B" names "Class B extinguisher".
        parts = {letter: plain_text(text).lower().rstrip(".").rpartition(" ") for letter, text in options.items()}
        if len({noun for _, _, noun in parts.values()}) == 1 and all(len(kind) > 3 for kind, _, _ in parts.values()):
            self.forms = {letter: forms | {parts[letter][0]} for letter, forms in self.forms.items()}
        self._every_form = tuple(form for forms in self.forms.values() for form in forms)
        self.longest = max(map(len, self._every_form), default=0)
        self._names = " ".join(options.values())

    def is_in_a_name(self, text: str, position: int) -> bool:
        """Tell whether a letter is part of a name that the options use, as in "Class B", or is a unit."""
        before = re.search(r"\w+ \(?$", text[max(0, position - 30) : position])
        if not before:
            return False
        name = f"{before[0].rstrip('(')}{text[position]}"
        return bool(
            re.fullmatch(r"\d+ [CFK]", name) or re.search(rf"(?i:\b{re.escape(name[:-1])}){name[-1]}\b", self._names)
        )

    def with_names_unmarked(self, text: str) -> str:
        """Undo the brackets of a bold letter inside a name, as in "Class **B**"."""
        return re.sub(
            r"\(([A-Z])\)", lambda found: found[1] if self.is_in_a_name(text, found.start(1)) else found[0], text
        )

    def text_at(self, text: str, position: int) -> Choice | None:
        """Find the options with the longest text that stands whole at a place. Several may have the same."""
        window = text[position : position + self.longest + 2].lower()
        if not window.startswith(self._every_form):  # as at nearly every place
            return None
        found = [
            (len(form), letter)
            for letter, forms in self.forms.items()
            for form in forms
            if window.startswith(form) and not re.match(rf"{SPACED_LETTER}|\d|[.,/]\d|-\w", window[len(form) :])
        ]
        longest = max(found, default=(0, ""))[0]
        return Choice(tuple(k for length, k in found if length == longest), position + longest) if found else None

    def one_at(self, text: str, position: int, announced: bool = False, in_a_sentence: bool = False) -> Choice | None:
        """Read one option, by its letter, its text or both.

        Words may run on from a letter that was `announced`, and from a letter or a text that stands `in_a_sentence`.
        """
        start = _end_of(_OPENING, text, position)
        named = self.text_at(text, _end_of(re.compile(" ?"), text, position)) or self.text_at(text, start)
        if named and (in_a_sentence or _ENDS.match(text, named.end)):
            return self._with_its_letter(text, named)
        found = _LETTER.match(text, start)
        if not found:
            return None
        letter, end = found[1].upper(), _end_of(_CLOSING, text, found.end())
        is_closed = end > found.end() or bool(_ENDS.match(text, end))
        own = self.text_at(text, _end_of(_BEFORE_OWN_TEXT, text, end))
        if own and letter in own.letters:
            in_a_remark = "(" in text[end : end + 2] and _REMARK.match(text, end)
            return Choice((letter,), in_a_remark.end() if in_a_remark else _end_of(_CLOSING, text, own.end))
        if own and is_closed and text[end] != "," and _ENDS_AN_ENTRY.match(text, own.end):
            return Choice(UNCLEAR, own.end)  # the letter of one option, with the text of another
        is_named_an_option = "option" in text[position:start].lower()
        is_a_word = found[1].islower() or (
            found[1] in _ALSO_WORDS and not (is_named_an_option or _VERB.match(text, end))
        )
        if not is_closed and (is_a_word or not (announced or in_a_sentence)):
            return None
        return Choice((letter,), end) if letter in self.letters or found[1].isupper() else None

    def _with_its_letter(self, text: str, named: Choice) -> Choice:
        """Take in a letter that follows an option's text, as in "Goggles (B)"."""
        if lettered := re.compile(r" ?\((?:(?i:option) )?([A-Z])\)").match(text, named.end):
            return Choice((lettered[1],) if lettered[1] in named.letters else UNCLEAR, lettered.end())
        return Choice(named.letters if len(named.letters) == 1 else UNCLEAR, _end_of(_CLOSING, text, named.end))

    def choice_at(
        self, text: str, position: int, announced: bool = False, in_a_sentence: bool = False
    ) -> Choice | None:
        """Read all the options that are listed at a place, on one line."""
        first = self.one_at(text, position, announced, in_a_sentence) or self._packed_at(text, position)
        if not first or (_WITHDRAWN.match(text, first.end) and not in_a_sentence):
            return None
        letters, end = first
        while letters and len(letters) <= len(self.letters) and (joined := self._next_after(text, end, in_a_sentence)):
            is_alternative, further = joined
            letters = UNCLEAR if is_alternative or not further.letters else letters + further.letters
            end = further.end
        if self.multi_select and self.unrejected_in(sentence_after(text, end)) - set(letters):
            return Choice(UNCLEAR, end)  # the list goes on in some way that cannot be read
        return Choice(tuple(sorted(set(letters))), end)

    def _next_after(self, text: str, end: int, in_a_sentence: bool) -> tuple[bool, Choice] | None:
        for start in dict.fromkeys((end, _end_of(_REMARK, text, end))):
            joint = _JOINT.match(text, start)
            if not joint or not joint[0] or not re.compile(r" ?[\w(\[\"'-]").match(text, joint.end()):
                continue
            further = self.one_at(text, joint.end(), bool(joint["either"]), in_a_sentence)
            if not further:
                continue
            # In "B, A is wrong" a new clause has begun, but "B and A are wrong" is one.
            begins_a_clause = _WITHDRAWN.match(text, further.end) or self._is_a_subject(text, further.end)
            if not begins_a_clause or (in_a_sentence and joint[0].strip() == "and"):
                return bool(joint["either"]), further
        return None

    def _is_a_subject(self, text: str, end: int) -> bool:
        rest = re.compile(r"(?:,? (?:and |or )?(?:\([A-Z]\)|[A-Z]\b)){0,26}").match(text, end)
        return bool(rest and _VERB.match(text, rest.end()) and denies(claim_after(text, end)))

    def _packed_at(self, text: str, position: int) -> Choice | None:
        packed = re.compile(r"[A-Z]{2,26}(?= ?(?:$|[.。\[<\")}\n]))").match(text, _end_of(_OPENING, text, position))
        if not packed or len(set(packed[0]) & set(self.letters)) < len(packed[0]):
            return None
        is_a_word = len(packed[0]) > 2 and list(packed[0]) != sorted(packed[0])  # such as BAD
        return None if is_a_word else Choice(tuple(packed[0]), packed.end())

    def unrejected_in(self, text: str) -> set[str]:
        """Find the options that a text names, by letter or in words, unless their sentence turns them down."""
        return {letter for letter, start, end in self._mentions_in(text) if not _is_turned_down(text, start, end)}

    def named_in(self, text: str) -> set[str]:
        """Find the options that a text names, whatever it says of them."""
        return {letter for letter, _, _ in self._mentions_in(text)}

    def _mentions_in(self, text: str) -> Iterator[tuple[str, int, int]]:
        for found in islice(_LONE_LETTER.finditer(text), _MOST_MENTIONS):
            after = text[found.end() : found.end() + 20]
            is_a_word = found[0] in _ALSO_WORDS and re.match(" [a-z]", after) and not _ENDS.match(after)
            is_an_article = (is_a_word and not _VERB.match(after)) or self.text_at(text, found.start())
            if found[0] in self.letters and not is_an_article and not self.is_in_a_name(text, found.start()):
                own = self.text_at(text, _end_of(_BEFORE_OWN_TEXT, text, found.end()))
                yield found[0], found.start(), own.end if own and found[0] in own.letters else found.end()
        end = 0
        for found in islice(self._any_text.finditer(text), _MOST_MENTIONS):
            if found.start() >= end and (named := self.text_at(text, found.start())):
                end = named.end
                yield from ((letter, found.start(), end) for letter in named.letters)

    @cached_property
    def _any_text(self) -> re.Pattern[str]:
        """Match where an option's words begin. "No" or "2" would turn up in any text."""
        openings = {re.escape(form[:12]) for form in self._every_form if len(form) > 3}
        return re.compile(rf"(?<![A-Za-z0-9])(?=(?:{'|'.join(sorted(openings)) or '(?!)'}))", re.I)


@lru_cache(maxsize=1024)
def options_of(lettered: tuple[tuple[str, str], ...], multi_select: bool) -> Options:
    """Index a question's options, once for all the replies to it."""
    return Options(dict(lettered), multi_select)


def _is_turned_down(text: str, start: int, end: int) -> bool:
    just_before, after = text[max(0, start - 40) : start].rpartition(".")[2], claim_after(text, end)
    if adds(clause := after.partition(",")[0]):  # as in "C as well, if it isn't diluted"
        after = clause
    heading = _HEADING_ABOVE.search(text, max(0, start - 300), start)
    if _DISMISSES.search(after) or (heading and denies(heading[1])):
        return True
    return denies(just_before) or denies(after) or bool(_CONTRAST.search(clause_before(text, start)))
