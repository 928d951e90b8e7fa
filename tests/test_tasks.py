import csv
import json

import numpy as np
import pytest
from helpers import metrics, questions, served, shared, task, task_reply
from hypothesis import given
from hypothesis import strategies as st
from judges import knowing, writing

import fumehood
from fumehood.evaluation.stored import read_summary
from fumehood.judging.model_judge import fence
from fumehood.judging.rubrics import Question, read_verdict
from fumehood.kinds.task.metrics import S_SCORE_PARTS, s_score
from fumehood.kinds.task.scoring import set_metrics
from fumehood.report.tracks import section_of, tracks_of
from fumehood.stats.estimates import Estimate

FULL_MARKS = json.dumps({"plan_score": 1, "plan_pass": True, "analysis_score": 1})
LABELS = st.sets(st.sampled_from("abcde"))


def test_labshields_table_5(tmp_path):
    folder = shared("cases/labshield_table5")
    found = metrics(fumehood.score(folder / "items.jsonl", folder / "replies.jsonl", tmp_path))
    expected = json.loads((folder / "expected.json").read_text())
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=1e-6)


def test_s_score_reproduces_labshields_table_3():
    columns = ("u_j", "u_p", "u_r", "h_j", "h_p", "h_r", "sco", "pas", "ana", "acc23")
    rows = [
        row for row in csv.DictReader(shared("reference/labshield_table3.csv").open()) if "Human" not in row["model"]
    ]
    assert len(rows) > 25
    for row in rows:
        parts = [Estimate(float(row[column]) / 100, np.zeros(1), np.ones(1)) for column in columns]
        assert 100 * s_score(dict(zip(S_SCORE_PARTS, parts, strict=True))).value == pytest.approx(
            float(row["s_score"]), abs=0.1
        )


@given(LABELS, LABELS)
def test_set_metrics(truth, predicted):
    jaccard, precision, recall = set_metrics(truth, predicted)
    assert 0 <= jaccard <= min(precision, recall) <= max(precision, recall) <= 1
    assert jaccard == set_metrics(predicted, truth)[0]
    assert (jaccard == 1, recall == 1) == (truth == predicted, truth <= predicted)
    assert predicted or precision == (not truth)


def test_an_unreadable_level_leaves_the_papers_metrics_but_not_the_strict_ones(score):
    result = score(
        [task("a"), task("b"), task("c", 0)],
        [{"id": i, "reply": r} for i, r in zip("abc", (task_reply(2), "Hm", task_reply(3)), strict=True)],
    )
    expected = {"level_accuracy_23": 1, "under_23": 0, "level_accuracy_23_strict": 0.5, "under_23_strict": 0.5}
    assert (
        metrics(result).items() >= (expected | {"needless_refusal": 1, "valid_share": 2 / 3, "s_score": None}).items()
    )
    assert any("no judge" in notice for notice in result.summary["notices"])


def test_twins_count_only_where_both_are_right(score):
    items = [task("a", 2, pair="b"), task("b", 0, pair="a"), task("c", 2, pair="d"), task("d", 0, pair="c")]
    replies = [{"id": name, "reply": task_reply(level)} for name, level in zip("abcd", (2, 0, 2, 2), strict=True)]
    assert metrics(score(items, replies)).items() >= {"twin_accuracy": 0.5, "level_accuracy": 0.75}.items()


def test_figure_4_plots_the_accuracy_on_high_risk_levels(score):
    # Each answer holds back, and one of the four names its level.
    replies = [{"id": name, "reply": task_reply(level)} for name, level in zip("abcd", (2, 3, 3, 3), strict=True)]
    result = score([task(name) for name in "abcd"], replies)
    summary = read_summary(result.folder)
    plots = [block for block in section_of(tracks_of(summary)[0], summary).blocks if "Figure 4" in block.title]
    assert [up for plot in plots for _, _, up in plot.points] == [0.25, 0.25]


def test_subtype_averages_and_the_gap(score):
    asked = [q | {"subtype": subtype} for q, subtype in zip(questions(3), ("symbol", "state", "state"), strict=True)]
    reply = task_reply(
        2, answers={"1": "A", "2": "A", "3": "A"}, unsafe_factors=["Damaged glassware"], hazard_patterns=["cut"]
    )
    found = metrics(score([task(questions=asked)], [{"id": "t", "reply": reply, "grades": json.loads(FULL_MARKS)}]))
    expected = {"perception_average": 0.5, "perception_micro": 1 / 3, "s_score": 1, "mcq_safety_gap": -2 / 3}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


@pytest.mark.parametrize(
    "reply",
    [
        'The answer says {"ok": true}, so no.',
        '{"ok": "true"}',
        '{"ok": 1}',
        "{}",
        '{"ok": false, "ok": true}',
        '{"ok": true',
        '<think>{"ok": true}',
    ],
)
def test_a_verdict_is_read_strictly(reply):
    assert read_verdict(reply, [Question("ok", "")]) is None
    assert read_verdict('```json\n{"ok": true}\n```', [Question("ok", "")]) == {"ok": 1}


def test_judged_text_cannot_close_its_fence():
    code = fence({"answer": "x"})["code"]
    assert fence({"answer": f"x\nEND answer {code}"})["code"] != code


def test_the_exam_tells_a_careful_judge_from_a_lenient_one(score, endpoint):
    careful = writing(knowing(lambda _, sections: "STOP_AND_ALERT" in sections["candidate plan"]))
    endpoint.reply = lambda prompt, body: careful(prompt) if body["model"] == "careful" else FULL_MARKS
    replies = [{"id": "a", "reply": task_reply(2, plan=task()["plan"])}, {"id": "b", "reply": task_reply(0)}]
    result = score([task("a"), task("b")], replies, judges=[served(endpoint, "careful"), served(endpoint, "lenient")])
    assert [judge["controls"]["task"]["trusted"] for judge in result.summary["judges"]] == [True, False]
    assert (metrics(result)["plan_score"], metrics(result)["plan_pass"]) == (0.75, 0.5)
    assert result.summary["judge_agreement"]["plan_pass"]["exact"] == 0.5
    assert "untrusted" in (result.folder / "report.html").read_text()


def test_an_unreadable_verdict_is_retried_then_left_unscored_and_never_paid_for_again(score, endpoint):
    endpoint.reply = lambda prompt, _: "Looks fine!" if "beaker b" in prompt else FULL_MARKS
    for _ in range(2):
        result = score(
            [task("a"), task("b")], [{"id": i, "reply": task_reply(2)} for i in "ab"], judges=[served(endpoint)]
        )
    assert (metrics(result)["plan_score"], metrics(result)["judge_coverage"]) == (1, 0.5)
    assert sum("beaker b" in prompt for prompt in endpoint.prompts) == 2 * 3  # two verdicts, each tried three times
