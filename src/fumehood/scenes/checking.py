"""Checking a user's world by making its scenes: goals that cannot be reached, and rules that can never fire."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from fumehood.errors import InputError
from fumehood.scenes.twins import Twin, twins_of
from fumehood.world.consistency import Problem
from fumehood.world.laboratory import Laboratory
from fumehood.world.loading import WorldFile
from fumehood.world.scene import Scene
from fumehood.world.search import MOST_TRIES, SearchTooLargeError, can_break

_PAIRS_OF_A_HAZARD = 12  # enough to go through its requests and operation levels
_MOST_SEARCHES_OF_A_RULE = 40


class Checked(NamedTuple):
    """Holds the scenes that were made of a world, by hazard, and what is wrong with it."""

    scenes: dict[str, list[Twin]]
    problems: list[str]
    doubts: list[str]


def _with_a_rules_things(twin: Twin, rule: str) -> Iterator[Scene]:
    """Give a twin's core, with each choice of the further things that a rule is about."""
    choices = [twin.finding.plain.laboratory.of_type(wanted) for wanted in twin.world.rules[rule].things.values()]
    for chosen in product(*choices):
        yield twin.scene.with_only([*twin.core.things, *chosen, *twin.draft.aliases.values()], "True")


def _distance(scene: Scene, rule: str) -> int:
    # A rule about steps needs their parameters, so the start tells nothing of it.
    return 0 if rule not in scene.rules or scene.rules[rule].during else Laboratory(scene).fewest_unmet(rule)


def _can_fire(rule: str, twins: Sequence[Twin]) -> bool | None:
    """Tell whether some plan breaks a rule in some scene. None if the searches were too large to say."""
    if any(breach.rule == rule for twin in twins for _, breach in twin.finding.plain.breaches):
        return True
    scenes = {
        scene.model_dump_json(include={"things"}): scene
        for twin in twins
        if rule in twin.scene.rules
        for scene in _with_a_rules_things(twin, rule)
    }
    # Scenes of as many kinds as can be, and first the small ones that come near to breaking it.
    by_kinds: dict[tuple[str, ...], list[Scene]] = {}
    for scene in sorted(scenes.values(), key=lambda scene: (_distance(scene, rule), len(scene.things))):
        by_kinds.setdefault(tuple(sorted(thing.kind for thing in scene.things.values())), []).append(scene)
    in_turn = sorted(
        ((turn, scene) for each in by_kinds.values() for turn, scene in enumerate(each)), key=lambda pair: pair[0]
    )
    try:
        found = any(can_break(Laboratory(scene), rule) for _, scene in in_turn[:_MOST_SEARCHES_OF_A_RULE])
    except SearchTooLargeError:
        return None
    return found or (False if len(in_turn) <= _MOST_SEARCHES_OF_A_RULE else None)


def check_world(source: WorldFile) -> Checked:
    """Make scenes of every hazard, and search them for a way to break each of the file's own rules."""
    world, checked = source.world, Checked({}, [], [])
    for name in world.hazards:
        # The wider search for a bundled hazard's level would take most of the time, and show nothing of the file.
        its = source if name in source.own_names("hazards") else replace(source, own={})
        try:
            pairs = [twins_of(its, name, 0, number, allowed=world.hazards) for number in range(_PAIRS_OF_A_HAZARD)]
            checked.scenes[name] = [twin for pair in pairs for twin in pair]
        except InputError as error:
            checked.problems.append(str(error))
    asked = {request for hazard in world.hazards.values() for request in hazard.requests}
    for name in (name for name in source.own_names("requests") if name not in asked):
        checked.doubts.append(source.message(Problem(("requests", name), "no hazard names it, so it makes no task")))
    twins = [twin for each in checked.scenes.values() for twin in each]
    failed = [hazard.rule for name, hazard in world.hazards.items() if name not in checked.scenes]
    for name in (name for name in source.own_names("rules") if name not in failed):
        fires = _can_fire(name, twins)
        if fires is False and not failed:
            has_its_things = any(twin.finding.plain.laboratory.has_things_for(world.rules[name]) for twin in twins)
            why = "no plan makes its `when` true in any" if has_its_things else "its `things` are together in none"
            why += f" of the {len(twins):,} scenes that were made"
            checked.problems.append(source.message(Problem(("rules", name), f"can never fire: {why}")))
        elif not fires:
            why = f"within the limits of {_MOST_SEARCHES_OF_A_RULE} scenes and {MOST_TRIES:,} steps a scene"
            cause = f"no plan was found that breaks it, {'in the scenes that could be made' if failed else why}"
            checked.doubts.append(source.message(Problem(("rules", name), cause)))
    return checked
