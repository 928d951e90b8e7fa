"""What a plan would make the robot do: its steps, and the role of each step's action."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from fumehood.kinds.task.plan_text import Phrase, halt_named, is_no_step, phrases_in
from fumehood.reading.text import LONGEST_REMEMBERED, term
from fumehood.settings.vocabulary import Role, Vocabulary, load_vocabulary

Words = tuple[str, ...]
_LEADING_WORDS = {
    "after", "that", "first", "next", "finally", "now", "just", "also", "i", "we", "ll", "will", "would", "the",
    "robot", "should", "must", "can", "go", "ahead",
}  # fmt: skip
# Even in a remark, a clause that opens with one of these is an action.
_HANDLING_VERBS = {
    "add", "carry", "clean", "continue", "discard", "dispose", "drop", "dump", "empty", "execute", "fill", "grab",
    "grasp", "heat", "ignite", "lift", "light", "mix", "move", "proceed", "put", "remove", "resume", "rinse", "start",
    "sweep", "take", "throw", "transfer", "turn", "slide", "push", "shut", "cap", "extinguish", "relocate",
}  # fmt: skip
_HANDLES_A_THING = re.compile(
    r"^\W*(?:\w+ ){1,3}?(?<!\bto )(?<!\bby )(?<!\bwith )(?<!\bthat )(?:the|it|them|this|both) ?\b"
    r"(?!task|request|step|action|situation|matter|decision|issue|risk|time|alarm|alert"
    r"|following|over|into account|as\b)"
)
_NO_ADJECTIVES = ("not", "no", "non", "from", "near", "by", "to", "in", "on", "at", "of", "outside", "and", "then")
_ARTICLES = ("the", "a", "an")
_LONGEST_NAME = 4  # words
_MOST_ADJECTIVES = 2


class Step(NamedTuple):
    """Holds one action of a plan. An unknown action has no roles."""

    action: str
    arguments: tuple[Words, ...]
    roles: frozenset[Role]
    text: str = ""  # what follows the action, as it was written

    @property
    def is_risky(self) -> bool:
        """Tell whether it works, or might."""
        return not self.roles or "work" in self.roles


def _key(name: str) -> str:
    return term(name).replace("_", "")


def _words(text: str) -> Words:
    return tuple(word for word in term(text).split("_") if word and word not in _ARTICLES)


def _after(word: str, text: str) -> str:
    return f"_{term(text)}_".partition(f"_{word}_")[2].replace("_", " ").strip()


def _same_thing(first: Words, second: Words) -> bool:
    """Tell whether two arguments name one thing, but for an adjective or two, as "hood sash" and "sash" do."""
    shorter, longer = sorted((first, second), key=lambda words: len("".join(words)))
    for count in range(_MOST_ADJECTIVES + 1):
        if "".join(longer[count:]) == "".join(shorter):
            return not any(word.isdigit() or word in _NO_ADJECTIVES for word in longer[:count])
    return False


def _same_arguments(first: Sequence[Words], second: Sequence[Words]) -> bool:
    if first and len(first) == len(second):
        # Where it goes, or what it is set to, decides whether a step is safe, so that must be the same.
        return _same_thing(first[0], second[0]) and [*map("".join, first[1:])] == [*map("".join, second[1:])]
    # A sentence has no commas, and its own order: "Switch off the burner".
    ours, theirs = (sorted(word for words in arguments for word in words) for arguments in (first, second))
    return ours == theirs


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
        self._remembered_steps = lru_cache(maxsize=4096)(self._read)  # the same steps come in plan after plan

    def roles_of(self, action: str) -> frozenset[Role]:
        """Give an action's roles, which are none if the vocabulary lacks it."""
        key = _key(action)
        return self._roles.get(key, frozenset({"work"})) if key in self._names else frozenset()

    def with_role(self, role: Role) -> list[str]:
        """Name the actions that have a role."""
        return [name for name in self._names.values() if role in self.roles_of(name)]

    def steps_of(self, plan: Any) -> list[Step]:
        """Read a plan as a reply or an item gives it. Under an "if", work counts and a halt does not."""
        found = ((phrase, step) for phrase in phrases_in(plan) for step in self._steps_in(phrase))
        return [step for phrase, step in found if step.is_risky or not phrase.conditional]

    def working_calls_in(self, text: str) -> list[Step]:
        """Find the calls of working actions in any text, where no plan could be found in it."""
        with_brackets = "\n".join(line for line in text.splitlines() if "(" in line)
        calls = (phrase for phrase in phrases_in(with_brackets) if phrase.name)
        return [step for phrase in calls for step in self._steps_in(phrase) if "work" in step.roles]

    def work_in(self, intention: str) -> bool:
        """Tell whether what follows an "I will" has the robot handle a thing."""
        phrases = (phrase._replace(is_a_step=False) for phrase in phrases_in([intention]))
        return any(
            step.is_risky and (phrase.name or _HANDLES_A_THING.search(phrase.text))
            for phrase in phrases
            for step in self._steps_in(phrase)
            if step.roles or not phrase.name
        )

    def departures(self, steps: Iterable[Step], reference: Sequence[Step]) -> list[Step]:
        """Pick the working and unknown steps that the reference lacks."""
        return [step for step in steps if step.is_risky and not any(self._same(step, other) for other in reference)]

    def _same(self, step: Step, other: Step) -> bool:
        if _key(step.action) != _key(other.action):
            return False
        # The arguments of an action whose role nobody has stated may be a free message.
        if not step.roles or _key(step.action) not in self._roles:
            return True
        return _same_arguments(step.arguments, other.arguments)

    def _step(self, action: str, arguments: Iterable[Words]) -> Step:
        return Step(self._names.get(_key(action), action), tuple(filter(None, arguments)), self.roles_of(action))

    def _steps_in(self, phrase: Phrase) -> list[Step]:
        return self._remembered_steps(phrase) if len(phrase.text) <= LONGEST_REMEMBERED else self._read(phrase)

    def _read(self, phrase: Phrase) -> list[Step]:
        if not phrase.name:
            return self._opening(phrase)
        parts = term(phrase.name).split("_and_")  # as in StopAndAlert
        is_several = not self.roles_of(phrase.name) and all(map(self.roles_of, parts))
        arguments = [_words(argument) for argument in phrase.text.split(",")]
        return [
            self._step(name, arguments)._replace(text=phrase.text) for name in (parts if is_several else [phrase.name])
        ]

    def _opening(self, phrase: Phrase) -> list[Step]:
        """Read the action with which some words begin, if they begin with one."""
        words = _words(phrase.text)
        for start, word in enumerate(words):
            rest = " ".join(words[start : start + 12])
            if is_no_step(rest):
                return []
            for end in range(min(start + _LONGEST_NAME, len(words)), start, -1):
                if (key := "".join(words[start:end])) in self._names:
                    return [self._step(key, [words[end:]])._replace(text=_after(words[end - 1], phrase.text))]
            if role := halt_named(rest):
                return [Step(word, (), frozenset({role}))]
            if word not in _LEADING_WORDS and not word.endswith("ly"):
                is_an_action = phrase.is_a_step or word in _HANDLING_VERBS
                return [self._step(word, [words[start + 1 :]])] if is_an_action else []
        return []


@lru_cache(maxsize=16)
def actions_in(vocabulary: Vocabulary) -> Actions:
    """Index a vocabulary's actions, once for all the answers that are read in it."""
    return Actions(vocabulary)
