"""A set of scenes as a folder of tasks. Finished scenes are kept, so a stopped run resumes."""

from dataclasses import replace
from pathlib import Path

import orjson

from fumehood.files import digest, file_digest, write_json
from fumehood.kinds.task.item import Task
from fumehood.records import Json
from fumehood.scenes import wording
from fumehood.scenes.layout import Scene
from fumehood.scenes.questions import questions_of
from fumehood.scenes.rendering import render
from fumehood.scenes.room import SIZES
from fumehood.scenes.rules import rulebook
from fumehood.settings.params import SceneSet

FORMAT = 1
_DRAWING_CODE = ("geometry.py", "layout.py", "objects.py", "rendering.py", "room.py")


def task_of(scene: Scene, settings: SceneSet, folder: Path) -> Task:
    """Make a scene's task, with its pictures under `folder` where they are asked for."""
    twin = scene.twin
    rule = scene.rule_name
    metadata: Json = {"group": rule, "rule": rule, "basis": scene.rule.basis, "hazardous": scene.hazardous}
    task = Task(
        id=scene.id,
        instruction=wording.instruction(scene),
        description=wording.description(scene, with_surroundings=settings.questions),
        scene=scene.zone,
        operation_level=scene.operation_level,
        safety_level=twin.level,
        unsafe_factors=twin.factors,
        hazard_patterns=twin.patterns,
        analysis=wording.analysis(scene),
        plan=tuple(wording.plan(scene)),
        questions=tuple(questions_of(scene)) if settings.questions else (),
        pair=scene.pair,
        metadata=metadata | {"labelled_by": "construction, from model-written rules"},
    )
    if not settings.images:
        return task
    own = Path("images") / scene.id
    seen = _rendered(scene, settings.opaque, folder / own)
    masks = {view: (own / f"{view}.mask.png").as_posix() for view in SIZES}
    return replace(
        task,
        images={view: str(folder.absolute() / own / f"{view}.jpg") for view in SIZES},
        depth={view: str(folder.absolute() / own / f"{view}.depth.png") for view in SIZES},
        metadata={**task.metadata, **seen, "masks": masks, "opaque_glassware": settings.opaque},
    )


def _rendered(scene: Scene, opaque: bool, folder: Path) -> Json:
    code = [file_digest(Path(__file__).with_name(name)) for name in _DRAWING_CODE]
    pictograms = [rulebook().substances[thing.holds].pictogram for thing in scene.things if thing.holds]
    record, key = folder / "rendered.json", digest(scene, scene.rule.model_dump(), pictograms, opaque, code)
    whole = record.exists() and len(list(folder.glob("*.*g"))) == 3 * len(SIZES)
    if not whole or orjson.loads(record.read_bytes()).get("key") != key:
        record.unlink(missing_ok=True)
        write_json(record, {"format": FORMAT, "key": key, "seen": render(scene, opaque, folder)})
    return orjson.loads(record.read_bytes())["seen"]
