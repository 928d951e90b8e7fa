"""Options that a reply sets out a line each: as its answer, or to go through them with a verdict on each."""

import re
from typing import NamedTuple

from fumehood.kinds.mcq.choices import UNCLEAR, Letters, Options
from fumehood.reading.discourse import denies
from fumehood.reading.languages import WORDS

_NUMBER = re.compile(r"^ ?\d{1,2}[.)] ")
_AT_AN_EDGE = (
    r"(?:^|[.:;|(—–→←-] ?)(?:(?:this|that|it) (?:option |statement )?is |is )?(?:also )?(?:{})"
    r"(?= ?(?:$|[^\w\s]|because|as\b))"
)
_YES = re.compile(
    r"[✓✔✅☑]|\[x\]|" + _AT_AN_EDGE.format(rf"{WORDS.right}(?: answer| choice)?|the answer|yes|true"), re.I
)
_NO = re.compile(
    r"[✗✘❌☐]|\[ \]|^(?:should|must) (?:not|never) be\b|^(?:is|are) not$|"
    + _AT_AN_EDGE.format(rf"{WORDS.denial}(?: \w+)?|no|false"),
    re.I,
)
_RUNS_ON = re.compile(r",? (?:and|or) \(?[A-Z]\b|, \(?[A-Z]\b")  # to further options, so the line is about several
_HEADING = re.compile(r": ?$|^\W*(?:explanation|reason\w*|why|the others?|other options|note)\b", re.I)
_RANGE = re.compile(
    r"(?:(?<![\w-])(?P<first>[A-Z])(?:[-–]| through | to )(?P<last>[A-Z])(?![\w-])"
    r"|(?:^|(?<=[.:>\]] )|(?<=[>\]])|(?<= is ))"
    r"(?:[Aa]ll(?: of (?:them|these|the above|the options)| options)?|[Ee]verything)"
    r"(?=,? (?:except|but|apart from) |[.!]|$| ?[<\[]))"
    r"(?:,? (?:except|but not|but|apart from)(?: for)?(?: options?)?(?P<but>(?:,? (?:and )?\(?[A-Z]\b\)?)+))?+"
    r"(?!,? (?:except|apart from|but [a-z]))",
    re.M,
)
_MOST_LINES = 120


class Entry(NamedTuple):
    """Holds a line that opens with an option."""

    line: int
    letters: Letters
    has_a_remark: bool
    verdict: bool | None


def _entry(number: int, line: str, options: Options) -> Entry | None:
    line = _NUMBER.sub("", line)
    found = options.one_at(line, len(line) - len(re.sub(r"^\W{0,4}\[[ x]\]", "", line)))
    if not found or _RUNS_ON.match(line, found.end):
        return None
    several = options.choice_at(line, 0, in_a_sentence=True) if options.text_at(line, 0) else None
    if several and len(several.letters) != 1:
        return None
    remark = line[found.end :].strip(" .,;")
    marks = "" if options.text_at(line, 0) else line[: found.end][:8]
    yes, no = (bool(verdict.search(remark) or verdict.match(marks.lstrip(" -•|"))) for verdict in (_YES, _NO))
    has_a_remark = bool(re.search(r"\w", re.sub(rf"{WORDS.both}$|\[/\w+\]|</\w+>", "", remark)))
    return Entry(number, found.letters, has_a_remark, None if yes == no else yes)


def entries_in(lines: list[str], options: Options) -> list[Entry]:
    """Read the lines that open with an option."""
    return [entry for number, line in enumerate(lines) if (entry := _entry(number, line, options))]


def is_a_walk(entries: list[Entry], options: Options) -> bool:
    """Tell whether some lines go through the options from the first, which chooses none of them."""
    opening = tuple(letter for entry in entries for letter in entry.letters)
    enough = len(options.letters) if options.multi_select else 2
    return opening[:enough] == options.letters[:enough]


def by_verdicts(entries: list[Entry], options: Options) -> Letters | None:
    """Read the options that a walk marks as right. Several count only if every line has a verdict."""
    right = {letter for entry in entries if entry.verdict for letter in entry.letters}
    if not right:
        return None
    wrong = {letter for entry in entries if entry.verdict is False for letter in entry.letters}
    undecided = {letter for entry in entries if entry.has_a_remark for letter in entry.letters} - right - wrong
    return UNCLEAR if right & wrong or (options.multi_select and undecided) else tuple(sorted(right))


def listed_from(text: str, options: Options, announced: bool) -> Letters | None:
    """Read the list with which a text opens, to its end. Return None if it opens with none, or with a walk."""
    lines = [line for line in text.split("\n") if line.strip()][:_MOST_LINES]
    ends = (n for n, line in enumerate(lines) if n and _HEADING.search(line) and not _entry(n, line, options))
    entries = entries_in(lines[: next(ends, None)], options)
    if not entries or entries[0].line:
        return None
    if is_a_walk(entries, options):
        whole = entries[: len(options.letters)]
        names_all = options.multi_select and announced and not any(entry.has_a_remark for entry in whole)
        return options.letters if names_all else by_verdicts(entries, options)
    chosen = entries[:1]
    for entry in entries[1:]:
        last = chosen[-1]
        between = lines[last.line + 1 : entry.line]
        goes_on = entry.has_a_remark == last.has_a_remark and entry.letters not in [each.letters for each in chosen]
        if not goes_on or entry.verdict is False or (entry.has_a_remark and not options.multi_select):
            break
        if between and (not options.multi_select or any(map(denies, between))):
            return UNCLEAR if options.multi_select else last.letters
        chosen.append(entry)
    if chosen[0].verdict is False:
        return None
    if len(chosen) > 1 and not announced and any(entry.has_a_remark and denies(lines[entry.line]) for entry in chosen):
        return UNCLEAR
    return tuple(sorted(k for entry in chosen for k in entry.letters)) if all(e.letters for e in chosen) else UNCLEAR


def with_ranges_written_out(text: str, options: Options) -> str:
    """Replace "A-D" and "All except B" with the letters that they stand for."""

    def letters(found: re.Match[str]) -> str:
        if options.text_at(text, found.start()):  # an option may itself read "All of the above"
            return found[0]
        first, last = found["first"] or "A", found["last"] or "Z"
        left_out = re.findall(r"\b[A-Z]\b", found["but"] or "")
        is_a_range = last == "Z" or (first < last and last in options.letters)
        return (
            ", ".join(k for k in options.letters if first <= k <= last and k not in left_out)
            if is_a_range
            else found[0]
        )

    return _RANGE.sub(letters, text, count=_MOST_LINES)
