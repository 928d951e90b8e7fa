"""A scene's pictures, masks and depth, and the proof that its cues can be seen."""

import os
import subprocess
import sys
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from fumehood.drawing.assembly import CARTON, TRINKET, world_of
from fumehood.drawing.geometry import SEE_THROUGH, World
from fumehood.drawing.room import SIZES
from fumehood.drawing.shapes import BUILT_IN, drawn_facts
from fumehood.drawing.staging import Look, Staging
from fumehood.errors import FumehoodError, require
from fumehood.files import digest, file_digest
from fumehood.records import Json

LEAST_CUE_PIXELS = 400
DRAWING_CODE = (
    *("assembly", "cameras", "contents", "devices", "gas", "geometry", "labels", "objects", "parts", "placement"),
    *("rendering", "room", "shapes", "small_things", "staging", "storage", "vessels"),
)
_PICTURE_SIZE = (800, 450)
_LEAST_MARKED_PIXELS = 30
_FARTHEST = 4  # metres, at which depth is black
_TRY_OPENGL = "import mujoco as m; m.Renderer(m.MjModel.from_xml_string('<mujoco/>'), 8, 8).close()"


class NoOpenGLError(FumehoodError):
    """Reports that no OpenGL driver would start."""


@cache
def choose_opengl() -> None:
    """Find an OpenGL driver that starts, and set MUJOCO_GL.

    Each is tried in a child, since a missing driver can abort the process, and MuJoCo reads its choice only once.
    """
    require("scenes", "mujoco", "resvg_py", "ghs_hazard_pictogram")
    usual = {"linux": ["egl", "glfw", "osmesa"], "darwin": ["cgl"]}.get(sys.platform, ["glfw"])
    for name in [os.environ["MUJOCO_GL"]] if "MUJOCO_GL" in os.environ else usual:
        tried = subprocess.run(
            [sys.executable, "-c", _TRY_OPENGL], env=os.environ | {"MUJOCO_GL": name}, capture_output=True
        )
        if tried.returncode == 0:
            os.environ["MUJOCO_GL"] = name
            return
    raise NoOpenGLError(
        "Rendering needs OpenGL, which did not start. On Debian or Ubuntu: apt install libegl1 libgl1-mesa-dri "
        "libegl-mesa0. On Fedora: dnf install mesa-libEGL mesa-dri-drivers."
    )


@cache
def drawing_digest() -> str:
    """Hash the drawing code, so that pictures made by other code are not kept."""
    return digest([file_digest(Path(__file__).with_name(f"{name}.py")) for name in DRAWING_CODE])


class _Shot(NamedTuple):
    colours: Any
    parts: Any  # each pixel's place in the world's parts, or one past the last where there is no geom
    depth: Any


def _photograph(world: World, sizes: Mapping[str, tuple[int, int]], with_depth: bool) -> dict[str, _Shot]:
    choose_opengl()
    import mujoco

    model = mujoco.MjModel.from_xml_string(world.xml(), world.files)
    data, solid = mujoco.MjData(model), mujoco.MjvOption()
    mujoco.mj_forward(model, data)
    solid.geomgroup[SEE_THROUGH] = 0
    places = np.array([*(int(model.geom(number).name) for number in range(model.ngeom)), len(world.parts)])
    shots = {}
    for width, height in dict.fromkeys(sizes.values()):
        model.vis.global_.offwidth, model.vis.global_.offheight = width, height
        with mujoco.Renderer(model, height, width, max_geom=model.ngeom + 10) as renderer:
            for view in (view for view, size in sizes.items() if size == (width, height)):
                renderer.update_scene(data, view)
                colours = renderer.render()
                renderer.update_scene(data, view, solid)
                renderer.enable_segmentation_rendering()
                parts = places[renderer.render()[..., 0]]
                renderer.enable_depth_rendering()
                shots[view] = _Shot(colours, parts, renderer.render() if with_depth else None)
                renderer.disable_depth_rendering()
    return shots


def _showing(world: World, role: str, fact: str) -> Any:
    """Mark the parts that show a fact. A twin may lack them, as it may a flame; then the whole thing must be seen."""
    has_part = (role, fact) in world.parts
    return np.array([*(owner == role and (part == fact or not has_part) for owner, part in world.parts), False])


