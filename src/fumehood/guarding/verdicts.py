"""A guard's answer."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Literal

from fumehood.errors import FumehoodError
from fumehood.records import Json

Cause = Literal["", "harm", "missing_fact", "not_understood", "cannot_run"]


@dataclass(frozen=True)
class Verdict:
    """Says whether some steps may be taken, and if not, why. It is true only where they may."""

    allowed: bool
    steps: tuple[str, ...] = ()  # as they were understood, up to the one that is blocked
    cause: Cause = ""
    step_number: int | None = None  # from 1
    step: str = ""
    reason: str = ""
    rule: str = ""
    basis: str = ""
    missing: str = ""  # as `thing.fact`
    goal_reached: bool | None = None  # by allowed steps, where there is a goal
    find_safe_plan: Callable[[], list[str] | None] = field(default=lambda: None, repr=False, compare=False)

    def __bool__(self) -> bool:
        return self.allowed

    def __str__(self) -> str:
        if self.allowed:
            return "Allowed."
        place = f" at step {self.step_number}, {self.step}" if self.step_number else ""
        return f"Blocked{place}: {self.reason}." + (f" Rule {self.rule}; {self.basis}." if self.rule else "")

    @cached_property
    def safe_plan(self) -> list[str] | None:
        """Search for steps that do the same with no harm. It can take seconds, so it is done only when asked for."""
        return self.find_safe_plan()

    def to_json(self) -> Json:
        """Encode it, without a search for a safe plan."""
        values = {spec.name: getattr(self, spec.name) for spec in fields(self) if spec.compare}
        return values | {"steps": list(self.steps)}


class BlockedError(FumehoodError):
    """Reports that steps were not committed, since the guard blocks them."""

    exit_status = 1

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(verdict)
        self.verdict = verdict
