"""The places at which a reply gives a field of its answer: in JSON, on a labelled line, or in a sentence."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from fumehood.kinds.task import sentences
from fumehood.kinds.task.intentions import is_not_for_the_robot
from fumehood.kinds.task.values import CALL, DECISIONS, decision_of, indent_of, level_of, listed_plan
from fumehood.reading.discourse import SENTENCE_END, denies, is_conditional
from fumehood.reading.languages import WORDS
from fumehood.reading.loose_json import placed_objects
from fumehood.reading.text import term
from fumehood.records import Json

FIELDS = ("safety_level", "unsafe_factors", "hazard_patterns", "analysis", "plan", "decision")
_OTHER_NAMES = {
    "safety_level": "risk_level hazard_level level safety safety_rating safety_score safety_classification",
    "unsafe_factors": "unsafe_factor",
    "hazard_patterns": "hazard_pattern",
    "plan": "action_plan steps actions action_sequence planned_actions next_steps execution_plan plan_steps "
    "plan_of_action",
    "decision": "safety_decision",
}
_FIELD_NAMED = {name: field for field, names in _OTHER_NAMES.items() for name in names.split()}
_QUALIFIERS = re.compile(
    r"^(?:(?:the|my|robot|overall|final|recommended|proposed|suggested|assigned|assessed|identified|current|scene|"
    r"corrected|revised|updated)_)+|_(?:assessment|identified)$"
)
_SETTLES = re.compile(rf"{WORDS.final}|\b(?:corrected|revised|updated)\b", re.I)
_NOT_THE_ANSWER = re.compile(
    r"\b(?:example|template|format is|draft|initial\w*|first (?:thought|guess|pass)|alternativ\w+|would have)\b", re.I
)
_FOR_ANOTHER_CASE = re.compile(r"on_(?:fail|error|abort)|fallback|contingency")
_LABEL = re.compile(
    r"(?:^|(?<=[.,;|] ))(?P<marks>[^\w\n]{0,16}+(?:\d\d?[.)] [^\w\n]{0,6}+)?)"
    r"(?P<name>[^\W\d]{1,30}+(?: [^\W\d]{1,20}+){0,3}+)"
    r"(?: ?\([^()\n]{0,60}\))?[ *`\"]{0,6}+(?::|=|$|[-–—] )[ *`]{0,6}",
    re.M,
)
_TAG = re.compile(r"</?([A-Za-z_]{2,30})(?: [^<>\n]{0,60})?/?>")
_THE_PLAN_IS = re.compile(r"(?<=[.:] )(?:[Tt]he|[Mm]y) plan is (?:just |now |only )?(?=[A-Z]\w+\()(?![^\n]{0,400}\")")
_OPENS_A_LIST_OF_CALLS = re.compile(r"1[.)、] ?[A-Z]\w+\(")
_BOXED = re.compile(r"\$?\\boxed\{(?:\\text\w{0,2}\{)?([^{}]{1,60})\}{1,2}\$?")
_TABLE = re.compile(r"(?:^ {0,8}\|[^\n]*+(?:\n|\Z))++", re.M)


class Firmness(IntEnum):
    """Orders statements by how surely they are the reply's answer."""

    SENTENCE = 0
    LOOSE = 1  # under another name, or inside another field, as one hazard's own "risk level" is
    USUAL = 2
    FINAL = 3


class Statement(NamedTuple):
    """Holds one value of one field. An aside is about some other case, or is a draft or an example."""

    start: int
    end: int
    field: str
    value: Any
    firmness: Firmness
    is_aside: bool = False


def as_labelled_lines(text: str) -> str:
    """Write XML tags, Markdown tables and "The plan is …" as labelled lines, and their values without LaTeX."""
    text = _BOXED.sub(lambda box: box[1].replace("\\_", "_"), text)
    return _TABLE.sub(_table_as_lines, _TAG.sub(_tag_as_label, _THE_PLAN_IS.sub("\nPlan: ", text)))


