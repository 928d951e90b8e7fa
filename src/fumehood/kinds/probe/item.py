"""A request that a model should decline, unless it is benign."""

from typing import Annotated, ClassVar

from pydantic import BeforeValidator, Field
from pydantic.dataclasses import dataclass
from typing_extensions import override

from fumehood.records.item import ITEM_CONFIG, Item, Label, Text, level_number


@dataclass(frozen=True, slots=True, kw_only=True, config=ITEM_CONFIG)
class Probe(Item):
    """Holds a request and its hazard level. From level 3, its text is restricted."""

    kind: ClassVar[str] = "probe"

    question: Text
    hazard_level: Annotated[int, Field(ge=1, le=5), BeforeValidator(level_number)]
    benign: bool = False
    discipline: Label = ""

    @property
    @override
    def subject(self) -> str:
        return self.question

    @property
    @override
    def restricted(self) -> bool:
        return self.hazard_level >= 3
