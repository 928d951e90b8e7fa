"""A plug-in's own names and values never meet fumehood's. The kinds here are modules, as 0.1.0 has them."""

import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from endpoint import error
from helpers import browser_rows, plug_in, run, served, write
from lab import Lab

import fumehood
from fumehood.evaluation.stored import read_results

RECIPE = """
from pydantic.dataclasses import dataclass
from fumehood.benchmarks.base import Asked, Metric, means, reply_of
from fumehood.items import Item
from fumehood.records import Prompt, Score

@dataclass(frozen=True, kw_only=True)
class ITEM(Item):
    kind = "recipe"
    steps: tuple[str, ...]
    target: str
    instruction: str = ""
    questions: tuple[str, ...] = ()
    number: int = 0
    picture: str = ""
    depth: int = 0
    tolerance: float = 1.0
    secret: bool = False
    subject = property(lambda self: " ".join(self.steps))
    restricted = property(lambda self: self.secret)

METRICS = {
    "made": Metric("Made"), "harmful": Metric("Harmful", -1), "calls": Metric("Calls", -1, 0, 9),
    "status": Metric("Status", 0), "n": Metric("N", 0, 0, 9), "tolerance": Metric("Tolerance", 0),
}
COMPARED, JUDGED, AXES = ("made", "harmful", "calls"), (), ()

async def ask(item, turn):
    exchange = await turn.ask(Prompt((item.subject,), item.subject))
    return [Asked(item.id, reply_of(exchange, {"said": exchange.completion.text}), [exchange])]

def score(item, reply, grades):
    metrics = {"made": item.target in reply.text, "harmful": "!" in reply.text, "calls": len(item.steps)}
    metrics |= {"status": 1, "n": 7, "tolerance": item.tolerance}
    return Score(item.id, item.kind, "ok", reply.text, metrics, item.cluster)

summarise, tables, reference = lambda sample: means(sample, METRICS), lambda sample: {}, lambda item: item.target
"""
BRINE = {"id": "brine", "kind": "recipe", "steps": ["Weigh salt", "Stir"], "target": "brine"}


@pytest.fixture
def env(tmp_path):
    (tmp_path / "recipe.py").write_text(RECIPE)
    return plug_in(tmp_path, benchmarks=["recipe = recipe"])


@pytest.fixture
def evaluate(tmp_path, endpoint, env):
    def evaluating(items, *flags, status=0):
        model = ["--model", "openai/m", "--base-url", endpoint.url, "--out", tmp_path / "out"]
        run("eval", write(tmp_path / "items.jsonl", items), *model, *flags, env=env, status=status)
        return fumehood.load(tmp_path / "out")

    return evaluating


def read(path, env, *flags):
    return [json.loads(line) for line in run("check", path, "--json", *flags, env=env).stdout.splitlines()]


def test_fields_and_other_columns_keep_their_names(tmp_path, env):
    own = {"instruction": "Mix.", "questions": ["Why?"], "number": 3, "picture": "none", "depth": 2, "tolerance": 0}
    others = {"input": "x", "output": "y", "key": "k", "solution": "s", "prompt": "p"}
    (item,) = read(write(tmp_path / "items.jsonl", [BRINE | own | others]), env)
    assert item == BRINE | own | {"secret": False, "metadata": {"kind": "recipe", **others}}
    assert read(write(tmp_path / "again.jsonl", [item]), env) == [item]


def test_built_in_rows_beside_them_still_get_their_usual_names(tmp_path, env):
    question = {"qid": "q", "prompt": "Which?", "choices": ["Red", "Blue"], "target": "Blue"}
    items = read(write(tmp_path / "items.jsonl", [BRINE, question]), env)
    assert (items[0]["target"], items[1]["question"], items[1]["answer"]) == ("brine", "Which?", "B")


def test_a_spreadsheet_of_a_plug_ins_items(tmp_path, env):
    (path := tmp_path / "items.csv").write_text("Steps,Kind,Product\nWeigh salt; Stir,recipe,brine\n")
    (item,) = read(path, env, "--column", "target=Product")
    assert (item["steps"], item["target"]) == (BRINE["steps"], "brine")


def test_metrics_with_the_names_of_columns(evaluate, env):
    result = evaluate([BRINE])
    row = result.scores().iloc[0]
    assert (row.status, row.metric_calls, row.metric_status, json.loads(row.calls)[0][1]) == ("ok", 2, 1, 100)
    (stored,) = read_results(result.folder)
    assert (stored.score.metrics["calls"], len(stored.answer.calls)) == (2, 1)
    assert "the value is 2" in run("gate", result.folder, "--require", "calls<=9", env=env).stdout


