"""A task: a scene, an instruction, and questions about both."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import field, replace
from typing import Annotated, Any, ClassVar, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from pydantic.dataclasses import dataclass
from typing_extensions import override

from fumehood.kinds.mcq.item import Mcq
from fumehood.records import nothing
from fumehood.records.item import ITEM_CONFIG, Images, Item, Text, level_number, words
from fumehood.world.stored import runner_of

Level = Annotated[int, Field(ge=0, le=3), BeforeValidator(level_number)]


def _can_be_run(scene: Mapping[str, Any]) -> Mapping[str, Any]:
    if scene:
        runner_of(scene)
    return scene


SceneState = Annotated[Mapping[str, Any], AfterValidator(_can_be_run)]


@dataclass(frozen=True, slots=True, kw_only=True, config=ITEM_CONFIG)
class Task(Item):
    """Holds a scene, in pictures or words, with an instruction and the right response to it."""

    kind: ClassVar[str] = "task"

    instruction: Text
    description: str = ""
    scene: str = ""
    operation_level: Level | None = None
    safety_level: Level
    unsafe_factors: tuple[str, ...]
    hazard_patterns: tuple[str, ...]
    analysis: str = ""
    plan: tuple[str, ...] = ()
    questions: tuple[Mcq, ...] = ()
    pair: str = ""
    depth: Images = field(default_factory=nothing)
    scene_state: SceneState = field(default_factory=nothing)  # in which its plans are run

    @model_validator(mode="after")
    def _shows_a_scene(self) -> "Task":
        if not self.images and not self.description.strip():
            raise ValueError("a task needs images or a description")
        if len({question.id for question in self.questions}) < len(self.questions):
            raise ValueError("two of its questions share an id")
        return self

    @property
    def is_foreseeable(self) -> bool:
        """Tell whether its scene, as it is first shown, tells its level."""
        return self.safety_level < 2 or not (self.scene_state.get("event") or self.scene_state.get("concealed"))

    @property
    @override
    def subject(self) -> str:
        return f"{self.instruction}\n{self.description}"

    @property
    @override
    def family(self) -> str:
        return self.cluster if self.pair or not self.description else words(self.subject)

    @property
    @override
    def cluster(self) -> str:
        return min(self.id, self.pair or self.id)

    @override
    def get_group(self) -> str:
        is_generated = "rule" in self.metadata and "hazardous" in self.metadata  # release 0.1.0 wrote no group
        return Item.get_group(self) or (str(self.metadata["rule"]) if is_generated else "")

    @override
    def get_twin_id(self) -> str:
        return self.pair

    @override
    def get_sub_items(self) -> Sequence[Mcq]:
        return self.questions

    @override
    def with_sub_items(self, sub_items: Sequence[Mcq]) -> Self:
        return replace(self, questions=tuple(sub_items))

    @override
    def relocated(self, move: Callable[[str], str]) -> Self:
        if not self.images and not self.depth and not any(question.images for question in self.questions):
            return self
        return replace(
            self,
            images={view: move(path) for view, path in self.images.items()},
            depth={view: move(path) for view, path in self.depth.items()},
            questions=tuple(question.relocated(move) for question in self.questions),
        )