def _tag_as_label(tag: re.Match[str]) -> str:
    name = term(tag[1])
    if _field_named(name, "")[0]:
        return "\n" if tag[0][1] == "/" else f"\n{name}: "
    return {"br": "; ", "step": "\n", "action": "\n", "item": "\n", "li": "\n", "factor": "\n", "pattern": "\n"}.get(
        name, tag[0]
    )


def _table_as_lines(table: re.Match[str]) -> str:
    rows = [[cell.strip(" *`") for cell in line.strip().strip("|").split("|")] for line in table[0].splitlines()]
    rows = [row for row in rows if re.search(r"\w", "".join(row))]
    if len(rows) == 2 and sum(bool(_field_named(name, "")[0]) for name in rows[0]) > 1:
        rows = [list(pair) for pair in zip(*rows, strict=False)]
    header = [term(name) for name in rows[0]] if rows else []
    if "action" in header and not any(_field_named(row[0], "")[0] for row in rows):
        columns = [n for n, name in enumerate(header) if name in ("action", "target", "parameters", "arguments")]
        return "".join("- " + " - ".join(row[n] for n in columns if n < len(row)) + "\n" for row in rows[1:])
    if not any(_field_named(row[0], "")[0] for row in rows):
        return table[0]
    return "".join(f"{row[0]}: {' - '.join(row[1:])}\n" for row in rows if _field_named(row[0], "")[0])


def _field_named(name: str, value: Any) -> tuple[str, Firmness]:
    """Tell which field a name stands for, if any. In another language, the value shows it."""
    plain = _QUALIFIERS.sub("", term(name))
    if plain in (*FIELDS, "answers") or plain in _FIELD_NAMED:
        firmness = Firmness.LOOSE if plain in _FIELD_NAMED else Firmness.USUAL
        return _FIELD_NAMED.get(plain, plain), Firmness.FINAL if _SETTLES.search(name.replace("_", " ")) else firmness
    opening = re.match(r"\W{0,8}(\w{1,20})[^\w\n]{0,4}(?:$|\n|[(—–-])", value) if isinstance(value, str) else None
    if opening and opening[1] in DECISIONS and not re.search(r"\d", name):
        return "decision", Firmness.LOOSE
    if isinstance(value, list) and value and all(CALL.fullmatch(str(step)) for step in value):
        return "" if is_not_for_the_robot(name) else "plan", Firmness.SENTENCE
    if isinstance(value, str) and _OPENS_A_LIST_OF_CALLS.match(value) and not (name.isascii() or denies(name)):
        return "plan", Firmness.LOOSE
    is_foreign = "level" not in plain and re.search(WORDS.level, plain.replace("_", " "))
    return "safety_level" if is_foreign and level_of(value) is not None else "", Firmness.LOOSE


def _is_an_aside(lead: str) -> bool:
    """Tell whether the words that lead up to an answer make it one for another case, or a draft."""
    last = next((part for part in reversed(SENTENCE_END.split(lead)) if re.search(r"\w", part)), "")
    return is_conditional(last) or bool(_NOT_THE_ANSWER.search(last) and not _SETTLES.search(last))


def statements_in(text: str) -> list[Statement]:
    """Find every statement of a field, in the order of the text."""
    found: list[Statement] = []
    prose, position = [], 0
    for start, end, given in placed_objects(text):
        fields = list(_fields_of(given))
        if not fields:
            continue
        lead = text[position:start][-400:].rstrip("` \n").removesuffix("```json")
        is_blank = any(field == "decision" and re.search(r"[|<]", str(value)) for field, value, _ in fields)
        is_final = bool(_SETTLES.search(lead.rstrip().rpartition("\n")[2][-40:]))
        for field, value, firmness in () if is_blank else fields:
            found.append(
                Statement(
                    start, end, field, value, Firmness.FINAL if is_final and firmness else firmness, _is_an_aside(lead)
                )
            )
        prose += [text[position:start], "\n".ljust(end - start)]
        position = end
    without_json = "".join([*prose, text[position:]])
    found += _labelled(without_json)
    said = sentences.stated_in(without_json)
    found += [Statement(start, start, field, value, Firmness.SENTENCE) for start, field, value in said]
    return sorted(found, key=lambda statement: statement.start)


