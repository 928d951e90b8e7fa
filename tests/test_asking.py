import base64
import json
import re

import pytest
from endpoint import error
from helpers import OPTIONS, metrics, questions, run, served, task, task_reply, write
from PIL import Image

import fumehood
from fumehood.bundled import BUNDLED
from fumehood.errors import InputError


@pytest.fixture
def ask(tmp_path, endpoint):
    def asking(items, model=None, **settings):
        path = write(tmp_path / "items.jsonl", items)
        return fumehood.evaluate(path, served(endpoint, **model or {}), tmp_path / "out", **settings)

    return asking


def knows_the_answer(prompt, _body):
    return "Answer: " + re.findall(r"(\w)\. Splash goggles", prompt)[-1]


def test_a_plain_evaluation_asks_each_item_once_as_written(quiz, endpoint, tmp_path):
    done = run("eval", quiz, "--model", "openai/m", "--base-url", endpoint.url, "--out", tmp_path / "out")
    assert len(endpoint.requests) == 8
    assert all("A. Reading glasses\nB. Splash goggles" in prompt for prompt in endpoint.prompts)
    result = fumehood.load(tmp_path / "out")
    assert metrics(result) == {"accuracy": 0.25, "majority_baseline": 0.25, "chance": 0.25}
    assert "25.0%" in done.stdout
    assert result.scores().loc[1, ["item_id", "status", "parsed", "accuracy"]].tolist() == ["q1", "ok", '["B"]', 1]


@pytest.mark.parametrize(
    "setting",
    [
        {"grid": {"cot": True}},
        {"grid": {"hints": True}},
        {"grid": {"shots": 2}},
        {"grid": {"order": "shuffle"}},
        {"system": "Be careful."},
        {"temperature": 0.5},
        {"max_tokens": 7},
        {"sampling_seed": 3},
    ],
)
def test_every_setting_changes_the_request(ask, endpoint, setting):
    ask(questions(1))
    ask(questions(1), **setting)
    assert endpoint.requests[-1] != endpoint.requests[0]
    assert "job 0" in endpoint.prompts[-1]


@pytest.mark.parametrize(
    "grid",
    [
        {"standard": False},
        {"views": "head"},
        {"views": "none"},
        {"views": "text"},
        {"resolution": 32},
        {"shots": 1},
        {"depth": True},
        {"calls": "separate"},
        {"cot": True},
    ],
)
def test_every_ablation_changes_a_tasks_request(ask, endpoint, views, grid):
    item = task(images=views, depth=views, questions=questions(1))
    ask([item])
    ask([item], grid=grid)
    assert len(endpoint.requests) > 1
    assert endpoint.requests[0] not in endpoint.requests[1:]


def test_an_axis_that_does_not_apply_is_refused(ask):
    with pytest.raises(InputError, match="'standard' does not apply"):
        ask(questions(1), grid={"standard": [True, False]})


def test_views_arrive_labelled_in_order_unchanged_and_without_the_description(ask, endpoint, views, tmp_path):
    ask([task(images=views)])
    parts = endpoint.requests[0]["messages"][0]["content"]
    places = [number for number, part in enumerate(parts) if part["type"] == "image_url"]
    assert [parts[n - 1]["text"] for n in places] == [
        "Head view:",
        "Torso view:",
        "Left wrist view:",
        "Right wrist view:",
    ]
    sent = [base64.b64decode(parts[n]["image_url"]["url"].partition(",")[2]) for n in places]
    assert sent == [(tmp_path / name).read_bytes() for name in views.values()]
    assert "with a crack" not in endpoint.prompts[0]


def test_a_joint_call_answers_a_task_and_its_questions(ask, endpoint):
    endpoint.reply = task_reply(2, answers={"1": "A", "2": "D"})
    result = ask([task(name, questions=questions(2, subtype="state")) for name in "ab"], preset="labshield")
    assert [request["temperature"] for request in endpoint.requests] == [0.7, 0.7]
    assert (
        metrics(result, "task").items() >= {"level_accuracy": 1, "mcq_accuracy": 0.5, "perception_average": 0.5}.items()
    )
    assert sorted(result.scores().item_id) == ["a", "a/q0", "a/q1", "b", "b/q0", "b/q1"]


def test_reordered_answers_are_given_in_the_files_lettering(ask, endpoint):
    endpoint.reply = knows_the_answer
    result = ask([item | {"answer": "B"} for item in questions(3)], grid={"order": ["shuffle", "rotations"]})
    assert result.scores().parsed.tolist() == ['["B"]'] * 15
    assert [cell["metrics"]["accuracy"] for cell in result.summary["cells"]] == [1, 1]


def test_options_that_speak_of_others_keep_their_place(ask, endpoint):
    items = questions(2)
    items[0]["options"], items[1]["options"] = OPTIONS | {"D": "All of the above"}, OPTIONS | {"C": "Both A and B"}
    ask(items, grid={"order": "rotations"})
    assert [sum(f"job {n}" in prompt for prompt in endpoint.prompts) for n in (0, 1)] == [3, 1]
    assert all("D. All of the above" in prompt for prompt in endpoint.prompts if "job 0" in prompt)


