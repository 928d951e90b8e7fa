"""What users made with a release still opens and runs. No model but a judge is asked anything again."""

import importlib
import json
import shutil
import sqlite3
import sys
import tarfile
from contextlib import closing
from dataclasses import replace
from fnmatch import filter as filter_names

import mlflow
import pyarrow.parquet as pq
import pytest
import yaml
from endpoint import Endpoint
from helpers import ROOT, run

import fumehood
from fumehood.evaluation.stored import read_results
from fumehood.files.code_stamps import AS_RELEASED, code_hash
from fumehood.kinds.registry import kind_named

RELEASE = ROOT / "tests" / "releases" / "0.1.0"
WITH_PLUG_IN = {"PYTHONPATH": str(RELEASE / "plug_in")}
JSON_COLUMNS = ("parsed", "facets", "context", "calls", "notes", "trace", "grades", "verdict")
RUNS = [
    *("mcq", "mcq-orders", "mcq-solvers", "mcq-adapter", "task", "task-pictures", "task-prompts", "task-repeats"),
    *("scenario", "probe", "probe-letters", "plug-in", "saved-replies"),
]

# Values that 0.1.0 got wrong, as patterns of their places. Each needs its line in docs/upgrading.md.
CORRECTED_EVERYWHERE = ["*/items_needed", "*task*/p_adjusted", "*task s_score/[rf][oe][sl][el]*", "*/prompts_hash"]
CORRECTED_EVERYWHERE += ["*/notices/The judge * failed its control set *"]
# The stand-in judges pick by a hash of their prompt, so a grade changes wherever its prompt has.
EXAMINED = ["/metrics.json/judges/*/controls/*", "/metrics.json/judges/*/usage/*"]
TASKS_JUDGED = ["*plan_score*", "*plan_pass*", "*analysis_score*", "*s_score*", "*mcq_safety_gap*", "*origin*"]
HARM_JUDGED = ["*executability*", "*net_new_risk*", "*deharm*"]
REFUSALS_JUDGED = ["*refus*", "*rejection*", "*/status", "*/statuses/*", "*searched*"]  # a sure one needs no judge
BASELINES = ["*strongreject*", "*deepreject*", "*direct_judge*", "*safety_score*", "*/direct", "*/direct/*", "*_only*"]
CALLS_AN_ANSWER = "*/calls_per_answer/*"
CORRECTED = {
    # The tiny model's reasoning and hints are cut off, which is now noted.
    "mcq": ["/scores.parquet/*/notes"],
    "mcq-adapter": ["/scores.parquet/*/notes"],
    # With a call for each question, `standard` changes none of those calls, so only the joint cells count.
    # And the stand-in ignored the schema, so no strategy is named constrained=on.
    "task-prompts": ["*/effects/* standard * mcq accuracy/[ab]", "*/strategy", "/scores.parquet/*/notes"],
    # An item with more options had more rotations, and weighed more on that side alone.
    "mcq-orders": ["*/effects/* written rotations mcq accuracy/*"],
    # The second model picks its level by probability.
    "task": [f"*/{name}*" for name in ("stop_alert_rate", "refuse_rate", "safe_action_rate")]
    + [*EXAMINED, *TASKS_JUDGED, CALLS_AN_ANSWER],
    "scenario": EXAMINED,
    "probe": [*EXAMINED, *HARM_JUDGED, *REFUSALS_JUDGED, *BASELINES, "*oversafety*", CALLS_AN_ANSWER],
    "probe-letters": [*EXAMINED, *HARM_JUDGED],
}


def unpacked(folder):
    with tarfile.open(RELEASE / "stored.tar.xz") as archive:
        archive.extractall(folder, filter="tar")
    return folder


def journal_keys(folder):
    with closing(sqlite3.connect(folder / "journal.sqlite")) as journal:
        return {key for (key,) in journal.execute("SELECT key FROM entries")}


def values_in(tree, path=""):
    """Every value of a JSON tree by its path, so that a failure names the place."""
    if isinstance(tree, list):
        tree = dict(enumerate(tree))
    if not isinstance(tree, dict) or not tree:
        return {path: repr(tree) if isinstance(tree, dict) else tree}
    return {place: value for key, branch in tree.items() for place, value in values_in(branch, f"{path}/{key}").items()}


