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
_EITHER_WAY = ("open", "on")  # a plan may speak of these as they will be


def _state_words(world: World, kind: str, facts: Given) -> Iterator[str]:
    for fact in (fact for fact in world.things[kind].shows if fact in world.facts):
        wording = world.wording_of(kind, fact)
        if facts.get(fact) or fact in _EITHER_WAY:
            yield from (fact, *wording.yes, *world.facts[fact].also)
        if not facts.get(fact) or fact in _EITHER_WAY:
            yield from wording.no
    if not facts.get("holds"):
        yield "empty"


def thing_of(world: World, given: Given) -> Thing:
    """Make a thing from its kind and its own facts."""
    if given["kind"] == ROBOT:
        return Thing(name=ROBOT, kind=ROBOT, facts={"at": given["at"]})
    kind = world.things[given["kind"]]
    facts: dict[str, Any] = {name: fact.default for name, fact in world.facts.items() if fact.default}
    facts |= dict.fromkeys(kind.traits, True) | {key: given[key] for key in given if key not in ("kind", "name")}
    contents = (facts["holds"],) if isinstance(facts.get("holds"), str) else facts.get("holds") or ()
    marking = world.marking_of(contents[0]) if contents else None
    words = [
        word for text in (*kind.adjectives, *_state_words(world, given["kind"], facts)) for word in phrase_of(text)
    ]
    return Thing(
        name=given.get("name") or world.name_of(given["kind"]),
        kind=given["kind"],
        also=(*kind.also, *([world.name_of(given["kind"])] if "name" in given else [])),
        contents_also=tuple(other for name in contents for other in world.substances[name].also),
        adjectives=tuple(word for word in dict.fromkeys(words) if word not in FILLERS),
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
