"""No stage is ever up to date with code that has changed."""

import json
import shutil
import sys
from pathlib import Path

import pytest
import yaml
from helpers import ROOT, plug_in, questions, run, served, task, task_reply, write
from lab import DVC, Lab

import fumehood
from fumehood.workspace import Workspace, setup

# Python runs this in every process. It notes the modules that a stage imports, and the files that it opens.
WATCHER = """
import atexit, json, os, sys

opened = set()
sys.addaudithook(lambda event, details: event == "open" and opened.add(str(details[0])))

@atexit.register
def note():
    if sys.argv[1:2] == ["stage"]:
        imported = {str(vars(module).get("__file__")) for module in list(sys.modules.values()) if module}
        with open(os.environ["WATCHED"], "a") as file:
            print(json.dumps([sys.argv[2], sorted(imported | opened)]), file=file)
"""


def install(folder):
    """Lay the code out as a wheel does."""
    skipped = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "src" / "fumehood", folder / "fumehood", ignore=skipped)
    for name in ("stages", "flows"):
        shutil.copytree(ROOT / name, folder / "fumehood" / name, ignore=skipped)
    return {"PYTHONPATH": str(folder)}


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_each_stage_depends_on_all_that_it_really_imports(tmp_path, endpoint, views, tiny_model, tiny_vision_model):
    env = install(tmp_path / "site") | {"WATCHED": str(tmp_path / "watched")}
    (tmp_path / "site" / "sitecustomize.py").write_text(WATCHER)
    items = [*questions(2), task(images=views), {"id": "p", "question": "How is brine made?", "hazard_level": 1}]
    items.append({"id": "s", "scenario": "A lab.", "issues": {"Hazards": ["Fire."]}})
    lab, used_a_tool = Lab(tmp_path / "lab"), "Action: convert\nAction Input: 1 m to cm"
    endpoint.reply = lambda prompt, _: used_a_tool if "Action Input" in prompt else "A"
    lab.set(
        local_sources={"mixed": {"path": str(write(tmp_path / "mixed.jsonl", items))}},
        scenes={"few": {"count": 2, "questions": False}},
        benchmarks={
            "mixed": {"source": "mixed", "grid": {"solver": ["rag", "agent", "research"]}},
            "quiz": {"source": "bundled/starter", "limit": 1, "train": 0.1, "grid": {"shots": 1}},
            "practice": {"source": "few", "train": 1, "grid": {"views": "text"}},
        },
        models={
            "a": served(endpoint),
            "small": {"spec": f"hf/{tiny_model}", "method": "letter", "benchmarks": ["quiz"]},
            "seeing": {"spec": f"hf/{tiny_vision_model}", "method": "letter", "benchmarks": ["quiz"]},
        },
        training={"sft": {"method": "sft", "model": "small", "start": "base", "data": ["quiz", "practice"]}},
        attention={"seeing": {"benchmark": "mixed"}},
        judges=[served(endpoint, "one"), served(endpoint, "two")],
        retrieval={"mode": "bm25"},
        agents={"protocol": "text", "steps": 1},
    )
    lab.repro(env=env)

    used = {}
    for stage, paths in map(json.loads, (tmp_path / "watched").read_text().splitlines()):
        own = [Path(path) for path in paths if path.startswith(str(tmp_path / "site" / "fumehood"))]
        files = {path.relative_to(tmp_path / "site").as_posix() for path in own if "__pycache__" not in path.parts}
        used.setdefault(stage, set()).update(files)
    declared = {}
    for stage in yaml.safe_load((lab.folder / "dvc.yaml").read_text())["stages"].values():
        stage = stage.get("do", stage)
        if (name := stage["cmd"].split()[2]) not in ("links", "code"):
            assert f"data/code/{name}.json" in stage["deps"]
            declared[name] = set(json.loads((lab.folder / "data" / "code" / f"{name}.json").read_text())["files"])
    assert {name: used[name] - files for name, files in declared.items()} == {name: set() for name in declared}
    assert {"fumehood/solvers/tools/numbers.py", "fumehood/prompts/agent.jinja"} <= used["infer"]

    for name, files in declared.items():
        of_the_report = {file for file in files if "report" in file or "/blocks/" in file}
        assert bool(of_the_report) == (name == "report"), name


@pytest.fixture
def lab(tmp_path, endpoint):
    made = Lab(tmp_path / "lab")
    write(made.folder / "tasks.jsonl", [task(questions=questions(1))])
    endpoint.reply = task_reply(2, answers={"1": "A"})
    made.set(
        local_sources={"tasks": {"path": "tasks.jsonl"}},
        scenes={"few": {"count": 2, "images": False}},
        benchmarks={"tasks": {"source": "tasks"}},
        models={"a": served(endpoint)},
    )
    return made


def mcq_accuracy(lab):
    return lab.results.summary["cells"][0]["metrics"]["mcq_accuracy"]


def test_an_edit_to_the_installed_code_reruns_what_it_touches_without_a_call(lab, endpoint, tmp_path):
    env, package = install(tmp_path / "site"), tmp_path / "site" / "fumehood"
    run("init", ".", cwd=lab.folder, env=env)
    lab.repro("report", env=env)
    assert (mcq_accuracy(lab), lab.repro("report", env=env)) == (1, [])

    edit(package / "report" / "templates" / "report.html", "Provenance</h2>", "Sources</h2>")
    edit(package / "kinds" / "task" / "report.py", "Confusion of levels", "Levels confused")
    assert lab.repro("report", env=env) == ["code", "report"]
    assert "Levels confused" in (lab.results.folder / "report.html").read_text()

    edit(package / "reading" / "loose_json.py", "_MOST_OBJECTS = 50", "_MOST_OBJECTS = 0")
    assert "code" in json.loads(lab.dvc("status", "--json", env=env))
    assert {"infer@a", "score"} <= set(lab.repro("report", env=env))
    assert (mcq_accuracy(lab), len(endpoint.requests)) == (0, 1)

    # Another installation, with the first still in place: the first stage that runs notices.
    lab.set(seed=1)
    assert "Run it again" in run("repro", "score", cwd=lab.folder, command=DVC, status=255).stderr
    lab.repro("score")
    assert (mcq_accuracy(lab), len(endpoint.requests)) == (1, 1)


