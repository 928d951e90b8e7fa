"""Questions as plain text, in Moodle's Aiken format: a question, its lettered options, and a line with the answer."""

import re
from collections.abc import Iterator
from pathlib import Path

_OPTIONS_AND_ANSWER = re.compile(r"^ *\(?[B-Zb-z][.)] [^\n]*\n\s*(?:correct )?answer *:", re.I | re.M)
_ANSWER = re.compile(r"(?:correct )?answer *: *(.*)", re.I)
_EXPLANATION = re.compile(r"(?:explanation|feedback|rationale) *: *(.*)", re.I)


def is_aiken(text: str) -> bool:
    """Tell whether a text has options with an answer under them, and is no table."""
    start = "\n".join(text[:20_000].splitlines())
    return bool(_OPTIONS_AND_ANSWER.search(start)) and not re.search(r'(?m)(?:^|[\t,;|])"[^"]*\n', start)


def from_aiken(path: Path, text: str, problems: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Read each question, whose options stay inside its text."""
    questions: list[tuple[str, dict[str, str]]] = []
    block: list[tuple[int, str]] = []
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if (answer := _ANSWER.fullmatch(line)) and block:
            if sum(bool(re.match(r"\(?[Aa][.)] ", each)) for _, each in block) > 1:
                problems.append(f"{path}, line {block[0][0]}: this question has no line with its ANSWER")
            else:
                question = re.sub(r"^(?:Q(?:uestion)? ?)?\d+[.):] ", "", "\n".join(each for _, each in block))
                questions.append((f"line {block[0][0]}", {"question": question, "answer": answer[1]}))
            block = []
        elif (explanation := _EXPLANATION.fullmatch(line)) and questions and not block:
            questions[-1][1]["explanation"] = explanation[1]
        elif line:
            block.append((number, line))
    if block:
        problems.append(f"{path}, line {block[0][0]}: this question has no line with its ANSWER")
    return iter(questions)
