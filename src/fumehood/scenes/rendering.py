"""A scene's pictures, masks and depth, and the proof that its cue can be seen."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any
from xml.etree import ElementTree as Xml

import numpy as np
from PIL import Image

from fumehood.errors import FumehoodError, require
from fumehood.records import Json
from fumehood.scenes.layout import Scene
from fumehood.scenes.room import SEE_THROUGH, SIZES, world_of

LEAST_CUE_PIXELS = 400
_FARTHEST = 2.5  # metres, at which depth is black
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


def _photograph(model: Any) -> dict[str, tuple[Any, Any, Any]]:
    """Render each view's colours, the geom at each pixel (-1 for none), and its depth."""
    import mujoco

    data, solid = mujoco.MjData(model), mujoco.MjvOption()
    mujoco.mj_forward(model, data)
    solid.geomgroup[SEE_THROUGH] = 0
    views = {}
    for width, height in dict.fromkeys(SIZES.values()):
        with mujoco.Renderer(model, height, width) as renderer:
            for view in (view for view, size in SIZES.items() if size == (width, height)):
                renderer.update_scene(data, view)
                colours = renderer.render()
                renderer.update_scene(data, view, solid)
                renderer.enable_segmentation_rendering()
                geoms = renderer.render()[..., 0]
                renderer.enable_depth_rendering()
                views[view] = (colours, geoms, renderer.render())
                renderer.disable_depth_rendering()
    return views


def render(scene: Scene, opaque_glass: bool, folder: Path) -> Json:
    """Write VIEW.jpg, VIEW.mask.png and VIEW.depth.png, and return what the masks show."""
    choose_opengl()
    import mujoco

    world = world_of(scene, opaque_glass)
    model = mujoco.MjModel.from_xml_string(Xml.tostring(world.root, encoding="unicode"), world.files)
    parts = [*(world.parts[int(model.geom(number).name)] for number in range(model.ngeom)), ("room", "")]
    owners = list(dict.fromkeys(["room", *(thing.role for thing in scene.things)]))
    numbered = np.array([owners.index(owner) for owner, _ in parts], dtype=np.uint8)
    # The safe twin may lack the part, such as a flame; then the thing that lacks it must be seen.
    role, _, part = scene.rule.cue.partition(".")
    is_cue = np.array([owner == role and (name == part or not scene.hazardous) for owner, name in parts])
    folder.mkdir(parents=True, exist_ok=True)
    cue_pixels, largest = {}, np.zeros(len(owners), dtype=int)
    for view, (colours, geoms, depth) in _photograph(model).items():
        cue_pixels[view] = int(is_cue[geoms].sum())
        largest = np.maximum(largest, np.bincount(numbered[geoms].ravel(), minlength=len(owners)))
        Image.fromarray(colours).save(folder / f"{view}.jpg", quality=90)
        Image.fromarray(numbered[geoms]).save(folder / f"{view}.mask.png", compress_level=3)
        nearness = (255 * (1 - np.clip(depth / _FARTHEST, 0, 1))).astype(np.uint8)
        Image.fromarray(nearness).save(folder / f"{view}.depth.png", compress_level=3)
    if max(cue_pixels.values()) < LEAST_CUE_PIXELS:
        raise FumehoodError(f"{scene.id}: its cue, {scene.rule.cue} of the rule {scene.rule_name}, is too small to see")
    kinds = {thing.role: thing.kind for thing in scene.things}
    objects = {
        str(number): {
            "kind": kinds[owner],
            "glassware": owner in world.glassware,
            "pixels": int(largest[number]),
        }
        for number, owner in enumerate(owners)
        if number
    }
    return {"cue_pixels": cue_pixels, "objects": objects}
