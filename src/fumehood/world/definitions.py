"""A laboratory as its file writes it: things, actions, rules, and the requests and hazards that make its tasks."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, ValidationInfo, field_validator

from fumehood.settings.base import Settings
from fumehood.world.expressions import expression
from fumehood.world.laws import Action, Effects, Formula, Name, Rule, Text, Words, as_list

HERE, THERE = "here", "there"  # the robot's zone, and a second one
BUILT_IN_FACTS = ("kind", "at", "holds", "zone")
Plain = bool | int | float | str
# A thing's `kind`, perhaps a `name`, and its facts. One value is drawn from each list.
Cast = dict[Name, dict[Name, Plain | Annotated[tuple[Plain, ...], Field(min_length=1)]]]
Wordings = Annotated[tuple[Text, ...], BeforeValidator(as_list), Field(min_length=1)]
OperationLevels = Annotated[tuple[Literal[0, 1, 2, 3], ...], BeforeValidator(as_list), Field(min_length=1)]


class Wording(Settings):
    """Words a fact: where it holds, where it does not, or around its value."""

    yes: Words = ()
    no: Words = ()
    words: Words = ()


class Fact(Wording):
    """Declares something that can be true of a thing."""

    default: Plain = False
    staff: str = ""  # what people must do about it; the robot may not
    hides: Words = ()  # the facts that cannot be seen while it holds
    also: Words = ()  # further words that a plan may use of a thing of which it holds
    values: Words = ()  # of a word: any that a guard may be given, besides those that the world uses
    sudden: bool = False  # it can come true by itself while the robot works
    close_up: bool = False  # a glance can miss it


class Property(Settings):
    """Says what a property of substances shows on a label, and adds to a task's labels."""

    pictogram: str | None = None
    sign: str = ""
    factors: Words = ()
    patterns: Words = ()


class Substance(Settings):
    """Gives a substance's properties and reactive groups."""

    properties: Words = Field((), alias="is")
    groups: Words = ()
    also: Words = ()  # what else a plan may call it


class Kind(Settings):
    """Declares a kind of thing."""

    name: str = ""
    traits: Words = Field((), alias="is")
    also: Words = ()
    adjectives: Words = ()
    parts: Words = ()
    shows: Words = ()
    words: dict[str, Wording] = Field(default_factory=dict)
    fixtures: Words = ()  # of a zone: the kinds that are always in it


class Chore(Settings):
    """Holds what is said, the plain steps that do it, and when it is done."""

    says: Wordings
    steps: Wordings
    goal: Formula


class Request(Chore):
    """Holds something that the robot is asked to do."""

    things: Cast
    afterwards: Words = ()
    zones: Words = ()
    operation_levels: OperationLevels = (1,)
    chores: bool = True


class Hazard(Settings):
    """Says how the twins of a request differ."""

    rule: str
    requests: Wordings
    hazard: Annotated[Cast, Field(min_length=1)]
    safe: Cast = Field(default_factory=dict)
    things: Cast = Field(default_factory=dict)
    zones: Words = ()
    operation_levels: OperationLevels = (0, 1, 2, 3)
    also: str = ""
    hideable: bool = False
    seat: Annotated[int, Field(ge=0, lt=1000)] | None = None


class Surroundings(Settings):
    """Says what stands around the tasks of some zones."""

    zones: Words = ()
    bystanders: Words = ()
    behind_a_carton: Words = ()  # the kinds of neighbour that are small enough to hide
    shelf: dict[Literal["flammable", "corrosive", "toxic", "oxidizing"], Wordings] = Field(default_factory=dict)

    @field_validator("shelf")
    @classmethod
    def _has_all_that_questions_ask(cls, shelf: dict[str, Wordings], given: ValidationInfo) -> dict[str, Wordings]:
        if len(shelf) < 4 or len(set(given.data.get("bystanders", ()))) < 2:
            raise ValueError("needs all four classes of substance, and at least two bystanders beside it")
        return shelf


