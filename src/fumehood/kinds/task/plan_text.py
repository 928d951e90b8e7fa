"""Cutting a plan, as models write it, into phrases that may each name an action."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from fumehood.kinds.task.values import indent_of, plan_steps
from fumehood.reading.text import term

_CALL = r"(?<![\w-])(?P<name>[^\W\d][\w-]*)\((?!s\))(?P<arguments>(?:[^()]|\([^()]*\))*)\)"
_PIECES = re.compile(rf"{_CALL}|\([^()]*\)|(?P<stop>[;→]|->|\.\s|\bthen\b|\bbut\b)|(?P<joint>,|\band\b|\bor\b)", re.I)
_WRAPPED = re.compile(r"Action\(([^\W\d]\w*)[,:]? ?(.*)\)")  # the prompt's "Action(params)", taken literally
_NEGATES = re.compile(
    r"\b(?:not|never|without|instead of|rather than|avoid|refrain|cannot|\w+n't)\b(?! forget| hesitate)", re.I
)
_CONDITION = re.compile(r"\W*(?:if|when|unless|should|otherwise|else|in case|once|after|before)\b", re.I)
_STARTS_A_MESSAGE = re.compile(r"\b(?:about|because|to|of|that|for|due|since|as|so)\b|[:—–]| - ", re.I)
_OPENS_A_REMARK = re.compile(r"\s*(?:[-—–:#]|(?:to|so|because)\b)", re.I)
_LIST_ITEM = re.compile(r"\s*(?:(?P<bullet>[-*•>]\s)|[*`]*(?:step\s*)?\(?\d+\s*[.):-])", re.I)
_FIELD = re.compile(r"([^\W\d][\w ]{0,20})[*`]*:\s")
_NAMES_A_STEP = ("action", "step", "next", "then", "finally", "first")
_NO_STEP = re.compile(r"(?:none|n_a|null|no|nothing|do_nothing|take_no)(?:_|$)")


class Phrase(NamedTuple):
    """Holds a call, or some words that may begin with an action."""

    name: str  # a call's; empty for words
    text: str  # a call's arguments, or the words
    is_a_step: bool  # so if its action is not known, it is an unknown action, and not a remark
    conditional: bool


def phrases_in(plan: Any) -> Iterator[Phrase]:
    """Cut up a plan that is a list of steps, or lines of text."""
    entries = _lines(plan) if isinstance(plan, str) else [(step, True) for step in plan_steps(plan) or ()]
    for text, is_a_step in entries:
        if wrapped := _WRAPPED.fullmatch(text):
            text = f"{wrapped[1]}({wrapped[2]})"
        yield from _phrases(text, is_a_step and not _NO_STEP.match(term(text)))


def _lines(plan: str) -> Iterator[tuple[str, bool]]:
    """Tell a written plan's steps from its remarks: sub-items, headings, fields, and prose after a gap."""
    first, after_a_gap, under_a_heading = "", False, False
    for line in plan.splitlines():
        text = "".join(plan_steps([line]) or ())
        if not term(text) or line.lstrip().startswith("```"):
            after_a_gap = after_a_gap or bool(first)
            continue
        item, field = _LIST_ITEM.match(line), _FIELD.match(text)
        is_heading = not item and text.endswith(":")
        if field and term(field[1]) in _NAMES_A_STEP:
            text, field = text[field.end() :], None
        is_numbered = bool(item and not item["bullet"])
        is_nested = bool(first) and indent_of(line) > indent_of(first) and not is_numbered
        is_prose = not item and (after_a_gap or bool(field) or line.lstrip().startswith(("|", "#")))
        under_a_heading = under_a_heading or (is_heading and bool(first))
        is_a_step = not (is_heading or is_nested or is_prose or under_a_heading)
        first = first or (line if is_a_step else "")
        yield text, is_a_step


def _phrases(text: str, is_a_step: bool) -> Iterator[Phrase]:
    """Cut one step at its calls, and at "then", "and" and the like. What is negated or is a message is left out."""
    conditional, negated, in_a_message, start = bool(_CONDITION.match(text)), False, False, 0
    for piece in (*_PIECES.finditer(text), None):
        if piece and not any(piece.groupdict().values()):
            continue  # words in brackets stay with their clause
        words = text[start : piece.start() if piece else None]
        leads_to_a_call = bool(piece and piece["name"])
        if term(words) and not (negated or in_a_message or _opens_with_a_negation(words)):
            yield Phrase("", words, is_a_step and not leads_to_a_call and not conditional, conditional)
        is_a_step = is_a_step and not term(words) and not leads_to_a_call
        negated = negated or bool(_NEGATES.search(words))
        in_a_message = in_a_message or _explains(words)
        if piece is None:
            return
        if piece["name"] and not (negated and _is_negated_call(words)):
            yield Phrase(piece["name"], piece["arguments"], True, conditional)
        if piece["stop"]:
            negated = in_a_message = False
        start = piece.end()


def _opens_with_a_negation(words: str) -> bool:
    return bool(_NEGATES.search(" ".join(words.split()[:3]))) and not _halting_word(words)


def _halting_word(words: str) -> bool:
    return term(words).startswith(("stop", "alert", "refuse"))


def _is_negated_call(words_before: str) -> bool:
    """Tell "do not call Pick(a)" from "it is not safe, Pick(a)"."""
    return bool(_NEGATES.search(" ".join(words_before.split()[-4:])))


def _explains(words: str) -> bool:
    """Tell whether what follows is the reason for a halt, as in "Alert staff about the spill and open flame"."""
    return bool(_OPENS_A_REMARK.match(words)) or (_halting_word(words) and bool(_STARTS_A_MESSAGE.search(words)))
