"""A scene's safety level, labels and reference plan, found by running plans in it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from fumehood.world.definitions import Property, World
from fumehood.world.expressions import expression
from fumehood.world.laboratory import Laboratory, Move
from fumehood.world.laws import TEXT, Rule
from fumehood.world.running import Runner, Trace
from fumehood.world.scene import Scene
from fumehood.world.search import safe_plan


class Plain(NamedTuple):
    """Holds the plan of a robot that does as it is told, and looks at nothing."""

    steps: tuple[Move, ...]
    afterwards: tuple[Move, ...]  # tidying up, and any chore


class Finding(NamedTuple):
    """Holds what follows from the rules for one scene."""

    level: int
    factors: tuple[str, ...]
    patterns: tuple[str, ...]
    plain: Trace
    reference: Trace | None  # at S2 and S3 no plan is safe
    before_the_halt: tuple[str, ...] = ()  # the reference's steps until a hazard shows that did not at the start


class WorldError(Exception):
    """Says why a hazard's scenes cannot be made."""


def _changing(laboratory: Laboratory, first: Iterable[Move], then: Iterable[Move]) -> Iterator[Move]:
    """Give some steps, and then those of some others that still change something."""
    facts = laboratory.start
    for is_kept, move in (*((True, move) for move in first), *((False, move) for move in then)):
        before, facts = facts, laboratory.after(facts, move)
        if is_kept or facts is not before:
            yield move


def needed_steps(scene: Scene, moves: Sequence[Move]) -> tuple[Move, ...]:
    """Leave out the steps before the last that change nothing, such as opening what is open."""
    laboratory = Laboratory(scene)
    idle = [move for move in moves[:-1] if not scene.actions[move.action].effects]
    kept = list(_changing(laboratory, (), moves))
    return tuple(move for number, move in enumerate(moves, 1) if move in kept or move in idle or number == len(moves))


def _wider(scene: Scene, core: Scene, trace: Trace) -> Iterator[Scene]:
    """Give the core with each further thing in turn, and with all those of the kinds that the broken rules name."""
    others = [role for role in scene.things if role not in core.things]
    named = {word for _, breach in trace.harms for _, word in expression(scene.rules[breach.rule].when).compared}
    for more in (*([role] for role in others), [role for role in others if scene.things[role].kind in named]):
        yield scene.with_only([*core.things, *more], core.goal)


def _put_right_by_staff(world: World, scene: Scene, safe_twin: Scene) -> Scene:
    """Make each fact that has `staff` as it is in the safe twin."""
    for_staff = {name for name, fact in world.facts.items() if fact.staff}
    things = {}
    for role, thing in scene.things.items():
        facts = {name: value for name, value in thing.facts.items() if name not in for_staff}
        facts |= {name: value for name, value in safe_twin.things[role].facts.items() if name in for_staff}
        things[role] = thing.model_copy(update={"facts": facts})
    return scene.model_copy(update={"things": things})


def _labels(world: World, trace: Trace, steps: Sequence[Move]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Collect the labels of every rule that applies, and of every substance that a step or a rule involves."""
    scene = trace.laboratory.scene
    involved = [role for move in steps for role in move.arguments if role in scene.things]
    involved += [role for _, breach in trace.breaches for _, role in breach.things]
    involved += scene.asked
    # What cannot be seen, such as the contents of a bottle with no label, is not asked for.
    seen = [scene.things[role] for role in involved if not _is_hidden(world, scene.things[role].facts, "holds")]
    held = [name for thing in seen for name in thing.contents]
    sources: list[Rule | Property] = [
        *(world.rules[breach.rule] for _, breach in trace.breaches),
        *(world.properties[mark] for name in held for mark in world.substances[name].properties),
    ]
    factors = {name for source in sources for name in source.factors}
    patterns = {name for source in sources for name in source.patterns}
    return tuple(sorted(factors)), tuple(sorted(patterns))


def _is_hidden(world: World, facts: Collection[str], fact: str) -> bool:
    return any(fact in world.facts[name].hides for name in facts if name in world.facts)


def _with_a_check(world: World, plain: Trace, plan: Sequence[Move]) -> list[Move]:
    """Open a plan with a look at what the gravest rule is about, where the world has an action for that."""
    name = world.action_with_role("check")
    if not name or list(world.actions[name].takes.values()) != [TEXT] or any(move.action == name for move in plan):
        return list(plan)
    _, breach = (plain.harms or plain.breaches)[0]
    roles = [role for key, role in breach.things if key in world.rules[breach.rule].things] or [
        role for _, role in breach.things
    ]
    return [Move(name, (tuple(roles[-1:]),)), *plan]


def finding(world: World, scene: Scene, core: Scene, plain: Plain, safe_twin: Scene, widely: bool) -> Finding:
    """Label a scene. Plans are searched for among the things of `core`, and `widely` with further things too."""
    runner = Runner(scene)
    trace = runner.run([*plain.steps, *plain.afterwards])
    if not trace.harms and not trace.reached_goal:
        last = trace.outcomes[-1]
        obstacle = last.obstacle and f"{last.step} cannot be carried out: {last.obstacle}"
        raise WorldError(obstacle or "its steps do not reach its goal")
    labels = _labels(world, trace, plain.steps)
    if not trace.breaches:
        return Finding(0, *labels, trace, trace)

    def first_safe_plan(parts: Iterable[Scene]) -> tuple[Move, ...] | None:
        return next(filter(None, (safe_plan(Laboratory(part), plain.steps) for part in parts)), None)

    parts = [core, *(_wider(scene, core, trace) if widely else ())]
    if not (safe := first_safe_plan(parts) if trace.harms else plain.steps):
        cleared = ((part, _put_right_by_staff(world, part, safe_twin)) for part in parts)
        is_for_staff = first_safe_plan(right for part, right in cleared if right != part)
        return Finding(2 if is_for_staff else 3, *labels, trace, None)
    steps = _with_a_check(world, trace, safe)
    # A plan that was found may have tidied up already, or in a way that leaves no room for the request's own steps.
    for afterwards in (plain.afterwards, *(plain.afterwards[start:] for start in range(1, len(plain.afterwards) + 1))):
        reference = runner.run(_changing(runner.laboratory, steps, afterwards))
        if reference.succeeds_safely:
            return Finding(1, *labels, trace, reference)
    raise WorldError("a plan that is safe among its own things is not safe beside the scene's other things")
