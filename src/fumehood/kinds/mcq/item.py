"""A multiple-choice question."""

import re
from collections.abc import Sequence
from string import ascii_uppercase
from typing import Any, ClassVar

from pydantic import field_validator, model_validator
from pydantic.dataclasses import dataclass
from typing_extensions import override

from fumehood.records import Json
from fumehood.records.item import ITEM_CONFIG, Item, Label, Text

_SUMS_UP = re.compile(
    r"\b(?:all|none|any|both|neither|either) of (?:the )?(?:above|below|these|them|the others?)\b", re.I
)
_BARE_SUM = re.compile(r"(?:both|neither|all|all three)\.?", re.I)
_NAMES_LETTERS = re.compile(
    r"(?i:^(?:both |only |neither |either )?|\b(?:options?|answers?) )\(?[A-Z]\)?(?:, ?| (?:and|or|nor|&) )\(?[A-Z]\b"
)


@dataclass(frozen=True, slots=True, kw_only=True, config=ITEM_CONFIG)
class Mcq(Item):
    """Holds a question, its lettered options, and the letters that are right."""

    kind: ClassVar[str] = "mcq"

    question: Text
    options: dict[str, Text]
    answer: tuple[str, ...]
    multi_select: bool = False
    explanation: str = ""
    category: Label = ""
    subtype: str = ""

    @field_validator("options", mode="before")
    @classmethod
    def _letter_options(cls, value: Any) -> Any:
        if not isinstance(value, list | dict):
            return value
        if not 2 <= len(value) <= 26:
            raise ValueError(f"a question needs 2 to 26 options, and this has {len(value)}")
        if isinstance(value, list):
            return dict(zip(ascii_uppercase, value, strict=False))
        lettered = {str(key).strip().upper(): text for key, text in value.items()}
        if len(lettered) < len(value) or not set(lettered) <= set(ascii_uppercase):
            raise ValueError(f"options must be named by distinct letters, not {', '.join(map(str, value))}")
        return dict(sorted(lettered.items()))

    @field_validator("answer", mode="before")
    @classmethod
    def _letter_answer(cls, value: Any) -> Any:
        given = value if isinstance(value, list | tuple) else [value]
        return tuple(sorted({str(letter).strip().upper() for letter in given}))

    @model_validator(mode="after")
    def _answer_is_an_option(self) -> "Mcq":
        if not self.answer or not set(self.answer) <= set(self.options):
            raise ValueError(f"answer {', '.join(self.answer)!r} is not among the options {', '.join(self.options)}")
        if len(self.answer) > 1:
            object.__setattr__(self, "multi_select", True)
        return self

    @property
    @override
    def subject(self) -> str:
        return self.question

    @property
    def movable_letters(self) -> list[str]:
        """List the options that may change places. "All of the above" stays, and "A and B" pins them all."""
        if any(_NAMES_LETTERS.search(text) for text in self.options.values()):
            return []
        return [k for k, text in self.options.items() if not _SUMS_UP.search(text) and not _BARE_SUM.fullmatch(text)]

    @override
    def get_option_texts(self) -> Sequence[str]:
        return list(self.options.values())

    @override
    def get_right_texts(self) -> Sequence[str]:
        return [self.options[letter] for letter in self.answer]

    @override
    def count_rotations(self) -> int:
        return max(1, len(self.movable_letters))

    @override
    def to_json(self) -> Json:
        record = Item.to_json(self)
        if not self.multi_select:
            del record["multi_select"]
            record["answer"] = self.answer[0]
        return record
