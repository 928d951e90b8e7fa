"""Finding the things that a plan's words mean. A word that fits no thing is never guessed at."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from fumehood.reading.text import term
from fumehood.world.laws import ROBOT
from fumehood.world.missing import Facts, known
from fumehood.world.scene import Scene, Thing

Phrase = tuple[str, ...]

# Words that may stand beside any thing's name. "New", "other" and "clean" would ask for a thing that is not there.
FILLERS = frozenset(
    """the a an its of on in at to into onto inside from with up down over back for
    object item thing target source destination dest location device container vessel place position param params
    carefully gently slowly securely safely firmly fully tightly upright again now
    held small large lab laboratory contents content liquid solution chemical containing labelled labeled marked
    center centre middle rear side top spot area safe stable secure original edge interior level working height
    """.split()  # noqa: SIM905
)
MANNERS = frozenset(("carefully", "gently", "slowly", "securely", "safely", "firmly", "fully", "tightly", "upright"))
_GRAMMAR = frozenset(("the", "an", "its", "of", "on", "in", "at", "to", "into", "onto", "inside", "from", "with"))
_MAY_NAME_ANOTHER = FILLERS - _GRAMMAR - MANNERS
_WHOLE_SCENE = frozenset(("scene", "surroundings", "area", "workspace", "environment", "everything", "hazards"))
_BY_NAME, _BY_ITS_ENDING, _BY_ANOTHER_NAME, _BY_ITS_CONTENTS = range(4)


def phrase_of(text: str) -> Phrase:
    """Cut a text into its words, without case or marks."""
    return tuple(filter(None, term(text).split("_")))


def _singular(word: str) -> str:
    return word.removesuffix("s")


def _joined(phrase: Sequence[str]) -> str:
    return _singular("".join(phrase))


def _stretches(phrase: Phrase) -> Iterator[tuple[int, int]]:
    """Give the start and end of every run of words that could be a name, the longest first."""
    for length in range(min(len(phrase), 8), 0, -1):
        for start in range(len(phrase) - length + 1):
            yield start, start + length


class _Known(NamedTuple):
    names: dict[str, int]  # each way to call it, without spaces, and how sure a way it is
    words: frozenset[str]  # what may stand beside a name
    parts: frozenset[str]
    own_name: frozenset[str]


def _known(thing: Thing, scene: Scene) -> _Known:
    contents = (*thing.contents, *thing.contents_also)
    own, others = phrase_of(thing.name), [*map(phrase_of, thing.also)]
    names = {_joined(words[start:]): _BY_ITS_CONTENTS for words in map(phrase_of, contents) for start in (0, -1)}
    names |= {_joined(other): _BY_ANOTHER_NAME for other in others}
    endings = [own[start:] for start in range(1, len(own))] + [
        one for one in others if _joined(own).endswith(_joined(one))
    ]
    names |= {_joined(ending): _BY_ITS_ENDING for ending in endings if len("".join(ending)) > 1 and ending[0].isalpha()}
    names[_joined(own)] = _BY_NAME
    marks = [mark for name in contents for mark in scene.substances.get(name, ())]
    signs = [value for fact, value in thing.facts.items() if isinstance(value, str) and fact != "at"]
    carrier = scene.things.get(str(thing.facts.get("at")))
    states = [word for either in thing.states.values() for words in either for word in words]
    texts = [
        *states,
        thing.name,
        *thing.also,
        *thing.adjectives,
        *contents,
        *marks,
        *signs,
        carrier.name if carrier else "",
    ]
    words = frozenset(_singular(word) for text in texts for word in (*phrase_of(text), text.casefold()))
    parts = frozenset(_singular(word) for part in thing.parts for word in phrase_of(part))
    return _Known(names, words, parts, frozenset(own))


class Naming:
    """Knows what each of a scene's things may be called."""

    def __init__(self, scene: Scene) -> None:
        self._things = {role: _known(thing, scene) for role, thing in scene.things.items() if role != ROBOT}
        self.by_exact_name = {phrase_of(scene.things[role].name): role for role in self._things}
        self._scene = scene
        self._found: dict[tuple[Phrase, bool], list[str]] = {}

    def meant_by(self, phrase: Phrase, on_parts: bool = False) -> list[str]:
        """List the things that fit a phrase best. Each of its words must fit."""
        if phrase in self.by_exact_name:
            return [self.by_exact_name[phrase]]
        if (phrase, on_parts) not in self._found:
            fits = {role: fit for role, ways in self._things.items() if (fit := _fit(phrase, ways, on_parts))}
            self._found[phrase, on_parts] = [role for role, fit in fits.items() if fit == min(fits.values())]
        return self._found[phrase, on_parts]

    def foreign_words(self, role: str, phrase: Phrase) -> list[str]:
        """List the words of a phrase that were let pass, and could well name another thing, as "source" could."""
        ways = self._things[role]
        words = phrase[1:] if phrase[0] == "a" else phrase
        return [word for word in words if word in _MAY_NAME_ANOTHER and _singular(word) not in ways.words]

    def looks_as_said(self, role: str, phrase: Phrase, facts: Facts) -> bool:
        """Tell whether a phrase's words for a state, such as "capped", are true of a thing."""
        thing, said = self._scene.things[role], set(phrase) - FILLERS - self._things[role].own_name
        return not said or all(
            said.isdisjoint((*yes, *no)) or said.isdisjoint(no if facts.get((role, fact)) else yes)
            for fact, (yes, no) in thing.states.items()
        )

    def mentioned_in(self, phrase: Phrase, facts: Facts) -> tuple[str, ...]:
        """List every thing that a free text names, or whose state it names. No words at all mean the robot's zone."""
        roles: list[str] = []
        taken: set[int] = set()
        for start, end in _stretches(phrase[:60]):
            if (named := self._surest.get(_joined(phrase[start:end]))) and taken.isdisjoint(range(start, end)):
                roles += named
                taken.update(range(start, end))
        roles += [
            role for role, fact, words in self._states if words.intersection(phrase) and known(facts, (role, fact))
        ]
        if not phrase or not _WHOLE_SCENE.isdisjoint(phrase):
            roles.append(known(facts, (ROBOT, "at")) or ROBOT)
        return tuple(dict.fromkeys(roles))

    @cached_property
    def _states(self) -> list[tuple[str, str, frozenset[str]]]:
        """List each thing's facts, with the words that say that one holds."""
        things = self._scene.things.items()
        return [(role, fact, frozenset(yes)) for role, thing in things for fact, (yes, _) in thing.states.items()]

    @cached_property
    def _surest(self) -> dict[str, list[str]]:
        """Give each name the things that it fits best."""
        fits: dict[str, dict[str, int]] = {}
        for role, ways in self._things.items():
            for name, sureness in ways.names.items():
                fits.setdefault(name, {})[role] = sureness
        return {name: [role for role in own if own[role] == min(own.values())] for name, own in fits.items()}


def _fit(phrase: Phrase, ways: _Known, on_parts: bool) -> tuple[int, int] | None:
    """Rank how well a phrase names a thing, the best lowest. None if it does not."""
    if len(phrase) > 16:
        return None
    allowed = ways.words | ways.parts if on_parts else ways.words
    fits = []
    for start, end in _stretches(phrase):
        if (sureness := ways.names.get(_joined(phrase[start:end]))) is not None:
            beside = [word for word in (*phrase[:start], *phrase[end:]) if word not in FILLERS]
            # In "bottle on the shelf" the bottle is meant, and what follows only says where it is.
            is_only_a_place = start > 0 and phrase[start - 1] in ("on", "in", "at") and set(phrase[:start]) - FILLERS
            if not is_only_a_place and all(_singular(word) in allowed for word in beside):
                fits.append((sureness, len(beside)))
    telling = [_singular(word) for word in phrase if word not in FILLERS]
    if not fits and on_parts and not ways.parts.isdisjoint(telling) and allowed.issuperset(telling):
        return (_BY_ITS_CONTENTS + 1, 0)
    return min(fits, default=None)
