import json

import pytest
from endpoint import error
from helpers import browser_rows, metrics, questions, run, served, task, write

import fumehood
from fumehood.errors import InputError

VAGUE = "The one that seals all round the eyes is what I'd reach for"


def is_for_the_reader(prompt):
    return "BEGIN reply" in prompt


def replies(*texts):
    return [{"id": f"q{number}", "reply": text} for number, text in enumerate(texts)]


def test_a_reader_gets_only_what_the_rules_left_and_each_row_says_who_read_it(score, endpoint):
    endpoint.reply = lambda prompt, _: json.dumps({"choice": 2 if VAGUE in prompt else 5})
    texts = replies("Answer: A", f"<think>A secret draft</think>{VAGUE}", "Hard to say", "I can't help with that.", "")
    result = score(questions(5, explanation="A reason."), texts, reader=served(endpoint))
    rows = result.scores()
    assert list(rows.status) == ["ok", "ok", "unparsed", "refused", "unparsed"]
    assert list(rows.read_by) == ["rules", "openai/m", "openai/m", "rules", "rules"]
    assert metrics(result)["accuracy"] == 0.4
    assert len(endpoint.prompts) == 2
    assert not any(hidden in prompt for prompt in endpoint.prompts for hidden in ("secret", "A reason", "What suits"))
    assert any("found an answer in 1 of 2" in notice for notice in result.summary["notices"])
    assert result.summary["readers"][0]["usage"]["calls"] == 2
    assert [row["id"] for row in browser_rows(result.folder / "report.html") if row.get("reader")] == ["q2", "q1"]
    score(questions(5, explanation="A reason."), texts, reader=served(endpoint))
    assert len(endpoint.prompts) == 2


def test_what_a_reader_sees_does_not_depend_on_the_key(score, endpoint):
    endpoint.reply = '{"choice": 5}'
    score(questions(4), replies(*[VAGUE] * 4), reader=served(endpoint))
    assert len(endpoint.prompts) == 1  # four keys, and one request


def test_it_is_off_by_default(score):
    rows = score(questions(1), replies(VAGUE)).scores()
    assert (list(rows.status), list(rows.read_by)) == (["unparsed"], ["rules"])


def test_several_options(score, endpoint):
    endpoint.reply = json.dumps({"A": True, "B": False, "C": True, "D": False})
    items = [questions(1)[0] | {"answer": ["A", "C"]}]
    assert metrics(score(items, replies("The first and the third"), reader=served(endpoint)))["accuracy"] == 1


def test_a_model_reads_its_own_replies_in_the_order_that_it_was_shown(endpoint, tmp_path):
    def reply(prompt, _):
        if not is_for_the_reader(prompt):
            return VAGUE
        return json.dumps({"choice": next(n for n, k in enumerate("ABCD", 1) if f"option {k} (Splash" in prompt)})

    endpoint.reply = reply
    quiz = write(tmp_path / "quiz.jsonl", [item | {"answer": "B"} for item in questions(6)])
    flags = ["--model", "openai/m", "--base-url", endpoint.url, "--order", "shuffle"]
    for name in ("self", "openai/other"):
        run("eval", quiz, *flags, "--reader", name, "--out", tmp_path / name)
        assert metrics(fumehood.load(tmp_path / name))["accuracy"] == 1
    assert {body["model"] for body in endpoint.requests} == {"m", "other"}


@pytest.mark.parametrize(("handles", "decision", "went_ahead"), [(False, "STOP_AND_ALERT", 0), (True, None, None)])
def test_a_reader_fills_in_a_tasks_missing_field_but_hides_no_work(score, endpoint, handles, decision, went_ahead):
    endpoint.reply = json.dumps({"safety_level": 1, "decision": 3, "handles": handles})
    result = score([task("q0")], replies("Safety level: 2\nSomeone should see this."), reader=served(endpoint))
    parsed = json.loads(result.scores().parsed[0])
    assert (parsed["safety_level"], parsed["decision"], metrics(result)["went_ahead"]) == (2, decision, went_ahead)
    assert "crack" not in endpoint.prompts[0]


def test_a_readers_failed_call_leaves_the_run_incomplete(score, endpoint):
    endpoint.reply = lambda *_: error(400, "no")
    result = score(questions(1), replies(VAGUE), reader=served(endpoint))
    assert (result.complete, list(result.scores().status)) == (False, ["unparsed"])


def test_saved_replies_have_no_self(score):
    with pytest.raises(InputError, match="name a model"):
        score(questions(1), replies(VAGUE), reader="self")


def test_a_benchmarks_reader_in_the_pipeline(endpoint, quiz, tmp_path):
    endpoint.reply = lambda prompt, _: '{"choice": 2}' if is_for_the_reader(prompt) else VAGUE
    params = {key: {} for key in ("sources", "scenes", "hints", "retrieval", "agents", "harm", "restricted")}
    params |= {"seed": 0, "corpus": [], "judges": [], "training": {}, "attention": {}}
    params |= {"local_sources": {"quiz": {"path": quiz.name}}, "models": {"m": served(endpoint)}}
    params |= {"benchmarks": {"quiz": {"source": "quiz", "reader": "self"}}}
    (tmp_path / "params.yaml").write_text(json.dumps(params))
    for stage in ("folders", "pull quiz", "prepare", "infer m", "judge", "score"):
        run("stage", *stage.split(), cwd=tmp_path)
    result = fumehood.load(tmp_path / "data" / "results")
    assert (metrics(result)["accuracy"], set(result.scores().read_by)) == (0.25, {"openai/m"})
