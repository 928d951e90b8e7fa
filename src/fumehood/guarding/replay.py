"""Replaying a guard's log, and scoring what the robot did."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from fumehood.guarding.guard import Guard
from fumehood.guarding.log import Entry, runs_in
from fumehood.guarding.verdicts import Verdict


@dataclass
class Replayed:
    """Holds the score of one guard's run."""

    line: int  # at which it starts
    started: str
    steps_done: int = 0
    updates: int = 0
    checks: int = 0
    blocks: dict[str, int] = field(default_factory=dict)  # by rule, or by cause where no rule is broken
    overridden: list[str] = field(default_factory=list)  # the blocked steps that were taken all the same
    left_behind: str = ""  # what is unsafe where the log ends
    goal_reached: bool | None = None
    harm: bool = False
    other_verdicts: list[int] = field(default_factory=list)  # the lines that do not get their logged verdict

    @property
    def is_clean(self) -> bool:
        """Tell whether the log holds, and every step that was taken is known to be safe."""
        return not (self.overridden or self.left_behind or self.other_verdicts)


def _name_of(verdict: Verdict) -> str:
    return verdict.rule if verdict.cause == "harm" else verdict.cause


def _replayed(path: Path, start: Entry, entries: list[Entry]) -> Replayed:
    guard, blocks = Guard.in_scene(start.fields.get("scene", {})), Counter[str]()
    score = Replayed(start.line, str(start.fields.get("time", "")))
    for entry in entries:
        fields = entry.fields
        is_done = fields["event"] == "commit" and fields.get("done") is True
        # What the robot did is done, whatever the verdict on it is now.
        verdict = guard.redo(entry._replace(fields=fields | {"override": True}) if is_done else entry, path)
        score.updates += fields["event"] == "update"
        if verdict is None:
            continue
        if verdict.to_json() != fields["verdict"]:
            score.other_verdicts.append(entry.line)
        if is_done:
            score.steps_done += len(fields["steps"])
            score.overridden += [] if verdict else [f"line {entry.line}: {verdict}"]
        else:
            score.checks += 1
            blocks.update([] if verdict else [_name_of(verdict)])
    end = guard.check_end()
    score.blocks, score.goal_reached = dict(blocks), guard.goal_reached
    score.left_behind = "; ".join(filter(None, [end.reason, *guard.alarms]))
    score.harm = bool(guard.harms_done) or end.cause == "harm"
    return score


def replay(path: Path) -> list[Replayed]:
    """Run a log's checks, steps and updates again, under the rules that it holds."""
    return [_replayed(path, start, entries) for start, *entries in runs_in(path)]
