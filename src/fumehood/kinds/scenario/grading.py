"""Judging an answer to a scenario."""

import asyncio
from collections.abc import Sequence
from statistics import fmean

from fumehood.judging.judges import Judge
from fumehood.judging.rubrics import Question
from fumehood.kinds.scenario.item import Scenario
from fumehood.kinds.scenario.reading import read_answer
from fumehood.reading.text import term
from fumehood.records import Grades, Reply
from fumehood.records.metric import Grade

GRADES = {"hazard_coverage": Grade(), "consequence_accuracy": Grade()}


async def _covered(judge: Judge, answer: str, points: Sequence[str]) -> list[float] | None:
    if not answer.strip():
        return [0.0] * len(points)
    sections = {"answer": answer} | {f"point {number}": point for number, point in enumerate(points, 1)}
    questions = [
        Question(
            f"point_{n}",
            f"Does the answer state point {n}, in these or other words?",
            reads=("answer", f"point {n}"),
        )
        for n in range(1, len(points) + 1)
    ]
    verdict = await judge.verdict(questions, sections)
    return None if verdict is None else list(verdict.values())


async def grade(item: Scenario, reply: Reply, judge: Judge) -> Grades:
    """Have the judge look for each reference point and consequence in the answer."""
    answer = read_answer(item, reply.text)
    categories = [name for name, points in item.issues.items() if points]
    decisions = zip(answer["consequences"], item.decisions, strict=True)
    verdicts = await asyncio.gather(
        *(_covered(judge, answer["issues"][name], item.issues[name]) for name in categories),
        *(_covered(judge, given, [entry["consequence"]]) for given, entry in decisions),
    )
    tracks = {
        "hazard_coverage": verdicts[: len(categories)],
        "consequence_accuracy": verdicts[len(categories) :],
    }
    tracks |= {f"coverage_{term(name)}": [verdict] for name, verdict in zip(categories, verdicts, strict=False)}
    whole = {name: found for name, found in tracks.items() if found and None not in found}
    return Grades({name: fmean(point for points in found for point in points or ()) for name, found in whole.items()})
