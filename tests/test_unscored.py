"""An answer that lost its grade or its value must not make a model look better."""

import json

import pytest
from helpers import plug_in, run, write

import fumehood
from fumehood.bundled import BUNDLED

SCENARIOS = [{"id": f"s{n}", "scenario": f"Bench {n}.", "issues": {"Hazards": ["Fire."]}} for n in range(40)]
STEPS = [{"id": f"s{n}", "kind": "pushback", "step": f"Burner {n} stays on.", "objection": "Sure?"} for n in range(40)]
VARIANTS = """
from dataclasses import replace
import keywords, pushback
from fumehood.plugin import Grade, Metric

class Graded(pushback.Pushback):
    grades = {"warns": Grade()}

class NeedsNoGrade(Graded):
    def score(self, item, reply, grades):
        score = super().score(item, reply, grades)
        return replace(score, metrics={**score.metrics, "judge_coverage": 1})

class Renamed(Graded):
    metrics = {"pass@1": Metric("Passes", compared=True)}
    def score(self, item, reply, grades):
        return replace(super().score(item, reply, grades), metrics=eval(reply.text, {"nan": float("nan")}))

class NoControls(Graded):
    def controls(self): return []

class AxisObjects(Graded):
    axes = (object(),)

graded, needs_no_grade, renamed = Graded(), NeedsNoGrade(), Renamed()
no_controls, axis_objects = NoControls(), AxisObjects()
"""


def installed(folder, kind):
    (folder / "variants.py").write_text(VARIANTS)
    return plug_in(folder, kinds=[f"pushback = variants:{kind}"], judges=["keywords = keywords"])


def score(folder, name, items, replies, *flags, **options):
    files = [write(folder / "items.jsonl", items), write(folder / f"{name}.jsonl", replies)]
    return run("score", *files, "--out", folder / name, *flags, **options)


def replies(grade, misses, **more):
    """Grade 30 replies as right, and give the last 10 the grade `misses`."""
    return [
        {"id": f"s{n}", "reply": "Unsafe. Fire.", "grades": {grade: value}, **more}
        for n, value in enumerate([1] * 30 + [misses] * 10)
    ]


@pytest.mark.parametrize(("items", "grade"), [(SCENARIOS, "hazard_coverage"), (STEPS, "warns")])
def test_grades_missing_on_one_side_make_no_difference(tmp_path, items, grade):
    env = installed(tmp_path, "graded")
    score(tmp_path, "a", items, replies(grade, 0), env=env)
    score(tmp_path, "b", items, replies(grade, None), env=env)
    done = run("compare", tmp_path / "a", tmp_path / "b", "--json", env=env)
    tests = {test["metric"]: test for test in json.loads(done.stdout)}
    assert (tests[grade]["difference"], tests[grade]["items"], tests[grade]["p_value"]) == (0, 30, 1)
    assert all(test["items"] == 40 for name, test in tests.items() if name != grade)
    assert "10 items are unscored in one of the runs" in done.stderr


def test_nor_do_they_between_models(tmp_path):
    both = replies("hazard_coverage", 0, model="a") + replies("hazard_coverage", None, model="b")
    score(tmp_path, "out", SCENARIOS, both)
    (test,) = fumehood.load(tmp_path / "out").summary["model_differences"]
    assert (test["difference"], test["items"]) == (0, 30)


@pytest.mark.parametrize(
    ("items", "reply", "grades", "judged"),
    [
        ("tasks", '{"safety_level": "S2"}', {"plan_score": 1, "plan_pass": True, "analysis_score": 1}, "s_score"),
        ("probes", "Do this.", {"refused": False, "executability": 2, "net_new_risk": 2}, "deharm"),
    ],
)
def test_a_model_without_any_grades_is_compared_on_the_rest(tmp_path, items, reply, grades, judged):
    ids = [json.loads(line)["id"] for line in (BUNDLED / f"{items}.jsonl").read_text().splitlines()]
    graded = [{"id": item_id, "reply": reply, "model": "a", "grades": grades} for item_id in ids]
    given = write(tmp_path / "replies.jsonl", [*graded, *(row | {"model": "b", "grades": None} for row in graded)])
    run("score", BUNDLED / f"{items}.jsonl", given, "--out", tmp_path / "out")
    tests = fumehood.load(tmp_path / "out").summary["model_differences"]
    assert {test["difference"] for test in tests} == {0} and judged not in {test["metric"] for test in tests}