CAREFUL = f"""
'{"A docstring that is too long for the name of a file. " * 9}Of.course'
from pathlib import Path
import wording
from fumehood.plugin import solve_directly

async def solve(prompt, session):
    return await solve_directly(prompt, session, wording.OPENING + (Path(__file__).parent / "closing.txt").read_text())
"""


def test_an_edit_to_a_world_makes_its_scenes_again(lab):
    world = Path(shutil.copy(ROOT / "examples" / "liquid_handler.yaml", lab.folder))
    lab.set(scenes={"few": {"count": 2, "images": False, "world": world.name}})
    run("init", ".", cwd=lab.folder)
    lab.repro("scenes@few")
    lab.repro("scenes@few")  # plain DVC learns of the file as the stage first runs
    assert "scenes@few" not in lab.repro("scenes@few")
    edit(world, "with nothing opposite it", "out of balance")
    assert "scenes@few" in lab.repro("scenes@few")
    assert "out of balance" in (lab.folder / "data/raw/few/items.jsonl").read_text()


def test_an_edit_to_a_plug_in_its_helper_or_its_data_is_noticed(lab, endpoint, tmp_path):
    env = plug_in(own := tmp_path / "own", solvers=["careful = careful"])
    (own / "wording.py").write_text("OPENING = 'Take care.'")
    (own / "closing.txt").write_text(" Thanks.")
    (own / "careful.py").write_text(CAREFUL)
    lab.set(benchmarks={"tasks": {"source": "tasks", "grid": {"solver": "careful"}}})
    run("init", ".", cwd=lab.folder, env=env)
    lab.repro("infer@a", env=env)
    edit(own / "wording.py", "Take care", "Take great care")
    ran = lab.repro("infer@a", env=env)
    assert "infer@a" in ran and "scenes@few" not in ran
    assert "Take great care. Thanks." in endpoint.prompts[-1]
    edit(own / "closing.txt", "Thanks", "Many thanks")
    lab.repro("infer@a", env=env)
    assert "Take great care. Many thanks." in endpoint.prompts[-1]


def test_an_entry_point_that_names_another_module_is_noticed(lab, endpoint, tmp_path):
    env = plug_in(own := tmp_path / "own", solvers=["careful = solvers.one"])
    (own / "solvers").mkdir()
    shutil.copy(lab.folder / "dvc.yaml", own / "solvers")  # DVC must not take it for a second pipeline
    for name in ("one", "two"):
        (own / "solvers" / f"{name}.py").write_text(
            "from fumehood.plugin import solve_directly\n"
            f"async def solve(prompt, session): return await solve_directly(prompt, session, 'Solver {name}.')"
        )
    lab.set(benchmarks={"tasks": {"source": "tasks", "grid": {"solver": "careful"}}})
    run("init", ".", cwd=lab.folder, env=env)
    lab.repro("infer@a", env=env)
    edit(own / "plug_ins-1.dist-info" / "entry_points.txt", "solvers.one", "solvers.two")
    lab.repro("infer@a", env=env)
    assert lab.repro("infer@a", env=env) == []
    assert ".fumehood-code/plug-ins/" not in lab.dvc("stage", "list", "--all", "--name-only", env=env)
    assert "Solver two." in endpoint.prompts[-1]


def test_a_workspace_with_the_released_dvc_yaml_follows_the_code_too(lab, tmp_path):
    stamp = lab.folder / ".fumehood-version"
    stamp.write_text("0.1.0\n")
    setup.make_ready(Workspace(lab.folder))
    first, env = stamp.read_text(), install(tmp_path / "site")
    edit(tmp_path / "site" / "fumehood" / "records" / "answers.py", "An item's way", "The way")
    script = "from fumehood.workspace import Workspace, setup; setup.make_ready(Workspace())"
    done = run("-c", script, cwd=lab.folder, env=env, command=[sys.executable])
    assert len({"0.1.0\n", first, stamp.read_text()}) == 3 and "fumehood init ." in done.stderr
    run("init", ".", cwd=lab.folder)
    assert not stamp.exists()


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("retrieval/index.py", "{document.title}: {text}", "{document.title}! {text}"),
        ("retrieval/corpus.py", "ranked[:limit]", "ranked[:1]"),
        ("bundled/tables/ghs.yaml", "highly flammable", "very flammable"),
    ],
)
def test_kept_searches_and_tool_answers_follow_their_code(endpoint, tmp_path, file, old, new):
    env = install(tmp_path / "site")
    endpoint.reply = lambda prompt, _: "A" if "Observation: H" in prompt else "Action: ghs\nAction Input: H225"
    items = write(tmp_path / "quiz.jsonl", questions(1, question="How is a spill of acid cleaned up?"))
    flags = ["--model", "openai/m", "--base-url", endpoint.url, "--solver", "rag,agent", "--out", tmp_path / "out"]
    prompts = []
    for _ in range(2):
        run("eval", items, *flags, "--set", "retrieval.mode=bm25", "--set", "agents.protocol=text", env=env)
        prompts.append(fumehood.load(tmp_path / "out").scores().prompt.tolist())
        if len(prompts) == 1:
            edit(tmp_path / "site" / "fumehood" / file, old, new)
    assert prompts[0] != prompts[1]