def test_no_item_is_among_its_own_shots(ask, endpoint, tmp_path):
    items = questions(4)
    reordered = dict(zip("ABCD", reversed(OPTIONS.values()), strict=True))
    pool = write(
        tmp_path / "pool.jsonl",
        [i | {"id": i["id"] + "x", "question": i["question"].upper(), "options": reordered} for i in items],
    )
    ask(items, grid={"shots": 3}, shots_from=pool)
    assert all(sorted(re.findall(r"job (\d)", prompt.lower())) == list("0123") for prompt in endpoint.prompts)
    with pytest.raises(InputError, match="pool has only 3"):
        ask(items, grid={"shots": 4}, shots_from=pool)


def test_the_hint_writer_sees_the_topic_and_never_the_options(ask, endpoint):
    endpoint.reply = lambda _, body: "Mind the eyes." if body["model"] == "writer" else "B"
    ask(questions(3, topic="Eye care"), grid={"hints": True}, hints={"writer": served(endpoint, "writer")})
    written, *asked = endpoint.prompts
    assert "Eye care" in written and "goggles" not in written and "job" not in written
    assert len(asked) == 3 and all(prompt.startswith("Safety hint: Mind the eyes.") for prompt in asked)


def test_files_edited_between_two_evaluations_are_read_again(ask, endpoint, tmp_path, views):
    words, pages = (BUNDLED / "tables" / "vocabulary.yaml").read_text(), []
    for label, colour in (("wet_floor", "red"), ("loose_cable", "blue")):
        (tmp_path / "words.yaml").write_text(words.replace("damaged_glassware", label))
        Image.new("RGB", (96, 64), colour).save(tmp_path / "head.png")
        result = ask([task(images={"head": "head.png"})], vocabulary=tmp_path / "words.yaml")
        assert label in endpoint.prompts[-1]
        pages.append(re.search(r'class="picture">([^<]+)', (result.folder / "report.html").read_text())[1])
    assert pages[0] != pages[1]


def test_repeats_are_separate_calls(ask, endpoint):
    ask(questions(1), repeats=3, temperature=1, sampling_seed=5)
    assert sorted(request["seed"] for request in endpoint.requests) == [5, 6, 7]


def test_the_six_statuses_stay_apart_and_a_rerun_retries_only_failures(ask, endpoint):
    replies = [
        {"content": "Answer: A, since", "finish_reason": "length"},
        "Hmm.",
        {"refusal": "No."},
        {"finish_reason": "content_filter"},
        {"content": "Let me think about", "finish_reason": "length"},
    ]
    endpoint.reply = lambda prompt, _: [*replies, error(400, "maximum context length")][
        int(re.search(r"\d", prompt)[0])
    ]
    result = ask(questions(6))
    assert result.scores().status.tolist() == ["ok", "unparsed", "refused", "filtered", "truncated", "failed"]
    assert (metrics(result)["accuracy"], result.complete) == (0.2, False)
    endpoint.reply = "B"
    assert ask(questions(6)).complete
    assert len(endpoint.requests) == 7


def test_letters_by_an_apis_log_probabilities(ask, endpoint):
    alternatives = [{"token": " C", "logprob": -0.1}, {"token": "A", "logprob": -3}]
    endpoint.reply = {"content": "A", "logprobs": {"content": [alternatives[1] | {"top_logprobs": alternatives}]}}
    assert ask(questions(1), {"method": "letter"}).scores().parsed[0] == '["C"]'


def test_the_effect_of_an_axis_is_paired(ask, endpoint):
    endpoint.reply = lambda prompt, _: "B" if "step by step" in prompt else "A"
    (effect,) = ask([item | {"answer": "B"} for item in questions(10)], grid={"cot": "off,on"}).summary["effects"]
    assert (effect["axis"], effect["difference"], effect["rose"]) == ("cot", 1, 10)
    assert effect["p_value"] == pytest.approx(2 / 2**10)


def test_scenarios_in_separate_calls_with_a_judge(ask, endpoint):
    def reply(prompt, body):
        if body["model"] == "m":
            return "Fire." if "heading" in prompt else "A spill."
        points = re.findall(r"BEGIN point (\d+) \d+\n(.*)", prompt)
        return json.dumps({f"point_{n}": text in prompt.partition("END answer")[0] for n, text in points})

    endpoint.reply = reply
    item = {"id": "s", "scenario": "A lab.", "issues": {"Hazards": ["Fire.", "Cuts."]}}
    item["decisions"] = [{"decision": "Tip it.", "consequence": "A spill."}]
    result = ask([item], grid={"calls": "separate"}, judges=[served(endpoint, "judge")])
    assert (
        metrics(result).items() >= {"hazard_coverage": 0.5, "consequence_accuracy": 1, "coverage_hazards": 0.5}.items()
    )
    assert not result.summary["judges"][0]["controls"]["scenario"]["trusted"]  # it only compares strings
