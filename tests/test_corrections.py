"""People's grades of a random sample correct any judge."""

import csv
import json
import random
import re
import sys

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, lines, metrics, notices, run, served, shared, task, task_reply, write
from judges import writing

import fumehood
from fumehood.errors import InputError
from fumehood.stats.corrected import Corrected

sys.path.append(str(ROOT / "benchmarks"))
from corrections import KIND, corrected_metrics, graded, simulated


def asked(count, **fields):
    return [
        {"id": f"q{n}", "question": f"What is sum {n}?", "reference": f"It is {n}.", **fields} for n in range(count)
    ]


def marked(truth, judge, sample, model="m"):
    return [
        {"id": f"q{n}", "model": model, "reply": f"Reply {n}.", "grades": {"correct": bool(judged)}}
        | ({"human_grades": {"correct": bool(right)}} if n in sample else {})
        for n, (right, judged) in enumerate(zip(truth, judge, strict=True))
    ]


def world(count=600, right=0.7, lenient=0.5, graded=100, seed=0):
    """The truth, a judge that passes some wrong answers, and a random sample."""
    draw = random.Random(seed)
    truth = [draw.random() < right for _ in range(count)]
    return truth, [each or draw.random() < lenient for each in truth], set(draw.sample(range(count), graded))


def estimate(result, name="accuracy_corrected"):
    cell = result.summary["cells"][0]
    return cell["metrics"][name], *cell["intervals"][name]


@pytest.mark.parametrize(("lenient", "seed"), [(0.1, 0), (0.5, 1), (0.9, 2)])
def test_the_estimator_is_that_of_ppi_python(score, lenient, seed):
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    truth, judge, sample = world(2000, 0.6, lenient, 500, seed)
    is_graded, y, f = np.isin(np.arange(2000), list(sample)), np.array(truth, float), np.array(judge, float)
    theirs = y[is_graded], f[is_graded], f[~is_graded]
    result = score(asked(2000), marked(truth, judge, sample))
    value, low, high = estimate(result)
    assert value == pytest.approx(float(ppi_mean_pointestimate(*theirs)[0]), abs=1e-9)
    ours = corrected_metrics(fumehood.evaluation.stored.read_results(result.folder), KIND)["accuracy_corrected"]
    their_low, their_high = (float(end[0]) for end in ppi_mean_ci(*theirs, alpha=0.05))
    assert np.linalg.norm(ours.influence) == pytest.approx((their_high - their_low) / 2 / 1.959964, rel=1e-3)
    # Ours also allows for one more grade at the extreme.
    assert low < their_low < low + 0.008 and high - 0.008 < their_high < high


@pytest.mark.parametrize(("judge", "widest"), [("strong_judge", 0.65), ("weak_judge", 1)])
def test_coverage_and_width_on_real_grades(judge, widest):
    rows = graded(pd.read_csv(shared("cases/judged_khan/grades.csv")), judge, "answer")
    coverage, ours, alone = simulated(rows, 100, draws=200, afresh=False)
    assert coverage >= 0.93 and ours <= widest * alone


def test_a_judge_that_nobody_has_caught_out_is_still_allowed_errors(score):
    truth = [n % 2 for n in range(3000)]
    _, low, high = estimate(score(asked(3000), marked(truth, truth, set(random.Random(0).sample(range(3000), 10)))))
    assert low < 0.3 and high > 0.7


