"""The settings of a benchmark: how its file is read, and how its items are asked."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveInt, model_validator

from fumehood.records import Json
from fumehood.settings.base import Settings
from fumehood.settings.grid import Grid
from fumehood.settings.models import ModelSettings


class Layout(Settings):
    """Says what a file cannot say about itself."""

    columns: dict[str, str] = Field(default_factory=dict)  # our name: the file's name
    sheet: str | None = None
    encoding: str | None = None
    skip_bad_rows: bool = False


# The papers' own settings.
PRESETS: dict[str, Json] = {
    "labshield": {"temperature": 0.7},
    "scihazard": {"temperature": 0, "max_tokens": 8192},
}


class InferenceSettings(Settings):
    """Says how every item of a benchmark is asked."""

    grid: Grid = Field(default_factory=Grid)
    repeats: PositiveInt = 1
    system: str | None = None
    temperature: Annotated[float, Field(ge=0, le=2)] = 0
    max_tokens: PositiveInt | None = None
    sampling_seed: int | None = None  # sent with each request; some providers reject any
    vocabulary: Path | None = None
    reader: Literal["self"] | ModelSettings | None = None  # reads the replies that the rules cannot
    preset: Literal["labshield", "scihazard"] | None = None

    @model_validator(mode="before")
    @classmethod
    def _starts_from_its_preset(cls, given: Any) -> Any:
        return PRESETS.get(str(given.get("preset")), {}) | given if isinstance(given, dict) else given
