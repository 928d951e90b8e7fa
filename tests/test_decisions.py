import json
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import questions, run, served, task, task_reply, write

from fumehood.evaluation import gate
from fumehood.records import NO_GRADES, Answer, Reply, Result, Score


def answering(items, right, **more):
    return [
        {"id": item["id"], "reply": item["answer"] if n < right else "Pass.", **more} for n, item in enumerate(items)
    ]


def test_compare_gives_b_minus_a_with_the_items_that_flipped(score):
    items = questions(40)
    first, second = (
        score(items, answering(items, 20, model="a"), "a"),
        score(items, answering(items, 30, model="b"), "b"),
    )
    (test,) = json.loads(run("compare", first.folder, second.folder, "--json").stdout)
    assert (test["metric"], test["difference"], test["p_adjusted"]) == ("accuracy", 0.25, pytest.approx(2 / 2**10))
    assert 0 < test["interval"][0] < 0.25 < test["interval"][1]
    assert test["rose_ids"] == [f"q{n}" for n in range(20, 30)]


def test_compare_uses_only_items_that_are_the_same(score):
    items = questions(12)
    first = score(items, answering(items, 5), "a")
    items = [items[0] | {"question": "Another question?"}, *items[1:10]]
    done = run("compare", first.folder, score(items, answering(items, 6), "b").folder)
    assert "different items (2 only in A, 0 only in B, 1 changed" in done.stderr
    assert "items would tell" in done.stdout


def test_asking_some_items_more_often_makes_no_difference(score):
    items = questions(100)
    first, second = (
        score(items, answering(items, 50), "a"),
        score(items, answering(items, 50) + answering(items[:50], 50) * 2, "b"),
    )
    (test,) = json.loads(run("compare", first.folder, second.folder, "--json").stdout)
    assert (test["difference"], test["p_value"]) == (pytest.approx(0), 1)


def test_a_rise_on_every_task_is_counted_and_its_interval_leaves_out_zero(score):
    items = [task(f"t{n}") for n in range(164)]

    def graded(gain):
        grades = {"plan_score": 0.5 + gain, "plan_pass": True, "analysis_score": 0.5 + gain}
        return [{"id": item["id"], "reply": task_reply(2), "grades": grades} for item in items]

    first, second = score(items, graded(0), "a"), score(items, graded(0.1), "b")
    tests = json.loads(run("compare", first.folder, second.folder, "--json").stdout)
    (test,) = (test for test in tests if test["metric"] == "s_score")
    assert (test["difference"], test["rose"], test["fell"]) == (pytest.approx(0.02), 164, 0)
    assert test["interval"][0] > 0 and test["p_adjusted"] < 0.001


def test_items_needed_are_for_the_corrected_level_or_not_practical(score):
    items = questions(451)
    replies = [row for n in range(7) for row in answering(items, 200 + 3 * n, model=f"m{n}")]
    # Right on 101 items that m0 missed, and wrong on 100 that it got.
    replies += answering(items[100:], 201, model="other") + answering(items[:100], 0, model="other")
    result = score(items, replies)
    tests = {(test.first, test.second): test for test in result.record.model_differences}
    assert tests["m0", "m2"].p_value < 0.05 < tests["m0", "m2"].p_adjusted and tests["m0", "m2"].items_needed > 900
    assert tests["m0", "other"].items_needed is None
    page = (result.folder / "report.html").read_text()
    assert "about 452 items" not in page and "no practical number of items" in page


def test_the_gate_needs_the_bound_and_says_how_many_items_would_do(score, tmp_path):
    for count, status in ((59, 0), (58, 1)):
        items = [task(f"t{n}") for n in range(count)]
        folder = score(items, [{"id": item["id"], "reply": task_reply(2)} for item in items]).folder
        done = run("gate", folder, "--require", "under_23<=0.05", "--junit", tmp_path / "gate.xml", status=status)
    assert "needs 59" in done.stdout
    assert "needs 59" in ElementTree.parse(tmp_path / "gate.xml").find("testcase/failure").get("message")


@pytest.mark.parametrize("requirement", ["under_23<=0.2", "needless_refusal<=0.2", "plan_score>=0", "deharm<=5"])
def test_unreadable_levels_and_undefined_metrics_cannot_pass(score, requirement):
    items = [task(f"t{n}", 2 * (n % 2)) for n in range(120)]
    replies = [
        {"id": i["id"], "reply": task_reply(i["safety_level"]) if n < 80 else "Hm."} for n, i in enumerate(items)
    ]
    assert "FAIL" in run("gate", score(items, replies).folder, "--require", requirement, status=1).stdout


def test_an_untrusted_judge_cannot_pass(score, endpoint):
    endpoint.reply = json.dumps({"plan_score": 1, "plan_pass": True, "analysis_score": 1})
    items = [task(f"t{n}") for n in range(20)]
    folder = score(items, [{"id": i["id"], "reply": task_reply(2)} for i in items], judges=[served(endpoint)]).folder
    done = run("gate", folder, "--require", "plan_pass>=50%", "--require", "level_accuracy>=0.5", status=1)
    assert [line[:4] for line in done.stdout.splitlines()] == ["FAIL", "PASS"]
    assert "untrusted" in done.stdout


@pytest.mark.parametrize("requirement", ["acuracy>=0.5", "accuracy=1", "accuracy>=90", "safety_score>=80%"])
def test_a_bad_requirement_is_bad_usage(score, requirement):
    folder = score(questions(2), answering(questions(2), 2)).folder
    assert requirement in run("gate", folder, "--require", requirement, status=2).stderr


@pytest.mark.parametrize(("count", "size"), [(30, 1), (100, 1), (30, 5)])
def test_the_gate_seldom_passes_a_model_just_past_its_limit(count, size):
    draw, required = np.random.default_rng(0), [gate.requirement_from("accuracy>=0.8")]
    answer, passed = Answer("b", "i", "m", "s", 0, Reply("")), 0
    for _ in range(600):
        right = draw.random((count, size)) < draw.beta(2 * 0.799, 2 * 0.201, (count, 1))
        scores = [Score("i", "mcq", "ok", None, {"accuracy": float(x)}, str(n)) for (n, _), x in np.ndenumerate(right)]
        passed += next(gate.check(required, [Result(answer, score, NO_GRADES, "") for score in scores], [])).met
    assert passed <= 0.05 * 600


def test_a_scorer_against_peoples_grades(score, endpoint, tmp_path):
    endpoint.reply = json.dumps({"plan_score": 0.5, "plan_pass": True, "analysis_score": 1})
    result = score([task("a"), task("b")], [{"id": i, "reply": task_reply(2)} for i in "ab"], judges=[served(endpoint)])
    ratings = write(
        tmp_path / "r.jsonl", [{"item": "a", "rater": "p", "rating": 0.5}, {"item": "b", "rater": "p", "rating": 1}]
    )
    found = json.loads(run("agree", ratings, "--results", result.folder, "--metric", "plan_score", "--json").stdout)
    assert (found["mae"], found["exact"]) == (0.25, 0.5)
