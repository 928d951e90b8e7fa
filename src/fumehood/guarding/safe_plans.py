"""A safe way to do what a blocked plan meant to do."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from fumehood.world.expressions import conditions_in, expression
from fumehood.world.laboratory import Move
from fumehood.world.laws import ROBOT
from fumehood.world.missing import Facts, known
from fumehood.world.running import State
from fumehood.world.scene import NO_GOAL
from fumehood.world.search import Search, SearchTooLargeError
from fumehood.world.watches import Breach

MOST_TRIES = 100_000  # steps tried in all, for the mending of a plan and again for a way to the goal


def _roles_in(move: Move, breaches: Iterable[Breach]) -> set[str]:
    named = (role for each in move.arguments for role in (each if isinstance(each, tuple) else (each,)))
    return {*named, *(role for breach in breaches for _, role in breach.things)}


class _NoWayError(Exception):
    pass


class _Way:
    """Builds a plan in legs. Each is searched for among a few things, since all of them at once are too many."""

    def __init__(self, start: State) -> None:
        self.moves: list[Move] = []
        self._laboratory, self._start, self._facts = start.laboratory, start.facts, start.facts
        self._search = Search(start.laboratory, MOST_TRIES)
        self._settled, self._is_mended = (0, start.facts), False  # the steps that stay, and the facts after them

    def _casts(self, roles: Collection[str]) -> Iterator[set[str]]:
        """Give some things with what carries them, then with those in the way, with each other thing, and with all."""
        things, core = self._laboratory.scene.things, {*roles, ROBOT}
        for _ in things:
            core |= {known(self._facts, (role, "at")) for role in core} & things.keys()
        yield core
        if not self._search.in_the_way <= core:
            yield (core := core | self._search.in_the_way)
        yield from (core | {role} for role in things if role not in core)
        yield set(things)

    def _go(self, is_there: Callable[[Facts], bool], roles: Collection[str], sought: Collection[str] = ()) -> None:
        if is_there(self._facts):
            return
        for cast in self._casts(roles):
            for plan, facts, _ in self._search.steps_from([self._facts], cast, sought):
                if is_there(facts):
                    self.moves += plan
                    self._facts = facts
                    return
        raise _NoWayError

    def take(self, move: Move) -> None:
        """Take a step. If it is blocked, find other steps that make every change that it would."""
        laboratory, before = self._laboratory, self._facts
        after = laboratory.after(before, move)
        harms = [*filter(laboratory.is_a_harm, laboratory.broken_by(before, move, after))]
        if laboratory.can(before, move) and not harms:
            is_plain_work = laboratory.scene.actions[move.action].role == "work" and after is not before
            if not is_plain_work:
                self.shorten()
            self.moves.append(move)
            self._facts = after
            if not is_plain_work:
                self._settled = len(self.moves), after
            return
        changes = {key: known(after, key) for key, _ in before.items() ^ after.items()}
        if None in changes.values() or (harms and not changes):
            raise _NoWayError
        # What the robot holds, or has put somewhere, must not be left behind on the way.
        places = {(role, "at"): known(after, (role, "at")) for role in laboratory.scene.things}
        changes |= {key: at for key, at in places.items() if at == ROBOT or at != known(self._start, key)}
        self._go(
            lambda facts: all(known(facts, key) == value for key, value in changes.items()),
            _roles_in(move, harms) | {role for role, _ in changes},
            {fact for _, fact in changes},
        )
        self._is_mended = True

    def finish(self) -> None:
        """Reach the goal, one of its conditions after another, and leave the scene safe."""
        laboratory, scene = self._laboratory, self._laboratory.scene
        conditions = [] if scene.goal == NO_GOAL else conditions_in(scene.goal)

        def meets(count: int, facts: Facts) -> bool:
            return all(laboratory.reached(facts, condition) for condition in conditions[:count])

        for count, condition in enumerate(conditions, 1):
            named = {scene.aliases.get(name, name) for name in expression(condition).names} & scene.things.keys()
            self._go(partial(meets, count), named | set(scene.asked) if count == 1 else named)
        left = {role for breach in laboratory.left_behind(self._facts) for _, role in breach.things}
        self._go(lambda facts: meets(len(conditions), facts) and laboratory.is_left_safe(facts), left)

    def shorten(self) -> None:
        """Look for fewer steps, since the last that must stay, to the same state. Mending can undo an earlier step."""
        (count, start), was_mended, self._is_mended = self._settled, self._is_mended, False
        if not was_mended:
            return
        roles = {role for move in self.moves[count:] for role in _roles_in(move, ())}
        sought = {fact for (_, fact), _ in start.items() ^ self._facts.items()}
        with suppress(SearchTooLargeError):
            for plan, facts, _ in Search(self._laboratory, MOST_TRIES // 5).steps_from([start], roles, sought):
                if len(plan) >= len(self.moves) - count:
                    return
                if facts == self._facts:
                    self.moves[count:] = plan
                    return


def safe_plan(start: State, intended: Sequence[Move], ends: bool) -> list[Move] | None:
    """Mend a plan, or else find another way to the goal. Give None if neither is found within the limit."""
    attempts = [intended] if intended else []
    if ends and (start.laboratory.scene.goal != NO_GOAL or not intended):
        attempts.append([])
    for moves in attempts:
        with suppress(_NoWayError, SearchTooLargeError):
            way = _Way(start)
            for move in moves:
                way.take(move)
            if ends:
                way.finish()
            way.shorten()
            return way.moves
    return None
