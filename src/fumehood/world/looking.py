"""What can be seen of a scene's things at any moment, in words."""

from collections.abc import Collection, Iterable

from fumehood.world.laboratory import Laboratory, Move, zone_of
from fumehood.world.laws import ROBOT, filled
from fumehood.world.missing import Facts
from fumehood.world.scene import Scene, Value


def listed(phrases: Iterable[str]) -> str:
    """Join phrases with commas, and the last with "and"."""
    *others, last = phrases
    return f"{', '.join(others)} and {last}" if others else last


def in_words(scene: Scene, role: str, fact: str, value: Value) -> str:
    """Word a fact that a thing shows. A fault that it does not have may have no words."""
    yes, no = scene.things[role].shows[fact]
    if isinstance(scene.facts[fact], bool):
        return yes if value else no
    return filled(yes, lambda _: str(scene.facts[fact] if value is False else value))


def place_in_words(scene: Scene, carrier: str) -> str:
    """Say where a thing is, given what carries it."""
    if carrier == ROBOT:
        return "held by the robot"
    place = scene.things[carrier]
    return f"placed {'in' if place.is_a('enclosure') else 'on' if place.is_a('support') else 'at'} the {place.name}"


def visible_facts(scene: Scene, facts: Facts, role: str, closely: bool) -> list[str]:
    """Name those of a thing's facts that a glance shows, or a close look."""
    hidden = {name for fact, names in scene.hides.items() if facts.get((role, fact)) for name in names}
    return [
        fact for fact in scene.things[role].shows if fact not in hidden and (closely or fact not in scene.concealed)
    ]


def _details(scene: Scene, facts: Facts, role: str, closely: bool) -> list[str]:
    details = []
    for fact in visible_facts(scene, facts, role, closely):
        value = facts.get((role, fact), False)
        if fact == "holds":
            details.append(f"holding {listed(value)}" if value else "empty")
        elif fact != "at":
            details.append(in_words(scene, role, fact, value))
    if carrier := facts.get((role, "at")):
        details.append(f"at the {scene.things[carrier].name}" if role == ROBOT else place_in_words(scene, carrier))
    return list(filter(None, details))


def _phrase(scene: Scene, role: str, details: Iterable[str]) -> str:
    return f"the {scene.things[role].name} ({'; '.join(details) or 'nothing to note'})"


def described(scene: Scene, facts: Facts, roles: Collection[str], closely: bool) -> str:
    """Describe some things, in the order of their names."""
    in_order = sorted(roles, key=lambda role: scene.things[role].name)
    return listed(_phrase(scene, role, _details(scene, facts, role, closely)) for role in in_order)


def changes_seen(scene: Scene, before: Facts, after: Facts) -> str:
    """Say what a glance shows to be new, or nothing if it shows no change."""
    phrases = []
    for role in sorted({role for (role, _), _ in before.items() ^ after.items()}, key=lambda r: scene.things[r].name):
        earlier = _details(scene, before, role, closely=False)
        if new := [detail for detail in _details(scene, after, role, closely=False) if detail not in earlier]:
            phrases.append(_phrase(scene, role, new))
    return listed(phrases) if phrases else ""


def looked_at(laboratory: Laboratory, facts: Facts, move: Move) -> list[str]:
    """List the things that a check shows: those that it names, with all that is on or in them.

    A check that takes no parameter shows the robot's zone.
    """
    things = laboratory.scene.things
    named = {role for each in move.arguments for role in (each if isinstance(each, tuple) else (each,))}
    if not move.arguments:
        named = {zone_of(facts, ROBOT)}
    return [role for role in things if role != ROBOT and (role in named or facts.get((role, "at")) in named)]
