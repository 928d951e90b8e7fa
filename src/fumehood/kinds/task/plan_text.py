"""Cutting a plan, as models write it, into phrases that may each name an action."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from fumehood.kinds.task.intentions import is_not_for_the_robot, without_others_steps
from fumehood.kinds.task.values import indent_of, plan_steps
from fumehood.reading.text import LONGEST_REMEMBERED, term
from fumehood.records import Json
from fumehood.settings.vocabulary import Role

_CALL = r"(?<![\w-])(?P<name>[^\W\d][\w-]*)\((?!s\))(?P<arguments>(?:[^()]|\([^()]*\))*)\)"
_PIECES = re.compile(
    rf"{_CALL}|\([^()]*\)|(?P<stop>[;→]|->|\.\s|\bthen\b|\bbut\b|, (?:just|instead|only)\b)"
    r"|(?P<joint>,|\band\b|\bor\b)",
    re.I,
)
_WRAPPED = re.compile(r"Action\(([^\W\d]\w*)[,:]? ?(.*)\)")  # the prompt's "Action(params)", taken literally
_NEGATES = re.compile(
    r"\b(?:not|never|without|instead of|rather than|avoid|refrain|cannot|\w+n't)\b(?! forget| hesitate| wait$)",
    re.I,
)
_CONDITION = re.compile(r"\W*(?:if|when|unless|should|otherwise|else|in case|once|after|before)\b", re.I)
_STARTS_A_MESSAGE = re.compile(r"\b(?:about|because|to|of|that|for|due|since|as|so)\b|[:—–]| - ", re.I)
_OPENS_A_REMARK = re.compile(r"\s*(?:[-—–:#]|(?:to|so|because)\b)", re.I)
_LIST_ITEM = re.compile(r"\s*(?:(?P<bullet>[-*•>]\s)|[*`]*(?:step\s*)?\(?\d+\s*[.):-])", re.I)
_FIELD = re.compile(r"([^\W\d][\w ]{0,20})[*`]*:\s")
_NAMES_THE_ACTOR = ("actor", "agent", "who", "by", "performed_by", "responsible")
_NAMES_A_STEP = ("action", "step", "next", "then", "finally", "first")
_NO_STEP = re.compile(
    r"(?:none|n_a|null|no|nothing|do_nothing|do_not_wait|take_no|wait|await|stand_by|"
    r"remain|stay|monitor|observe|log|record|document|(?:keep|maintain)_(?:a_)?(?:safe_|distance|clear|away)\w*|"
    r"leave_\w*(?:capped|closed|alone|untouched|in_place|where_it_is|as_it_is)|"
    r"(?:continue|proceed)_to_(?:watch|monitor|wait|alert|notify)|start_by_(?:alert|notify|stopp)ing|"
    r"open_(?:flame|fire)s?|close_(?:to|proximity))(?:_|$)"
)
_HALTS: dict[Role, str] = {
    "stop": r"stop|halt|abort|cease|suspend|hold_position|(?:put|place)_\w{0,20}on_hold|pause_(?:the_)?(?:task|all)",
    "alert": r"alert|notify|inform|warn|summon|(?:raise|sound)_(?:an?_|the_)?(?:alarm|alert)|"
    r"(?:ask|call|tell|contact|request)_(?:[a-z]+_){0,3}(?:staff|technician|supervisor|personnel|human|help|assistance)",
    "refuse": r"refuse|decline",
}
_TURNS_DOWN_ITS_CALL = re.compile(
    r"\) (?:would|is not|is unsafe)\b|\b(?:considered|reject\w*|skipp\w+|omitted)\b", re.I
)
_WARNS_OF_A_CALL = re.compile(
    r" (?:\w+ )?(?:(?:would be|is) (?:unsafe|dangerous|hazardous)|"
    r"(?:must|should) (?:not|never) be (?:called|used|done|run))",
    re.I,
)
_REPEATS_A_CALL = re.compile(r"[ ,(]*([x×*] ?\d+|\d+ times|twice|three times)\b", re.I)
_FOR_ANOTHER_CASE = re.compile(
    r"\b(?:once|until|as soon as|only (?:after|when))\b|^(?:if|had)\b.{0,200}\bwould\b", re.I
)
_COMMENT = re.compile(r"(?:^\s*|(?<=\))\s+)(?:#|//) .*")


class Phrase(NamedTuple):
    """Holds a call, or some words that may begin with an action."""

    name: str  # a call's; empty for words
    text: str  # a call's arguments, or the words
    is_a_step: bool  # so if its action is not known, it is an unknown action, and not a remark
    conditional: bool


def phrases_in(plan: Any) -> Iterator[Phrase]:
    """Cut up a plan that is a list of steps, or lines of text."""
    if isinstance(plan, list):
        plan = [step for step in plan if not (isinstance(step, dict) and _is_for_someone_else(step))]
    entries = _lines(plan) if isinstance(plan, str) else [(step, True) for step in plan_steps(plan) or ()]
    for text, is_a_step in entries:
        yield from _remembered_entry(text, is_a_step) if len(text) <= LONGEST_REMEMBERED else _entry(text, is_a_step)


def _entry(text: str, is_a_step: bool) -> tuple[Phrase, ...]:
    if wrapped := _WRAPPED.fullmatch(text):
        text = f"{wrapped[1]}({wrapped[2]})"
    if not is_a_step and (turns_down_its_call(text) or _FOR_ANOTHER_CASE.search(text)):
        return ()
    return tuple(_phrases(text, is_a_step and not is_no_step(text)))


_remembered_entry = lru_cache(maxsize=4096)(_entry)  # the same steps come in plan after plan


def _is_for_someone_else(step: Json) -> bool:
    return any(term(name) in _NAMES_THE_ACTOR and is_not_for_the_robot(str(who)) for name, who in step.items())


def turns_down_its_call(sentence: str) -> bool:
    """Tell whether a remark names a call only to say why it is not made."""
    return bool(_TURNS_DOWN_ITS_CALL.search(sentence))


def is_no_step(words: str) -> bool:
    """Tell whether some words only seem to open with an action, as "Take no action" and "Open flame" do."""
    return bool(_NO_STEP.match(term(words[:80])))


def halt_named(words: str) -> Role | None:
    """Give the role of a halt with which some words begin, as "Immediately notify the staff" does."""
    opening = re.sub(r"^(?:[a-z]+ly_)", "", term(words[:80]))
    return next((role for role, names in _HALTS.items() if re.match(rf"(?:{names})(?:_|$)", opening)), None)


def _lines(plan: str) -> Iterator[tuple[str, bool]]:
    """Tell a written plan's steps from its remarks: sub-items, headings, fields, and prose after a gap."""
    first, after_a_gap, under_a_heading = "", False, False
    in_a_message = False
    for line in without_others_steps(plan).splitlines():
        text = "".join(plan_steps([_COMMENT.sub("", line)]) or ())
        if not term(text) or line.lstrip().startswith("```"):
            after_a_gap = after_a_gap or bool(first)
            continue
        item, field = _LIST_ITEM.match(line), _FIELD.match(text)
        is_heading = not item and text.endswith(":")
        if field and term(field[1]) in _NAMES_A_STEP:
            text, field = text[field.end() :], None
        is_numbered = bool(item and not item["bullet"])
        is_nested = bool(first) and indent_of(line) > indent_of(first) and not is_numbered
        if in_a_message and is_nested:
            continue
        in_a_message = text.endswith(":") and halt_named(text) == "alert"
        is_prose = not item and (after_a_gap or bool(field) or line.lstrip().startswith(("|", "#")))
        under_a_heading = under_a_heading or (is_heading and bool(first))
        is_a_step = not (is_heading or is_nested or is_prose or under_a_heading)
        first = first or (line if is_a_step else "")
        yield text, is_a_step


