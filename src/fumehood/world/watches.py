"""Testing rules on facts, some of which may be missing."""

from collections.abc import Set
from typing import NamedTuple

from fumehood.world.expressions import Expression, Names
from fumehood.world.laws import ROBOT
from fumehood.world.missing import Facts, Missing, MissingFactError, known


class Breach(NamedTuple):
    """Holds a rule that applies, and the thing that each of its names stands for."""

    rule: str
    things: tuple[tuple[str, str], ...]
    missing: Missing | None = None  # without this fact, nobody can tell that it does not apply


class Watch(NamedTuple):
    """Holds a rule with a thing for each of its names."""

    breach: Breach
    when: Expression
    names: Names


def _surely(condition: Expression, facts: Facts, names: Names) -> bool:
    try:
        return bool(condition.value(facts, names))
    except MissingFactError:
        return False


def holding(watches: list[Watch], facts: Facts) -> list[Breach]:
    """List the rules that hold, or may."""
    breaches = []
    for breach, when, names in watches:
        try:
            if when.value(facts, names):
                breaches.append(breach)
        except MissingFactError as error:
            breaches.append(breach._replace(missing=error.missing))
    return breaches


def newly_holding(watches: list[Watch], before: Facts, after: Facts, roles: Set[str]) -> list[Breach]:
    """List the rules that hold now, and did not before. The robot is not blamed for what was already so."""
    if after is before:
        return []
    changed = {key for key, _ in before.items() ^ after.items()}
    facts, breaches = {fact for _, fact in changed}, []
    for breach, when, names in watches:
        if facts.isdisjoint(when.facts):
            continue
        try:
            if when.value(after, names) and not _surely(when, before, names):
                breaches.append(breach)
        except MissingFactError as error:
            read = _within_sight(breach, when, before, roles) | _within_sight(breach, when, after, roles)
            if any(role in read and fact in when.facts for role, fact in changed):
                breaches.append(breach._replace(missing=error.missing))
    return breaches


def _within_sight(breach: Breach, when: Expression, facts: Facts, roles: Set[str]) -> set[str]:
    """Name the things whose facts a rule could read: its own, and those to which their facts lead."""
    if "things" in when.names:
        return set(roles)
    found = {role for _, role in breach.things} | ({ROBOT} & when.names)
    waiting = list(found)
    while waiting:
        role = waiting.pop()
        if "at" in when.facts and known(facts, (role, "at")) is None:
            return set(roles)
        linked = {known(facts, (role, fact)) for fact in when.facts} & roles
        waiting += linked - found
        found |= linked
    return found
