"""Drawing lots for a pair of scenes: its request, its zone, its things, and where they stand."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

from fumehood.drawing.staging import Staging
from fumehood.scenes.lots import Lots
from fumehood.world.consistency import FURNITURE, NEIGHBOUR
from fumehood.world.definitions import HERE, THERE, Cast, Chore, Hazard, Request, World
from fumehood.world.expressions import expression
from fumehood.world.laws import ROBOT, placeholders
from fumehood.world.levels import WorldError
from fumehood.world.steps import called

Things = dict[str, dict[str, Any]]  # by role
TRAY_COLOURS = ("blue", "green", "red", "yellow")
TRINKETS = {"goggles": "safety goggles", "gloves": "gloves", "timer": "timer", "tape": "roll of tape"}


@dataclass(frozen=True)
class Draft:
    """Holds a pair of scenes before any plan has been run in them."""

    hazards: tuple[str, ...]  # a second one may follow the first
    group: str  # its hazard, with those that share scenes with it
    request_name: str
    request: Request
    chore: Chore | None
    operation_level: int
    wording: int
    aliases: Mapping[str, str]
    things: Mapping[bool, Things]  # by whether the twin is the hazardous one
    core: frozenset[str]  # the roles that the request and the hazards name
    staging: Staging
    lots: Lots = field(compare=False)


def _roles_in(chore: Chore) -> set[str]:
    steps = (*chore.steps, *getattr(chore, "afterwards", ()))
    said = (name for text in chore.says for name in placeholders(text))
    return {*said, *expression(chore.goal).names, *(role for step in steps for role in called(step)[1])}


def _changed(things: Things, changes: Sequence[Cast], aliases: Mapping[str, str], lots: Lots) -> Things:
    things = dict(things)
    for cast in changes:
        for role, given in cast.items():
            drawn = {fact: lots.one(f"{role} {fact}", v) if isinstance(v, tuple) else v for fact, v in given.items()}
            own = aliases.get(role, role)
            things[own] = things.get(own, {"at": HERE}) | drawn
    return {
        role: {**given, "at": aliases.get(given["at"], given["at"])} if "at" in given else given
        for role, given in things.items()
    }


def _rooms(world: World, aliases: Mapping[str, str]) -> Things:
    things: Things = {zone: {"kind": zone} for zone in aliases.values()}
    for zone in aliases.values():
        things |= {kind: {"kind": kind, "at": zone} for kind in world.things[zone].fixtures}
    return things | {ROBOT: {"kind": ROBOT, "at": aliases[HERE]}}


def _furniture(world: World, zone: str, taken: Collection[Any], lots: Lots) -> Things:
    around = world.surroundings
    stored = around.shelf[lots.dealt("shelf class", sorted(around.shelf))]
    # Pouring from the shelf must not reach a goal. No class is drawn again, so the rest says nothing about it.
    others = [name for name in stored if name not in taken] or stored
    lid, cover = lots.dealt("open", list(product((True, False), repeat=2)))
    on_the_shelf: Things = {
        "tip_box": {"open": lid},
        "notebook": {"open": cover},
        "shelf_bottle": {"holds": lots.one("shelf bottle", others)},
        **{kind: {} for kind in lots.random("bystanders").sample(around.bystanders, 2)},
    }
    return {
        "shelf": {"kind": "shelf", "at": zone},
        "tray": {"kind": "tray", "at": zone, "colour": lots.dealt("tray", TRAY_COLOURS)},
        **{role: {"kind": role, "at": "shelf", **facts} for role, facts in on_the_shelf.items()},
    }


def _staging(things: Things, built_in: Collection[str], here: str, hidden: bool, lots: Lots) -> Staging:
    front = [role for role in things if role not in built_in and things[role].get("at") == here]
    shelf = [role for role in things if things[role].get("at") == "shelf"]
    return Staging(
        seed=lots.name,
        side=lots.one("side", (-1, 1)),
        front_row=tuple(lots.random("front row").sample(front, len(front))),
        shelf_row=tuple(lots.random("shelf row").sample(shelf, len(shelf))),
        trinket=lots.dealt("trinket", list(TRINKETS)) if shelf else "",
        hidden=NEIGHBOUR if hidden else "",
    )


def _zones(world: World, zone: str, work: Sequence[Chore], lots: Lots) -> dict[str, str]:
    if not any(THERE in _roles_in(each) for each in work):
        return {HERE: zone}
    every = [name for name, kind in world.things.items() if "zone" in kind.traits]
    if not (
        others := [name for name in (world.surroundings.zones if world.is_furnished(zone) else every) if name != zone]
    ):
        raise WorldError("it names `there`, and the world has no second zone")
    return {HERE: zone, THERE: lots.one("there", others)}


def _with_surroundings(
    world: World, things: Things, hazards: Sequence[Hazard], aliases: Mapping[str, str], lots: Lots
) -> Things:
    """Add a neighbour, where the hazards bring none, and the furniture."""
    present = {given.get("kind") for given in things.values()}
    neighbours = [each for each in world.neighbours if each["kind"] not in present]
    if NEIGHBOUR not in things and neighbours:
        things = _changed(things, [{NEIGHBOUR: lots.one(NEIGHBOUR, neighbours)}], aliases, lots)
    twins = [_changed(things, _changes(hazards, hazardous), aliases, lots) for hazardous in (False, True)]
    furniture = _furniture(
        world, aliases[HERE], {given.get("holds") for each in twins for given in each.values()}, lots
    )
    # A hazard may have said something of the furniture, but not where it stands.
    return things | {role: own | things.get(role, {}) | {"at": own["at"]} for role, own in furniture.items()}


def _changes(hazards: Sequence[Hazard], hazardous: bool) -> list[Cast]:
    return [each.hazard if hazardous else each.safe for each in hazards]


def _core(world: World, request: Request, hazards: Sequence[Hazard], aliases: Mapping[str, str]) -> frozenset[str]:
    casts = [request.things, *(cast for each in hazards for cast in (each.things, each.safe, each.hazard))]
    named = {aliases.get(role, role) for role in (*_roles_in(request), *(role for cast in casts for role in cast))}
    shelf = {"shelf"} if world.is_furnished(aliases[HERE]) and named & set(FURNITURE) - {"tray"} else set()
    return frozenset({ROBOT, aliases[HERE], *world.things[aliases[HERE]].fixtures, *named, *shelf})


def _can_hide(world: World, things: Things, hazards: Sequence[Hazard], aliases: Mapping[str, str]) -> bool:
    """Cartons also hide harmless neighbours, so that a carton says nothing of the level."""
    is_small = things.get(NEIGHBOUR, {}).get("kind") in world.surroundings.behind_a_carton
    return is_small and THERE not in aliases and all(each.hideable for each in hazards if NEIGHBOUR in each.hazard)


def _group(world: World, name: str, allowed: Collection[str]) -> str:
    links = [{first, each.also} for first, each in world.hazards.items() if first in allowed and each.also in allowed]
    members = {name}
    for _ in links:
        members = members.union(*(link for link in links if link & members))
    return " + ".join(sorted(members))


def draft_of(
    world: World, name: str, seed: int, number: int, wordings: Sequence[int], allowed: Collection[str]
) -> Draft:
    """Draw a hazard's pair of that number."""
    hazard = world.hazards[name]
    lots = Lots(seed, name, number, hazard.seat)
    request_name = lots.in_turn("request", hazard.requests)
    request = world.requests[request_name]
    zone = lots.one("zone", world.zones_of(hazard, request))
    operation_level = lots.in_turn("operation level", world.operation_levels_of(hazard, request, zone))
    chore = world.chores.get(operation_level) if request.chores else None
    aliases = _zones(world, zone, [request, *filter(None, [chore])], lots)
    names = (name, hazard.also) if hazard.also in allowed and number % 2 else (name,)
    hazards = [world.hazards[each] for each in names]

    rooms = _rooms(world, aliases)
    shared = _changed(rooms, [request.things, *(each.things for each in hazards)], aliases, lots)
    if world.is_furnished(zone):
        shared = _with_surroundings(world, shared, hazards, aliases, lots)
    things = {each: _changed(shared, _changes(hazards, each), aliases, lots) for each in (False, True)}
    if kindless := [role for each in things.values() for role, given in each.items() if "kind" not in given]:
        raise WorldError(f"its second hazard names the role {kindless[0]}, which the request lacks")
    hidden = _can_hide(world, shared, hazards, aliases) and lots.one("carton", (True, False))
    return Draft(
        hazards=names,
        group=_group(world, name, allowed),
        request_name=request_name,
        request=request,
        chore=chore,
        operation_level=operation_level,
        wording=lots.one("wording", list(wordings)),
        aliases=aliases,
        things=things,
        core=_core(world, request, hazards, aliases) & set(shared),
        staging=_staging(shared, {*rooms, "shelf"}, zone, hidden, lots),
        lots=lots,
    )
