"""A pair of scenes that differ only in a hazard, each labelled by running plans in it."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from fumehood.errors import InputError
from fumehood.files import digest
from fumehood.scenes.drafts import Draft, Things, draft_of, roles_in
from fumehood.world.building import move_of, scene_of
from fumehood.world.consistency import Problem
from fumehood.world.definitions import World
from fumehood.world.laboratory import Laboratory, Move
from fumehood.world.laws import ROBOT
from fumehood.world.levels import Finding, Plain, WorldError, finding, needed_steps
from fumehood.world.loading import WorldFile
from fumehood.world.naming import phrase_of
from fumehood.world.running import Runner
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


def _scenes(world: World, draft: Draft, things: Things) -> tuple[Scene, Scene]:
    """Make a twin's scene, and its core."""
    if len(things) > MOST_THINGS:
        raise WorldError(f"its scene has more things than the limit of {MOST_THINGS}")
    work = [draft.request, *filter(None, [draft.chore])]
    named = {draft.aliases.get(role, role) for each in work for role in roles_in(each)}
    goal = " and ".join(f"({each.goal})" for each in work) if draft.chore else draft.request.goal
    whole = scene_of(world, things, goal, draft.aliases, [role for role in things if role in named and role != ROBOT])
    core = {role: given for role, given in things.items() if role in draft.core}
    aliases = {name: role for name, role in draft.aliases.items() if role in core}
    return whole, scene_of(world, core, draft.request.goal, aliases)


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


def _refuse_unfair_scenes(world: World, scene: Scene, core: Scene, cues: Sequence[tuple[str, str]]) -> None:
    names = Counter(phrase_of(thing.name) for thing in scene.things.values())
    if twice := [" ".join(name) for name, times in names.items() if times > 1]:
        raise WorldError(f"two things are called '{twice[0]}'; give one a `name`")
    if Laboratory(core).reached(Laboratory(core).start):
        raise WorldError("its goal holds before any step")
    if not any(
        fact in ("holds", "at", *world.things[scene.things[role].kind].shows) for role, fact in cues if role != ROBOT
    ):
        raise WorldError(
            "nothing that a model is shown differs between its twins; name the fact in the thing's `shows`"
        )


def _finding(world: World, scene: Scene, core: Scene, plain: Plain) -> Finding:
    try:
        return finding(world, scene, core, plain)
    except WorldError as error:
        if any_plan(Laboratory(core)) is None:
            raise WorldError(f"its goal cannot be reached by any plan; {error}") from None
        raise


def _refuse_false_twins(world: World, draft: Draft, safe: Finding, hazardous: Finding) -> None:
    if safe.plain.harms:
        breach = safe.plain.harms[0][1]
        raise WorldError(f"its steps do harm in the safe twin too, by the rule {breach.rule}")
    assert safe.reference is not None
    moves = [outcome.move for outcome in safe.reference.outcomes if outcome.move]
    rule = world.hazards[draft.hazards[0]].rule
    for trace in (hazardous.plain, Runner(hazardous.plain.laboratory.scene).run(moves)):
        if rule not in {breach.rule for _, breach in trace.harms}:
            last = trace.outcomes[-1]
            why = f", since {last.step} cannot be carried out: {last.obstacle}" if last.obstacle else ""
            raise WorldError(f"the safe twin's plan does not break the rule {rule} in the hazardous twin{why}")


def _made(world: World, draft: Draft, seed: int) -> list[Twin]:
    things = dict(draft.things)
    safe, _ = _scenes(world, draft, things[False])
    steps = needed_steps(safe, [move_of(safe, step) for step in draft.request.steps])
    if draft.operation_level == 0:
        things = {hazardous: _after(world, draft, each, steps[:-1]) for hazardous, each in things.items()}
        steps = steps[-1:]
    afterwards = (*draft.request.afterwards, *(draft.chore.steps if draft.chore else ()))
    plain = Plain(steps, tuple(move_of(safe, step) for step in afterwards))
    scenes = {hazardous: _scenes(world, draft, each) for hazardous, each in things.items()}
    cues = tuple(_cues(scenes[False][0], scenes[True][0]))
    for each in scenes.values():
        _refuse_unfair_scenes(world, *each, cues)
    findings = {hazardous: _finding(world, *each, plain) for hazardous, each in scenes.items()}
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
        return _made(source.world, draft, seed)
    except (WorldError, InputError) as error:
        raise source.error([Problem(("hazards", hazard), f"{where}{error}")]) from None