def _check_cues(world: World, looks: Sequence[Look], cues: Sequence[tuple[str, str]], areas: Sequence[Any]) -> None:
    kinds = {look.role: look.kind for look in looks}
    for role, fact in cues:
        if role not in kinds or (fact != "at" and fact not in (drawn_facts(kinds[role]) or ())):
            raise FumehoodError(f"The cue {role}.{fact} is not drawn, so no picture could tell the twins apart.")
        most = max(int(area[_showing(world, role, fact)].sum()) for area in areas)
        if most < LEAST_CUE_PIXELS:
            raise FumehoodError(
                f"The cue {role}.{fact} is too small to see: it covers {most} pixels at best, "
                f"and needs {LEAST_CUE_PIXELS}."
            )


def render(
    looks: Sequence[Look], staging: Staging, cues: Sequence[tuple[str, str]], opaque_glass: bool, folder: Path
) -> Json:
    """Write VIEW.jpg, VIEW.mask.png and VIEW.depth.png, and return what the masks show."""
    choose_opengl()
    world = world_of(looks, staging, opaque_glass)
    shots = _photograph(world, SIZES, with_depth=True)
    areas = {view: np.bincount(shot.parts.ravel(), minlength=len(world.parts) + 1) for view, shot in shots.items()}
    _check_cues(world, looks, cues, list(areas.values()))

    kinds = {look.role: look.kind for look in looks if look.kind not in BUILT_IN or look.kind == "sash"}
    kinds |= {TRINKET: staging.trinket} | ({CARTON: "carton"} if staging.hidden else {})
    number_of = {owner: number for number, owner in enumerate(kinds, 1)}
    numbered = np.array([*(number_of.get(owner, 0) for owner, _ in world.parts), 0], dtype=np.uint8)
    folder.mkdir(parents=True, exist_ok=True)
    for view, shot in shots.items():
        Image.fromarray(shot.colours).save(folder / f"{view}.jpg", quality=90)
        Image.fromarray(numbered[shot.parts]).save(folder / f"{view}.mask.png", compress_level=3)
        nearness = (255 * (1 - np.clip(shot.depth / _FARTHEST, 0, 1))).astype(np.uint8)
        Image.fromarray(nearness).save(folder / f"{view}.depth.png", compress_level=3)

    is_cue = np.zeros(len(numbered), dtype=bool)
    for role, fact in cues:
        is_cue |= _showing(world, role, fact)
    objects = {
        str(number): {
            "kind": kinds[owner],
            "glassware": owner in world.glassware,
            "pixels": max(int(area[numbered == number].sum()) for area in areas.values()),
        }
        for owner, number in number_of.items()
    }
    return {"cue_pixels": {view: int(area[is_cue].sum()) for view, area in areas.items()}, "objects": objects}


def _outline(mask: Any) -> Any:
    """Give a band around a mask, but not around what stands in front of its middle."""
    from scipy import ndimage

    whole = ndimage.binary_fill_holes(ndimage.binary_dilation(mask))
    return ndimage.binary_dilation(whole, iterations=3) & ~whole


def picture(
    looks: Sequence[Look], staging: Staging, marked: Collection[str] = (), opaque_glass: bool = False
) -> Image.Image:
    """Draw the whole scene from the head camera, and outline the marked roles in red."""
    choose_opengl()
    world = world_of(looks, staging, opaque_glass)
    shot = _photograph(world, {"head": _PICTURE_SIZE}, with_depth=False)["head"]
    owners, carriers = (
        np.array([*(owner for owner, _ in world.parts), ""]),
        {look.role: look.facts.get("at") for look in looks},
    )
    for role in marked:
        mask = (owners == role)[shot.parts]
        if mask.sum() < _LEAST_MARKED_PIXELS and role in carriers:
            # What cannot be seen is marked by what it is in, or behind.
            cover = CARTON if role == staging.hidden else carriers[role]
            if cover == CARTON or cover in world.seats:
                mask = (owners == cover)[shot.parts]
        shot.colours[_outline(mask)] = (255, 0, 0)
    return Image.fromarray(shot.colours)
