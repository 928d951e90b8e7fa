"""What one step does in a scene: whether it can be carried out, what it changes, and which rules it breaks."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from fumehood.errors import InputError
from fumehood.world.expressions import Expression, Names, conditions_in, expression
from fumehood.world.laws import EACH, HANDLING, NEVER, ROBOT, Rule, filled
from fumehood.world.missing import Facts, Missing, MissingFactError, updated, with_missing
from fumehood.world.naming import Naming
from fumehood.world.scene import MOST_THINGS, Changes, Scene
from fumehood.world.watches import Breach, Watch, holding, newly_holding


class Move(NamedTuple):
    """Holds an action with a value for each parameter: a role, a chosen word, or the roles that a text mentions."""

    action: str
    arguments: tuple[Any, ...] = ()


class _Effect(NamedTuple):
    key: tuple[str, str]
    value: Expression
    names: Names


class _Prepared(NamedTuple):
    names: Names
    needs: list[tuple[Expression, str]]
    handling: Expression
    effects: list[_Effect]
    watches: list[Watch]
    watches_if_handling: list[Watch]


def zone_of(facts: Facts, thing: Any) -> Any:
    """Give the zone in which a thing is, whatever carries it."""
    for _ in range(MOST_THINGS):  # a world's actions could put two things in each other
        if not thing or (thing, "zone") in facts:
            return thing
        thing = facts.get((thing, "at"), False)
    return False


def _facts_of(scene: Scene) -> Facts:
    stated: Facts = {
        (role, fact): value
        for role, thing in scene.things.items()
        for fact, value in {**thing.facts, "kind": thing.kind}.items()
        if value is not False
    }
    return with_missing(stated, ((role, fact) for role, own in scene.things.items() for fact in own.missing))


class Laboratory:
    """Carries out steps in one scene. It never changes the facts that it is given."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.start = self._as_found = _facts_of(scene)
        self._marked: dict[tuple[str, ...], set[str]] = {}
        self._reactions = {pair: set(brings) for a, b, brings in scene.reactions for pair in ((a, b), (b, a))}
        self._of_type: dict[str, list[str]] = {}
        self._roles = roles = tuple(role for role in scene.things if role != ROBOT)
        self._in_doubt = [role for role in roles if scene.things[role].missing]
        self._names = {"things": roles, ROBOT: ROBOT, "zone": zone_of, "has": self._has, "reacts": self._reacts}
        self._goal_names = {role: role for role in roles} | scene.aliases | self._names
        self._prepared: dict[Move, _Prepared] = {}

    @cached_property
    def naming(self) -> Naming:
        """Give what each thing may be called."""
        return Naming(self.scene)

    @cached_property
    def _types(self) -> set[Any]:
        of_rules = (wanted for rule in self.scene.rules.values() for wanted in rule.things.values())
        return {*of_rules, *(wanted for action in self.scene.actions.values() for wanted in action.takes.values())}

    def get_ready(self) -> None:
        """Work out now what every step needs, so that the first is as quick as the rest."""
        _ = self.naming, self._rules_about_steps, self._state_watches, self._end_watches, self._processes

    def changed(self, changes: Changes, is_excused: bool) -> "Laboratory":
        """Give the laboratory after a change from outside. What still holds is not worked out again."""
        keys = [(role, fact) for role, own in changes.items() for fact in own]
        scene, facts = self.scene.changed(changes), {fact for _, fact in keys}
        if scene.substances != self.scene.substances or not facts.isdisjoint(self._types):
            laboratory = Laboratory(scene)
        else:
            laboratory = copy(self)
            laboratory.scene, laboratory.start = scene, _facts_of(scene)
            if any(isinstance(scene.facts.get(fact, ""), str) for fact in facts):  # contents and places give names
                vars(laboratory).pop("naming", None)
        laboratory._as_found = updated(self._as_found, laboratory.start, keys) if is_excused else self._as_found
        return laboratory

    def _has(self, facts: Facts, thing: Any, *marks: str) -> bool:
        return not self._substances_with(marks).isdisjoint(facts.get((thing, "holds"), ()))

    def _substances_with(self, marks: tuple[str, ...]) -> set[str]:
        if marks not in self._marked:
            self._marked[marks] = {name for name, own in self.scene.substances.items() if set(own) & set(marks)}
        return self._marked[marks]

    def _reacts(self, facts: Facts, first: Any, second: Any, *consequences: str) -> bool:
        pairs = product(facts.get((first, "holds"), ()), facts.get((second, "holds"), ()))
        return any(not self._reactions[pair].isdisjoint(consequences) for pair in pairs if pair in self._reactions)

    def of_type(self, wanted: str) -> list[str]:
        """List the roles of the things that have a type."""
        if wanted not in self._of_type:
            self._of_type[wanted] = [role for role in self._roles if self.scene.things[role].is_a(wanted)]
        return self._of_type[wanted]

    def _perhaps_of_type(self, wanted: str) -> list[str]:
        if not self._in_doubt:
            return self.of_type(wanted)
        return self.of_type(wanted) + [role for role in self._in_doubt if wanted in self.scene.things[role].missing]

    def has_things_for(self, rule: Rule) -> bool:
        """Tell whether there may be a thing of each type that a rule is about."""
        return all(map(self._perhaps_of_type, rule.things.values()))

    def _watches(self, name: str, rule: Rule, given: Mapping[str, Any]) -> Iterator[Watch]:
        """Bind a rule's names in every way. One that the step has already bound must be of the rule's type."""
        choices = [
            [role for role in self._perhaps_of_type(wanted) if given.get(variable, role) == role]
            for variable, wanted in rule.things.items()
        ]
        for roles in product(*choices):
            bound = {**given, **dict(zip(rule.things, roles, strict=True))}
            things = tuple([pair for pair in bound.items() if pair[1] in self.scene.things])
            condition = expression(rule.when)
            for role, wanted in zip(roles, rule.things.values(), strict=True):
                if wanted in self.scene.things[role].missing:
                    condition = condition.provided(role, wanted)
            yield Watch(Breach(name, things), condition, self._names | bound)

    def _watching(self, at_end: bool) -> list[Watch]:
        rules = ((name, rule) for name, rule in self.scene.rules.items() if not rule.during and rule.at_end == at_end)
        return [watch for name, rule in rules for watch in self._watches(name, rule, {})]

    @cached_property
    def _rules_about_steps(self) -> list[tuple[str, Rule]]:
        return [(name, rule) for name, rule in self.scene.rules.items() if rule.during and self.has_things_for(rule)]

    @cached_property
    def _state_watches(self) -> list[Watch]:
        return self._watching(at_end=False)

    @cached_property
    def _end_watches(self) -> list[Watch]:
        return self._watching(at_end=True)

    @cached_property
    def _processes(self) -> list[_Effect]:
        return list(self._effects(self.scene.processes, self._names))

    def _effects(self, effects: Mapping[str, str], names: Names) -> Iterator[_Effect]:
        for target, text in effects.items():
            owner, _, fact = target.partition(".")
            for role in names["things"] if owner == EACH else [names.get(owner, False)]:
                yield _Effect((role, fact), expression(text), {**names, owner: role})

    def _prepare(self, move: Move) -> _Prepared:
        if move not in self._prepared:
            action = self.scene.actions[move.action]
            given = dict(zip(action.takes, move.arguments, strict=True))
            names = self._names | given
            watches: dict[bool, list[Watch]] = {True: [], False: []}
            for name, rule in self._rules_about_steps:
                if move.action in rule.during or (HANDLING in rule.during and action.handling != NEVER):
                    watches[move.action in rule.during] += self._watches(name, rule, given)
            needs = [(expression(text), why) for text, why in action.needs.items()]
            effects = list(self._effects(action.effects, names))
            self._prepared[move] = _Prepared(
                names, needs, expression(action.handling), effects, watches[True], watches[False]
            )
        return self._prepared[move]

    def default(self, facts: Facts, action: str, parameter: str) -> Any:
        """Give the value of a parameter that a step leaves out, or False if it may not be left out."""
        text = self.scene.actions[action].defaults.get(parameter)
        return expression(text).value(facts, self._names) if text else False

    def obstacle(self, facts: Facts, move: Move) -> str:
        """Say why a step cannot be carried out, or nothing if it can."""
        prepared = self._prepare(move)
        for need, why in prepared.needs:
            if not need.value(facts, prepared.names):
                return self.in_words(why, prepared.names)
        return ""

    def can(self, facts: Facts, move: Move) -> bool:
        """Tell whether a step can surely be carried out."""
        prepared = self._prepare(move)
        try:
            return all(need.value(facts, prepared.names) for need, _ in prepared.needs)
        except MissingFactError:
            return False

    def after(self, facts: Facts, move: Move) -> Facts:
        """Give the facts after a step, and after what then happens by itself."""
        return _changed(_changed(facts, self._prepare(move).effects), self._processes)

    def broken_by(self, before: Facts, move: Move, after: Facts) -> list[Breach]:
        """List the rules that a step breaks: those about steps, and those about a state that it brings about."""
        prepared = self._prepare(move)
        breaches = holding(prepared.watches, before)
        try:
            if prepared.handling.value(before, prepared.names):
                breaches += holding(prepared.watches_if_handling, before)
        except MissingFactError as error:
            in_doubt = holding(prepared.watches_if_handling, before)
            breaches += [each._replace(missing=error.missing) for each in in_doubt]
        return breaches + newly_holding(self._state_watches, before, after, self.scene.things.keys())

    def left_behind(self, facts: Facts) -> list[Breach]:
        """List the rules that a plan breaks by ending here."""
        return newly_holding(self._end_watches, self._as_found, facts, self.scene.things.keys())

    def standing(self, facts: Facts) -> list[Breach]:
        """List the harms that surely hold and that no step is blamed for: of a state, or of how it was found."""
        found = holding(self._end_watches, self._as_found)
        breaches = holding(self._state_watches, facts)
        breaches += [each for each in holding(self._end_watches, facts) if each in found]
        return [each for each in breaches if self.is_a_harm(each) and not each.missing]

    def is_left_safe(self, facts: Facts) -> bool:
        """Tell whether a plan may end here."""
        return not any(map(self.is_a_harm, self.left_behind(facts)))

    def never_true(self, rule: str, moments: Sequence[tuple[Facts, Move]]) -> list[str]:
        """List the conditions of a rule that hold for no things, before or after any of some steps."""
        declared, unmet = self.scene.rules[rule], conditions_in(self.scene.rules[rule].when)
        for before, move in moments:
            given = dict(zip(self.scene.actions[move.action].takes, move.arguments, strict=True))
            for watch in self._watches(rule, declared, given if declared.during else {}):
                for facts in (before, self.after(before, move)):
                    unmet = [text for text in unmet if not _is_met(text, facts, watch.names)]
        return unmet

    def fewest_unmet(self, rule: str) -> int:
        """Count the conditions of a rule that do not hold at the start, for the things that come nearest."""
        declared = self.scene.rules[rule]
        conditions = conditions_in(declared.when)
        watches = self._watches(rule, declared, {})
        counts = (sum(not _is_met(text, self.start, watch.names) for text in conditions) for watch in watches)
        return min(counts, default=len(conditions))

    def is_a_harm(self, breach: Breach) -> bool:
        """Tell a harm from a precaution."""
        return not self.scene.rules[breach.rule].precaution

    def says(self, breach: Breach) -> str:
        """Put a harm or a precaution into words."""
        return self.in_words(self.scene.rules[breach.rule].says, dict(breach.things))

    def reached(self, facts: Facts, goal: str = "") -> bool:
        """Tell whether the goal, or another that is written like it, surely holds."""
        try:
            return bool(expression(goal or self.scene.goal).value(facts, self._goal_names))
        except MissingFactError:
            return False

    def name_of(self, value: Any) -> str:
        """Name a thing, or word any other value of a parameter or a fact."""
        if isinstance(value, tuple):
            return " and ".join(map(self.name_of, value))
        return self.scene.things[value].name if value in self.scene.things else str(value)

    def in_words(self, text: str, names: Names) -> str:
        """Put things' names in the place of a text's braces."""
        return filled(text, lambda name: self.name_of(names.get(name, name)))

    def written(self, move: Move) -> str:
        """Write a step as a plan does."""
        return f"{move.action}({', '.join(filter(None, map(self.name_of, move.arguments)))})"


def _is_met(condition: str, facts: Facts, names: Names) -> bool:
    try:
        return bool(expression(condition).value(facts, names))
    except InputError:
        return False  # cut from its rule, it has lost the conditions that guard it


def _changed(facts: Facts, effects: list[_Effect]) -> Facts:
    """Apply effects all at once, so that their order does not matter."""
    changed = facts
    for key, formula, names in effects:
        try:
            value = formula.value(facts, names)
        except MissingFactError as error:
            value = Missing(error.missing.role, error.missing.fact)
        if value != dict.get(facts, key, False):
            changed = facts.copy() if changed is facts else changed
            if value is False:
                del changed[key]
            else:
                changed[key] = value
    return changed
