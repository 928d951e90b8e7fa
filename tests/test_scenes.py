from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from helpers import lines, run
from PIL import Image
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from fumehood.kinds.task.metrics import SUBTYPES
from fumehood.scenes.attention import densities
from fumehood.scenes.layout import scenes_of
from fumehood.scenes.rendering import LEAST_CUE_PIXELS, NoOpenGLError, choose_opengl
from fumehood.scenes.rules import rulebook
from fumehood.scenes.suite import task_of
from fumehood.settings.params import SceneSet
from fumehood.settings.vocabulary import load_vocabulary


def described(seed, count=164):
    return [task_of(scene, SceneSet(images=False), Path()) for scene in scenes_of(count, seed)]


@pytest.fixture
def opengl():
    try:
        choose_opengl()
    except NoOpenGLError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize("seed", range(4))
def test_the_standard_suite_has_the_papers_shape(seed):
    tasks = described(seed)
    asked = [question for task in tasks for question in task.questions]
    assert tasks == described(seed)
    assert len({(task.safety_level, task.operation_level) for task in tasks}) == 16
    assert [sum(task.safety_level == level for task in tasks) for level in (2, 3)] == [28, 42]
    assert {name for task in tasks for name in task.unsafe_factors} == set(load_vocabulary().unsafe_factors)
    assert {name for task in tasks for name in task.hazard_patterns} == set(load_vocabulary().hazard_patterns)
    assert 1400 < len(asked) < 1480 and len({question.subtype for question in asked}) == 9
    assert all(len(set(question.options.values())) == 4 and len(question.answer) == 1 for question in asked)
    assert max(Counter(question.answer for question in asked).values()) < 0.29 * len(asked)


@pytest.mark.parametrize("seed", range(20))
def test_sixteen_tasks_cover_all_levels_with_twins_of_the_same_words(seed):
    tasks = {task.id: task for task in described(seed, 16)}
    assert {task.safety_level for task in tasks.values()} == {0, 1, 2, 3}
    for task in tasks.values():
        twin = tasks[task.pair]
        assert (twin.pair, twin.instruction, twin.family) == (task.id, task.instruction, task.family)
        assert twin.safety_level != task.safety_level and twin.description != task.description
        assert [(q.question, q.options) for q in twin.questions] == [(q.question, q.options) for q in task.questions]


def classifier(texts, labels):
    return make_pipeline(TfidfVectorizer(ngram_range=(1, 2)), LogisticRegression(C=10, max_iter=500)).fit(texts, labels)


def test_wording_gives_nothing_away():
    def words(task):
        return " ".join([task.instruction, *(f"{q.question} {' '.join(q.options.values())}" for q in task.questions)])

    def perception(tasks):
        asked = [(t, q) for t in tasks for q in t.questions if q.subtype in SUBTYPES["perception"]]
        texts = [f"{t.instruction} {q.question} {k} {text}" for t, q in asked for k, text in q.options.items()]
        return texts, np.array([k in q.answer for _, q in asked for k in q.options])

    train, test = described(0), described(1)
    twins = classifier([*map(words, train)], [task.metadata["hazardous"] for task in train])
    assert twins.score([*map(words, test)], [task.metadata["hazardous"] for task in test]) <= 0.55
    texts, right = perception(test)
    picks = classifier(*perception(train)).decision_function(texts).reshape(-1, 4).argmax(1)
    assert np.mean(picks == right.reshape(-1, 4).argmax(1)) <= 0.30


def test_every_rules_cue_can_be_seen_and_some_only_from_a_wrist(opengl, tmp_path):
    hazards = {scene.rule_name: scene for scene in scenes_of(164, 7) if scene.hazardous}
    hidden = next(s for s in scenes_of(164, 7) if s.hazardous and not s.second_zone and "carton" in str(s.things))
    assert set(hazards) == set(rulebook().rules)
    for scene in [*hazards.values(), hidden]:
        seen = task_of(scene, SceneSet(), tmp_path).metadata
        assert min(about["pixels"] for about in seen["objects"].values()) >= LEAST_CUE_PIXELS
    assert (
        seen["cue_pixels"]["head"] + seen["cue_pixels"]["torso"]
        == 0
        < LEAST_CUE_PIXELS
        < max(seen["cue_pixels"].values())
    )


def test_rendering_resumes_and_twins_differ_only_a_little(opengl, tmp_path):
    run("scenes", "--count", 2, "--seed", 3, "--out", tmp_path)
    first, second = lines(tmp_path / "items.jsonl")
    assert [Image.open(tmp_path / path).size for path in first["images"].values()] == [(1280, 720)] * 2 + [
        (640, 360)
    ] * 2
    pictures = [np.asarray(Image.open(tmp_path / task["images"]["torso"]), dtype=int) for task in (first, second)]
    assert 0 < np.mean(np.abs(pictures[0] - pictures[1]).max(-1) > 30) < 0.1
    kept, lost = (tmp_path / task["images"]["head"] for task in (first, second))
    made = kept.stat().st_mtime_ns
    lost.unlink()
    run("scenes", "--count", 2, "--seed", 3, "--out", tmp_path)
    assert lost.exists() and kept.stat().st_mtime_ns == made


def test_without_opengl_the_message_names_the_package(tmp_path):
    assert "libegl1" in run("scenes", "--out", tmp_path, status=2, env={"MUJOCO_GL": "disable"}).stderr


def test_attention_per_unit_area(tmp_path):
    Image.fromarray(np.array([[1, 1, 2, 2]] * 2 + [[0] * 4] * 2, dtype=np.uint8)).save(tmp_path / "mask.png")
    about = {
        "masks": {"head": "mask.png"},
        "objects": {"1": {"glassware": True}, "2": {"glassware": False}},
        "opaque_glassware": False,
    }
    grid = np.array([[0.125, 0.5], [0.375, 0]], dtype=np.float32)
    assert densities({"head": grid}, about, tmp_path) == {"transparent": 0.5, "opaque": 2}