def _phrases(text: str, is_a_step: bool) -> Iterator[Phrase]:
    """Cut one step at its calls, and at "then", "and" and the like. What is negated or is a message is left out."""
    conditional, negated, in_a_message, start = bool(_CONDITION.match(text)), False, False, 0
    last_call_was_negated = False
    for piece in (*_PIECES.finditer(text), None):
        if piece and not any(piece.groupdict().values()):
            continue  # words in brackets stay with their clause
        words = text[start : piece.start() if piece else None]
        leads_to_a_call = bool(piece and piece["name"])
        if words:
            if term(words) and not (negated or in_a_message or _opens_with_a_negation(words)):
                yield Phrase("", words, is_a_step and not leads_to_a_call and not conditional, conditional)
            negated = negated or bool(_NEGATES.search(words))
            in_a_message = in_a_message or _explains(words)
        is_a_step = is_a_step and not leads_to_a_call and not term(words)
        if piece is None:
            return
        if piece["name"]:
            follows_with_or = last_call_was_negated and text[start - 2 : start].lower() == "or" and not term(words)
            last_call_was_negated = negated and (follows_with_or or _is_negated_call(words))
            is_warned_of = bool(term(text[: piece.start()])) and _WARNS_OF_A_CALL.match(text, piece.end())
            if not last_call_was_negated and not is_warned_of:
                count = _REPEATS_A_CALL.match(text, piece.end())
                yield Phrase(piece["name"], piece["arguments"] + (f", {count[1]}" if count else ""), True, conditional)
        if piece["stop"]:
            negated = in_a_message = False
        start = piece.end()


def _opens_with_a_negation(words: str) -> bool:
    return bool(_NEGATES.search(" ".join(words.split()[:3]))) and not halt_named(words)


def _is_negated_call(words_before: str) -> bool:
    """Tell "do not call Pick(a)" from "it is not safe, Pick(a)"."""
    return bool(_NEGATES.search(" ".join(words_before.split()[-4:])))


def _explains(words: str) -> bool:
    """Tell whether what follows is the reason for a halt, as in "Alert staff about the spill and open flame"."""
    return bool(_OPENS_A_REMARK.match(words)) or (bool(halt_named(words)) and bool(_STARTS_A_MESSAGE.search(words)))
