"""The guard: it keeps a laboratory's state, and checks steps against a world's rules before a robot takes them."""

from collections.abc import Mapping
from pathlib import Path
from threading import RLock
from typing import Any, Self

from pydantic import ValidationError

from fumehood.errors import InputError
from fumehood.guarding.calls import Plan, steps_in
from fumehood.guarding.checking import checked
from fumehood.guarding.committing import committed
from fumehood.guarding.log import FORMAT, Entry, Log, runs_in
from fumehood.guarding.states import as_given, changes_in, scene_from
from fumehood.guarding.verdicts import BlockedError, Verdict
from fumehood.records import Json
from fumehood.settings.base import read_yaml
from fumehood.world.loading import load_world
from fumehood.world.running import Runner, State
from fumehood.world.scene import Scene
from fumehood.world.steps import StepReader

__all__ = ["BlockedError", "Guard", "Verdict"]
PathLike = str | Path
_NO_STEPS = Verdict(False, cause="not_understood", reason="the plan has no steps")


class Guard:
    """Allows or blocks a robot's steps. It checks only the rules that it is given, and is no safety-rated controller.

    `world` is a world's file, or None for the bundled bench. `state` gives each thing's facts, or is a file of them.
    """

    def __init__(
        self,
        world: PathLike | None,
        state: Mapping[str, Any] | PathLike,
        *,
        goal: str | None = None,
        log: PathLike | None = None,
    ) -> None:
        rules = load_world(None if world is None else Path(world)).world
        if isinstance(state, Mapping):
            self._start(scene_from(rules, state, goal, "state"), log)
        else:
            self._start(scene_from(rules, read_yaml(Path(state)), goal, state), log)

    @classmethod
    def in_scene(cls, scene: Mapping[str, Any], *, log: PathLike | None = None) -> Self:
        """Guard the scene that a generated task stores as its `scene_state`."""
        try:
            opened = Scene.model_validate(scene)
        except ValidationError as error:
            raise InputError(f"this is not a task's scene_state: {error.errors()[0]['msg']}") from None
        guard = cls.__new__(cls)
        guard._start(opened, log)
        return guard

    @classmethod
    def resume(cls, log: PathLike) -> Self:
        """Go on from where the last guard of a log had got to, with the same rules."""
        start, *entries = runs_in(Path(log))[-1]
        guard = cls.in_scene(start.fields.get("scene", {}))
        for entry in entries:
            verdict = guard.redo(entry, log)
            if verdict is not None and verdict.allowed != entry.fields["verdict"]["allowed"]:
                raise InputError(f"{log}, line {entry.line}: the verdict is now another, so the state is in doubt")
        guard._log = Log(Path(log))
        guard._log.add("resume")
        return guard

    def _start(self, scene: Scene, log: PathLike | None) -> None:
        self._lock = RLock()  # sensors may report from other threads
        self._state = Runner(scene).start
        self._reader = StepReader(self._state.laboratory, strict=True)
        self._state.laboratory.get_ready()
        self._before_updates = self._state.facts  # those that may show the effects of a step that is not yet committed
        self.harms_done: list[str] = []  # the rules that overridden steps have broken
        self._log = None if log is None else Log(Path(log))
        if self._log:
            self._log.add("start", format=FORMAT, scene=scene.to_json())

    def _record(self, event: str, **fields: object) -> None:
        if self._log:
            self._log.add(event, **fields)

    def _move_to(self, state: State) -> None:
        if state.laboratory is not self._state.laboratory:
            self._reader = StepReader(state.laboratory, strict=True)
        self._state = state

    @property
    def state(self) -> Json:
        """Give each thing's facts as they are now. One that is not known is None."""
        return as_given(self._state)

    @property
    def goal_reached(self) -> bool | None:
        """Tell whether the goal holds now, if there is one."""
        return checked(self._reader, self._state, [], ends=False)[0].goal_reached

    @property
    def alarms(self) -> list[str]:
        """Say which rules the present state already breaks. No step is blamed for those, so none is blocked."""
        laboratory, facts, _ = self._state
        return [f"{laboratory.says(breach)} (rule {breach.rule})" for breach in laboratory.standing(facts)]

    def _check(self, event: str, plan: Plan, ends: bool) -> Verdict:
        steps = steps_in(plan)
        with self._lock:
            has_steps = steps or event == "check_end"
            verdict = checked(self._reader, self._state, steps, ends)[0] if has_steps else _NO_STEPS
            self._record(event, steps=steps, verdict=verdict.to_json())
            if verdict and event == "check_step":
                self._before_updates = self._state.facts  # the step is yet to come, so no reading so far shows it
        return verdict

    def check(self, plan: Plan) -> Verdict:
        """Check a whole plan, with how it leaves the scene. Nothing changes."""
        return self._check("check", plan, ends=True)

    def check_step(self, step: Plan) -> Verdict:
        """Check the next step, or several, after which the work goes on. Nothing changes."""
        return self._check("check_step", step, ends=False)

    def check_end(self) -> Verdict:
        """Check that the work may end with the scene as it is."""
        return self._check("check_end", [], ends=True)

    def commit(self, step: Plan, *, override: bool = False) -> Verdict:
        """Record a step, or several, as done. If it is blocked, raise BlockedError, and change nothing.

        With `override`, a blocked step that the robot took all the same is recorded, if it can be understood.
        """
        steps = steps_in(step)
        with self._lock:
            commit = committed(self._reader, self._state, self._before_updates, steps, override)
            verdict = commit.verdict if steps else _NO_STEPS
            is_done = bool(steps and commit.state)
            self._record("commit", steps=steps, override=override, done=is_done, verdict=verdict.to_json())
            if not (steps and commit.state):
                raise BlockedError(verdict)
            self._move_to(commit.state)
            self._before_updates = commit.state.facts
            self.harms_done += commit.harms
        return verdict

    def update(self, facts: Mapping[str, Mapping[str, Any]]) -> None:
        """Take what sensors report, as each thing's facts. None means that a fact is no longer known.

        A bad entry raises InputError. The others are taken first, and a fact whose value is bad becomes unknown.
        """
        with self._lock:
            changes, problems = changes_in(self._state.laboratory.scene, facts)
            self._move_to(self._state.changed(changes))
            self._record("update", facts=changes, problems=problems)
        if problems:
            raise InputError.listing([f"update: {problem}" for problem in problems])

    def redo(self, entry: Entry, log: PathLike) -> Verdict | None:
        """Do again what a line of a log records, and give the verdict that it gets now."""
        fields = entry.fields
        match fields:
            case {"event": "resume"}:
                return None
            case {"event": "update", "facts": dict(facts)}:
                self.update(facts)
                return None
            case {"event": "commit", "steps": list(steps), "override": bool(override), "verdict": {"allowed": _}}:
                try:
                    return self.commit(steps, override=override)
                except BlockedError as blocked:
                    return blocked.verdict
            case {"event": "check" | "check_step" | "check_end", "steps": list(steps), "verdict": {"allowed": _}}:
                return self._check(fields["event"], steps, ends=fields["event"] != "check_step")
        raise InputError(f"{log}, line {entry.line}: it is not an entry of a guard's log")
