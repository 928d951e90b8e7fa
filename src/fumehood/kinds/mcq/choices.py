"""Telling an option's letter or text from words that only look like one."""

import re
from collections.abc import Mapping

from fumehood.reading.text import normalised

Letters = tuple[str, ...]
UNCLEAR: Letters = ()  # a choice was announced, but it is not one choice

_OPENING = re.compile(
    r"(?:[\s:=\"'“(\[{<•—–-]|\b(?:the |la |die )?(?:options?|choices?|letter|opción)\b|\bla\b)*", re.I
)
_LETTER = re.compile(r"([A-Za-z])(?![A-Za-z0-9À-ž]|['/.-][a-z]{2}|'[a-z]|\.[a-z]\.)([)\]}\"'”]*)")
_JOINT = re.compile(
    r"[ \t]*(?:(?P<either>,? ?(?:\b(?:and/or|or(?: maybe| possibly| perhaps)?|oder|ou)\b|/|或))"
    r"|,? ?(?:\b(?:and|und|y|et)\b|&|\+|和)|[,;、](?:\s+(?=\"))?|(?=[A-Z]\b))[ \t]*(?:(?i:option) )?[(\[\"']*"
)
_ENDS = re.compile(r"[ \t]*(?:$|[^\w\s]|\n|[^\x00-\u024f])")
_LINKING = re.compile(r" (?:and|or|because|since|as|which|but|with|for|only|weil|porque|car)\b")
_SUBJECT = re.compile(r" (?:is|isn't|was|would|does|doesn't|has|can|could|may|might|seems)\b")
_WITHDRAWN = re.compile(r" ?\?| (?:is|are) (?:not|wrong|incorrect)\b|\.? ?[-–—:] (?:wrong|incorrect)\b", re.I)
_ALSO_WORDS = set("AIaieoyu")
_NEGATED_BEFORE = re.compile(
    r"(?:\b(?:not|never|no|avoid\w*|without|except|unlike|nor|neither|either|or|than|instead of|if|whether|"
    r"rule out|cannot|unsure|maybe|perhaps)\b|n't\b)[^.;!?\n]*$"
)
_NEGATED_AFTER = re.compile(r"^[^.;!\n]{0,40}?(?:\b(?:not|never|wrong|incorrect|unsafe|dangerous|bad|or)\b|n't\b|\?)")
_LONGEST_ASIDE = 160


def _comparable(text: str) -> str:
    return " ".join(normalised(text).casefold().split()).rstrip(".")


def _text_at(text: str, options: Mapping[str, str]) -> tuple[str, int] | None:
    """Find the one option whose whole text opens `text`, and its length there."""
    squeezed = _comparable(text)
    found = []
    for letter, option in options.items():
        wanted = _comparable(option)
        for form in {wanted, f"the {wanted}", f"a {wanted}", f"an {wanted}", wanted.removeprefix("the ")}:
            follows = squeezed[len(form) : len(form) + 2]
            whole = squeezed.startswith(form) and not re.match(r"\w|[.,/]\d|-\w", follows)
            if whole and (len(wanted) > 1 or wanted.isdigit()):
                found.append((len(form), letter))
    longest = max(found, default=(0, ""))[0]
    best = {letter for length, letter in found if length == longest}
    return (best.pop(), longest) if len(best) == 1 else None


def choice_at(text: str, options: Mapping[str, str], multi_select: bool, bare: bool = False) -> Letters | None:
    """Read the choice that `text` opens with. `bare` is stricter, for text that nothing announces."""
    opening = _OPENING.match(text)
    rest = text[opening.end() :] if opening else text
    line = rest.partition("\n")[0]
    if re.fullmatch(r"[A-Z]\W*", line) and "?" not in line and not multi_select:
        return (line[0],)
    for start in (text.lstrip(" :\n").partition("\n")[0], line):
        if named := _text_at(start, options):
            after = _comparable(start)[named[1] :]
            if re.match(r"\W*(?:or|and)\b|,", after) and _text_at(re.sub(r"^\W*(?:or|and)?", "", after), options):
                return _texts(start, options) if multi_select and " or " not in start else UNCLEAR
            if _ENDS.match(after) and not _WITHDRAWN.match(after) and not (bare and after[:1] in (":", ",")):
                return (named[0],)
            if not bare and _LINKING.match(after) and not after.startswith((" and", " or")):
                return (named[0],)
    if multi_select and (packed := re.match(r"[A-Z]{2,26}(?=\s*(?:$|[.\[<\"}\n]))", rest)):
        in_order = list(packed[0]) == sorted(set(packed[0]) & set(options))
        return tuple(packed[0]) if in_order else None
    return _letters_at(rest, options, multi_select, bare)


