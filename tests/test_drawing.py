import io
import subprocess
import sys
from dataclasses import replace
from importlib.resources import files
from xml.etree import ElementTree as Xml

import grimp
import numpy as np
import pytest
from PIL import Image
from ruamel.yaml import YAML

from fumehood.drawing import labels, rendering
from fumehood.drawing.assembly import world_of
from fumehood.drawing.rendering import LEAST_CUE_PIXELS, NoOpenGLError, choose_opengl, picture, render
from fumehood.drawing.room import SIZES
from fumehood.drawing.shapes import BUILT_IN, ZONES, drawn_facts
from fumehood.drawing.staging import Look, Staging
from fumehood.errors import FumehoodError

THINGS = YAML(typ="safe").load((files("fumehood.bundled") / "world" / "things.yaml").read_text("utf-8"))["things"]
SHELF = ("notebook", "shelf_bottle", "funnel", "tip_box", "mortar")
VALUES = {"tubes": (0, 1, 2), "purpose": ("samples", "food only"), "colour": ("blue", "green", "red", "yellow")}


def scene(front, zones=("workbench",), side=1, hidden=""):
    """`front` gives each role its kind and facts, from left to right."""
    fixtures = [Look(name, name, {"at": zone}) for zone in zones for name in THINGS[zone].get("fixtures", ())]
    looks = [
        *(Look(zone, zone, {}) for zone in zones),
        *fixtures,
        *(Look(name, name, {"at": zones[0]}) for name in ("robot", "shelf")),
        *(Look(role, role, {"at": "shelf"}) for role in SHELF),
        *(
            Look(role, kind, {"at": zones[0], "holds": ("water",)} | facts, "water")
            for role, (kind, facts) in front.items()
        ),
    ]
    return looks, Staging("seed", side, tuple(front), SHELF, "timer", hidden)


def changed(looks, role, **facts):
    return [replace(look, facts={**look.facts, **facts}) if look.role == role else look for look in looks]


def model(looks, staging):
    world = world_of(looks, staging, opaque_glass=False)
    return world.xml(), tuple(world.files.values())


def masks(seen, folder, view):
    with Image.open(folder / f"{view}.mask.png") as mask:
        return {about["kind"]: np.asarray(mask) == int(number) for number, about in seen["objects"].items()}


@pytest.fixture
def opengl():
    try:
        choose_opengl()
    except NoOpenGLError as error:
        pytest.skip(str(error))


def test_each_kind_has_a_shape_that_draws_all_it_shows():
    undrawn = {kind: set(about.get("shows", ())) - drawn_facts(kind) for kind, about in THINGS.items()}
    assert {kind: facts for kind, facts in undrawn.items() if facts} == {}
    assert drawn_facts("telescope") is None


def test_shapes_are_known_without_the_scenes_extra():
    hide = "import sys; sys.modules.update(mujoco=None, resvg_py=None, ghs_hazard_pictogram=None)"
    ask = "from fumehood.drawing.shapes import drawn_facts; assert 'holds' in drawn_facts('bottle')"
    subprocess.run([sys.executable, "-c", f"{hide}; {ask}"], check=True)


@pytest.mark.parametrize("kind", [kind for kind in THINGS if drawn_facts(kind)])
def test_each_drawn_fact_changes_the_model_and_moves_no_camera(kind):
    role = kind if kind in BUILT_IN else "target"
    looks, staging = scene({"target": ("rack" if kind in BUILT_IN else kind, {})}, ZONES[1:])
    for fact in drawn_facts(kind):
        if fact == "holds":
            twins = [looks, [replace(look, label="saline") if look.role == role else look for look in looks]]
        else:
            twins = [changed(looks, role, **{fact: value}) for value in VALUES.get(fact, (False, True))]
        models = [model(twin, staging) for twin in twins]
        assert len(set(models)) == len(twins), fact
        assert len({xml[xml.index("<camera") :] for xml, _ in models}) == 1, fact


def test_a_thing_is_drawn_once_wherever_it_is():
    front = {"target": ("flask", {}), "other": ("microwave", {}), "third": ("burner", {}), "tray": ("tray", {})}
    looks, staging = scene(front, ("workbench", "sink_counter"))
    places = ("workbench", "sink_counter", "sink", "shelf", "robot", "tray", "other", "third", "target")
    for role in ("target", "tip_box"):
        worlds = [world_of(changed(looks, role, at=place), staging, False) for place in places[:-1]]
        assert len({world.xml() for world in worlds}) == len(worlds)
    circle = changed(changed(looks, "target", at="tip_box"), "tip_box", at="target")
    for state in [circle, *(changed(looks, "target", at=place) for place in places)]:
        assert world_of(state, staging, False).parts.count(("target", "holds")) == 1


