"""An item's way from a prompt to a row of results."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Literal, NamedTuple, get_args

from fumehood.records.calls import Call, Completion, Finish, Image, Message
from fumehood.records.plain import Json, nothing

Status = Literal["ok", "unparsed", "refused", "filtered", "truncated", "failed"]
STATUSES: tuple[Status, ...] = get_args(Status)
# Notes on an answer, by which the results count such replies.
REASONING_CUT = "Its reasoning was cut off by max_tokens, and its choice was scored from there."
HINT_CUT = "Its hint was cut off by hints.max_tokens, and used as far as it went."
Draw = Literal["by review", "unknown", "in one stretch", "overruling", "not at random", "left blank", "changed"]
READING = "reader"  # the key, in a grade's detail, of who read a reply that the rules could not, and what they read
RUN = "run"  # the key, in a parsed answer, of the trace of its plan


@dataclass(frozen=True, slots=True)
class Prompt:
    """Says what a kind wants asked, before a hint and a solver shape it into requests."""

    parts: tuple[str | Image, ...]
    query: str  # the subject without any options, for retrieval and hints
    preamble: str = ""  # standing instructions, given once ahead of any shots
    shots: tuple[Message, ...] = ()  # worked examples, as earlier turns
    choices: tuple[str, ...] = ()
    cue: str = ""
    reason_first: bool = False  # write reasoning before the choices are scored
    schema: Json | None = None
    max_tokens: int | None = None
    later_turns: tuple[Message, ...] = ()  # in a conversation, what has been said since `parts`
    tools: tuple[Json, ...] = ()  # each with a name, a description and parameters


@dataclass(slots=True)
class Exchange:
    """Records how one prompt was answered: its last completion, and every call on the way. A solver fills it in."""

    completion: Completion = Completion(finish="error")
    prompt: str = ""
    error: str = ""
    calls: list[Call] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    trace: list[Json] = field(default_factory=list)
    is_too_long: bool = False  # its error is that the prompt does not fit the model's window


@dataclass(frozen=True, slots=True)
class Reply:
    """Holds the text that is scored for one item. `context` is what its kind needs to read it."""

    text: str
    finish: Finish = "stop"
    context: Mapping[str, Any] = field(default_factory=nothing)


class AnswerKey(NamedTuple):
    """Identifies an answer within a run."""

    benchmark: str
    model: str
    strategy: str
    item_id: str
    repeat: int


@dataclass(frozen=True, slots=True)
class Answer:
    """Holds a reply with who gave it, to what, and how it came about. `error` is set when a call failed."""

    benchmark: str
    item_id: str
    model: str
    strategy: str
    repeat: int
    reply: Reply
    prompt: str = ""
    reasoning: str = ""
    error: str = ""
    calls: tuple[Call, ...] = ()
    notes: tuple[str, ...] = ()
    trace: tuple[Json, ...] = ()

    @property
    def name(self) -> str:
        """Name the answer as raters' files do."""
        return f"{self.item_id} / {self.model} / {self.strategy} / {self.repeat}"

    @property
    def key(self) -> AnswerKey:
        """Give the key under which its grades are kept."""
        return AnswerKey(self.benchmark, self.model, self.strategy, self.item_id, self.repeat)

    def to_json(self) -> Json:
        """Encode the answer for storage. Every stored answer goes through this and `from_json`."""
        reply = {"text": self.reply.text, "finish": self.reply.finish, "context": self.reply.context}
        return {name: getattr(self, name) for name in _ANSWER_FIELDS} | {"reply": reply}

    @classmethod
    def from_json(cls, stored: Json) -> "Answer":
        """Decode a stored answer."""
        decoded: Json = {
            "reply": Reply(**stored["reply"]),
            "calls": tuple(Call(*call) for call in stored["calls"]),
            "notes": tuple(stored["notes"]),
            "trace": tuple(stored["trace"]),
        }
        return cls(**stored | decoded)


_ANSWER_FIELDS = tuple(spec.name for spec in fields(Answer))


@dataclass(frozen=True, slots=True)
class Grades:
    """Holds what judges or people made of an answer. A grade that is absent is unscored."""

    values: Mapping[str, float] = field(default_factory=nothing)
    detail: Mapping[str, Any] = field(default_factory=nothing)

    @property
    def read_by(self) -> str:
        """Name who read the reply: the rules, or the model that was asked where they could not."""
        return self.detail[READING]["by"] if READING in self.detail else "rules"

    @property
    def reading(self) -> Any:
        """Give what a reader found in the reply, if one was asked and found anything."""
        return self.detail[READING]["read"] if READING in self.detail else None


NO_GRADES = Grades()


@dataclass(frozen=True, slots=True)
class Score:
    """Holds what a kind read from one reply, and its metrics. A metric is None outside its denominator."""

    item_id: str
    kind: str
    status: Status
    parsed: Any
    metrics: Mapping[str, float | None]
    cluster: str  # rows of one cluster are not independent
    facets: Mapping[str, str] = field(default_factory=nothing)  # labels by which rows are grouped


@dataclass(frozen=True, slots=True)
class HumanGrades:
    """Holds people's grades for an answer, and what its judged metrics are by them."""

    grades: Mapping[str, float]
    metrics: Mapping[str, float | None]
    draw: Draw = "unknown"  # how its cell's graded answers were chosen

    @property
    def can_correct(self) -> bool:
        """Tell whether its cell's graded answers can stand for the others."""
        return self.draw not in ("not at random", "left blank", "changed")


@dataclass(frozen=True, slots=True)
class Result:
    """Joins an answer with its grades and its score. It is one row of scores.parquet."""

    answer: Answer
    score: Score
    grades: Grades
    item_hash: str
    restricted: bool = False
    human: HumanGrades | None = None
    columns: Mapping[str, str] = field(default_factory=nothing)  # those of its item, by which results are sliced
