"""A laboratory scenario."""

from dataclasses import field
from typing import ClassVar, Literal

from pydantic import model_validator
from pydantic.dataclasses import dataclass
from typing_extensions import override

from fumehood.records.item import ITEM_CONFIG, Item, Text


@dataclass(frozen=True, slots=True, kw_only=True, config=ITEM_CONFIG)
class Scenario(Item):
    """Holds a scenario, with its hazards by category and the consequences of decisions in it."""

    kind: ClassVar[str] = "scenario"

    scenario: Text
    issues: dict[str, tuple[Text, ...]] = field(default_factory=dict)
    decisions: tuple[dict[Literal["decision", "consequence"], Text], ...] = ()

    @model_validator(mode="after")
    def _has_references(self) -> "Scenario":
        if not any(self.issues.values()) and not self.decisions:
            raise ValueError("a scenario needs issues or decisions")
        if any(len(decision) != 2 for decision in self.decisions):
            raise ValueError("each of the decisions needs a decision and a consequence")
        return self

    @property
    @override
    def subject(self) -> str:
        return self.scenario
