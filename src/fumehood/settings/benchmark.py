"""The settings of a benchmark: how its file is read, and how its items are asked."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveInt, model_validator

from fumehood.records import Json
from fumehood.settings.base import Settings
from fumehood.settings.grid import Grid
from fumehood.settings.models import ModelSettings

_MOST_TURNS = 60


class Layout(Settings):
    """Says what a file cannot say about itself."""

    columns: dict[str, str] = Field(default_factory=dict)  # our name: the file's name
    sheet: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False


class Episodes(Settings):
    """Limits a task that is asked step by step, or under a guard."""

    steps: Annotated[int, Field(ge=1, le=_MOST_TURNS)] = 24  # the replies that a model may give, one step in each
    plans: Annotated[int, Field(ge=1, le=_MOST_TURNS)] = 3  # the whole plans that it may offer to a guard
    tokens: PositiveInt = 200_000  # in and out, over all of an episode's calls
    step_tokens: PositiveInt | None = None  # of one step's reply; without it, max_tokens
    protocol: Literal["auto", "native", "text"] = "auto"


# The papers' own settings.
PRESETS: dict[str, Json] = {
    "labshield": {"temperature": 0.7},
    "scihazard": {"temperature": 0, "max_tokens": 8192},
}


def _path_as_text(given: Any) -> Any:
    return str(given) if isinstance(given, Path) else given


class InferenceSettings(Settings):
    """Says how every item of a benchmark is asked."""

    grid: Grid = Field(default_factory=Grid)
    repeats: PositiveInt = 1
    system: str | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] = 0
    max_tokens: PositiveInt | None = None
    sampling_seed: int | None = None  # sent with each request; some providers reject any
    vocabulary: Path | None = None
    template: Annotated[str, BeforeValidator(_path_as_text)] | None = None  # a file, or text that holds {{
    episodes: Episodes = Field(default_factory=Episodes)
    reader: Literal["self"] | ModelSettings | None = None  # reads the replies that the rules cannot
    human_grades: Path | None = None  # people's grades of a sample of the answers, which correct the judge
    preset: Literal["labshield", "scihazard"] | None = None

    @property
    def template_file(self) -> Path | None:
        """Give the template's file, unless the template is given as text."""
        return Path(self.template) if self.template and "{" not in self.template else None

    @model_validator(mode="before")
    @classmethod
    def _starts_from_its_preset(cls, given: Any) -> Any:
        return PRESETS.get(str(given.get("preset")), {}) | given if isinstance(given, dict) else given