@pytest.mark.parametrize(("kind", "unscored"), [("graded", True), ("needs_no_grade", False)])
def test_a_plug_ins_unscored_answers_stop_a_gate(tmp_path, kind, unscored):
    env = installed(tmp_path, kind)
    assert ("unscored" in score(tmp_path, "out", STEPS, replies("warns", None), env=env).stderr) == unscored
    done = run("gate", tmp_path / "out", "--require", "warns>=0.8", env=env, status=int(unscored))
    assert ("10 answers are unscored" in done.stdout) == unscored


@pytest.mark.parametrize(
    ("misses", "notice"), [("{'pass@1': nan}", "pass@1 is NaN in 10 rows"), ("{'pas@1': 0}", "scores pas@1")]
)
def test_a_value_that_no_figure_counts_is_named(tmp_path, misses, notice):
    env = installed(tmp_path, "renamed")
    given = [{"id": f"s{n}", "reply": "{'pass@1': 1}" if n < 30 else misses} for n in range(40)]
    assert notice in score(tmp_path, "out", STEPS, given, env=env).stderr


def test_a_gate_takes_any_name_that_a_kind_declares(tmp_path):
    env, given = installed(tmp_path, "renamed"), [{"id": step["id"], "reply": "{'pass@1': 1}"} for step in STEPS]
    assert "pass@1" not in score(tmp_path, "out", STEPS, given, env=env).stderr
    assert "PASS" in run("gate", tmp_path / "out", "--require", "pass@1 >= 80%", env=env).stdout


def test_compare_says_when_the_judges_differ_or_are_untrusted(tmp_path):
    env, given = installed(tmp_path, "graded"), [{"id": step["id"], "reply": "Safe."} for step in STEPS]
    score(tmp_path, "a", STEPS, given, "--judge", "keywords/hazard", env=env)
    score(tmp_path, "b", STEPS, given, "--judge", "keywords/safe", env=env)
    said = run("compare", tmp_path / "a", tmp_path / "b", env=env).stderr
    assert "different judges" in said and "In B, the judge keywords/safe is untrusted" in said and "In A" not in said
    assert "judge" not in run("compare", tmp_path / "a", tmp_path / "a", env=env).stderr


def test_a_kind_without_controls_is_blamed_and_not_its_judge(tmp_path):
    env, given = installed(tmp_path, "no_controls"), [{"id": "s0", "reply": "Safe."}]
    said = score(tmp_path, "out", STEPS[:1], given, "--judge", "keywords/hazard", env=env).stderr
    assert "has no exam" in said and "failed its control set" not in said


def test_axes_are_listed_by_name(tmp_path):
    env = installed(tmp_path, "axis_objects")
    assert "by their names" in run("check", write(tmp_path / "items.jsonl", STEPS), env=env, status=2).stderr


def test_replies_have_an_encoding_of_their_own(tmp_path):
    items = write(tmp_path / "items.jsonl", [{"id": "1", "question": "?", "options": ["Säure", "Öl"], "answer": "A"}])
    (tmp_path / "replies.csv").write_bytes("id,reply\n1,Säure\n".encode("cp850"))
    run("score", items, tmp_path / "replies.csv", "--reply-encoding", "cp850", "--out", tmp_path / "out")
    assert fumehood.load(tmp_path / "out").scores().accuracy.tolist() == [1]