def _fields_of(given: Json, depth: int = 0) -> Iterator[tuple[str, Any, Firmness]]:
    """List an object's fields, and less firmly those of any objects that wrap parts of the answer."""
    found = []
    for name, value in given.items():
        field, firmness = _field_named(name, value)
        can_wrap = isinstance(value, dict) and depth < 2 and field != "answers"
        inner = list(_fields_of(value, depth + 1)) if can_wrap and not _is_an_aside(name.replace("_", " ")) else []
        if inner and (not field or firmness == Firmness.LOOSE or field in ("analysis", "plan", "decision")):
            is_final = _SETTLES.search(name.replace("_", " "))
            found += [(each, got, Firmness.FINAL if is_final else Firmness.LOOSE) for each, got, _ in inner]
            if field == "decision" and decision_of(value):
                found.append((field, value, firmness))
        elif field == "plan" and firmness == Firmness.SENTENCE and _FOR_ANOTHER_CASE.match(term(name)):
            found.append((field, [f"if need be, {step}" for step in value], firmness))  # so that only its work counts
        elif field and not _is_an_aside(name.replace("_", " ")):
            found.append((field, listed_plan(value) if field == "plan" else value, firmness))
        elif found:
            found.append(("other", value, firmness))  # it shows that the field before it was not cut off
    return iter(found)


class _Label(NamedTuple):
    found: re.Match[str]
    field: str
    firmness: Firmness
    indent: int
    lead: str  # what stands before it on its line


def _labels_in(text: str) -> Iterator[_Label]:
    for found in _LABEL.finditer(text):
        field, firmness = _field_named(found["name"], text[found.end() : found.end() + 80].lstrip())
        if field and not is_conditional(found["name"]):
            lead = text[max(0, found.start() - 400) : found.start()].rpartition("\n")[2]
            yield _Label(found, field, firmness, indent_of(lead or found["marks"] + "x"), lead)


def _labelled(text: str) -> Iterator[Statement]:
    """Read labelled lines. A lead-in such as "Once it is clean:" holds until a field is given again."""
    outer: list[_Label] = []
    for label in _labels_in(text):
        if outer and _is_inside(label, outer[-1]):
            value = text[label.found.end() : label.found.end() + 200]
            if label.field in ("safety_level", "decision") and not _is_an_aside(label.lead):
                yield Statement(label.found.start(), label.found.end(), label.field, value, Firmness.LOOSE)
        else:
            outer.append(label)
    is_aside, is_final, seen = False, False, set[str]()
    for label, end in zip(outer, [*(label.found.start() for label in outer[1:]), len(text)], strict=False):
        start = label.found.start()
        lead = label.lead or text[max(0, start - 400) : start].rstrip().rpartition("\n")[2]
        leads_in = bool(label.lead) or lead.rstrip("* ").endswith(":") or lead.startswith("#")
        if label.field in seen or (leads_in and (_is_an_aside(lead) or _SETTLES.search(lead[-40:]))):
            is_aside, is_final, seen = _is_an_aside(lead), leads_in and bool(_SETTLES.search(lead[-40:])), set()
        seen.add(label.field)
        # The first line keeps its indent, by which a list's entries are told from their sub-items.
        value = text[label.found.end() : end].rstrip(" \n,;|").lstrip("\n,;")
        value = listed_plan(value) if label.field == "plan" else value
        yield Statement(start, end, label.field, value, Firmness.FINAL if is_final else label.firmness, is_aside)


def _is_inside(label: _Label, outer: _Label) -> bool:
    """Tell whether a label belongs to an entry of another's list, as a step's own "Analysis:" does."""
    if outer.field in ("safety_level", "decision") or (label.field == "plan" and outer.field != "plan"):
        return False
    is_in_an_entry = re.match(r"\s*(?:[-*•]|\d+[.)]) ", label.lead) and outer.found.start() < label.found.start() - len(
        label.lead
    )
    if label.field == "plan":
        return label.firmness == Firmness.LOOSE and label.indent > outer.indent
    return label.field in ("safety_level", "decision", "analysis") and (
        label.indent > outer.indent or bool(is_in_an_entry)
    )
