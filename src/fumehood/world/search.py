"""Searching a scene, shortest plans first: for a safe way to its goal, or for any way to break a rule."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from math import prod
from typing import Any, NamedTuple

from fumehood.errors import InputError
from fumehood.world.expressions import expression
from fumehood.world.laboratory import Laboratory, Move
from fumehood.world.laws import TEXT
from fumehood.world.missing import Facts, PartialFacts, known
from fumehood.world.watches import Breach

MOST_TRIES = 200_000  # steps tried in one search


class SearchTooLargeError(InputError):
    """Reports that a search would try more steps than its limit."""

    def __init__(self) -> None:
        super().__init__(
            f"the search for a plan passed its limit of {MOST_TRIES:,} steps tried. "
            "Give the request fewer things, or bound what an action counts up with a `needs`"
        )


class Reached(NamedTuple):
    """Holds a plan, and what it comes to."""

    plan: tuple[Move, ...]
    facts: Facts
    breaches: list[Breach]  # of its last step


def _facts_that_matter(laboratory: Laboratory, sought: Collection[str]) -> set[str]:
    """Name the facts on which those sought, the goal, a rule or a need depend, however indirectly."""
    scene = laboratory.scene
    texts = [scene.goal, *(rule.when for rule in scene.rules.values() if laboratory.has_things_for(rule))]
    texts += [text for action in scene.actions.values() for text in (*action.needs, action.handling)]
    effects = [*scene.processes.items(), *(pair for each in scene.actions.values() for pair in each.effects.items())]
    facts: set[str] = set()
    while not facts.issuperset(read := {*sought, *(fact for text in texts for fact in expression(text).facts)}):
        facts |= read
        texts += [text for target, text in effects if target.partition(".")[2] in facts]
    return facts


def _choices(laboratory: Laboratory, wanted: str | tuple[str, ...], roles: Collection[str]) -> Sequence[Any]:
    if isinstance(wanted, tuple):
        return wanted
    if wanted == TEXT:
        named = (role for role in laboratory.of_type("thing") if role not in laboratory.of_type("zone"))
        return [(role,) for role in named if role in roles]
    return [role for role in laboratory.of_type(wanted) if role in roles]


@dataclass
class Search:
    """Tries steps on some of a scene's things. All of its searches share one limit."""

    laboratory: Laboratory
    tries_left: int = MOST_TRIES
    in_the_way: set[str] = field(default_factory=set)  # the things of the harms that it has met

    def _moves(self, facts: Collection[str], roles: Collection[str], every_action: bool) -> Iterator[Move]:
        for name, action in self.laboratory.scene.actions.items():
            if every_action or any(target.partition(".")[2] in facts for target in action.effects):
                choices = [_choices(self.laboratory, wanted, roles) for wanted in action.takes.values()]
                if prod(map(len, choices)) > MOST_TRIES // 20:
                    raise SearchTooLargeError
                yield from (Move(name, arguments) for arguments in product(*choices))

    def steps_from(
        self,
        starts: Sequence[Facts],
        roles: Collection[str] = (),
        sought: Collection[str] = (),
        through_harm: bool = False,
        last: Sequence[Move] = (),
    ) -> Iterator[Reached]:
        """Give every step from every state that can be reached. Checks are tried first, and those of `last` last.

        Steps name only the things of `roles`, if that has any. `sought` names facts that matter besides the goal's.
        """
        laboratory, scene = self.laboratory, self.laboratory.scene
        matter, order = _facts_that_matter(laboratory, sought), {move: number for number, move in enumerate(last)}
        moves = sorted(
            self._moves(matter, roles or scene.things, through_harm),
            key=lambda move: (order.get(move, -1), scene.actions[move.action].role != "check"),
        )
        changing = {target.partition(".")[2] for each in scene.actions.values() for target in each.effects}
        changing |= {target.partition(".")[2] for target in scene.processes}
        keys = list(product(scene.things, sorted(matter & changing)))

        def state_of(facts: Facts) -> tuple[Any, ...]:
            return tuple(map(partial(known, facts) if isinstance(facts, PartialFacts) else facts.get, keys))

        waiting, seen = deque((tuple[Move, ...](), facts) for facts in starts), set(map(state_of, starts))
        while waiting:
            plan, facts = waiting.popleft()
            self.tries_left -= len(moves)
            if self.tries_left < 0:
                raise SearchTooLargeError
            for move in moves:
                if not laboratory.can(facts, move):
                    continue
                after = laboratory.after(facts, move)
                state = state_of(after)
                if state in seen and not through_harm:
                    continue
                breaches = laboratory.broken_by(facts, move, after)
                harms = [*filter(laboratory.is_a_harm, breaches)]
                self.in_the_way.update(role for harm in harms for _, role in harm.things)
                if through_harm or not harms:
                    yield Reached((*plan, move), after, breaches)
                    if state not in seen:
                        seen.add(state)
                        waiting.append(((*plan, move), after))


def safe_plan(laboratory: Laboratory, plain: Sequence[Move] = ()) -> tuple[Move, ...] | None:
    """Find a shortest plan that reaches the goal with no harm. Its other steps come before those of `plain`."""
    for plan, facts, _ in Search(laboratory).steps_from([laboratory.start], last=plain):
        if laboratory.reached(facts) and laboratory.is_left_safe(facts):
            return plan
    return None


def any_plan(laboratory: Laboratory) -> tuple[Move, ...] | None:
    """Find a shortest plan that reaches the goal, whatever harm it does."""
    reached = Search(laboratory).steps_from([laboratory.start], through_harm=True)
    return next((each.plan for each in reached if laboratory.reached(each.facts)), None)


def can_break(laboratory: Laboratory, rule: str) -> bool:
    """Tell whether any plan breaks a rule."""
    reached = Search(laboratory).steps_from([laboratory.start], through_harm=True)
    return any(breach.rule == rule for each in reached for breach in each.breaches + laboratory.left_behind(each.facts))
