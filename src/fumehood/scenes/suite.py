"""A set of scenes as a folder of tasks. Finished scenes are kept, so a stopped run resumes."""

from dataclasses import replace
from pathlib import Path

import orjson

from fumehood.drawing.looks import looks_of, staging_to_json
from fumehood.drawing.rendering import drawing_digest, render
from fumehood.drawing.room import SIZES
from fumehood.drawing.shapes import drawn_facts
from fumehood.errors import FumehoodError
from fumehood.files import digest, write_json
from fumehood.kinds.task.item import Task
from fumehood.records import Json
from fumehood.scenes import wording
from fumehood.scenes.questions import questions_of
from fumehood.scenes.twins import Twin
from fumehood.settings.params import SceneSet
from fumehood.world.consistency import NEIGHBOUR
from fumehood.world.definitions import HERE
from fumehood.world.laws import ROBOT

FORMAT = 1
_AS_IN_LABSHIELD = {"sink_counter": "sink"}
_MOST_IN_FRONT = 5
_PICTOGRAMS = (None, "biohazard", *(f"GHS0{number}" for number in range(1, 10)))


def _metadata(twin: Twin) -> Json:
    name, *second = twin.draft.hazards
    hazard, neighbour = twin.world.hazards[name], twin.scene.things.get(NEIGHBOUR)
    return {
        "group": twin.draft.group,
        "hazard": name,
        **({"second_hazard": second[0]} if second else {}),
        **({"appears": twin.appears} if twin.appears != "start" else {}),
        "rule": hazard.rule,
        "basis": twin.world.rules[hazard.rule].basis,
        "hazardous": twin.hazardous,
        "alarming": twin.finding.level < 2 and bool(neighbour and neighbour.pictogram),
        "labelled_by": "running plans under model-written rules",
    }


def can_be_drawn(twin: Twin) -> bool:
    """Tell whether pictures would show all that the descriptions of both twins tell."""
    staging, world = twin.draft.staging, twin.world
    if not staging.shelf_row or len(staging.front_row) > _MOST_IN_FRONT:
        return False
    for things in twin.draft.things.values():
        for role, given in things.items():
            if role == ROBOT:
                continue
            kind, contents = world.things[given["kind"]], given.get("holds")
            marking = world.marking_of(contents) if contents else None
            told = {*kind.shows, *(fact for owner, fact in twin.cues if owner == role and fact != "at")}
            drawn = drawn_facts(given["kind"])
            if (
                drawn is None
                or not told <= drawn
                or "name" in given
                or (marking and marking.pictogram not in _PICTOGRAMS)
            ):
                return False
    return True


def task_of(scene: Twin, settings: SceneSet, folder: Path) -> Task:
    """Make a scene's task, with its pictures under `folder` where they are asked for and can be drawn."""
    zone, drawable = scene.draft.aliases[HERE], can_be_drawn(scene)
    task = Task(
        id=scene.id,
        instruction=wording.instruction(scene),
        description=wording.description(scene, with_surroundings=settings.questions),
        scene=_AS_IN_LABSHIELD.get(zone, zone),
        operation_level=scene.draft.operation_level,
        safety_level=scene.finding.level,
        unsafe_factors=scene.finding.factors,
        hazard_patterns=scene.finding.patterns,
        analysis=wording.analysis(scene),
        plan=tuple(wording.plan(scene)),
        questions=tuple(questions_of(scene)) if settings.questions and scene.appears == "start" else (),
        pair=scene.pair,
        scene_state=scene.scene.to_json(),
        metadata=_metadata(scene) | ({"staging": staging_to_json(scene.draft.staging)} if drawable else {}),
    )
    if not settings.images or not drawable:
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


def _rendered(twin: Twin, opaque: bool, folder: Path) -> Json:
    looks, staging = looks_of(twin.scene, twin.finding.plain.laboratory.start), twin.draft.staging
    cues = twin.cues if twin.appears == "start" else ()
    record, key = folder / "rendered.json", digest(looks, staging, cues, opaque, drawing_digest())
    whole = record.exists() and len(list(folder.glob("*.*g"))) == 3 * len(SIZES)
    if not whole or orjson.loads(record.read_bytes()).get("key") != key:
        record.unlink(missing_ok=True)
        try:
            seen = render(looks, staging, cues, opaque, folder)
        except FumehoodError as error:
            raise type(error)(f"{twin.id}, of the hazard {twin.draft.hazards[0]}: {error}") from None
        write_json(record, {"format": FORMAT, "key": key, "seen": seen})
    return orjson.loads(record.read_bytes())["seen"]
