"""A question's options and key, in the ways that quizzes write them."""

import re
from itertools import pairwise
from string import ascii_uppercase
from typing import Any

from fumehood.files.cells import OPTION_COLUMN, blank, filled, listed, plain, structured
from fumehood.kinds.rows import Readings, RowFields
from fumehood.records import Json

USUAL_NAMES = {
    "question": "question_text prompt stem query questions frage pregunta",
    "options": "choices alternatives answer_options answer_choices",
    "answer": "correct_answer correct correct_option correct_choice correct_letter correct_answers right_answer "
    "key answer_key solution gold target antwort lösung respuesta",
    "multi_select": "multiselect",
    "explanation": "rationale feedback reason",
    "category": "section",
    "subtype": "",
}
Letters = tuple[str, ...]
_GAP = r"(?:^|\\n|\s)"
_MARKS = (r"{}:\s*", r"\({}\)\s*", r"{}\)\s*", r"{}\.\s+")
_LETTER = re.compile(r"(?:option|choice|answer)?\s*[(\[]?([a-z])[)\].:]*", re.I)
_BETWEEN = re.compile(r"\s*(?:[,;&+|\n]|\band\b)\s*|(?<=\b\w)\s+(?=\w\b)")


def question_fields(row: Json, nested: bool) -> RowFields:
    """Gather a question's options, and read its key in every way that fits."""
    if "question" not in row:
        return RowFields(filled(row))
    canonical = isinstance(row.get("options"), dict)
    if blank(row.get("options")):
        row.pop("options", None)
    from_one = take_options(row)
    options, answer = row.get("options"), row.get("answer")
    if not options:
        raise ValueError("options: none were found, as a field, in columns or inside the question")
    plainly_lettered = canonical and isinstance(answer, str) and answer in options
    if plainly_lettered or blank(answer) or not isinstance(options, dict):
        return RowFields(filled(row))
    readings = key_readings(answer, options, from_one)
    if "letter" in readings and (canonical or nested):
        readings = {"letter": readings["letter"]}
    if not readings or (nested and len(set(readings.values())) > 1):
        raise ValueError(f"answer: {answer!r} does not name one of the options {', '.join(options)}")
    row["answer"] = next(iter(readings.values()))
    return RowFields(filled(row), Readings("answer", readings))


def split_options(text: str) -> tuple[str, dict[str, str]]:
    """Split a text into its question and the longest run of options A, B, … that follows it."""
    best: list[re.Match[str]] = []
    for gap, mark, alphabet in [
        (gap, mark, alphabet)
        for gap in (r"(?:^|\\n|\n)[ \t]*", _GAP, r"(?:^|\\n|[\s,.?;])")
        for mark in _MARKS
        for alphabet in (ascii_uppercase, ascii_uppercase.lower())
    ]:
        run: list[re.Match[str]] = []
        for letter in alphabet:
            found = re.compile(gap + mark.format(letter)).search(text, run[-1].end() if run else 0)
            if not found:
                break
            run.append(found)
        if len(run) > max(len(best), 1):
            # "Class A: …" in the question is not the first option; the last such mark before B is.
            best = [list(re.finditer(gap + mark.format(alphabet[0]), text[: run[1].start()]))[-1], *run[1:]]
    if not best:
        return text, {}
    # A full stop or a question mark before an option's letter belongs to the text that it ends.
    ends = [found.start() + 1 if text[found.start()] in ".?" else found.start() for found in best]
    texts = [text[found.end() : end] for found, end in zip(best, [*ends[1:], len(text)], strict=True)]
    options = [*map(_trimmed, texts[:-1]), texts[-1].strip()]
    return _trimmed(text[: ends[0]]), dict(zip(ascii_uppercase, options, strict=False))


def _trimmed(text: str) -> str:
    return text.strip().removesuffix("\\n").strip().rstrip(",;").strip()