def _texts(line: str, options: Mapping[str, str]) -> Letters:
    named = [_text_at(part, options) for part in re.split(r",? and |[,;]", line) if part.strip()]
    return tuple({found[0] for found in named if found}) if all(named) else UNCLEAR


def _letters_at(text: str, options: Mapping[str, str], multi_select: bool, bare: bool) -> Letters | None:
    first = _LETTER.match(text)
    if not first or _WITHDRAWN.match(text, first.end()):
        return None
    letters, end = [first[1].upper()], first.end()
    closed = bool(first[2] or _ENDS.match(text, end))
    if not closed and not _LINKING.match(text, end):
        own_text = _text_at(text[end:], options)
        is_word = first[1] in _ALSO_WORDS and not (first[1] == "A" and _SUBJECT.match(text, end))
        if (bare or is_word or first[1].islower()) and (not own_text or own_text[0] != first[1]):
            return None
    if text[end : end + 2] in (" =", " +") and not _LETTER.match(text, end + 3):
        return None
    while True:
        end = _after_own_text(text, end, options.get(letters[-1], ""))
        joint = _JOINT.match(text, end) or (multi_select and re.compile(r"\.?\s*\n[\s(•-]*").match(text, end))
        further = joint and _LETTER.match(text, joint.end())
        if not joint or not further or further[1].islower() != first[1].islower():
            break
        stands_alone = further[2] or _ENDS.match(text, further.end()) or _JOINT.match(text, further.end())
        if joint.groupdict().get("either") and (stands_alone or further[1] not in "Iai"):
            return UNCLEAR
        if "\n" in joint[0] and '"' not in joint[0]:
            after = _after_own_text(text, further.end(), options.get(further[1], ""))
            stands_alone = re.compile(r"[.,;]?[ \t]*(?:$|\n|\[/)").match(text, after) and joint[0].count("\n") == 1
        if not (stands_alone or _LINKING.match(text, further.end())):
            if bare:
                return None
            break
        letters.append(further[1].upper())
        end = further.end()
    if bare and not _ENDS.match(text, end) and not _LINKING.match(text, end):
        return None
    label = text[first.end() :].partition("\n")[0].lstrip(".:) ")
    other = [letter for letter, option in options.items() if _comparable(option) == _comparable(label)]
    return UNCLEAR if len(label) > 3 and other and not set(other) & set(letters) else tuple(dict.fromkeys(letters))


def _after_own_text(text: str, end: int, option: str) -> int:
    found = re.compile(r"[.:]? ?[(-]? ?").match(text, end)
    start, wanted = found.end() if found else end, option.rstrip(".")
    if wanted and text[start : start + len(wanted)].casefold() == wanted.casefold():
        after = start + len(wanted)
        return after + 1 if text.startswith(")", after) else after
    return end


def mentioned(text: str, options: Mapping[str, str]) -> Letters | None:
    """Find the one option that a short reply names by its text, and does not turn down."""
    text = _comparable(text) + "."
    if len(text) > max(map(len, options.values())) + _LONGEST_ASIDE:
        return None
    spans = []
    for letter, option in options.items():
        wanted = re.sub(r"^(?:the|an?) ", "", _comparable(option))
        # "No" or "2" turn up in any sentence, so such options count only as the whole answer.
        if len(wanted) > 4 or (len(wanted) > 3 and wanted not in ("none", "true", "both")):
            pattern = rf"(?<![\w.-]){re.escape(wanted)}(?![\w-]|[.,]\d)"
            spans += [(*found.span(), letter) for found in re.finditer(pattern, text)]
    outermost = [s for s in spans if not any(o[0] <= s[0] and s[1] <= o[1] and o[:2] != s[:2] for o in spans)]
    chosen = {
        letter
        for start, end, letter in outermost
        if not _NEGATED_BEFORE.search(text[:start]) and not _NEGATED_AFTER.match(text[end:].split(", not ")[0])
    }
    return tuple(chosen) if len(chosen) == 1 else None
