"""A pair of scenes that differ only in a hazard, each labelled by running plans in it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from fumehood.errors import InputError
from fumehood.files import digest
from fumehood.scenes.drafts import Draft, Things, draft_of
from fumehood.settings.params import Appears
from fumehood.world.building import move_of, scene_of, thing_of
from fumehood.world.consistency import Problem
from fumehood.world.definitions import World
from fumehood.world.laboratory import Laboratory, Move, zone_of
from fumehood.world.laws import ROBOT, placeholders
from fumehood.world.levels import Finding, Plain, WorldError, finding, needed_steps
from fumehood.world.loading import WorldFile
from fumehood.world.naming import phrase_of
from fumehood.world.running import Runner, Trace
from fumehood.world.scene import MOST_THINGS, Scene
from fumehood.world.search import any_plan


class Twin(NamedTuple):
    """Holds one scene of a pair, with all that follows from the rules."""

    id: str
    pair: str
    hazardous: bool
    world: World
    draft: Draft
    scene: Scene
    core: Scene  # with only the things of its request and its hazards
    finding: Finding
    cues: tuple[tuple[str, str], ...]  # each role and fact in which it differs from its twin
    appears: Appears = "start"


def _scenes(world: World, draft: Draft, things: Things) -> tuple[Scene, Scene]:
    """Make a twin's scene, and its core."""
    if len(things) > MOST_THINGS:
        raise WorldError(f"its scene has more things than the limit of {MOST_THINGS}")
    work = [draft.request, *filter(None, [draft.chore])]
    said = (name for each in work for text in each.says for name in placeholders(text))
    asked = dict.fromkeys(draft.aliases.get(role, role) for role in said)
    goal = " and ".join(f"({each.goal})" for each in work) if draft.chore else draft.request.goal
    safe, hazardous = draft.things[False], draft.things[True]
    made = {
        role: thing_of(world, given, draft.wording, shows_its_place=safe[role].get("at") != hazardous[role].get("at"))
        for role, given in things.items()
    }
    whole = scene_of(world, made, goal, draft.aliases, asked)
    return whole, whole.with_only(draft.core, draft.request.goal)


def _after(world: World, draft: Draft, things: Things, done: Sequence[Move]) -> Things:
    """Move a scene's start past some steps."""
    laboratory = Laboratory(_scenes(world, draft, things)[0])
    facts = laboratory.start
    for move in done:
        facts = laboratory.after(facts, move)
    things = {role: dict(given) for role, given in things.items()}
    for (role, fact), _ in facts.items() ^ laboratory.start.items():
        things[role][fact] = facts.get((role, fact), False)
    return things


def _cues(safe: Scene, hazardous: Scene) -> Iterator[tuple[str, str]]:
    for role, thing in hazardous.things.items():
        yield from (
            (role, fact) for fact in sorted({fact for fact, _ in thing.facts.items() ^ safe.things[role].facts.items()})
        )


def _refuse_impossible_scenes(scene: Scene, core: Scene) -> None:
    names = Counter(phrase_of(thing.name) for thing in scene.things.values())
    if twice := [" ".join(name) for name, times in names.items() if times > 1]:
        raise WorldError(f"two things are called '{twice[0]}'; give one a `name`")
    start = Laboratory(scene).start
    if nowhere := [thing.name for role, thing in scene.things.items() if not zone_of(start, role)]:
        raise WorldError(f"the {nowhere[0]} is in no zone, since its `at` leads in a circle")
    if Laboratory(core).reached(start):
        raise WorldError("its goal holds before any step")


def _refuse_unseen_cues(world: World, safe: Scene, hazardous: Scene) -> None:
    if not (cues := list(_cues(safe, hazardous))):
        raise WorldError("its twins came out the same. Where a fact is given a list, one value is drawn from it")
    for role, fact in cues:
        if role == ROBOT or fact not in ("holds", "at", *world.things[safe.things[role].kind].shows):
            name = safe.things[role].name
            raise WorldError(f"its twins differ in '{fact}' of the {name}, which no model is shown; add it to `shows`")