def take_options(record: Json) -> bool:
    """Gather the options into `record["options"]`. True where their columns were numbered from 1."""
    if "options" in record:
        options = structured(record["options"])
        if isinstance(options, str):
            options = split_options(options)[1] or listed(options)
        if isinstance(options, list):
            options = dict(zip(ascii_uppercase, _unlettered(options), strict=False)) if len(options) <= 26 else options
        if isinstance(options, dict):
            options = {str(k).strip().upper(): str(v) if isinstance(v, bool) else v for k, v in options.items()}
            if len(options) == len(structured(record["options"])) or not isinstance(record["options"], dict):
                record["options"] = options
        return False
    columns = {name: found[1] or found[2] for name in record if (found := OPTION_COLUMN.fullmatch(plain(name)))}
    if len(columns) >= 2:
        names = sorted(columns, key=lambda name: columns[name].zfill(2))
        if len(set(columns.values())) < len(columns):
            raise ValueError(f"two of the columns {', '.join(names)} name the same option")
        cells = [record.pop(name) for name in names]
        for name, (cell, following) in zip(names, pairwise(cells), strict=False):
            if blank(cell) and not blank(following):
                raise ValueError(f"column {name}: empty, though a later option is filled")
        numbered = columns[names[0]].isdigit()
        letters = ascii_uppercase if numbered else [columns[name].upper() for name in names]
        record["options"] = {letter: cell for letter, cell in zip(letters, cells, strict=False) if not blank(cell)}
        return columns[names[0]] == "1"
    if isinstance(record.get("question"), str) and "answer" in record:
        record["question"], record["options"] = split_options(record["question"])
    return False


def _unlettered(options: list[Any]) -> list[Any]:
    pairs = zip(ascii_uppercase, options, strict=False)
    marked = [re.fullmatch(rf"\(?{letter}[.):]\s+(.+)", str(option), re.S) for letter, option in pairs]
    return [found[1] for found in marked if found] if all(marked) else options


def _same(text: Any) -> str:
    return " ".join(str(text).split()).rstrip(".")


def _letter_named(given: str, options: Json) -> str | None:
    """Read a letter that stands alone, or before its own option's text."""
    alone = _LETTER.fullmatch(given)
    if alone and alone[1].upper() in options:
        return alone[1].upper()
    labelled = re.fullmatch(r"\(?([a-z])\s*[.):-]\s*(.+)", given, re.I | re.S)
    if labelled and _same(options.get(labelled[1].upper(), "")).casefold() == _same(labelled[2]).casefold():
        return labelled[1].upper()
    return None


def _readings_of_one(given: str, options: Json, from_one: bool) -> dict[str, Letters]:
    readings: dict[str, Letters] = {}
    letters = list(options)
    if letter := _letter_named(given, options):
        readings["letter"] = (letter,)
    named = [letter for letter, text in options.items() if _same(text) == _same(given)]
    named = named or [k for k, text in options.items() if _same(text).casefold() == _same(given).casefold()]
    if len(named) == 1:
        readings["text"] = (named[0],)
    if found := re.fullmatch(r"(?:(?:option|choice) ?)?([0-9]{1,2})(?:\.0)?", given, re.I):
        for first in (1,) if from_one else (0, 1):
            if 0 <= int(found[1]) - first < len(letters):
                readings[f"number counted from {first}"] = (letters[int(found[1]) - first],)
    return readings


def key_readings(answer: Any, options: Json, from_one: bool) -> dict[str, Letters]:
    """Read a key under each convention that fits it."""
    answer = structured(answer)
    if not isinstance(answer, list):
        if readings := _readings_of_one(str(answer).strip(), options, from_one):
            return readings
        text = str(answer).strip()
        packed = text.isupper() and list(text) == sorted(set(text) & set(options))
        answer = list(text) if packed else [part for part in _BETWEEN.split(text) if part]
    each = [_readings_of_one(str(part).strip(), options, from_one) for part in answer]
    shared = [name for name in (each[0] if each else ()) if all(name in readings for readings in each)]
    return {name: tuple(sorted({readings[name][0] for readings in each})) for name in shared}
