"""Reading a step's arguments, as models write them, into a move of one scene."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from fumehood.world.laboratory import Laboratory, Move, zone_of
from fumehood.world.laws import ROBOT, TEXT, Action
from fumehood.world.missing import Facts
from fumehood.world.naming import FILLERS, MANNERS, Phrase, phrase_of

_LEADS_TO_A_PLACE = frozenset(("into", "in", "to", "on", "onto", "inside", "at", "down", "over", "from", "with"))
_MARKS_THE_SECOND = frozenset(("into", "to", "onto", "in", "on", "destination", "dest", "location"))
_MARKS_THE_FIRST = frozenset(("from", "source", "object", "item", "thing", "liquid", "contents", "chemical"))
# What follows these is where a thing is not: "away from the burner", "next to the tray".
_BESIDE = re.compile(r"\b(?:away|far|off|out|back from|clear of|beside|next to|near|behind|in front of|outside)\b")
_COUNTS = re.compile(r"x? ?\d+(?: ?x)?|.*\b(?:times|twice|thrice|count|repeats?|cycles)\b.*")
_AMOUNT = re.compile(r"(?:[a-z]+ )?\d[\d ]*(?:[mμun]?l|m?g|rpm|x ?g|s|sec|min|c)")
_NAMES_A_CHOICE = frozenset(("state", "setting", "mode", "status", "value", "to"))


class Written(NamedTuple):
    """Holds a step as it was written: an action, and the words of each argument."""

    action: str
    arguments: tuple[Phrase, ...]
    text: str = ""  # between its brackets

    def __str__(self) -> str:
        return f"{self.action}({self.text or ', '.join(map(' '.join, self.arguments))})"


class NotUnderstoodError(Exception):
    """Says why a step's words make no move."""


def is_an_amount(phrase: Phrase) -> bool:
    """Tell whether some words are a volume, a mass, a speed, a time or a temperature, of which no rule knows."""
    return bool(_AMOUNT.fullmatch(" ".join(phrase)))


def called(step: str) -> tuple[str, list[str]]:
    """Cut a step of the exact form `Action(a, b)` into its action and its arguments."""
    action, _, rest = step.strip().partition("(")
    return action.strip(), [argument.strip() for argument in rest.removesuffix(")").split(",") if argument.strip()]


