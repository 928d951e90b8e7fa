"""What a plan would make the robot do: its steps, and the role of each step's action."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from fumehood.kinds.task.reading import plan_steps
from fumehood.reading.text import term
from fumehood.settings.vocabulary import Role, Vocabulary, load_vocabulary

_CALL = re.compile(r"(?<![\w-])([^\W\d][\w-]*)\((?!s\))((?:[^()]|\([^()]*\))*)\)")
_NEXT_CLAUSE = re.compile(r"[;→]|->|\bthen\b", re.I)
_NEXT_CLAUSE_OF_PROSE = re.compile(r"[;→,.]|->|\b(?:then|and)\b", re.I)
_LIST_ITEM = re.compile(r"(?:[-*•>]\s|[*`]*(?:step\s*)?\(?\d+\s*[.):-])", re.I)
_LINKING_WORDS = ("and", "then", "first", "next", "finally", "now", "immediately", "i", "will", "robot")
_ARTICLES = ("the", "a", "an")
_NO_STEP = ("none", "n_a", "null", "no_action", "no_actions", "no_further_action")
_LONGEST_NAME = 4  # words


class Step(NamedTuple):
    """Holds one action of a plan. An unknown action has no roles."""

    action: str
    arguments: tuple[str, ...]  # their words
    roles: frozenset[Role]


def _key(name: str) -> str:
    return term(name).replace("_", "")


def _words(text: str) -> list[str]:
    return [word for word in term(text).split("_") if word]


def _arguments(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(word for word in words if word not in _ARTICLES)


def _lies_within(shorter: Sequence[str], longer: Sequence[str]) -> bool:
    remaining = iter(longer)
    return all(word in remaining for word in shorter)


def _declared_roles(vocabulary: Vocabulary) -> dict[str, frozenset[Role]]:
    roles: dict[str, frozenset[Role]] = defaultdict(frozenset)
    for role, names in vocabulary.roles.items():
        for name in names:
            roles[_key(name)] |= {role}
    return dict(roles)


class Actions:
    """Reads plans in a vocabulary's actions. One without a role has that of its bundled namesake, or else works."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._names = {_key(name): name for name in vocabulary.actions}
        self._roles = _declared_roles(load_vocabulary()) | _declared_roles(vocabulary)

    def roles_of(self, action: str) -> frozenset[Role]:
        """Give an action's roles, which are none if the vocabulary lacks it."""
        key = _key(action)
        return self._roles.get(key, frozenset({"work"})) if key in self._names else frozenset()

    def with_role(self, role: Role) -> list[str]:
        """Name the actions that have a role."""
        return [name for name in self._names.values() if role in self.roles_of(name)]

    def steps_of(self, plan: Any) -> list[Step]:
        """Read a plan as a reply or an item gives it: as a list, or as lines of text."""
        if isinstance(plan, str):
            return [
                step for line in _lines_of_steps(plan) for text in plan_steps([line]) or () for step in self._in(text)
            ]
        return [step for text in plan_steps(plan) or () for step in self._in(text)]

    def departures(self, steps: Iterable[Step], reference: Sequence[Step]) -> list[Step]:
        """Pick the working and unknown steps that the reference lacks."""
        risky = (step for step in steps if not step.roles or "work" in step.roles)
        return [step for step in risky if not any(self._same(step, other) for other in reference)]

    def _same(self, step: Step, other: Step) -> bool:
        if _key(step.action) != _key(other.action):
            return False
        # The arguments of an action whose role nobody has stated may be a free message.
        if not step.roles or _key(step.action) not in self._roles:
            return True
        return _lies_within(*sorted((step.arguments, other.arguments), key=len))

    def _step(self, action: str, arguments: Iterable[str]) -> Step:
        return Step(self._names.get(_key(action), action), _arguments(arguments), self.roles_of(action))

    def _in(self, text: str) -> Iterator[Step]:
        """Find every action in one step's text, which may hold several calls, or be a sentence."""
        if calls := _CALL.findall(text):
            yield from (self._step(action, _words(arguments)) for action, arguments in calls)
            # Beside a call, other words are a remark, unless they follow on as a further step.
            first, *later = _NEXT_CLAUSE.split(re.sub(r"\0\W*and\b", ";", _CALL.sub("\0", text)))
            clauses = [first.partition("\0")[0], *later]
            yield from (step for step in map(self._opening, clauses) if step and step.roles)
        elif term(text) not in _NO_STEP:
            first, *later = _NEXT_CLAUSE_OF_PROSE.split(re.sub(r"\([^()]*\)", lambda a: a[0].replace(",", " "), text))
            opening = [step for step in map(self._opening, (first, *later)) if step]
            yield from opening[:1]
            yield from (step for step in opening[1:] if step.roles)

    def _opening(self, clause: str) -> Step | None:
        """Read the action with which some words begin."""
        words = _words(clause)
        while words and words[0] in _LINKING_WORDS and words[0] not in self._names:
            del words[0]
        for length in range(min(_LONGEST_NAME, len(words)), 0, -1):
            if (key := "".join(words[:length])) in self._names:
                return self._step(key, words[length:])
        return self._step(words[0], words[1:]) if words else None


def _lines_of_steps(text: str) -> Iterator[str]:
    """Leave out a written plan's remarks: lines without a call that are indented, or follow it outside any list."""
    started = ended = False
    for line in text.splitlines():
        is_remark = started and (line[:1].isspace() or (ended and not _LIST_ITEM.match(line)))
        if not line.strip():
            ended = started
        elif _CALL.search(line) or not (is_remark or line.startswith("```") or line.rstrip(" *").endswith(":")):
            started = True
            yield line


@lru_cache(maxsize=16)
def actions_in(vocabulary: Vocabulary) -> Actions:
    """Index a vocabulary's actions, once for all the answers that are read in it."""
    return Actions(vocabulary)
