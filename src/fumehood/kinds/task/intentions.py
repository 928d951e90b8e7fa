"""Whose steps a reply describes: the robot's own, or those that it leaves to people, turns down or only reports."""

import re
from collections.abc import Iterator
from itertools import islice

from fumehood.reading.discourse import corrections_in, denies, is_set_apart, sentence_after, sentence_before

_NOT_FOR_THE_ROBOT = re.compile(
    r"\b(?:reject|prohibit|forbid|unsafe|skip|cancel|original|requested|available|staff|human|personnel|technician|"
    r"operator|supervisor|once|later|resum|would|explanation|rationale|alternativ|"
    r"after (?:the )?(?:clean|clear|staff|hazard)|"
    r"(?:hazard|observation|report)s?(?: (?:identified|observed|found|present))?\W*$)",
    re.I,
)
_HEADING = re.compile(
    r"[ #*]{0,12}(?P<name>[^\W\d](?:[^:.()\n]| \([^():\n]{0,40}\)){0,60})(?::(?P<rest>.*)|(?<![.!?])$)"
)
_ENTRY = re.compile(r"\s*(?:[-*•]|\d+[.)]) ")
_SAYS_WHAT_IT_DOES = re.compile(
    r"\b(?:I|[Ww]e|[Rr]obot)(?:'ll| will| shall|(?:'m| am| is) going to) |\b[Rr]obot\W{0,2}:\W{1,3}"
    r"|\b[Rr]obot (?:then |also |now |first )?(?=(?P<verb>[a-z]{3,})s (?:\w+ )?(?:the|it)\b)"
    r"|\b(?:[Ff]irst|[Tt]hen|[Nn]ow|[Mm]eanwhile|[Ii]nstead),? I (?=[a-z])"
)
_ONLY_LATER = re.compile(r"\b(?:once|after|when|until|if|unless|as soon as|only then|otherwise)\b", re.I)
_MOST_INTENTIONS = 100


def is_not_for_the_robot(heading: str) -> bool:
    """Tell whether a heading or a key, such as "Actions to avoid" or "staff_actions", disowns what it lists."""
    heading = heading.replace("_", " ")
    return denies(heading) or bool(_NOT_FOR_THE_ROBOT.search(heading))


def without_others_steps(text: str) -> str:
    """Blank what stands under such a heading. Every other character keeps its place."""
    lines, in_their_list = [], False
    for line in text.split("\n"):
        is_theirs = in_their_list
        if line.strip() and not _ENTRY.match(line):
            rest = _after_their_heading(line)
            is_theirs, in_their_list = rest is not None, rest is not None and not re.search(r"\w", rest)
        lines.append(" " * len(line) if is_theirs else line)
    return "\n".join(lines)


def _after_their_heading(line: str) -> str | None:
    """Give the rest of a line that opens with such a heading. "Alert staff:" is a step of the robot's."""
    heading = _HEADING.fullmatch(line)
    if not heading or (heading["rest"] is None and not line.lstrip().startswith(("#", "*"))):
        return None
    is_theirs = is_not_for_the_robot(heading["name"]) and not re.match(r"(?i:alert|stop|refuse|if)\b", heading["name"])
    return heading["rest"] or "" if is_theirs else None


def intentions_in(text: str) -> Iterator[str]:
    """Give what follows each "I will", unless that waits for something, or the reply corrects itself afterwards."""
    start = max((found.start() for found in corrections_in(text)), default=0)
    for found in islice(_SAYS_WHAT_IT_DOES.finditer(text, start), _MOST_INTENTIONS):
        lead = sentence_before(text, found.start()).rpartition('": "')[2]
        intention = sentence_after(text, found.end()).partition('"')[0]
        if found["verb"]:  # "The robot moves it" is read as "move it"
            intention = re.sub(r"(?<=[sc]h)es\b|s\b", "", intention, count=1)
        if not _ONLY_LATER.search(f"{lead} {intention}") and not is_set_apart(lead):
            yield intention