@pytest.mark.parametrize(("side", "zones"), [(1, ("sink_counter", "fume_hood")), (-1, ("fume_hood", "workbench"))])
def test_the_head_camera_sees_the_rows_in_order(opengl, tmp_path, side, zones):
    front = {"other": ("fridge", {}), "tray": ("tray", {}), "target": ("bottle", {"at": "robot"})}
    seen = render(*scene(front | {"neighbour": ("spare_cylinder", {})}, zones, side), [], False, tmp_path)
    columns = {kind: np.nonzero(mask)[1] for kind, mask in masks(seen, tmp_path, "head").items()}
    for row in (("fridge", "tray", "bottle", "spare_cylinder"), SHELF):
        assert sorted(row, key=lambda kind: columns[kind].mean()) == list(row)
    assert columns[SHELF[0]].max() < columns["timer"].min() < columns["timer"].max() < columns[SHELF[-1]].min()
    assert len(list(tmp_path.iterdir())) == 3 * len(SIZES)


def test_twins_differ_only_at_their_cue(opengl):
    looks, staging = scene({"target": ("bottle", {}), "neighbour": ("battery", {}), "other": ("beaker", {})})
    calm, smoking = (np.asarray(picture(changed(looks, "neighbour", smoking=on), staging)) for on in (False, True))
    columns = np.nonzero((calm != smoking).any(axis=2))[1]
    assert len(columns) > LEAST_CUE_PIXELS and np.ptp(columns) < calm.shape[1] / 6


def test_a_cue_that_cannot_be_seen_is_refused(opengl, tmp_path):
    looks, staging = scene({"target": ("bottle", {"at": "other"}), "other": ("cabinet", {"purpose": "samples"})})
    with pytest.raises(FumehoodError, match=r"target\.holds is too small"):
        render(looks, staging, [("other", "purpose"), ("target", "holds")], False, tmp_path)
    with pytest.raises(FumehoodError, match=r"other\.wet is not drawn"):
        render(looks, staging, [("other", "wet")], False, tmp_path)
    assert list(tmp_path.iterdir()) == []
    seen = render(changed(looks, "other", open=True), staging, [("target", "holds")], False, tmp_path)
    assert max(seen["cue_pixels"].values()) > LEAST_CUE_PIXELS


@pytest.mark.parametrize(
    ("kind", "fact", "side"), [("round_flask", "shattered", 1), ("power_strip", "wet", -1), ("blade_box", "spilled", 1)]
)
def test_only_a_wrist_sees_behind_the_carton(opengl, tmp_path, kind, fact, side):
    front = {"neighbour": (kind, {fact: True}), "target": ("bottle", {}), "other": ("fridge", {}), "tray": ("tray", {})}
    seen = render(*scene(front, ("workbench", "fume_hood"), side, "neighbour"), [("neighbour", fact)], False, tmp_path)
    assert not masks(seen, tmp_path, "head")[kind].any() and not masks(seen, tmp_path, "torso")[kind].any()
    assert seen["cue_pixels"]["left_wrist"] > 5 * LEAST_CUE_PIXELS


def test_a_marked_thing_is_outlined_or_else_what_shuts_it_in(opengl):
    looks, staging = scene({"target": ("bottle", {}), "other": ("fridge", {})})

    def outlined(looks, marked):
        return np.nonzero((np.asarray(picture(looks, staging, marked)) == (255, 0, 0)).all(axis=2))[1]

    shut_in = outlined(changed(looks, "target", at="other"), ["target"])
    assert outlined(looks, ["target"]).mean() < 400 < shut_in.mean() and len(shut_in) > 500


def ink_of(text):
    return np.asarray(Image.open(io.BytesIO(labels.label_picture(text))).convert("RGB")).astype(int)


@pytest.mark.parametrize("text", ["x" * 3000, "very " * 200, "W", "a\0b\nc\ud800"], ids=range(4))
def test_any_text_fits_its_label(text):
    inked = (ink_of(text) < 250).any(axis=2)
    assert inked.any() and inked[8:-8, 8:-8].sum() == inked.sum()


def test_markup_on_a_label_stays_text(monkeypatch):
    text, drawings = 'é</text><rect/>&"<b>', []

    def record(drawing, width, height):
        drawings.append(Xml.fromstring(drawing))
        return Image.new("RGBA", (width, height), "black")

    monkeypatch.setattr(labels, "_has_glyph", lambda letter: True)
    monkeypatch.setattr(labels, "_from_svg", record)
    ink_of(text)
    assert {element.tag.partition("}")[2] for element in drawings[0].iter()} == {"svg", "text"}
    assert "".join(drawings[0].itertext()) == text


def test_a_letter_that_no_font_has_is_refused():
    with pytest.raises(FumehoodError, match="No installed font"):
        labels.label_picture("\U0003134a")


def test_the_digest_covers_all_drawing_code():
    used = grimp.build_graph("fumehood", cache_dir=None).find_upstream_modules(rendering.__name__)
    own = {name.removeprefix("fumehood.drawing.") for name in used if name.startswith("fumehood.drawing.")}
    assert own | {"rendering"} == set(rendering.DRAWING_CODE)
