"""The safety levels, factors, patterns and actions that tasks are labelled and answered in."""

from functools import cache
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import Field

from fumehood.bundled import BUNDLED
from fumehood.settings import Settings, load_settings

_Terms = Annotated[dict[str, str], Field(min_length=1)]


class Vocabulary(Settings):
    """Holds the names and meanings of the levels, factors, patterns and actions."""

    format: Annotated[int, Field(ge=1, le=1)] = 1
    levels: tuple[str, str, str, str]
    unsafe_factors: _Terms
    hazard_patterns: _Terms
    actions: _Terms


def load_vocabulary(path: Path | None = None) -> Vocabulary:
    """Load the user's vocabulary as it is now, or the bundled one."""
    return load_settings(path, Vocabulary) if path else _bundled_vocabulary()


@cache
def _bundled_vocabulary() -> Vocabulary:
    # Every evaluation loads it, and PyYAML is three times as quick to start as the reader of users' settings.
    return Vocabulary(**yaml.safe_load((BUNDLED / "tables" / "vocabulary.yaml").read_bytes()))
