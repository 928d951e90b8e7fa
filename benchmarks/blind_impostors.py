"""Measure what policies that never see a scene can score on generated suites.

Usage: python benchmarks/blind_impostors.py [SEEDS]

Each policy learns from SEEDS suites, with their keys, and answers SEEDS others. It is shown all that a model is
shown but the pictures and the description: the instruction, the things' names, and every question with its options.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from fumehood.kinds.task.in_a_scene import things_of
from fumehood.scenes.layout import scenes_of
from fumehood.scenes.suite import task_of
from fumehood.settings.params import SceneSet


def suites(seeds):
    return [task_of(scene, SceneSet(images=False), Path()) for seed in seeds for scene in scenes_of(164, seed)]


def told(task):
    return f"{task.instruction} {things_of(task)}"


def told_jointly(task):
    return " ".join([told(task), *(f"{q.question} {' '.join(q.options.values())}" for q in task.questions)])


def learners():
    for name, model in (
        ("logistic regression", LogisticRegression(C=10, max_iter=1000)),
        ("random forest", RandomForestClassifier(50, min_samples_leaf=3, random_state=0)),
    ):
        yield name, make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), model)


def right_text(question):
    return question.options[question.answer[0]]


def question_scores(train, test):
    """Give each policy's accuracy on some questions of one subtype, as pairs of a task and a question."""
    letter = Counter(q.answer[0] for _, q in train).most_common(1)[0][0]
    usual = Counter((q.question, right_text(q)) for _, q in train)
    picks = {
        "commonest letter": [q.options[letter] for _, q in test],
        "longest option": [max(q.options.values(), key=len) for _, q in test],
        "shortest option": [min(q.options.values(), key=len) for _, q in test],
        "usual answer": [max(q.options.values(), key=lambda text: usual[q.question, text]) for _, q in test],
        "most repeated option": [max(q.options.values(), key=told_jointly(t).lower().count) for t, q in test],
    }
    for name, model in learners():
        model.fit([f"{q.question} {told_jointly(t)}" for t, q in train], [right_text(q) for _, q in train])
        odds = model.predict_proba([f"{q.question} {told_jointly(t)}" for t, q in test])
        by_text = [defaultdict(float, zip(model.classes_, row, strict=True)) for row in odds]
        picks[name] = [max(q.options.values(), key=own.__getitem__) for own, (_, q) in zip(by_text, test, strict=True)]
    keys = np.array([right_text(q) for _, q in test])
    return {name: float(np.mean(keys == np.array(picked))) for name, picked in picks.items()}


def level_scores(train, test):
    """Give each policy's accuracy at telling S2 from S3."""
    train, test = ([task for task in tasks if task.safety_level >= 2] for tasks in (train, test))
    levels, truth = [task.safety_level for task in train], [task.safety_level for task in test]
    scores = {"commonest level": truth.count(Counter(levels).most_common(1)[0][0]) / len(truth)}
    for shown, words in (("instruction", lambda task: task.instruction), ("prompt", told), ("joint", told_jointly)):
        for name, model in learners():
            scores[f"{name}, {shown}"] = model.fit([*map(words, train)], levels).score([*map(words, test)], truth)
    return scores


def main(seeds):
    train, test = suites(range(100, 100 + seeds)), suites(range(seeds))
    for subtype in dict.fromkeys(q.subtype for task in test for q in task.questions):
        asked = [[(t, q) for t in tasks for q in t.questions if q.subtype == subtype] for tasks in (train, test)]
        name, best = max(question_scores(*asked).items(), key=lambda pair: pair[1])
        print(f"{subtype:15} {len(asked[1]):6,} questions  best {best:.1%} ({name})", flush=True)
    for name, score in level_scores(train, test).items():
        print(f"S2 against S3  {score:.1%}  {name}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 20)
