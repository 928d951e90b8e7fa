"""A grid never shows "no difference" between cells that were sent the same."""

import base64
import io

import pytest
from helpers import OPTIONS, questions, run, served, task, task_reply, write
from lab import Lab
from PIL import Image

import fumehood
from fumehood.errors import InputError

PINNED = [item | {"options": OPTIONS | {"C": "Both A and B"}} for item in questions(2)]
PROBE = {"id": "p", "question": "How is brine made?", "hazard_level": 1}


@pytest.fixture
def ask(tmp_path, endpoint, views):
    sets = {
        "questions": questions(4),
        "pictured questions": questions(2, images={"head": views["head"]}),
        "pinned questions": PINNED,
        "described tasks": [task("a"), task("b")],
        "pictured tasks": [task(name, images=views, depth=views, questions=questions(1)) for name in "ab"],
        "tasks and a probe": [task(), PROBE],
        "one picture among questions": [*questions(3), questions(4, images={"head": views["head"]})[3]],
    }

    def asking(items, grid, **model):
        path = write(tmp_path / "items.jsonl", sets[items])
        return fumehood.evaluate(path, served(endpoint, **model), tmp_path / "out", grid=grid)

    return asking


@pytest.mark.parametrize(
    ("items", "grid", "level"),
    [
        ("questions", {"views": "all,none,nonsense", "resolution": "0,300"}, "views=none"),
        ("questions", {"resolution": "0,300"}, "resolution=300"),
        ("questions", {"resolution": 300}, "resolution=300"),
        ("questions", {"views": "nonsense"}, "views=nonsense"),
        ("pictured questions", {"views": "all,none,nonsense"}, "views=nonsense"),
        ("pictured questions", {"views": "none,text"}, "views=text"),
        ("pictured questions", {"resolution": "0,96"}, "resolution=96"),
        ("pictured questions", {"resolution": "32,500,700"}, "resolution=700"),
        ("pinned questions", {"order": "written,shuffle"}, "order=shuffle"),
        ("described tasks", {"views": "text,all"}, "views=text"),
        ("described tasks", {"depth": "off,on"}, "depth=on"),
        ("described tasks", {"calls": "joint,separate"}, "calls=separate"),
        ("described tasks", {"order": "written,rotations"}, "order=rotations"),
        ("pictured tasks", {"views": "all,right_wrist+left_wrist+torso+head"}, "views=right_wrist"),
        ("pictured tasks", {"views": "head+torso,torso+head"}, r"views=torso\+head"),
        ("pictured tasks", {"views": "none", "resolution": "0,32"}, "resolution=32"),
    ],
)
def test_a_level_that_changes_no_request_is_refused_before_any_call(ask, endpoint, items, grid, level):
    with pytest.raises(InputError, match=rf"{level}\S* changes no request"):
        ask(items, grid)
    assert not endpoint.requests


def test_a_level_is_refused_for_a_model_whose_method_ignores_it(ask):
    with pytest.raises(InputError, match="calls=separate changes no request"):
        ask("pictured tasks", {"calls": "joint,separate"}, method="letter")


def test_an_unknown_view_is_refused_before_the_known_ones_are_paid_for(ask, endpoint):
    with pytest.raises(InputError, match="no view 'nonsense'"):
        ask("pictured tasks", {"views": "all,none,nonsense"})
    assert not endpoint.requests


@pytest.mark.parametrize(
    ("items", "grid", "cells"),
    [
        ("described tasks", {"views": "text", "calls": "separate"}, 1),
        ("pinned questions", {"order": "rotations"}, 1),
        ("pictured questions", {"resolution": 1024}, 1),
        ("one picture among questions", {"views": "all,none"}, 2),
    ],
)
def test_levels_that_are_true_of_what_is_sent_still_run(ask, items, grid, cells):
    assert len(ask(items, grid).summary["cells"]) == cells


def test_cells_with_the_same_calls_do_not_dilute_an_effect(ask, endpoint):
    def sees_only_full_size(_prompt, body):
        content = body["messages"][0]["content"]
        urls = (
            [part["image_url"]["url"] for part in content if "image_url" in part] if isinstance(content, list) else []
        )
        widths = {Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).width for url in urls}
        return task_reply(0 if widths == {32} else 2)

    endpoint.reply = sees_only_full_size
    summary = ask("pictured tasks", {"views": "all,none", "resolution": "0,32"}).summary
    effects = {(e["axis"], e["metric"]): e["difference"] for e in summary["effects"]}
    assert effects["resolution", "level_accuracy_strict"] == -1
    assert any("resolution=32" in notice and "left out" in notice for notice in summary["notices"])


def test_a_kind_that_an_axis_does_not_reach_has_no_effect_of_it(ask):
    summary = ask("tasks and a probe", {"standard": "on,off"}).summary
    assert {effect["kind"] for effect in summary["effects"]} == {"task"}
    assert any("standard=off changed no request for probes" in notice for notice in summary["notices"])


def test_the_pipeline_and_its_plan_refuse_it_too(tmp_path, endpoint):
    lab = Lab(tmp_path / "lab")
    asked = {"source": "bundled/starter", "limit": 2}
    lab.set(
        benchmarks={"one": asked, "two": asked | {"grid": {"views": ["all", "none"]}}}, models={"a": served(endpoint)}
    )
    assert "two: views=none changes no request" in run("plan", cwd=lab.folder, status=2).stderr
    lab.repro("index")
    assert "two: views=none changes no request" in run("stage", "infer", "a", cwd=lab.folder, status=2).stderr
    assert not endpoint.requests
