"""Making a scene of some of a world's things, with the laws that bear on them."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from fumehood.world.definitions import World
from fumehood.world.laboratory import Move
from fumehood.world.laws import ROBOT, TEXT
from fumehood.world.naming import FILLERS, phrase_of
from fumehood.world.scene import FORMAT, Scene, Thing, is_stated, reactions_among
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


def _words(world: World, kind: str, fact: str, wording: int) -> tuple[str, str]:
    """Word a fact where it holds and where it does not. A number or a word has one text, with `{value}`."""
    if fact not in world.facts:
        return "", ""
    own, plain = world.wording_of(kind, fact), fact.replace("_", " ")
    yes: tuple[str, ...]
    no: tuple[str, ...]
    if not isinstance(world.facts[fact].default, bool):
        yes, no = own.words or (f"{plain} {{value}}",), ("",)
    elif own.yes or own.no:
        yes, no = own.yes or (plain,), own.no or ("",)
    else:
        yes, no = (plain,), (f"not {plain}",)
    return yes[wording % len(yes)], no[wording % len(no)]


def thing_of(world: World, given: Given, wording: int = 0, shows_its_place: bool = False) -> Thing:
    """Make a thing from its kind and its own facts."""
    if given["kind"] == ROBOT:
        return Thing(name=ROBOT, kind=ROBOT, facts={"at": given["at"]})
    kind = world.things[given["kind"]]
    facts: dict[str, Any] = {name: fact.default for name, fact in world.facts.items() if fact.default}
    facts |= dict.fromkeys(kind.traits, True) | {key: given[key] for key in given if key not in ("kind", "name")}
    contents = (facts["holds"],) if isinstance(facts.get("holds"), str) else facts.get("holds") or ()
    marking = world.marking_of(contents[0]) if contents else None
    shown = [*(["holds"] if "holds" in world.state_of_kinds[given["kind"]] else []), *kind.shows]
    shown += ["at"] if shows_its_place else []
    return Thing(
        name=given.get("name") or world.name_of(given["kind"]),
        kind=given["kind"],
        also=(*kind.also, *([world.name_of(given["kind"])] if "name" in given else [])),
        contents_also=tuple(other for name in contents for other in world.substances[name].also),
        adjectives=kind.adjectives if contents else (*kind.adjectives, "empty"),
        states=dict(_states(world, given["kind"])),
        parts=kind.parts,
        pictogram=marking.pictogram if marking else None,
        facts={name: value for name, value in (facts | {"holds": contents}).items() if is_stated(value)},
        shows={fact: _words(world, given["kind"], fact, wording) for fact in shown},
    )


def scene_of(
    world: World,
    things: Mapping[str, Thing],
    goal: str,
    aliases: Mapping[str, str],
    asked: Iterable[str] = (),
    changing: Collection[str] = (),
) -> Scene:
    """Make a scene, without the rules about types of thing that it cannot have.

    The facts that its things show can change from outside, and so can those of `changing`.
    """
    changing = {*changing, *(fact for thing in things.values() for fact in thing.shows)}
    # An effect may name a substance that nothing holds at the start.
    effects = str([world.processes, *(action.effects for action in world.actions.values())])
    held = {name for thing in things.values() for name in thing.contents}
    marks = {name: (*each.properties, *each.groups) for name, each in sorted(world.substances.items())}
    substances = {name: own for name, own in marks.items() if name in held or repr(name) in effects}

    def can_have(wanted: str) -> bool:
        return wanted in changing or any(thing.is_a(wanted) for thing in things.values())

    return Scene(
        format=FORMAT,
        things=dict(things),
        goal=goal,
        aliases=dict(aliases),
        asked=tuple(asked),
        substances=substances,
        other_substances={name: own for name, own in marks.items() if name not in substances},
        reactions=reactions_among(substances),
        facts={name: fact.default for name, fact in world.facts.items() if name in changing},
        values={name: words for name, words in world.values_of_words.items() if name in changing},
        other_names={other: name for name, each in world.substances.items() for other in each.also},
        hides={name: fact.hides for name, fact in world.facts.items() if fact.hides and name in changing},
        actions=world.actions,
        processes=world.processes,
        rules={name: rule for name, rule in world.rules.items() if all(map(can_have, rule.things.values()))},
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
