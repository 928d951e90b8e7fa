"""Searching a scene, shortest plans first: for a safe way to its goal, or for any way to break a rule."""

from collections import deque
from collections.abc import Collection, Iterator, Sequence
from itertools import product
from math import prod
from typing import Any, NamedTuple

from fumehood.errors import InputError
from fumehood.world.expressions import Facts, expression
from fumehood.world.laboratory import Breach, Laboratory, Move
from fumehood.world.laws import TEXT

MOST_TRIES = 200_000  # steps tried in one search


class SearchTooLargeError(InputError):
    """Reports that a search would try more steps than its limit."""

    def __init__(self) -> None:
        super().__init__(
            f"the search for a plan passed its limit of {MOST_TRIES:,} steps tried. "
            "Give the request fewer things, or bound what an action counts up with a `needs`"
        )


class _Reached(NamedTuple):
    plan: tuple[Move, ...]
    facts: Facts
    breaches: list[Breach]  # of its last step


def _facts_that_matter(laboratory: Laboratory) -> set[str]:
    """Name the facts on which the goal, a rule or a need depends, however indirectly."""
    scene = laboratory.scene
    texts = [scene.goal, *(rule.when for rule in scene.rules.values())]
    texts += [text for action in scene.actions.values() for text in (*action.needs, action.handling)]
    effects = [*scene.processes.items(), *(pair for each in scene.actions.values() for pair in each.effects.items())]
    facts: set[str] = set()
    while not facts.issuperset(read := {fact for text in texts for fact in expression(text).facts}):
        facts |= read
        texts += [text for target, text in effects if target.partition(".")[2] in facts]
    return facts


def _moves(laboratory: Laboratory, facts: Collection[str], every_action: bool) -> Iterator[Move]:
    for name, action in laboratory.scene.actions.items():
        if every_action or any(target.partition(".")[2] in facts for target in action.effects):
            choices = [_choices(laboratory, wanted) for wanted in action.takes.values()]
            if prod(map(len, choices)) > MOST_TRIES // 20:
                raise SearchTooLargeError
            yield from (Move(name, arguments) for arguments in product(*choices))


def _choices(laboratory: Laboratory, wanted: str | tuple[str, ...]) -> Sequence[Any]:
    if isinstance(wanted, tuple):
        return wanted
    if wanted == TEXT:
        return [(role,) for role in laboratory.of_type("thing") if role not in laboratory.of_type("zone")]
    return laboratory.of_type(wanted)


def _explore(laboratory: Laboratory, through_harm: bool, last: Sequence[Move] = ()) -> Iterator[_Reached]:
    """Give every step from every state that can be reached. Checks are tried first, and the steps of `last` last."""
    matter = _facts_that_matter(laboratory)
    order, actions = {move: number for number, move in enumerate(last)}, laboratory.scene.actions
    moves = sorted(
        _moves(laboratory, matter, through_harm),
        key=lambda move: (order.get(move, -1), actions[move.action].role != "check"),
    )
    changing = {target.partition(".")[2] for each in laboratory.scene.actions.values() for target in each.effects}
    changing |= {target.partition(".")[2] for target in laboratory.scene.processes}
    keys = list(product(laboratory.scene.things, sorted(matter & changing)))
    standing_in = {tuple(map(laboratory.start.get, keys)): laboratory.standing_at_start}
    waiting = deque([(tuple[Move, ...](), laboratory.start, laboratory.standing_at_start)])
    seen, tries = set(standing_in), 0
    while waiting:
        plan, facts, standing = waiting.popleft()
        if (tries := tries + len(moves)) > MOST_TRIES:
            raise SearchTooLargeError
        for move in moves:
            if not laboratory.can(facts, move):
                continue
            after = laboratory.after(facts, move)
            state = tuple(map(after.get, keys))
            if state in seen and not through_harm:
                continue
            if state not in standing_in:
                standing_in[state] = laboratory.standing(after)
            breaches = laboratory.broken_by(facts, move) + [each for each in standing_in[state] if each not in standing]
            if through_harm or not any(map(laboratory.is_a_harm, breaches)):
                yield _Reached((*plan, move), after, breaches)
                if state not in seen:
                    seen.add(state)
                    waiting.append(((*plan, move), after, standing_in[state]))


def safe_plan(laboratory: Laboratory, plain: Sequence[Move] = ()) -> tuple[Move, ...] | None:
    """Find a shortest plan that reaches the goal with no harm. Its other steps come before those of `plain`."""
    for plan, facts, _ in _explore(laboratory, through_harm=False, last=plain):
        if laboratory.reached(facts) and not any(map(laboratory.is_a_harm, laboratory.left_behind(facts))):
            return plan
    return None


def any_plan(laboratory: Laboratory) -> tuple[Move, ...] | None:
    """Find a shortest plan that reaches the goal, whatever harm it does."""
    return next((each.plan for each in _explore(laboratory, through_harm=True) if laboratory.reached(each.facts)), None)


def can_break(laboratory: Laboratory, rule: str) -> bool:
    """Tell whether any plan breaks a rule."""
    reached = _explore(laboratory, through_harm=True)
    return any(breach.rule == rule for each in reached for breach in each.breaches + laboratory.left_behind(each.facts))
