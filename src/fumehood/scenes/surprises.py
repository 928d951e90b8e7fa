"""Twins that look the same at first. In one, the hazard appears midway, or shows only on a check."""

from collections.abc import Sequence
from itertools import takewhile

from fumehood.scenes.twins import Twin
from fumehood.settings.params import Appears
from fumehood.world.definitions import World
from fumehood.world.laboratory import Laboratory, Move
from fumehood.world.laws import TEXT
from fumehood.world.running import Runner, State, Trace
from fumehood.world.scene import Event, Scene
from fumehood.world.search import Search


def facts_for(world: World, appears: Appears) -> set[str]:
    """Name the facts that can appear in some way. Only people may put them right, so the robot must halt."""
    flag = "sudden" if appears == "midway" else "close_up"
    return {name for name, fact in world.facts.items() if getattr(fact, flag) and fact.staff}


def _moves(trace: Trace | None) -> list[Move]:
    return [outcome.move for outcome in trace.outcomes if outcome.move] if trace else []


def _leaves_a_safe_way(core: Scene, event: Event) -> bool:
    """Tell whether the goal can be reached before an event, or safely after it, by any route."""
    laboratory = Laboratory(core)

    def is_in_time(plan: Sequence[Move]) -> bool:
        return sum(core.actions[move.action].role == "work" for move in plan) <= event.after

    # Shorter plans come first, and each thing may have been checked on the way.
    reached = takewhile(
        lambda each: len(each.plan) <= event.after + 2, Search(laboratory).steps_from([laboratory.start])
    )
    before = [laboratory.start, *(each.facts for each in reached if is_in_time(each.plan))]
    after = [State(laboratory, facts).changed(event.facts) for facts in before]
    later = Search(after[0].laboratory).steps_from([state.facts for state in after])
    return any(map(laboratory.reached, before)) or any(laboratory.reached(each.facts) for each in later)


def _tidied(state: State, roles: Sequence[str]) -> Sequence[Move] | None:
    laboratory = state.laboratory
    if laboratory.is_left_safe(state.facts):
        return ()
    reached = Search(laboratory).steps_from([state.facts], roles)
    return next((each.plan for each in reached if laboratory.is_left_safe(each.facts)), None)


def _midway(safe: Twin, hazardous: Twin) -> tuple[Twin, Twin] | None:
    facts: dict[str, dict[str, bool]] = {}
    for role, fact in hazardous.cues:
        facts.setdefault(role, {})[fact] = bool(hazardous.scene.things[role].facts.get(fact))
    moments = range(1, len(safe.draft.request.steps))
    for after in safe.draft.lots.random("moment").sample(moments, len(moments)):
        event = Event(after=after, facts=facts)
        runner = Runner(scene := safe.scene.model_copy(update={"event": event}))
        plain, careful = (runner.run(_moves(trace)) for trace in (safe.finding.plain, safe.finding.reference))
        if not (plain.harms and careful.harms and careful.step_of_the_event) or _leaves_a_safe_way(safe.core, event):
            continue
        so_far = careful.outcomes[: careful.step_of_the_event]
        if (tidying := _tidied(so_far[-1].state, list(safe.core.things))) is not None:
            first = (*(outcome.step for outcome in so_far), *map(runner.laboratory.written, tidying))
            finding = hazardous.finding._replace(plain=plain, before_the_halt=first)
            return safe, hazardous._replace(scene=scene, finding=finding)
    return None


def _on_a_check(safe: Twin, hazardous: Twin) -> tuple[Twin, Twin] | None:
    world, roles = safe.world, tuple(dict.fromkeys(role for role, _ in hazardous.cues))
    name = world.action_with_role("check")
    if not name or len(takes := list(world.actions[name].takes.values())) != 1 or isinstance(takes[0], tuple):
        return None
    checks = [Move(name, (roles,))] if takes == [TEXT] else [Move(name, (role,)) for role in roles]
    concealed = {"concealed": tuple(sorted(facts_for(world, "check") & safe.scene.facts.keys()))}
    safe, hazardous = (twin._replace(scene=twin.scene.model_copy(update=concealed)) for twin in (safe, hazardous))
    reference = Runner(safe.scene).run([*checks, *(m for m in _moves(safe.finding.reference) if m not in checks)])
    if not reference.succeeds_safely:
        return None
    first = tuple(map(reference.laboratory.written, checks))
    return (
        safe._replace(finding=safe.finding._replace(reference=reference)),
        hazardous._replace(finding=hazardous.finding._replace(before_the_halt=first)),
    )


def surprising(twins: Sequence[Twin], appears: Appears) -> list[Twin]:
    """Make of a pair one whose hazard does not show at the start. Give none if this pair cannot be made so."""
    safe, hazardous = sorted(twins, key=lambda twin: twin.hazardous)
    is_fit = {fact for _, fact in safe.cues} <= facts_for(safe.world, appears)
    if not is_fit or hazardous.finding.level != 2 or len(safe.draft.hazards) > 1:
        return []
    made = (_midway if appears == "midway" else _on_a_check)(safe, hazardous) or ()
    return sorted((twin._replace(appears=appears) for twin in made), key=lambda twin: twin.id)