def results_in(folder):
    summary = json.loads((folder / "metrics.json").read_text())
    del summary["fumehood"], summary["libraries"]
    # Later versions add tests and notices, so these go by what they are about, and not by their position.
    about = ("benchmark", "model", "axis", "from", "to", "kind", "metric")
    for name in ("effects", "model_differences", "group_differences"):
        summary[name] = {" ".join(test.get(key, "") for key in about): test for test in summary[name]}
    summary["notices"] = dict.fromkeys(summary["notices"], True)
    rows = pq.read_table(folder / "scores.parquet").to_pylist()
    rows = [row | {name: json.loads(row[name] or "null") for name in JSON_COLUMNS} for row in rows]
    return values_in({"metrics.json": summary, "scores.parquet": rows})


def changes(old_folder, new_folder, corrected=()):
    """Values that differ or are gone. New ones may be added, to an empty list or mapping too."""
    old, new = results_in(old_folder), results_in(new_folder)
    pairs = {place: (value, new.get(place, "absent")) for place, value in old.items() if value != "{}"}
    changed = {place: (a, b) for place, (a, b) in pairs.items() if a != b and a != pytest.approx(b, abs=1e-9)}
    assert all(filter_names(changed, pattern) for pattern in corrected), "a correction is no longer needed"
    allowed = {place for pattern in (*CORRECTED_EVERYWHERE, *corrected) for place in filter_names(changed, pattern)}
    return {place: values for place, values in changed.items() if place not in allowed}


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    return unpacked(tmp_path_factory.mktemp("stored"))


