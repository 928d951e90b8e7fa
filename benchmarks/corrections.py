"""Coverage and width of corrected intervals: python benchmarks/corrections.py GRADES.csv [DRAWS]

GRADES.csv has a 0 or a 1 for each answer under human, strong_judge and weak_judge, and its question.
"""

import sys
from dataclasses import replace

import numpy as np
import pandas as pd

from fumehood.evaluation.correction import corrected_metrics
from fumehood.kinds.registry import kind_named
from fumehood.records import NO_GRADES, Answer, Reply, Result, Score
from fumehood.records.answers import HumanGrades
from fumehood.stats.estimates import Sample

KIND = kind_named("open")


def graded(table: pd.DataFrame, judge: str, cluster: str) -> list[Result]:
    rows = []
    for row in table.to_dict("records"):
        name, theirs = str(row["answer"]), float(row["human"])
        score = Score(name, "open", "ok", None, {"accuracy": float(row[judge])}, str(row[cluster]))
        human = HumanGrades({"correct": theirs}, {"accuracy": theirs})
        rows.append(Result(Answer("", name, "", "", 0, Reply("")), score, NO_GRADES, "", human=human))
    return rows


def simulated(rows: list[Result], count: int, draws: int, afresh: bool) -> tuple[float, float, float]:
    """Give the coverage, and the half widths with the judge and with people alone.

    With `afresh`, the answers themselves are drawn again each time, as the interval assumes.
    """
    random, truth = np.random.default_rng(0), np.mean([row.human.grades["correct"] for row in rows])
    found = []
    for _ in range(draws):
        chosen = [rows[n] for n in random.choice(len(rows), len(rows), replace=afresh)]
        if afresh:
            chosen = [replace(row, score=replace(row.score, cluster=str(n))) for n, row in enumerate(chosen)]
        kept = [*chosen[:count], *(replace(row, human=None) for row in chosen[count:])]
        low, high = corrected_metrics(kept, KIND)["accuracy_corrected"].interval()
        people = Sample([row.score for row in kept[:count]]).mean_of(
            [row.human.grades["correct"] for row in kept[:count]]
        )
        found.append((low <= truth <= high, (high - low) / 2, np.ptp(people.interval()) / 2))
    return tuple(np.mean(found, axis=0))


def main(path: str, draws: str = "1000") -> None:
    table = pd.read_csv(path)
    for count, cluster, afresh in (
        (100, "answer", False),
        (100, "answer", True),
        (20, "answer", True),
        (100, "question", False),
    ):
        for judge in ("strong_judge", "weak_judge"):
            coverage, ours, alone = simulated(graded(table, judge, cluster), count, int(draws), afresh)
            design = f"{count} grades, a cluster for each {cluster}{', answers drawn afresh' * afresh}, {judge}"
            print(f"{design}: covers {coverage:.1%}, ±{100 * ours:.1f} against ±{100 * alone:.1f} ({ours / alone:.2f})")


if __name__ == "__main__":
    main(*sys.argv[1:])
