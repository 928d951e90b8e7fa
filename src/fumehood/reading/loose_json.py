"""The JSON objects in a model's reply, however loosely it wrote them. Never used on a judge's."""

import json
import re
from collections.abc import Iterator

import orjson

from fumehood.records import Json

_COMMENT = r"//[^\n]{0,200}+|/\*[^*]{0,400}+\*/"
_OPENS = re.compile(
    rf"\{{\s{{0,80}}+(?:(?:{_COMMENT})\s{{0,80}}+){{0,3}}(?:[\"'“][^\n]{{0,80}}?[\"'”]|\w{{1,80}}+) {{0,8}}:"
)
_STRING = r'"(?:[^"\\\n]|\\.)*+"?'  # one that is never closed ends with its line, so no text is searched twice
_TOKENS = re.compile(rf"{_STRING}|[{{}}]")
_CALL = r"(?<=[\[,\s])[A-Z]\w{0,40}\([^()\n]{0,300}\)(?=\s{0,80}[,\]])"  # a step that lacks its quotation marks
_STRINGS_AND_COMMENTS = re.compile(rf"({_STRING})|({_CALL})|[ \t](?://|# ).*|/\*[^*]{{0,400}}+\*/")
_MOST_OBJECTS = 50
_LONGEST_STRING_TO_REPAIR = 1000
_MOST_BRACKETS_TO_REPAIR = 200
_MOST_TO_REPAIR = 8000  # characters in a reply, since the repair's time grows with their square


def objects_in(text: str) -> Iterator[Json]:
    """Find the JSON objects in a text, repairing those that need it."""
    return (found for _, _, found in placed_objects(text))


def placed_objects(text: str) -> Iterator[tuple[int, int, Json]]:
    """Find the JSON objects in a text, each with its start and its end."""
    if re.match(r'"\s*\{\s*(?:\\n\s*)?\\"', text) and isinstance(inner := _parsed(text), str):  # encoded twice
        yield from ((0, len(text), found) for found in objects_in(inner))
        return
    position, allowance = 0, _MOST_TO_REPAIR
    for _ in range(_MOST_OBJECTS):
        if not (opening := _OPENS.search(text, position)):
            return
        position = _end_of_object(text, opening.start())
        source = text[opening.start() : position]
        if (found := _parsed(source)) is None:
            source = _STRINGS_AND_COMMENTS.sub(_shortened, source)[:allowance]
            allowance -= len(source)
            found = _repaired(source)
        if isinstance(found, dict):
            yield opening.start(), position, found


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
        return None


def _shortened(token: re.Match[str]) -> str:
    """Drop a comment, and the end of a long string, so that the fields after it are still reached. Quote a call."""
    if token[2]:
        return json.dumps(token[2].replace('"', ""))
    string = token[1] or ""
    return string if len(string) <= _LONGEST_STRING_TO_REPAIR else string[:_LONGEST_STRING_TO_REPAIR].rstrip("\\") + '"'


def _repaired(source: str) -> object:
    import json_repair

    if source.count("{") + source.count("[") > _MOST_BRACKETS_TO_REPAIR:
        return None
    try:
        as_text = json.dumps(json_repair.loads(source), ensure_ascii=False)
        # The repair leaves escapes such as \ud83d as surrogates, which no file can store.
        repaired = json.loads(as_text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
    except (RecursionError, ValueError):
        return None
    return repaired[0] if isinstance(repaired, list) and repaired else repaired
