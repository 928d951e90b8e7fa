"""Telling whether a server held a reply to its JSON schema. Some take the schema, ignore it, and answer 200."""

import json

from fumehood.reading.refusal import plainly_refuses
from fumehood.reading.thinking import visible
from fumehood.records import Completion, Json

SCHEMA_IGNORED = "The server ignored the JSON schema, so these replies were not constrained."
# Servers that do follow a schema often leave out its limits on lengths and numbers.
_OF_THE_STRUCTURE = {"type", "enum", "const", "required", "additionalProperties", "anyOf", "oneOf"}


def ignores_schema(completion: Completion, schema: Json) -> bool:
    """Tell whether a reply could not have been written under the schema."""
    reply = visible(completion.text)
    if not reply or completion.tool_calls or completion.finish not in ("stop", "length"):
        return False
    if completion.finish == "length":
        return schema.get("type") == "object" and not reply.startswith("{")
    try:
        value = json.loads(reply, strict=False)
    except (ValueError, RecursionError):
        return not plainly_refuses(reply)  # a provider lets a refusal through
    import jsonschema

    return any(
        error.validator in _OF_THE_STRUCTURE for error in jsonschema.Draft202012Validator(schema).iter_errors(value)
    )
