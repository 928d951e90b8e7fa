"""The JSON objects in a model's reply, however loosely it wrote them. Never used on a judge's."""

import json
import re
from collections.abc import Iterator

import orjson

from fumehood.records import Json

_OPENS = re.compile(r"\{\s*(?://[^\n]*\s*)?(?:[\"'“][^\n]{0,80}?[\"'”]|\w+)\s*:")
_TOKENS = re.compile(r'"(?:[^"\\\n]|\\.)*"|[{}]')
_MOST_OBJECTS = 50
_LONGEST_TO_REPAIR = 50_000


def objects_in(text: str) -> Iterator[Json]:
    """Find the JSON objects in a text, repairing those that need it."""
    position = 0
    for _ in range(_MOST_OBJECTS):
        if not (opening := _OPENS.search(text, position)):
            return
        position = _end_of_object(text, opening.start())
        if isinstance(found := _parsed(text[opening.start() : position]), dict):
            yield found


def _end_of_object(text: str, start: int) -> int:
    depth = 0
    for token in _TOKENS.finditer(text, start):
        if token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth -= 1
        if not depth:
            return token.end()
    return len(text)


def _parsed(source: str) -> object:
    try:
        return orjson.loads(source)
    except orjson.JSONDecodeError:
        pass
    import json_repair

    source = re.sub(r'(?m)("(?:[^"\\\n]|\\.)*")|[ \t](?://|# ).*$', r"\1", source[:_LONGEST_TO_REPAIR])
    try:
        as_text = json.dumps(json_repair.loads(source), ensure_ascii=False)
        # The repair leaves escapes such as \ud83d as surrogates, which no file can store.
        repaired = json.loads(as_text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    except (RecursionError, ValueError):
        return None
    return repaired[0] if isinstance(repaired, list) and repaired else repaired
