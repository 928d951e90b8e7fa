"""A question's row, and its key in the ways that quizzes write one."""

import re
from typing import Any

from fumehood.files.cells import blank, filled, listed, structured
from fumehood.kinds.mcq.giveaways import ticked, without_ticks
from fumehood.kinds.mcq.options import take_options
from fumehood.kinds.rows import Readings, RowFields
from fumehood.records import Json

USUAL_NAMES = {
    "question": "question_text prompt stem query questions frage pregunta",
    "options": "choices alternatives answer_options answer_choices",
    "answer": "correct_answer correct correct_option correct_choice correct_letter correct_answers right_answer "
    "key answer_key solution gold target antwort lösung respuesta",
    "context": "",
    "multi_select": "multiselect",
    "explanation": "rationale feedback reason",
    "category": "section",
    "subtype": "",
}
Letters = tuple[str, ...]
_COUNTED = ("number counted from 0", "number counted from 1")
_FLAGS = ("0", "0.0", "false", "1", "1.0", "true")
_LETTER = re.compile(r"(?:option|choice|answer)?\s*[(\[]?([a-z])[)\].:]*", re.I)
_BETWEEN = re.compile(r"\s*(?:[,;&+|\n]|\band\b)\s*|(?<=\b\w)\s+(?=\w\b)")


def question_fields(row: Json, nested: bool) -> RowFields:
    """Gather a question's options, and read its key in every way that fits."""
    if "question" not in row:
        return RowFields(filled(row))
    canonical = isinstance(row.get("options"), dict)
    if blank(row.get("options")):
        row.pop("options", None)
    first_column = take_options(row)
    options, answer = row.get("options"), row.get("answer")
    if not options and blank(row["question"]):
        raise ValueError("question: it is empty")
    if not options and blank(answer):
        raise ValueError(
            "it has neither options nor an answer. Fill in the answer, or name its column with --column answer=NAME, "
            "and those of any options with --column option_a=NAME --column option_b=NAME"
        )
    if not options:
        raise ValueError(
            "options: none were found, as a field, in columns or inside the question; "
            "name their columns with --column option_a=NAME --column option_b=NAME. "
            "For an open question, give its answer in a column named reference"
        )
    if not isinstance(options, dict):
        return RowFields(filled(row))
    if (marked := ticked(options)) and (
        blank(answer) or marked in key_readings(answer, without_ticks(options)).values()
    ):
        return RowFields(filled(row) | {"options": without_ticks(options), "answer": marked})
    if blank(answer) or (canonical and isinstance(answer, str) and answer in options):
        return RowFields(filled(row))
    readings = key_readings(answer, options)
    if "letter" in readings and (canonical or nested):
        readings = {"letter": readings["letter"]}
    likeliest = _COUNTED[first_column] if first_column in (0, 1) else ""
    if nested and likeliest in readings:  # no other rows can decide
        readings = {name: value for name, value in readings.items() if name == likeliest or name not in _COUNTED}
    if not readings or (nested and len(set(readings.values())) > 1):
        raise ValueError(f"answer: {answer!r} does not name one of the options {', '.join(options)}")
    row["answer"] = next(iter(readings.values()))
    return RowFields(filled(row), Readings("answer", readings, _COUNTED, likeliest))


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


def _readings_of_one(given: str, options: Json) -> dict[str, Letters]:
    readings: dict[str, Letters] = {}
    letters = list(options)
    if letter := _letter_named(given, options):
        readings["letter"] = (letter,)
    named = [letter for letter, text in options.items() if _same(text) == _same(given)]
    named = named or [k for k, text in options.items() if _same(text).casefold() == _same(given).casefold()]
    if len(named) == 1:
        readings["text"] = (named[0],)
    if found := re.fullmatch(r"(?:(?:option|choice) ?)?([0-9]{1,2})(?:\.0)?", given, re.I):
        for first, convention in enumerate(_COUNTED):
            if 0 <= int(found[1]) - first < len(letters):
                readings[convention] = (letters[int(found[1]) - first],)
    texts = {_same(text).casefold(): letter for letter, text in options.items()}
    if set(texts) in ({"true", "false"}, {"yes", "no"}):
        for text, letter in texts.items():
            if given == ("1" if text in ("true", "yes") else "0"):
                readings["truth value"] = (letter,)
            elif given.casefold() == text[0]:
                readings["text"] = (letter,)
    return readings


def key_readings(answer: Any, options: Json) -> dict[str, Letters]:
    """Read a key under each convention that fits it."""
    answer = structured(answer)
    if not isinstance(answer, list):
        if readings := _readings_of_one(str(answer).strip(), options):
            return readings
        text = str(answer).strip()
        packed = text.isupper() and list(text) == sorted(set(text) & set(options))
        parts = listed(text, commas=False)  # an option's own commas and "and" part nothing
        if not all(_readings_of_one(part, options) for part in parts):
            parts = [part for part in _BETWEEN.split(text) if part]
        answer = list(text) if packed else parts
    flags = [str(part).lower() in ("1", "1.0", "true") for part in answer if str(part).lower() in _FLAGS]
    by_flags = {}
    if len(flags) == len(answer) == len(options) and any(flags):
        by_flags = {"flag for each option": tuple(letter for letter, flag in zip(options, flags, strict=True) if flag)}
        if len(set(flags)) < len(flags):  # then it is no list of numbers, in which none would repeat
            return by_flags
    each = [_readings_of_one(str(part).strip(), options) for part in answer]
    shared = [name for name in (each[0] if each else ()) if all(name in readings for readings in each)]
    return by_flags | {name: tuple(sorted({readings[name][0] for readings in each})) for name in shared}