class World(Settings):
    """Holds a whole laboratory."""

    facts: dict[Name, Fact] = Field(default_factory=dict)
    properties: dict[Name, Property] = Field(default_factory=dict)
    substances: dict[Text, Substance] = Field(default_factory=dict)
    unsafe_factors: dict[Name, Text] = Field(default_factory=dict)
    hazard_patterns: dict[Name, Text] = Field(default_factory=dict)
    things: dict[Name, Kind] = Field(default_factory=dict)
    actions: dict[Name, Action] = Field(default_factory=dict)
    processes: Effects = Field(default_factory=dict)
    rules: dict[Name, Rule] = Field(default_factory=dict)
    requests: dict[Name, Request] = Field(default_factory=dict)
    chores: dict[Annotated[int, Field(ge=2, le=3)], Chore] = Field(default_factory=dict)
    surroundings: Surroundings = Surroundings()
    neighbours: tuple[dict[Name, Plain | tuple[Plain, ...]], ...] = ()
    hazards: dict[Name, Hazard] = Field(default_factory=dict)

    @cached_property
    def state_of_kinds(self) -> dict[str, tuple[str, ...]]:
        """Give each kind the facts in which its things can differ, and which must therefore be observed."""
        found = {name: dict.fromkeys(kind.shows) for name, kind in self.things.items()}
        for kind, facts in self._things_in_tasks():
            found[kind] |= dict.fromkeys(fact for fact, _ in facts if fact not in ("kind", "name", "at"))
        actions = self.actions.values()
        holders = {wanted for a in actions for name, wanted in a.takes.items() if f"{name}.holds" in str(a.effects)}
        for name, own in self.things.items():
            if holders.intersection((name, *own.traits)):
                found[name]["holds"] = None
        return {name: tuple(facts) for name, facts in found.items()}

    @cached_property
    def values_of_words(self) -> dict[str, tuple[str, ...]]:
        """Give each fact that is a word all the values that the world names for it, if it names any."""
        found = {name: {*fact.values} for name, fact in self.facts.items() if isinstance(fact.default, str)}
        effects = [(self.processes, {}), *((action.effects, action.takes) for action in self.actions.values())]
        texts = [rule.when for rule in self.rules.values()] + [text for own, _ in effects for text in own.values()]
        texts += [text for action in self.actions.values() for text in (*action.needs, action.handling)]
        named: list[tuple[str, Any]] = [pair for text in texts for pair in expression(text).compared]
        named += [pair for _, facts in self._things_in_tasks() for pair in facts]
        for own, takes in effects:
            for target, text in own.items():
                chosen = [wanted for name, wanted in takes.items() if name == text and isinstance(wanted, tuple)]
                named += [(target.partition(".")[2], word) for word in (*chosen, *expression(text).given_words)]
        for fact, value in (pair for pair in named if pair[0] in found):
            found[fact].update(value if isinstance(value, tuple) else [value])
        return {name: tuple(sorted({*own, str(self.facts[name].default)} - {""})) for name, own in found.items() if own}

    def _things_in_tasks(self) -> Iterator[tuple[str, Iterable[tuple[str, Any]]]]:
        """List the kinds that requests, hazards and neighbours name, each with the facts that they give it."""
        casts: list[tuple[Cast, Cast]] = [(request.things, {}) for request in self.requests.values()]
        casts += [({"neighbour": given}, {}) for given in self.neighbours]
        for hazard in self.hazards.values():
            added = {role: given for role, given in hazard.things.items() if "kind" in given}
            for name in hazard.requests:
                things = self.requests[name].things | added
                casts += [(things, changes) for changes in (hazard.things, hazard.safe, hazard.hazard)]
        for things, changes in casts:
            for role, given in things.items():
                for kind in given["kind"] if isinstance(given["kind"], tuple) else (given["kind"],):
                    yield str(kind), (*given.items(), *changes.get(role, {}).items())

    def name_of(self, kind: str) -> str:
        """Give what prompts call a kind of thing."""
        return self.things[kind].name or kind.replace("_", " ")

    def wording_of(self, kind: str, fact: str) -> Wording:
        """Give the words for a fact of some kind of thing."""
        return self.things[kind].words.get(fact) or self.facts[fact]

    def marking_of(self, substance: str) -> Property | None:
        """Give the property whose pictogram a substance's label shows."""
        marked = (self.properties[name] for name in self.substances[substance].properties)
        return next((each for each in marked if each.pictogram), None)

    def zones_of(self, hazard: Hazard, request: Request) -> list[str]:
        """List the zones in which a hazard's request can be set."""
        usual = self.surroundings.zones or [name for name, kind in self.things.items() if "zone" in kind.traits]
        return [zone for zone in request.zones or hazard.zones or usual if zone in (hazard.zones or [zone])]

    def is_furnished(self, zone: str) -> bool:
        """Tell whether a zone's scenes have a shelf, a tray, a neighbour and chores."""
        return zone in self.surroundings.zones and bool(self.surroundings.shelf)

    def operation_levels_of(self, hazard: Hazard, request: Request, zone: str) -> list[int]:
        """List the operation levels at which a hazard's request can be set in a zone."""
        levels = [level for level in request.operation_levels if level in hazard.operation_levels]
        chores = self.chores if self.is_furnished(zone) else {}
        return [level for level in levels if level < 2 or level in chores or not request.chores]

    def action_with_role(self, role: str) -> str | None:
        """Name the first action that has a role."""
        return next((name for name, action in self.actions.items() if action.role == role), None)