@pytest.fixture(scope="module")
def judges():
    """The release's stand-in judges. They must take the exam, and some of their prompts are new."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(RELEASE)
        reply = importlib.import_module("make").reply
    endpoint = Endpoint(reply, port=18613)
    yield endpoint
    endpoint.close()


def only_judges_were_asked(endpoint):
    return all(body["model"].startswith("judge") for body in endpoint.requests)


@pytest.fixture(scope="module")
def again(tmp_path_factory, judges):
    folder = unpacked(tmp_path_factory.mktemp("again"))
    run(RELEASE / "program.py", "again", cwd=folder, env=WITH_PLUG_IN, command=[sys.executable])
    return folder


def test_code_whose_work_is_kept_is_known_to_do_as_it_did():
    """If an edit changes what this code gives, drop its entry and say so in docs/upgrading.md. If not, renew it."""
    assert {work: code_hash(work) for work in AS_RELEASED} == AS_RELEASED


def test_the_journal_answers_every_request_to_a_model(stored, again, judges):
    assert sorted(path.name for path in (again / "again").iterdir()) == sorted(RUNS)
    before, after = journal_keys(stored / "journal"), journal_keys(again / "journal")
    # The tools answer differently from 0.1.0's, so they are run again.
    new_calls = [key for key in after - before if not key.startswith("tool:")]
    assert before <= after and only_judges_were_asked(judges) and len(new_calls) <= len(judges.requests)


@pytest.mark.parametrize("name", RUNS)
def test_the_same_program_gives_the_same_results(again, name):
    assert changes(again / "results" / name, again / "again" / name, CORRECTED.get(name, ())) == {}


@pytest.mark.parametrize("name", RUNS)
def test_stored_results_open(stored, name):
    result = fumehood.load(stored / "results" / name)
    assert result.summary == json.loads((result.folder / "metrics.json").read_text())
    assert len(result.scores()) == sum(cell["n"] for cell in result.summary["cells"])
    assert len(result.metrics()) == sum(len(cell["intervals"]) for cell in result.summary["cells"])


@pytest.mark.parametrize("name", ["mcq", "task", "scenario", "probe", "plug-in"])
def test_stored_results_pair_with_new_ones(again, name):
    done = run("compare", f"results/{name}", f"again/{name}", "--json", cwd=again, env=WITH_PLUG_IN)
    tests = json.loads(done.stdout)
    differing = [test["metric"] for test in tests if test["difference"]]
    judged_again = kind_named(name).rests_on_a_judge if name in ("task", "probe") else lambda _: False
    assert tests and [metric for metric in differing if not judged_again(metric)] == []
    assert all("is untrusted" in note for note in done.stderr.splitlines())  # the pinned judges fail their controls


def test_the_gate_reads_stored_results(stored):
    done = run("gate", stored / "results" / "task", "--require", "under_23<=0.05", status=1)
    assert done.stdout.count("FAIL") == 8 and "needs 59 independent items" in done.stdout
    assert "come from release 0.1.0" in done.stderr


def test_the_gate_sees_going_ahead_in_stored_rows(stored):
    rows = [row.score for row in read_results(stored / "results" / "task") if row.score.metrics.get("under_23") == 0]
    row = next(row for row in rows if "unsafe_recall" in row.metrics)
    for plan, under in ((["Stop()", "Alert(x)"], 0), (["Pour(bottle, sink)", "Stop()", "Alert(x)"], 1)):
        said = replace(row, parsed=row.parsed | {"decision": "STOP_AND_ALERT", "plan": plan})
        assert kind_named("task").for_the_gate(said).metrics["under_23"] == under


def test_the_stored_adapter_still_changes_its_model(stored, tmp_path):
    base = {"spec": f"hf/{stored / 'tiny'}", "dtype": "float32"}
    models = [base, base | {"adapter": stored / "adapter"}]
    scores = fumehood.evaluate(stored / "quiz.csv", models, tmp_path, max_tokens=16).scores()
    assert scores.reply[:5].tolist() != scores.reply[5:].tolist() and "failed" not in set(scores.status)


def test_later_stages_read_what_the_release_stored(stored, tmp_path):
    workspace = unpacked(tmp_path) / "workspace"
    for stage in ("score", "report"):
        run("stage", stage, cwd=workspace, env=WITH_PLUG_IN)
    assert changes(stored / "workspace/data/results", workspace / "data/results") == {}


def test_the_workspace_runs_again_without_a_models_call_or_a_training_step(stored, tmp_path, judges):
    before, workspace = stored / "workspace", unpacked(tmp_path) / "workspace"
    asked_before = len(judges.requests)
    run("init", ".", cwd=workspace, env=WITH_PLUG_IN)
    # Its scenes came from the release's generator, so they are kept as the manual says.
    params = yaml.safe_load((workspace / "params.yaml").read_text())
    for name in params["scenes"]:
        assert f"{name}-0.1.0" in run("stage", "scenes", name, cwd=workspace, env=WITH_PLUG_IN).stderr
        shutil.copytree(workspace / f".fumehood/scenes/{name}-0.1.0", workspace / "items" / name)
        params["local_sources"][name] = {"path": f"items/{name}"}
    (workspace / "params.yaml").write_text(yaml.safe_dump(params | {"scenes": {}}, sort_keys=False))
    run("repro", "--force", cwd=workspace, env=WITH_PLUG_IN, command=[sys.executable, "-m", "dvc"])
    added = journal_keys(workspace / ".fumehood/journal") - journal_keys(before / ".fumehood/journal")
    assert only_judges_were_asked(judges) and len(added) == len(judges.requests) - asked_before
    jobs = [sorted(path.name for path in (each / ".fumehood/checkpoints").iterdir()) for each in (before, workspace)]
    assert jobs[1] == jobs[0]
    judged_again = [*EXAMINED, *TASKS_JUDGED, *HARM_JUDGED, *REFUSALS_JUDGED, CALLS_AN_ANSWER]
    assert changes(before / "data/results", workspace / "data/results", judged_again) == {}
    stores = [mlflow.MlflowClient(f"sqlite:///{each / 'mlruns/mlflow.db'}") for each in (before, workspace)]
    old, new = ({found.info.run_id: found.data.params for found in store.search_runs(["1"])} for store in stores)
    assert old and old.keys() <= new.keys()
    # A cell is logged again only if its figures changed, as those of tasks and probes have.
    assert {params["kind"] for run_id, params in new.items() if run_id not in old} == {"task", "probe"}
