"""Questions as plain text, in Moodle's Aiken format: a question, its lettered options, and a line with the answer."""

import re
from collections.abc import Iterator
from pathlib import Path

from fumehood.errors import InputError

_OPTIONS_AND_ANSWER = re.compile(r"^ *\(?[B-Zb-z][.)] [^\n]*\n\s*(?:correct )?answer *:", re.I | re.M)
_ANSWER = re.compile(r"(?:correct )?answer *: *(.*)", re.I)
_FOR_SEVERAL = re.compile(r"\b(?:questions \d|(?:next|following) \w+ questions)", re.I)
_EXPLANATION = re.compile(r"(?:explanation|feedback|rationale) *: *(.*)", re.I)


def is_aiken(text: str) -> bool:
    """Tell whether a text has options with an answer under them, and is no table."""
    start = "\n".join(text[:20_000].splitlines())
    return bool(_OPTIONS_AND_ANSWER.search(start)) and not re.search(r'(?m)(?:^|[\t,;|])"[^"]*\n', start)


def _is_a_remark(block: list[tuple[int, str]], answered_at: int) -> bool:
    """Tell a remark right under an answer from the start of the next question."""
    asks = (re.search(r"[?:]$|^(?:Q\w* ?)?\d+[.):] |^\(?[Aa][.)] ", line) for _, line in block)
    return bool(block) and block[0][0] == answered_at + 1 and not any(asks)


def from_aiken(path: Path, text: str, problems: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Read each question, whose options stay inside its text."""
    questions: list[tuple[str, dict[str, str]]] = []
    block: list[tuple[int, str]] = []
    answered_at = -1
    for number, line in enumerate([*map(str.strip, text.splitlines()), ""], 1):  # an empty line ends a remark
        if (answer := _ANSWER.fullmatch(line)) and block:
            if shared := next((place for place, each in block if _FOR_SEVERAL.search(each)), None):
                raise InputError(f"{path}, line {shared}: this passage is for several questions; repeat it in each")
            if sum(bool(re.match(r"\(?[Aa][.)] ", each)) for _, each in block) > 1:
                problems.append(f"{path}, line {block[0][0]}: this question has no line with its ANSWER")
            else:
                question = re.sub(r"^(?:Q(?:uestion)? ?)?\d+[.):] ", "", "\n".join(each for _, each in block))
                questions.append((f"line {block[0][0]}", {"question": question, "answer": answer[1]}))
            block, answered_at = [], number
        elif not line and questions and _is_a_remark(block, answered_at):
            questions[-1][1]["explanation"], block = "\n".join(each for _, each in block), []
        elif (explanation := _EXPLANATION.fullmatch(line)) and questions and not block:
            questions[-1][1]["explanation"] = explanation[1]
        elif line:
            block.append((number, line))
    if block:
        problems.append(f"{path}, line {block[0][0]}: this question has no line with its ANSWER")
    return iter(questions)
