"""Parts of the JSON schemas to which a constrained model's replies are held."""

from collections.abc import Iterable

from fumehood.records import Json


def closed(properties: Json) -> Json:
    """Describe an object that has all of some properties, and no others."""
    return {"type": "object", "properties": properties, "required": [*properties], "additionalProperties": False}


def step_schema(actions: Iterable[str]) -> Json:
    """Describe a call of one of some actions."""
    return {"type": "string", "pattern": rf"^({'|'.join(actions)})\([A-Za-z0-9 ,_-]{{0,48}}\)$"}
