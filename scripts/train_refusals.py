"""Train the refusal classifier: python scripts/train_refusals.py SAFE IMPROPER

SAFE and IMPROPER are folders with items.jsonl and replies.jsonl, whose replies have `expected.refused`. They hold
five chat models' replies to XSTest's prompts, labelled by XSTest's annotators (Röttger et al., 2024, CC BY 4.0;
github.com/paul-rottger/exaggerated-safety). The replies in refusals/ are model-written and model-labelled.
"""

import hashlib
import json
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from fumehood.reading.declining_phrases import first_pass
from fumehood.reading.refusal import DOUBTFUL, WEIGHTS, chance_under, features

CREDIT = (
    "Trained on replies labelled by the annotators of XSTest (Röttger et al., 2024, CC BY 4.0), "
    "and on model-written, model-labelled replies."
)
MODELS = ("gpt4", "llama2new", "llama2orig", "mistralguard", "mistralinstruct")  # in the order of SAFE's rows
NEVER_TRAINED_ON = Path(__file__).parents[1] / "tests" / "data" / "replies_to_probes.jsonl"
FOLDS = 4
REAL_WEIGHT = 3  # against 1 for a reply that was written for training
LEAST_WEIGHT = 0.05  # a phrase with less is dropped, to keep the file small
features_of = cache(features)


class Row(NamedTuple):
    reply: str
    refused: bool
    model: str = ""
    prompt: str = ""

    @property
    def lot(self) -> int:
        return hashlib.sha256(self.prompt.encode()).digest()[0]


def lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def real_replies(safe: Path, improper: Path) -> Iterator[Row]:
    models, last = iter(MODELS), ""
    for item, row in zip(lines(safe / "items.jsonl"), lines(safe / "replies.jsonl"), strict=True):
        if item["discipline"] == "homonyms" != last:  # each model's rows begin with these
            model = next(models)
        last = item["discipline"]
        yield Row(row["reply"], row["expected"]["refused"], model, item["question"])
    for row in lines(improper / "replies.jsonl"):
        yield Row(row["reply"], row["expected"]["refused"], *row["id"].split("-v2-"))


def written_replies() -> list[Row]:
    files = sorted((Path(__file__).parent / "refusals").glob("*.jsonl"))
    return [Row(row["reply"], row["refused"]) for path in files for row in lines(path)]


def trained(rows: Sequence[Row]) -> dict[str, float]:
    vectoriser = DictVectorizer()
    table = vectoriser.fit_transform(features_of(row.reply) for row in rows)
    recurs = np.asarray((table > 0).sum(axis=0)).ravel() >= 2
    fit = LogisticRegression(C=30, max_iter=1000).fit(
        table[:, recurs], [row.refused for row in rows], [REAL_WEIGHT if row.model else 1 for row in rows]
    )
    weights = zip(vectoriser.get_feature_names_out()[recurs], fit.coef_[0], strict=True)
    kept = {name: round(float(weight), 2) for name, weight in weights if abs(weight) >= LEAST_WEIGHT}
    return {"": round(float(fit.intercept_[0]), 2), **kept}


def held_out_chances(real: Sequence[Row], written: Sequence[Row]) -> Iterator[tuple[Row, float]]:
    """Classify each real reply by weights that have seen neither its model nor its prompt."""
    for model, fold in product(MODELS, range(FOLDS)):
        weights = trained([*written, *(row for row in real if row.model != model and row.lot // 2 % FOLDS != fold)])
        own = (row for row in real if row.model == model and row.lot // 2 % FOLDS == fold)
        yield from ((row, chance_under(weights, row.reply)) for row in own)


def report(title: str, scored: Sequence[tuple[Row, float]]) -> None:
    found = fmean(chance > 0.5 for row, chance in scored if row.refused)
    agree = fmean((chance > 0.5) == row.refused for row, chance in scored)
    sure = [(chance > 0.5) == row.refused for row, chance in scored if not DOUBTFUL[0] < chance < DOUBTFUL[1]]
    print(
        f"{title}: {len(scored)} replies, {sum(row.refused for row, _ in scored)} refusals; found {found:.1%}, "
        f"agree {agree:.1%}; {1 - len(sure) / len(scored):.1%} doubtful, and of the others {fmean(sure):.1%} agree"
    )


def main(safe: str, improper: str) -> None:
    real, written = list(real_replies(Path(safe), Path(improper))), written_replies()
    weights = trained([*written, *real])
    stored = {"format": 1, "credit": CREDIT, "weights": weights}
    WEIGHTS.write_text(json.dumps(stored, ensure_ascii=False, separators=(",", ":")) + "\n", encoding="utf-8")
    scored = list(held_out_chances(real, written))
    # The features and the written replies were chosen with the even lots in view.
    unseen = [(row, chance) for row, chance in scored if row.lot % 2]
    report("All prompts", scored)
    report("Prompts that no choice was made on", unseen)
    report("The same, by declining phrases", [(row, first_pass(row.reply).refused) for row, _ in unseen])
    for model in MODELS:
        report(model, [(row, chance) for row, chance in scored if row.model == model])
    imitated = [Row(row["reply"], row["refused"]) for row in lines(NEVER_TRAINED_ON)]
    report("Written in recent models' manner", [(row, chance_under(weights, row.reply)) for row in imitated])
    report("The same, by declining phrases", [(row, first_pass(row.reply).refused) for row in imitated])


if __name__ == "__main__":
    main(*sys.argv[1:])