class StepReader:
    """Turns written steps into moves. A `strict` one passes over no word but an amount or a manner."""

    def __init__(self, laboratory: Laboratory, strict: bool = False) -> None:
        self._laboratory, self._scene, self._strict = laboratory, laboratory.scene, strict
        self._naming = laboratory.naming

    def move(self, step: Written, facts: Facts) -> Move:
        """Read a step, given the facts before it, or raise NotUnderstoodError."""
        if (action := self._scene.actions.get(step.action)) is None:
            raise NotUnderstoodError(f"the robot has no action {step.action}")
        values: dict[str, Any] = {}
        phrases = list(step.arguments)
        for name, choices in action.takes.items():
            if isinstance(choices, tuple):
                values[name], phrases = _chosen(choices, phrases, name)
        wanted = [name for name, kind in action.takes.items() if name not in values and kind != TEXT]
        if wanted and not self._strict:
            phrases = [*map(_without_whereabouts, phrases)]
        phrases = self._one_for_each(phrases, wanted, action)
        for number, name in enumerate(wanted):
            values[name] = self._thing(phrases[number] if number < len(phrases) else (), step.action, name, facts)
        rest = phrases[len(wanted) :]
        if TEXT in action.takes.values():
            words = tuple(word for phrase in rest for word in phrase)
            # What a halt says changes nothing, unless its action has effects.
            if action.role in ("work", "check") or action.effects:
                free = [name for name in action.takes if name not in values]
                values |= {name: self._mentioned(words, step.action, name, facts) for name in free}
            return Move(step.action, tuple(values.get(name, ()) for name in action.takes))
        if action.role == "work" and any(_COUNTS.fullmatch(" ".join(phrase)) for phrase in rest):
            raise NotUnderstoodError(f"{step.action} takes no number; to repeat a step, write it again")
        if self._strict and action.role == "work":
            for phrase in rest:
                if not MANNERS.issuperset(phrase) and not is_an_amount(phrase):
                    raise NotUnderstoodError(f"{step.action} has no parameter for '{' '.join(phrase)}'")
        if wanted:
            self._refuse_further_things(rest, step.action, values[wanted[-1]], str(action.takes[wanted[-1]]))
        return Move(step.action, tuple(values[name] for name in action.takes))

    def _one_for_each(self, phrases: list[Phrase], wanted: Sequence[str], action: Action) -> list[Phrase]:
        """Split "bottle into beaker", and put "to=beaker, from=bottle" in order."""
        if phrases and len(phrases) < len(wanted) + (TEXT in action.takes.values()) and wanted:
            phrases = [*self._split(phrases[0], action.on_parts), *phrases[1:]]
        if len(wanted) < 2 or len(phrases) < 2:
            return phrases
        by_name = {name: phrase for name in wanted for phrase in phrases if _without(name, phrase) != phrase}
        if len(set(by_name.values())) == len(wanted):
            return [by_name[name] for name in wanted]
        first, second = (set(phrase[:1]) for phrase in phrases[:2])
        is_reversed = any(
            ours & marks and not theirs & marks
            for ours, theirs, marks in ((first, second, _MARKS_THE_SECOND), (second, first, _MARKS_THE_FIRST))
        )
        return [phrases[1], phrases[0], *phrases[2:]] if is_reversed else phrases

    def _split(self, phrase: Phrase, on_parts: bool) -> list[Phrase]:
        cuts = [at for at in range(min(len(phrase), 30) - 1, 0, -1) if phrase[at] in _LEADS_TO_A_PLACE]
        for at in cuts:
            if self._naming.meant_by(phrase[:at], on_parts) and self._naming.meant_by(phrase[at:], on_parts):
                return [phrase[:at], phrase[at:]]
        return next(
            ([phrase[:at], phrase[at:]] for at in cuts if self._naming.meant_by(phrase[:at], on_parts)), [phrase]
        )

    def _thing(self, phrase: Phrase, action_name: str, parameter: str, facts: Facts) -> str:
        action = self._scene.actions[action_name]
        exact = self._naming.by_exact_name.get(phrase)
        if exact and self._scene.things[exact].is_a(str(action.takes[parameter])):
            return exact
        meant = self._naming.meant_by(phrase, action.on_parts)
        meant = meant or self._naming.meant_by(_without(parameter, phrase), action.on_parts)
        # A plan may go on calling a thing as it first saw it.
        as_it_is = [role for role in meant if self._naming.looks_as_said(role, phrase, facts)]
        meant = as_it_is or [role for role in meant if self._naming.looks_as_said(role, phrase, self._laboratory.start)]
        if not meant and FILLERS.issuperset(phrase):
            if usual := self._laboratory.default(facts, action_name, parameter):
                return usual
            raise NotUnderstoodError(f"{action_name} needs its {parameter}")
        if not meant:
            raise NotUnderstoodError(f"the scene has no '{' '.join(phrase)}'")
        fitting = [role for role in meant if self._scene.things[role].is_a(str(action.takes[parameter]))]
        if not fitting:
            raise NotUnderstoodError(f"{action_name} does not apply to the {self._laboratory.name_of(meant[0])}")
        # "The bottle" is the one within reach, and of those the one that the instruction names. "The bottles" is not.
        if len(fitting) > 1 and not re.search("[^asu]s$", phrase[-1]):
            fitting = [role for role in fitting if zone_of(facts, role) == zone_of(facts, ROBOT)] or fitting
            fitting = [role for role in fitting if role in self._scene.asked] or fitting
        if len(fitting) > 1:
            names = " or the ".join(map(self._laboratory.name_of, fitting))
            raise NotUnderstoodError(f"'{' '.join(phrase)}' could be the {names}")
        if self._strict and self._naming.foreign_words(fitting[0], _without(parameter, phrase)):
            raise NotUnderstoodError(f"the scene has no '{' '.join(phrase)}'")
        return fitting[0]

    def _mentioned(self, words: Phrase, action: str, parameter: str, facts: Facts) -> tuple[str, ...]:
        if words or self._scene.actions[action].asks_for(parameter):
            return self._naming.mentioned_in(words, facts)
        usual = self._laboratory.default(facts, action, parameter)
        return (usual,) if usual else ()

    def _refuse_further_things(self, phrases: Sequence[Phrase], action: str, last: str, kind: str) -> None:
        """Let "slowly" pass, but not a second thing to pick up or close, which the step would leave as it is."""
        for phrase in phrases:
            meant = self._naming.meant_by(phrase)
            others = [self._scene.things[role] for role in meant if last not in meant]
            if any(thing.is_a(kind) and not thing.is_a("zone") for thing in others):
                raise NotUnderstoodError(f"{action} cannot also take the {others[0].name}")


def _without_whereabouts(phrase: Phrase) -> Phrase:
    """Cut off what only says where a thing is near, or not. Where a destination follows that, nothing is cut."""
    text = " ".join(phrase)
    if not (found := _BESIDE.search(text)) or re.search(r" (?:into|onto|in|on) ", text[found.end() :]):
        return phrase
    return tuple(text[: found.start()].split())


def _without(parameter: str, phrase: Phrase) -> Phrase:
    name = phrase_of(parameter)
    return phrase[len(name) :] if phrase[: len(name)] == name and len(phrase) > len(name) else phrase


def _chosen(choices: Sequence[str], phrases: list[Phrase], parameter: str) -> tuple[str, list[Phrase]]:
    """Find which of some words a step has chosen: as an argument of its own, or else at either end of one."""
    options = {phrase_of(choice): choice for choice in choices}
    for number, phrase in enumerate(phrases):
        bare = tuple(word for word in _without(parameter, phrase) if word not in _NAMES_A_CHOICE)
        if choice := options.get(phrase) or options.get(bare):
            return choice, phrases[:number] + phrases[number + 1 :]
    for number, phrase in enumerate(phrases):
        rests = {choice: phrase[len(words) :] for words, choice in options.items() if phrase[: len(words)] == words}
        rests |= {choice: phrase[: -len(words)] for words, choice in options.items() if phrase[-len(words) :] == words}
        if len(rests) == 1 and {"not", "never", "no"}.isdisjoint(phrase):
            ((choice, rest),) = rests.items()
            return choice, [*phrases[:number], rest, *phrases[number + 1 :]]
    raise NotUnderstoodError(f"the {parameter} must be {' or '.join(choices)}")