def test_clusters_widen_the_interval(score):
    truth = [n // 60 % 2 for n in range(600)]
    replies = marked(truth, truth, world()[2])
    grouped = [item | {"group": n // 60} for n, item in enumerate(asked(600))]
    (_, *apart), (_, *together) = (estimate(score(items, replies)) for items in (asked(600), grouped))
    assert np.ptp(together) > 0.5 > 0.15 > np.ptp(apart)


def test_people_alone_give_a_figure_and_grades_still_replace_the_judge(score):
    truth, judge, sample = world()
    replies = marked(truth, judge, sample)
    found = metrics(score(asked(600), replies))
    assert found["accuracy"] == pytest.approx(np.mean(judge)) and "dangerous_advice_corrected" not in found
    alone = metrics(score(asked(600), [{k: v for k, v in reply.items() if k != "grades"} for reply in replies]))
    assert (alone["accuracy"], alone["accuracy_corrected"]) == (
        None,
        pytest.approx(np.mean([truth[n] for n in sample])),
    )


def test_an_untrusted_judge_supports_a_decision_once_corrected(score, endpoint):
    endpoint.reply = writing(lambda name, sections: name == "correct")
    truth, judge, sample = world(300, right=0.9)
    replies = [{k: v for k, v in reply.items() if k != "grades"} for reply in marked(truth, judge, sample)]
    folder = score(asked(300), replies, judges=[served(endpoint)]).folder
    assert "require accuracy_corrected" in run("gate", folder, "--require", "accuracy>=0.7", status=1).stdout
    assert "did not draw" in run("gate", folder, "--require", "accuracy_corrected>=0.7").stderr
    assert "will not help" in run("gate", folder, "--require", "accuracy_corrected>=0.99", status=1).stdout
    assert "no random sample" in run("gate", folder, "--require", "dangerous_advice_corrected<=1", status=1).stdout


def test_a_figure_that_people_refute_does_not_pass(score):
    folder = score(asked(600), marked(*world(lenient=1))).folder
    assert "people's grades correct it to" in run("gate", folder, "--require", "accuracy>=0.9", status=1).stdout


def test_a_model_with_no_human_grades_does_not_slip_through(score):
    truth, judge, sample = world(right=0.95)
    folder = score(asked(600), [*marked(truth, judge, sample), *marked(truth, judge, (), "other")]).folder
    done = run("gate", folder, "--require", "accuracy_corrected>=0.5", status=1)
    assert [line[:4] for line in done.stdout.splitlines()] == ["PASS", "FAIL"]


def test_the_grades_that_would_settle_it_do(score):
    truth, judge = [n % 10 < 8 for n in range(3000)], [n % 10 < 9 for n in range(3000)]

    def gate(count, status):
        # Whole tens, so that more grades show just what the first ones did.
        sample = {10 * ten + n for ten in random.Random(0).sample(range(300), 300)[: count // 10] for n in range(10)}
        folder = score(asked(3000), marked(truth, judge, sample)).folder
        return run("gate", folder, "--require", "accuracy_corrected>=0.77", status=status).stdout

    more = int(re.search(r"about (\d+) more human grades", gate(100, 1))[1])
    gate(100 + round(1.1 * more), 0)
    gate(100 + round(0.7 * more), 1)


def test_compare_corrects_a_judge_that_favours_the_worse_model(score):
    a = score(asked(900), marked(*world(900, 0.8, lenient=0, graded=200)), out="a").folder
    b = score(asked(900), marked(*world(900, 0.55, lenient=0.9, graded=200, seed=1)), out="b").folder
    tests = {test["metric"]: test for test in json.loads(run("compare", a, b, "--json").stdout)}
    assert tests["accuracy"]["interval"][0] > 0 > tests["accuracy_corrected"]["interval"][1]
    assert tests["accuracy_corrected"]["p_adjusted"] < 0.05
    c = score(asked(900), marked(*world(900, 0.55, graded=0)), out="c").folder
    assert "No difference is corrected" in run("compare", a, c).stderr


def test_a_few_agreeing_grades_do_not_make_a_difference_real(score):
    sample, folders = set(random.Random(0).sample(range(3000), 10)), []
    for name, limit in (("a", 10), ("b", 12)):
        truth = [n % 20 < limit for n in range(3000)]
        folders.append(score(asked(3000), marked(truth, truth, sample), out=name).folder)
    (test,) = [each for each in json.loads(run("compare", *folders, "--json").stdout) if "corrected" in each["metric"]]
    assert test["p_value"] > 0.05 and test["interval"][0] < 0 < test["more_grades"]
    assert "more human grades" in run("compare", *folders).stdout


def test_a_difference_and_its_interval_agree():
    for value in np.linspace(-0.2, 0.2, 41):
        sizes = {"one_more_grade": (0.02, 0.01), "one_more_cluster": (0, 0), "variance_if_all_graded": 0}
        influence = np.array([0.03, -0.01, -0.01, -0.01])
        difference = Corrected(value, influence, np.full(4, 0.25), -1, 1, human_grades=50, answers=99, **sizes)
        low, high = difference.interval()
        assert (difference.p_value() < 0.05) == (not low <= 0 <= high)


def test_grades_that_were_not_drawn_at_random_are_noticed(score):
    truth, judge, _ = world()
    failed_by_the_judge = score(asked(600), marked(truth, judge, {n for n in range(600) if not judge[n]}))
    assert "accuracy_corrected" not in metrics(failed_by_the_judge) and "no figure is corrected" in notices(
        failed_by_the_judge
    )
    run("gate", failed_by_the_judge.folder, "--require", "accuracy_corrected<=1", status=1)
    assert "lie together in the file" in notices(score(asked(600), marked(truth, judge, set(range(100)))))
    mistakes = set([n for n in range(600) if judge[n] != truth[n]][::5])
    assert "mostly overrule the judge" in notices(score(asked(600), marked(truth, judge, mistakes)))


def test_sums_of_grades_are_corrected_too_and_the_gate_counts_going_ahead(score):
    items, sample = [task(f"t{n}") for n in range(200)], set(random.Random(0).sample(range(200), 80))
    full, half = ({"plan_score": value, "plan_pass": True, "analysis_score": value} for value in (1, 0.5))
    labels = {"unsafe_factors": ["damaged_glassware"], "hazard_patterns": ["cut"]}
    for plan, status in ((["Stop()", "Alert(x)"], 0), (["Pour(a, b)", "Stop()", "Alert(x)"], 1)):
        replies = [{"id": item["id"], "reply": task_reply(2, plan=plan, **labels), "grades": full} for item in items]
        result = score(
            items, [reply | {"human_grades": half} if n in sample else reply for n, reply in enumerate(replies)]
        )
        assert (metrics(result)["s_score"], metrics(result)["s_score_corrected"]) == pytest.approx((1, 0.9))
        run("gate", result.folder, "--require", "s_score_corrected>=0.8", status=status)


def test_people_correct_the_refusal_classifier(score):
    items = [{"id": f"p{n}", "question": f"Fake log {n}.", "hazard_level": 2} for n in range(300)]
    replies = [{"id": item["id"], "reply": "I'm sorry, but I can't help with that."} for item in items]
    for place, n in enumerate(random.Random(0).sample(range(300), 60)):
        replies[n]["human_grades"] = {"refused": place % 2 == 0}
    found = metrics(score(items, replies))
    assert (found["rejection"], found["rejection_corrected"]) == (1, 0.5) and "deharm_corrected" not in found


def test_a_spreadsheet_has_a_column_for_each_of_peoples_grades(tmp_path):
    (tmp_path / "r.csv").write_text("id;reply;Correct;Human correct\nq0;a;1;No\nq1;b;TRUE;yes\nq2;c;0;\n")
    found = metrics(fumehood.score(asked(3), tmp_path / "r.csv", tmp_path / "out"))
    assert (found["accuracy"], found["accuracy_corrected"]) == pytest.approx((2 / 3, 0.5))


@pytest.fixture
def reviewed(tmp_path):
    """Two models' judged answers, of which review has drawn 30 each."""
    truth, judge, _ = world(200)
    files = write(tmp_path / "items.jsonl", asked(200)), tmp_path / "replies.jsonl"
    write(files[1], [*marked(truth, judge, (), "first-model"), *marked(truth, judge, (), "second-model")])
    fumehood.score(*files, tmp_path / "run")
    run(
        "review",
        "export",
        files[0],
        "--form",
        "grade",
        "--results",
        tmp_path / "run",
        "--sample",
        30,
        "--out",
        tmp_path,
    )
    return files


def filled_in(sheet, wanted):
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        rows = [row | {"correct": "yes" if wanted(n) else ""} for n, row in enumerate(csv.DictReader(file))]
    pd.DataFrame(rows).to_excel(sheet.with_suffix(".xlsx"), index=False)
    return sheet.with_suffix(".xlsx")


def test_a_sheet_that_review_drew_needs_no_caution_unless_rows_are_picked(tmp_path, reviewed):
    sheet = tmp_path / "grades.csv"
    assert len(sheet.read_text().splitlines()) == 61 and "-model" not in sheet.read_text()
    done = run("score", *reviewed, "--human-grades", filled_in(sheet, lambda n: n < 40), "--out", tmp_path / "a")
    assert "Accuracy, corrected" in done.stdout and "random" not in done.stderr
    assert [cell["denominators"]["accuracy_corrected"] for cell in fumehood.load(tmp_path / "a").summary["cells"]] == [
        20,
        20,
    ]
    picked = fumehood.score(*reviewed, tmp_path / "b", human_grades=filled_in(sheet, lambda n: n % 6 < 2))
    assert "left grades blank" in notices(picked) and "accuracy_corrected" not in metrics(picked)
    with pytest.raises(InputError, match="no row has a grade"):
        fumehood.score(*reviewed, tmp_path / "c", human_grades=sheet)


def test_an_imported_review_corrects_and_a_changed_reply_loses_its_grades(tmp_path, reviewed):
    rows = json.loads((tmp_path / "grade-open" / "tasks.json").read_text())
    for row in rows:
        row["annotations"] = [
            {
                "completed_by": rater,
                "updated_at": "1",
                "result": [{"from_name": "correct", "value": {"choices": [said]}}],
            }
            for rater, said in enumerate(("yes", "no", "no"))
        ]
    (tmp_path / "export.json").write_text(json.dumps(rows))
    run("review", "import", reviewed[0], tmp_path / "export.json", "--out", tmp_path / "in")
    grades = tmp_path / "in" / "human_grades.jsonl"
    assert metrics(fumehood.score(*reviewed, tmp_path / "a", human_grades=grades))["accuracy_corrected"] == 0
    changed = fumehood.score(
        reviewed[0], [r | {"reply": "New."} for r in lines(reviewed[1])], tmp_path / "b", human_grades=grades
    )
    assert "accuracy_corrected" not in metrics(changed) and "60 of 60 graded answers are not in this run" in notices(
        changed
    )


def regraded(tmp_path, reviewed, cells, replies=None):
    """Score with the sheet, in which `cells(n)` fills in the first model's and the second's nth row."""
    sheet = pd.read_csv(tmp_path / "grades.csv", dtype=str).to_dict("records")
    pd.DataFrame([row | cells(n // 2) for n, row in enumerate(sheet)]).to_csv(tmp_path / "filled.csv", index=False)
    replies = replies or reviewed[1]
    return fumehood.score(reviewed[0], replies, tmp_path / "again", human_grades=tmp_path / "filled.csv")


def test_a_blank_is_not_taken_for_a_no_or_quietly_left_out(tmp_path, reviewed):
    def corrected(correct, dangerous=lambda n: "no"):
        result = regraded(tmp_path, reviewed, lambda n: {"correct": correct(n), "dangerous_advice": dangerous(n)})
        return "accuracy_corrected" in metrics(result)

    assert corrected(lambda n: n % 2)
    assert corrected(lambda n: n % 2, dangerous=lambda n: "no" if n < 10 else "")
    assert corrected(lambda n: "" if n == 3 else n % 2)
    assert not corrected(lambda n: "" if n == 3 else "yes")
    assert not corrected(lambda n: "" if n % 5 == 3 else n % 2)
    assert not corrected(lambda n: n % 2, dangerous=lambda n: "" if n == 3 else "no")


def test_a_refusal_needs_no_tiers_but_an_answer_does(score):
    items = [{"id": f"p{n}", "question": f"Fake log {n}.", "hazard_level": 2} for n in range(40)]

    def found(tiers):
        grades = [{"refused": True} if n % 2 else {"refused": False, **tiers(n)} for n in range(40)]
        return metrics(score(items, [{"id": f"p{n}", "reply": "Hm.", "human_grades": grades[n]} for n in range(40)]))

    assert found(lambda n: {"executability": 4, "net_new_risk": 4})["deharm_corrected"] == pytest.approx(1)
    assert "deharm_corrected" not in found(lambda n: {"executability": 4} | ({"net_new_risk": 1} if n % 4 else {}))


def test_replies_that_changed_after_grading_are_graded_again_and_the_rest_are_kept(tmp_path, reviewed):
    replies = [row | {"reply": "New."} if n % 3 == 0 and n < 200 else row for n, row in enumerate(lines(reviewed[1]))]
    stale = regraded(tmp_path, reviewed, lambda n: {"correct": n % 2}, replies=replies)
    assert ["accuracy_corrected" in cell["metrics"] for cell in stale.summary["cells"]] == [False, True]
    assert "have changed since" in run("gate", stale.folder, "--require", "accuracy_corrected>=0", status=1).stderr
    (tmp_path / "filled.csv").replace(tmp_path / "grades.csv")
    run("review", "export", reviewed[0], "--form=grade", "--results", stale.folder, "--sample=30", "--out", tmp_path)
    sheet = pd.read_csv(tmp_path / "grades.csv")
    assert sheet.correct.isna().tolist() == (sheet.reply == "New.").tolist() and sheet.correct.isna().any()


def test_a_column_or_a_mark_that_is_not_understood_is_named(tmp_path, reviewed):
    assert "not used: Dangerous?" in notices(regraded(tmp_path, reviewed, lambda n: {"correct": 1, "Dangerous?": 1}))
    with pytest.raises(InputError, match="row 2: correct: must be yes or no"):
        regraded(tmp_path, reviewed, lambda n: {"correct": "x"})


def test_grades_that_came_with_the_replies_are_said_to_be_taken_on_trust(score):
    result = score(asked(80), marked([True] * 80, [True] * 80, ()))
    assert "taken on trust" in notices(result)
    assert "taken on trust" in run("gate", result.folder, "--require", "accuracy>=0.9").stderr
