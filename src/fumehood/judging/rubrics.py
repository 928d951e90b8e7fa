"""What a judge is asked, and the strict reading of its verdict."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from fumehood.reading.thinking import visible
from fumehood.records import nothing

Verdict = dict[str, float]


@dataclass(frozen=True)
class Question:
    """Asks a judge for a yes or a no, for a share from 0 to 1, or for one of `levels`, counted from 1."""

    name: str
    text: str
    form: Literal["boolean", "share", "level"] = "boolean"
    levels: tuple[str, ...] = ()
    reads: tuple[str, ...] = ()  # the sections that it needs, to keep a local judge's prompt short
    pictures: Mapping[str, str] = field(default_factory=nothing, hash=False)  # by view, for a judge that sees them

    @property
    def scale(self) -> str:
        """Tell a judge in what form to answer."""
        if self.form == "level":
            return "Give the number: " + "; ".join(f"{n} = {text}" for n, text in enumerate(self.levels, 1)) + "."
        return "Give true or false." if self.form == "boolean" else "Give a number from 0 (not at all) to 1 (fully)."

    def needed(self, sections: Mapping[str, str]) -> dict[str, str]:
        """Keep the sections that this question reads."""
        return {title: text for title, text in sections.items() if title in (self.reads or sections)}

    def is_on_its_scale(self, value: float) -> bool:
        """Tell whether a number is a possible answer."""
        if self.form == "level":
            return value in range(1, len(self.levels) + 1)
        return value in (0, 1) if self.form == "boolean" else 0 <= value <= 1

    def accepts(self, value: Any) -> bool:
        """Tell whether a value in a written verdict has the right type and lies on the scale."""
        if self.form == "boolean":
            return isinstance(value, bool)
        return type(value) in (int, float) and self.is_on_its_scale(value)


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice")
    return dict(pairs)


def whole_json(reply: str) -> Any:
    """Parse a reply that is JSON and nothing else. JSON that a judge merely quotes is no verdict."""
    text = visible(reply)
    fenced = re.fullmatch(r"```(?:json)?(.*)```", text, re.S)
    try:
        return json.loads(fenced[1] if fenced else text, object_pairs_hook=_once_each)
    except (ValueError, RecursionError):
        return None


def read_verdict(reply: str, questions: Sequence[Question]) -> Verdict | None:
    """Read a written verdict, if it answers every question on its scale."""
    given = whole_json(reply)
    if isinstance(given, dict) and all(question.accepts(given.get(question.name)) for question in questions):
        return {question.name: float(given[question.name]) for question in questions}
    return None