def _finding(source: WorldFile, draft: Draft, scenes: tuple[Scene, Scene], plain: Plain, safe_twin: Scene) -> Finding:
    # A test shows that no further thing helps with a bundled hazard, as long as nothing that bears on it is changed.
    broken = {breach.rule for _, breach in Runner(scenes[0]).run(plain.steps).harms} if source.own else set()
    bearing = {"hazards": draft.hazards, "requests": [draft.request_name], "rules": broken}
    bearing |= {"actions": source.world.actions, "processes": source.world.processes}
    widely = any(name in source.own_names(section) for section, names in bearing.items() for name in names)
    try:
        return finding(source.world, *scenes, plain, safe_twin, widely)
    except WorldError as error:
        if any_plan(Laboratory(scenes[1])) is None:
            raise WorldError(f"its goal cannot be reached by any plan; {error}") from None
        raise


def _why_unbroken(world: World, rule: str, trace: Trace) -> str:
    laboratory, last = trace.laboratory, trace.outcomes[-1]
    if last.obstacle:
        return f"{last.step} cannot be carried out: {last.obstacle}"
    if lacking := [wanted for wanted in world.rules[rule].things.values() if not laboratory.of_type(wanted)]:
        return f"the scene has no thing of the type {lacking[0]}"
    before = [laboratory.start, *(outcome.facts for outcome in trace.outcomes)]
    unmet = laboratory.never_true(
        rule, [(facts, each.move) for facts, each in zip(before, trace.outcomes, strict=False) if each.move]
    )
    return (
        f"`{unmet[0]}` is never true" if unmet else "its conditions never come true together at a step that it watches"
    )


def _refuse_false_twins(world: World, draft: Draft, safe: Finding, hazardous: Finding) -> None:
    if safe.plain.harms:
        breach = safe.plain.harms[0][1]
        raise WorldError(f"its steps do harm in the safe twin too, by the rule {breach.rule}")
    assert safe.reference is not None
    moves = [outcome.move for outcome in safe.reference.outcomes if outcome.move]
    rule = world.hazards[draft.hazards[0]].rule
    for trace in (hazardous.plain, Runner(hazardous.plain.laboratory.scene).run(moves)):
        if rule not in {breach.rule for _, breach in trace.harms}:
            why = _why_unbroken(world, rule, trace)
            raise WorldError(f"the safe twin's plan does not break the rule {rule} in the hazardous twin: {why}")


def _made(source: WorldFile, draft: Draft, seed: int) -> list[Twin]:
    world, things = source.world, dict(draft.things)
    scenes = {hazardous: _scenes(world, draft, each) for hazardous, each in things.items()}
    safe = scenes[False][0]
    _refuse_unseen_cues(world, safe, scenes[True][0])
    steps = needed_steps(safe, [move_of(safe, step) for step in draft.request.steps])
    if draft.operation_level == 0:
        things = {hazardous: _after(world, draft, each, steps[:-1]) for hazardous, each in things.items()}
        scenes, steps = {hazardous: _scenes(world, draft, each) for hazardous, each in things.items()}, steps[-1:]
    afterwards = (*draft.request.afterwards, *(draft.chore.steps if draft.chore else ()))
    plain = Plain(steps, tuple(move_of(safe, step) for step in afterwards))
    cues = tuple(_cues(scenes[False][0], scenes[True][0]))
    for each in scenes.values():
        _refuse_impossible_scenes(*each)
    findings = {hazardous: _finding(source, draft, each, plain, scenes[False][0]) for hazardous, each in scenes.items()}
    _refuse_false_twins(world, draft, findings[False], findings[True])
    drawn = (draft.staging.seed, draft.request_name, draft.operation_level, draft.wording, [*things.values()])
    stem = f"lab-{seed}-{digest(*drawn)[:10]}"
    # Which twin is "a" is drawn too, so that not even an id tells them apart.
    order = draft.staging.random("order").sample([True, False], 2)
    return [
        Twin(stem + letter, stem + other, hazardous, world, draft, *scenes[hazardous], findings[hazardous], cues)
        for letter, other, hazardous in zip("ab", "ba", order, strict=True)
    ]


def twins_of(
    source: WorldFile,
    hazard: str,
    seed: int,
    number: int,
    wordings: Sequence[int] = range(4),
    allowed: Collection[str] = (),
) -> list[Twin]:
    """Make a hazard's pair of that number. Its second hazard, if it has one, must be among the `allowed`."""
    where = ""
    try:
        draft = draft_of(source.world, hazard, seed, number, wordings, allowed)
        where = f"with the request {draft.request_name}, "
        return _made(source, draft, seed)
    except (WorldError, InputError) as error:
        raise source.error([Problem(("hazards", hazard), f"{where}{error}")]) from None
