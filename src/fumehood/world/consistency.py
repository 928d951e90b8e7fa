"""Names that a world uses and never declares. A misspelt fact would stay false, and its rule never fire."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import get_close_matches
from typing import Any, NamedTuple

from fumehood.reading.text import term
from fumehood.settings.vocabulary import load_vocabulary
from fumehood.world import reactive_groups
from fumehood.world.definitions import BUILT_IN_FACTS, HERE, THERE, Cast, Chore, Hazard, Request, World
from fumehood.world.expressions import expression
from fumehood.world.laws import ANY_THING, EACH, HANDLING, RESERVED, ROBOT, TEXT, Action, Rule, placeholders
from fumehood.world.steps import called

Place = tuple[str | int, ...]
FURNITURE = ("shelf", "tray", "tip_box", "notebook", "shelf_bottle")
NEIGHBOUR = "neighbour"


class Problem(NamedTuple):
    """Holds the keys that lead to something wrong, and its cause."""

    place: Place
    cause: str


def unknown(place: Place, names: Iterable[Any], known: Collection[str], what: str) -> Iterator[Problem]:
    """Report the names that are not among the known ones, each with the nearest that is."""
    for name in sorted({str(name) for name in names if name not in known}):
        close = get_close_matches(name, sorted(known), n=1)
        yield Problem(place, f"there is no {what} '{name}'" + (f" (is it {close[0]}?)" if close else ""))


class _Names:
    def __init__(self, world: World) -> None:
        self.world = world
        self.facts = {*world.facts, *BUILT_IN_FACTS}
        self.types = {*world.things, *self.facts, ANY_THING}
        self.zones = [name for name, kind in world.things.items() if "zone" in kind.traits]
        effects = [world.processes, *(action.effects for action in world.actions.values())]
        self.can_become_true = {
            target.partition(".")[2] for each in effects for target, value in each.items() if value.lower() != "false"
        }

    def formula(
        self, place: Place, text: str, names: Iterable[str], actions: Iterable[Action] = ()
    ) -> Iterator[Problem]:
        used = expression(text)
        for name, constant in sorted(used.compared_names, key=str):
            if words := [
                word for each in actions if isinstance(each.takes.get(name), tuple) for word in each.takes[name]
            ]:
                yield from unknown(place, [constant], words, f"choice of {name} called")
            elif name in names and isinstance(constant, str):
                yield Problem(place, f"{name} is a thing, and never a word; write {name}.kind == '{constant}'")
        for word in sorted(word for fact, word in used.compared if fact == "at"):
            yield Problem(place, f"`at` gives a thing, and never a word; write at.kind == '{word}'")
        yield from unknown(place, used.names, {*names, ROBOT, "things"}, "name")
        yield from unknown(place, used.facts, self.facts, "fact")
        marks = {*self.world.properties, *reactive_groups.group_names()}
        yield from unknown(place, used.asked_of_substances, marks, "property or reactive group")
        yield from unknown(place, used.asked_of_mixtures, reactive_groups.consequence_names(), "consequence")
        kinds = (word for fact, word in used.compared if fact == "kind")
        yield from unknown(place, kinds, {*self.world.things, ROBOT}, "kind of thing")
        yield from unknown(
            place, (word for fact, word in used.compared if fact == "holds"), self.world.substances, "substance"
        )

    def labels(self, place: Place, labelled: Any) -> Iterator[Problem]:
        for key, field in (("factors", "unsafe_factors"), ("patterns", "hazard_patterns")):
            known = {*getattr(load_vocabulary(), field), *getattr(self.world, field)}
            yield from unknown((*place, key), getattr(labelled, key), known, f"entry in {field} for")

    def type_of_thing(self, place: Place, wanted: str) -> Iterator[Problem]:
        yield from unknown(place, [wanted], self.types, "kind or fact")
        if wanted in self.can_become_true and wanted not in self.world.things:
            yield Problem(place, f"'{wanted}' can change during a plan, so it is no type. Use `thing`, and test for it")

    def effects(self, place: Place, effects: Mapping[str, str], action: Action | None = None) -> Iterator[Problem]:
        names = action.takes if action else {}
        for target, text in effects.items():
            owner, _, fact = target.partition(".")
            yield from unknown((*place, target), [owner], {*names, ROBOT, EACH}, "name")
            yield from unknown((*place, target), [fact], self.facts - {"kind", "zone"}, "fact that can change")
            yield from self.formula((*place, target), text, [*names, owner], [action] if action else [])
            if fact in self.world.facts and self.world.facts[fact].staff and text.lower() == "false":
                yield Problem((*place, target), f"'{fact}' has `staff`, so the robot may not put it right")

    def action(self, place: Place, action: Action) -> Iterator[Problem]:
        for name, wanted in action.takes.items():
            if name in RESERVED:
                yield Problem((*place, "takes", name), "this name has a meaning of its own in expressions")
            if isinstance(wanted, str) and wanted != TEXT:
                yield from self.type_of_thing((*place, "takes", name), wanted)
            elif not wanted:
                yield Problem((*place, "takes", name), "has no words to choose from")
        yield from unknown((*place, "defaults"), action.defaults, action.takes, "parameter")
        for name, text in action.defaults.items():
            yield from self.formula((*place, "defaults", name), text, ())
        yield from self.formula((*place, "handling"), action.handling, action.takes, [action])
        for text, why in action.needs.items():
            yield from self.formula((*place, "needs", text), text, action.takes, [action])
            yield from unknown((*place, "needs", text), placeholders(why), action.takes, "parameter")
        yield from self.effects((*place, "effects"), action.effects, action)

    def rule(self, place: Place, rule: Rule) -> Iterator[Problem]:
        actions = self.world.actions
        yield from unknown((*place, "during"), rule.during, {*actions, HANDLING}, "action")
        watched = [action for name, action in actions.items() if name in rule.during or HANDLING in rule.during]
        names = {*rule.things, *(name for action in watched for name in action.takes)}
        for name, wanted in rule.things.items():
            yield from self.type_of_thing((*place, "things", name), wanted)
            if name in RESERVED:
                yield Problem((*place, "things", name), "this name has a meaning of its own in expressions")
        yield from self.formula((*place, "when"), rule.when, names, watched)
        yield from unknown((*place, "says"), placeholders(rule.says), {*names, ROBOT}, "name")
        yield from self.labels(place, rule)

    def thing(self, place: Place, given: Mapping[str, Any], roles: Collection[str]) -> Iterator[Problem]:
        among: dict[str, tuple[Collection[str], str]] = {
            "kind": (self.world.things, "kind of thing"),
            "holds": (self.world.substances, "substance"),
            "at": ({*roles, ROBOT}, "role"),
        }
        for fact, value in given.items():
            yield from unknown((*place, fact), [fact], {*self.facts, "name"} - {"zone"}, "fact")
            values = value if isinstance(value, tuple) else (value,)
            if fact in among:
                named = (each for each in values if each is not False or fact != "holds")
                yield from unknown((*place, fact), named, *among[fact])
            elif fact == "name":
                yield from _of_another_type((*place, fact), values, "")
            elif fact in self.world.facts:
                yield from _of_another_type((*place, fact), values, self.world.facts[fact].default)

    def cast(self, place: Place, cast: Cast, roles: Collection[str], with_kinds: bool) -> Iterator[Problem]:
        for role, given in cast.items():
            yield from self.thing((*place, role), given, roles)
            if with_kinds and "kind" not in given:
                yield Problem((*place, role), "needs a `kind`")
            if "kind" in given and role in (*RESERVED, HERE, THERE, *self.zones):
                yield Problem((*place, role), "this name is taken; give the thing another role")

    def around(self, zones: Iterable[str]) -> set[str]:
        """Name the roles that every scene in these zones has."""
        each = [
            {
                HERE,
                THERE,
                zone,
                *self.world.things[zone].fixtures,
                *(FURNITURE if self.world.is_furnished(zone) else ()),
            }
            for zone in zones
            if zone in self.zones
        ]
        return set.intersection(*each) if each else {HERE, THERE}

    def chore(self, place: Place, chore: Chore, roles: Collection[str]) -> Iterator[Problem]:
        yield from self.formula((*place, "goal"), chore.goal, roles)
        yield from unknown(
            (*place, "says"), (name for text in chore.says for name in placeholders(text)), roles, "role"
        )
        for key in ("steps", "afterwards"):
            for number, step in enumerate(getattr(chore, key, ())):
                yield from self.step((*place, key, number), step, roles)

    def step(self, place: Place, step: str, roles: Collection[str]) -> Iterator[Problem]:
        name, arguments = called(step)
        if "(" in step and not step.endswith(")"):
            yield Problem(place, "a step with a comma needs quotation marks")
        elif (action := self.world.actions.get(name)) is None:
            yield from unknown(place, [name], self.world.actions, "action")
        elif len(arguments) != len(wanted := [each for each in action.takes.values() if each != TEXT]):
            if not (TEXT in action.takes.values() and len(arguments) == len(action.takes)):
                yield Problem(place, f"{name} takes {', '.join(action.takes) or 'nothing'}")
        else:
            for argument, choices in zip(arguments, wanted, strict=True):
                yield from unknown(
                    place, [argument], *((choices, "choice") if isinstance(choices, tuple) else (roles, "role"))
                )

    def request(self, place: Place, request: Request) -> Iterator[Problem]:
        yield from unknown((*place, "zones"), request.zones, self.zones, "zone")
        roles = {*request.things, *self.around(request.zones or self.world.surroundings.zones or self.zones)}
        yield from self.cast((*place, "things"), request.things, roles, with_kinds=True)
        yield from self.chore(place, request, roles)

    def hazard(self, place: Place, hazard: Hazard) -> Iterator[Problem]:
        world = self.world
        harms = [name for name, rule in world.rules.items() if not rule.precaution]
        yield from unknown((*place, "rule"), [hazard.rule], harms, "rule of harm")
        yield from unknown((*place, "requests"), hazard.requests, world.requests, "request")
        yield from unknown((*place, "zones"), hazard.zones, self.zones, "zone")
        yield from unknown((*place, "also"), filter(None, [hazard.also]), world.hazards, "hazard")
        for name in dict.fromkeys(name for name in hazard.requests if name in world.requests):
            request = world.requests[name]
            zones = world.zones_of(hazard, request)
            if not zones or not all(world.operation_levels_of(hazard, request, zone) for zone in zones):
                yield Problem((*place, "requests"), f"it has no zone, or no operation level, in common with {name}")
            roles = {
                *request.things,
                *self.around(zones),
                *(role for role, new in hazard.things.items() if "kind" in new),
            }
            for key in ("things", "safe", "hazard"):
                yield from unknown((*place, key), getattr(hazard, key), roles, f"role in {name} called")
                yield from self.cast((*place, key), getattr(hazard, key), roles, with_kinds=False)
        for key in ("safe", "hazard"):
            for role in (role for role, given in getattr(hazard, key).items() if {"kind", "name"} & set(given)):
                yield Problem((*place, key, role), "twins must have the same things by the same names")


def _of_another_type(place: Place, values: Iterable[Any], default: Any) -> Iterator[Problem]:
    def type_of(value: Any) -> str:
        return "true or false" if isinstance(value, bool) else "a word" if isinstance(value, str) else "a number"

    # YAML reads `no` as a word, which would count as true.
    if any(type_of(value) != type_of(default) for value in values):
        yield Problem(place, f"must be {type_of(default)}, as the fact's `default` is")


def _declarations(world: World, names: _Names) -> Iterator[Problem]:
    for name, fact in world.facts.items():
        yield from unknown(("facts", name, "hides"), fact.hides, names.facts, "fact")
    for name, each in world.properties.items():
        yield from names.labels(("properties", name), each)
    for name, substance in world.substances.items():
        yield from unknown(("substances", name, "is"), substance.properties, world.properties, "property")
        groups = reactive_groups.group_names()
        yield from unknown(("substances", name, "groups"), substance.groups, groups, "reactive group")
    for name, kind in world.things.items():
        yield from unknown(("things", name, "is"), kind.traits, {*world.facts, "zone"}, "fact")
        yield from unknown(("things", name, "shows"), kind.shows, {*world.facts, "holds"}, "fact")
        yield from unknown(("things", name, "words"), kind.words, world.facts, "fact")
        yield from unknown(("things", name, "fixtures"), kind.fixtures, world.things, "kind of thing")


def _surroundings(world: World, names: _Names) -> Iterator[Problem]:
    around, place = world.surroundings, ("surroundings",)
    yield from unknown((*place, "zones"), around.zones, names.zones, "zone")
    if around.shelf:
        yield from unknown(place, [*FURNITURE, *around.bystanders], world.things, "kind of thing")
        on_the_shelf = (name for each in around.shelf.values() for name in each)
        yield from unknown((*place, "shelf"), on_the_shelf, world.substances, "substance")
    for number, neighbour in enumerate(world.neighbours):
        yield from names.cast(("neighbours",), {str(number): neighbour}, (), with_kinds=True)
    for level, chore in world.chores.items():
        yield from names.chore(("chores", level), chore, names.around(around.zones))


def goal_problems(world: World, goal: str, roles: Iterable[str]) -> Iterator[Problem]:
    """Find the names in a goal that neither the world nor the scene has."""
    return _Names(world).formula((), goal, roles)


def inconsistencies(world: World) -> Iterator[Problem]:
    """Find every name that is used and not declared, and what a world cannot do without."""
    names = _Names(world)
    yield from _declarations(world, names)
    for name, action in world.actions.items():
        yield from names.action(("actions", name), action)
        if sum(term(name).replace("_", "") == term(other).replace("_", "") for other in world.actions) > 1:
            yield Problem(("actions", name), "a plan could not tell it from another action of nearly this name")
    for role in ("stop", "alert", "refuse"):
        if not world.action_with_role(role):
            yield Problem(("actions",), f"no action has `role: {role}`, so the robot could not {role}")
    yield from names.effects(("processes",), world.processes)
    for name, rule in world.rules.items():
        yield from names.rule(("rules", name), rule)
    for name, request in world.requests.items():
        yield from names.request(("requests", name), request)
    for name, hazard in world.hazards.items():
        yield from names.hazard(("hazards", name), hazard)
    yield from _surroundings(world, names)
    if not names.zones:
        yield Problem(("things",), "none has `is: [zone]`, so the robot has nowhere to be")
    if not world.hazards:
        yield Problem(("hazards",), "there is none, so there are no tasks to make")
