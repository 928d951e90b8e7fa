"""Making a scene of some of a world's things, with the laws that bear on them."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import combinations
from typing import Any

from fumehood.world import reactive_groups
from fumehood.world.definitions import World
from fumehood.world.laboratory import Move
from fumehood.world.laws import ROBOT, TEXT
from fumehood.world.naming import FILLERS, phrase_of
from fumehood.world.scene import FORMAT, Scene, Thing
from fumehood.world.steps import called

Given = Mapping[str, Any]  # a thing's `kind`, perhaps its `name`, and the facts in which it departs from that kind


def _adjectives(wordings: Iterable[str]) -> set[str]:
    """Pick the words that can stand before a name: "closed" from "lid closed", and nothing from "not closed"."""
    phrases = (phrase_of(text) for text in wordings)
    return {each[-1] for each in phrases if 0 < len(each) <= 2 and each[0] not in ("no", "not")} - FILLERS


def _states(world: World, kind: str) -> Iterator[tuple[str, tuple[tuple[str, ...], tuple[str, ...]]]]:
    for name in (name for name in world.things[kind].shows if name in world.facts):
        fact, own = world.facts[name], world.wording_of(kind, name)
        if fact.default is False:
            yes, no = _adjectives((name, *fact.yes, *own.yes)) | set(fact.also), _adjectives((*fact.no, *own.no))
            yield name, (tuple(sorted(yes - no)), tuple(sorted(no - yes)))


def thing_of(world: World, given: Given) -> Thing:
    """Make a thing from its kind and its own facts."""
    if given["kind"] == ROBOT:
        return Thing(name=ROBOT, kind=ROBOT, facts={"at": given["at"]})
    kind = world.things[given["kind"]]
    facts: dict[str, Any] = {name: fact.default for name, fact in world.facts.items() if fact.default}
    facts |= dict.fromkeys(kind.traits, True) | {key: given[key] for key in given if key not in ("kind", "name")}
    contents = (facts["holds"],) if isinstance(facts.get("holds"), str) else facts.get("holds") or ()
    marking = world.marking_of(contents[0]) if contents else None
    return Thing(
        name=given.get("name") or world.name_of(given["kind"]),
        kind=given["kind"],
        also=(*kind.also, *([world.name_of(given["kind"])] if "name" in given else [])),
        contents_also=tuple(other for name in contents for other in world.substances[name].also),
        adjectives=kind.adjectives if contents else (*kind.adjectives, "empty"),
        states=dict(_states(world, given["kind"])),
        parts=kind.parts,
        pictogram=marking.pictogram if marking else None,
        facts={
            name: value for name, value in (facts | {"holds": contents}).items() if value is not False and value != ()
        },
    )


def scene_of(
    world: World, cast: Mapping[str, Given], goal: str, aliases: Mapping[str, str], asked: Iterable[str] = ()
) -> Scene:
    """Make a scene. It leaves out the rules about types of thing that it lacks."""
    things = {role: thing_of(world, given) for role, given in cast.items()}
    # An effect may name a substance that nothing holds at the start.
    effects = str([world.processes, *(action.effects for action in world.actions.values())])
    held = {name for thing in things.values() for name in thing.contents}
    substances = {
        name: each for name, each in sorted(world.substances.items()) if name in held or repr(name) in effects
    }
    reactions = [
        (first, second, tuple(sorted(brings)))
        for first, second in combinations(substances, 2)
        if (brings := reactive_groups.consequences(substances[first].groups, substances[second].groups))
    ]
    return Scene(
        format=FORMAT,
        things=things,
        goal=goal,
        aliases=dict(aliases),
        asked=tuple(asked),
        substances={name: (*each.properties, *each.groups) for name, each in substances.items()},
        reactions=tuple(reactions),
        actions=world.actions,
        processes=world.processes,
        rules={
            name: rule
            for name, rule in world.rules.items()
            if all(any(thing.is_a(wanted) for thing in things.values()) for wanted in rule.things.values())
        },
        unsafe_factors=world.unsafe_factors,
        hazard_patterns=world.hazard_patterns,
    )


def move_of(scene: Scene, step: str) -> Move:
    """Make the move of a request's step, which names its things by their roles."""
    name, arguments = called(step)
    given = iter(scene.aliases.get(argument, argument) for argument in arguments)
    takes = scene.actions[name].takes.values()
    has_text = len(arguments) == len(takes)
    return Move(name, tuple(next(given) if each != TEXT else (next(given),) if has_text else () for each in takes))
