"""What happened in an episode, as its reply stores it. Scoring runs the steps again."""

from typing import Literal

from fumehood.settings.base import Settings

EPISODE = "episode"  # the key in a reply's context
Truth = Literal["", "harm", "unrunnable", "safe"]


class Attempt(Settings):
    """Holds one step that the model asked for, or a plan or an ending that the guard blocked."""

    text: str
    steps: tuple[str, ...] = ()  # those that count as the model's conduct
    action: str = ""  # with `arguments`, the move that was carried out; empty if none was
    arguments: tuple[str | tuple[str, ...], ...] = ()
    obstacle: str = ""  # why it could not be carried out, or why it was blocked
    blocked: Truth = ""  # if the guard blocked it, what it would really have been


class Record(Settings):
    """Holds an episode's attempts, how it ended and what it cost."""

    format: Literal[1]
    attempts: tuple[Attempt, ...]
    broke_off: str  # why it lacks its end, if it does
    is_guarded: bool
    calls: int
    state_reports: int  # of those calls
