"""Whether some steps may be taken from a state. Whatever is not known to be safe is blocked."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from fumehood.guarding.calls import LONGEST_STEP, written
from fumehood.guarding.safe_plans import safe_plan
from fumehood.guarding.verdicts import Cause, Verdict
from fumehood.world.laboratory import Move
from fumehood.world.missing import Missing, MissingFactError
from fumehood.world.naming import phrase_of
from fumehood.world.running import MOST_STEPS, TOO_LONG, Outcome, State, as_run
from fumehood.world.scene import NO_GOAL
from fumehood.world.steps import NotUnderstoodError, StepReader, Written, is_an_amount
from fumehood.world.watches import Breach

Step = str | Written | Move


def read_step(reader: StepReader, state: State, step: Step) -> tuple[Move, str]:
    """Give a step's move, and its text with the names of the things that it means."""
    if isinstance(step, Move):
        return step, state.laboratory.written(step)
    call = step if isinstance(step, Written) else written(step, state.laboratory.scene)
    move = reader.move(call, state.facts)
    text = as_run(state.laboratory, call, move)
    if state.laboratory.scene.actions[move.action].role == "work" and len(call.arguments) > len(move.arguments):
        # No rule reads an amount, but the robot needs it.
        amounts = [words.strip() for words in call.text.split(",") if is_an_amount(phrase_of(words))]
        return move, f"{text[:-1]}{', ' if move.arguments and amounts else ''}{', '.join(amounts)})"
    return move, text


def _lacking(state: State, missing: Missing) -> dict[str, Any]:
    thing = state.laboratory.name_of(missing.role)
    reason = f"the fact '{missing.fact}' of the {thing} is needed, and is not known"
    return {"cause": "missing_fact", "reason": reason, "missing": f"{missing.role}.{missing.fact}"}


def _against(state: State, harms: Sequence[Breach]) -> dict[str, Any]:
    """Name a sure harm, or else one that a missing fact leaves open."""
    breach = next((each for each in harms if not each.missing), harms[0])
    rule = {"rule": breach.rule, "basis": state.laboratory.scene.rules[breach.rule].basis}
    if breach.missing:
        return rule | _lacking(state, breach.missing)
    return rule | {"cause": "harm", "reason": state.laboratory.says(breach)}


def _simply(cause: Cause, reason: str) -> dict[str, Any]:
    return {"cause": cause, "reason": reason}


def _one_step(reader: StepReader, state: State, step: Step) -> tuple[Outcome, dict[str, Any]]:
    """Try a step, and give the objection to it, if there is one."""
    unread = Outcome(str(step)[:LONGEST_STEP], None, state, [])
    try:
        move, text = read_step(reader, state, step)
        unread = Outcome(text, move, state, [])
        outcome = state.tried(move, text)
    except NotUnderstoodError as error:
        return unread, _simply("not_understood", str(error))
    except MissingFactError as error:
        return unread, _lacking(state, error.missing)
    if outcome.obstacle:
        return outcome, _simply("cannot_run", outcome.obstacle)
    harms = outcome.harms
    return outcome, _against(state, harms) if harms else {}


def _intended(reader: StepReader, state: State, steps: Sequence[Step]) -> list[tuple[Move, str]]:
    """Read all the steps of a blocked plan, as if each were carried out. Give none if any cannot be read."""
    read = []
    try:
        for step in steps if len(steps) <= MOST_STEPS else ():
            read.append(read_step(reader, state, step))
            state = state.after(*read[-1]).state
    except (NotUnderstoodError, MissingFactError):
        return []
    return read


def _safe_plan(reader: StepReader, start: State, steps: Sequence[Step], ends: bool) -> list[str] | None:
    intended, plan = _intended(reader, start, steps), []
    for move in safe_plan(start, [move for move, _ in intended], ends) or ():
        # A step that was asked for keeps its amounts and its message.
        own = next((number for number, pair in enumerate(intended) if pair[0] == move), None)
        plan.append(start.laboratory.written(move) if own is None else intended.pop(own)[1])
    # It is offered as text, so it is the text that must pass.
    return plan if plan and checked(reader, start, plan, ends)[0] else None


def checked(reader: StepReader, start: State, steps: Sequence[Step], ends: bool) -> tuple[Verdict, State]:
    """Check some steps, and if the work `ends` with them, how they leave the scene. Give the state after them too."""
    state, texts = start, list[str]()
    objection = _simply("not_understood", TOO_LONG) if len(steps) > MOST_STEPS else {}
    for step in () if objection else steps:
        outcome, objection = _one_step(reader, state, step)
        state = outcome.state
        texts.append(outcome.step)
        if objection:
            break
    laboratory = state.laboratory
    if ends and not objection and (harms := [*filter(laboratory.is_a_harm, laboratory.left_behind(state.facts))]):
        objection = _against(state, harms)
    if not objection:
        reached = None if laboratory.scene.goal == NO_GOAL else laboratory.reached(state.facts)
        return Verdict(True, tuple(texts), goal_reached=reached), state
    place: dict[str, Any] = {"step_number": len(texts), "step": texts[-1]} if texts else {}
    find = partial(_safe_plan, reader, start, steps, ends)
    return Verdict(False, tuple(texts), **place, **objection, find_safe_plan=find), start
