"""Opening the scene that a task stores."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import orjson
from pydantic import ValidationError

from fumehood.settings.base import problems_in
from fumehood.world.running import Runner
from fumehood.world.scene import Scene


@lru_cache(maxsize=512)
def _opened(stored: bytes) -> Runner:
    try:
        return Runner(Scene.model_validate_json(stored))
    except ValidationError as error:
        raise ValueError(": ".join(filter(None, problems_in(error)[0]))) from None


def runner_of(scene: Mapping[str, Any]) -> Runner:
    """Give the runner of a stored scene, or raise ValueError with what is wrong in it."""
    return _opened(orjson.dumps(dict(scene)))