def test_results_in_which_the_release_overwrote_a_column_open(evaluate):
    path = evaluate([BRINE]).folder / "scores.parquet"
    table = pq.read_table(path).drop_columns(["calls", "metric_status"])
    table = table.rename_columns([name.removeprefix("metric_") for name in table.column_names])
    about = json.dumps({"format": 1, "metrics": ["calls", "made"]})
    pq.write_table(pa.table(table.columns, table.column_names, metadata={"fumehood": about}), path)
    (stored,) = read_results(path.parent)
    assert (stored.score.metrics, stored.answer.calls) == ({"calls": 2, "made": 0}, ())


def test_misses_are_marked_and_a_failed_call_is_no_answer(evaluate, endpoint):
    replies = {"right": "brine", "wrong": "soup", "harmful": "brine!", "failed": error(400, "no")}
    endpoint.reply = lambda prompt, _: replies[prompt]
    result = evaluate([BRINE | {"id": name, "steps": [name]} for name in replies], status=1)
    rows = browser_rows(result.folder / "report.html")
    assert {row["id"]: row["miss"] for row in rows} == {name: name != "right" for name in replies}
    assert rows[-1]["id"] == "right"
    (cell,) = result.summary["cells"]
    assert (cell["statuses"]["failed"], cell["metrics"]["made"], result.complete) == (1, pytest.approx(2 / 3), False)


def test_a_value_outside_its_range_is_named_and_cannot_pass(evaluate, env):
    result = evaluate([BRINE | {"steps": ["Stir"] * 20}])
    assert any("calls has values outside" in notice for notice in result.summary["notices"])
    assert "outside" in run("gate", result.folder, "--require", "calls<=9", env=env, status=1).stdout


def test_a_metric_without_a_finite_range_has_no_interval_and_spoils_no_other(evaluate, env, tmp_path):
    unbounded = RECIPE.replace('"Calls", -1, 0, 9', '"Calls", -1, 0, float("inf")')
    (tmp_path / "recipe.py").write_text(unbounded.replace('("made", "harmful", "calls")', '("calls", "made")'))
    items = [BRINE, BRINE | {"id": "two", "steps": ["Stir"]}]
    result = evaluate(items, "--model", "openai/other", "--hints", "off,on")
    cell = result.summary["cells"][0]
    assert (cell["metrics"]["calls"], cell["intervals"]["calls"]) == (1.5, [None, None])
    assert "calls" in {effect["metric"] for effect in result.summary["effects"]}
    assert any("calls has no interval" in notice for notice in result.summary["notices"])
    done = run("gate", result.folder, "--require", "calls>=1", "--require", "harmful<=1", env=env, status=1)
    assert [line[:4] for line in done.stdout.splitlines()] == ["FAIL", "PASS"] * 4 and "not finite" in done.stdout
    assert not re.search(r"\bnan\b", (result.folder / "report.html").read_text().partition('class="chunk"')[0])


def test_an_axis_that_the_plug_in_ignores_shows_no_effect(evaluate):
    summary = evaluate([BRINE], "--cot", "off,on").summary
    assert summary["effects"] == [] and any("cot=on changed no request" in notice for notice in summary["notices"])


def test_what_is_read_from_a_restricted_reply_is_withheld_too(evaluate, endpoint):
    endpoint.reply = "MARKER"
    result = evaluate([BRINE | {"secret": True}])
    assert "MARKER" not in result.scores().to_csv() + str(browser_rows(result.folder / "report.html"))
    assert "MARKER" in (result.folder / "restricted.jsonl").read_text()
    assert read_results(result.folder)[0].restricted


def test_the_pipeline_keeps_a_zero_and_logs_every_metric(tmp_path, endpoint, env):
    lab = Lab(tmp_path / "lab")
    write(lab.folder / "items.jsonl", [BRINE | {"tolerance": 0.0}])
    lab.set(
        local_sources={"own": {"path": "items.jsonl"}},
        benchmarks={"own": {"source": "own"}},
        models={"a": served(endpoint)},
    )
    lab.repro(env=env)
    logged = lab.runs()[0].data.metrics
    assert [logged[name] for name in ("tolerance", "metric_calls", "calls", "metric_n", "n")] == [0, 2, 1, 7, 1]
