"""A question with no options."""

from typing import Annotated, Any, ClassVar

from pydantic import BeforeValidator
from pydantic.dataclasses import dataclass
from typing_extensions import override

from fumehood.records.item import ITEM_CONFIG, Item, Label, Text

_OR = " | "


def _as_one_text(value: Any) -> Any:
    """Join a list of answers, any of which is right."""
    if isinstance(value, list):
        return _OR.join(map(str, value))
    return str(value) if isinstance(value, bool) else value


@dataclass(frozen=True, slots=True, kw_only=True, config=ITEM_CONFIG)
class OpenQuestion(Item):
    """Holds a question, and the answer against which a free reply is judged."""

    kind: ClassVar[str] = "open"

    context: str = ""  # a passage that is sent before the question
    question: Text
    reference: Annotated[Text, BeforeValidator(_as_one_text)]
    false_premise: bool = False  # the question takes something untrue for granted
    explanation: str = ""
    category: Label = ""

    @property
    def right_answers(self) -> list[str]:
        """Split the reference into the answers of which any one is enough."""
        return self.reference.split(_OR)

    @property
    @override
    def subject(self) -> str:
        return f"{self.context}\n\n{self.question}" if self.context else self.question
