"""The records that pass between kinds, solvers and backends. docs/architecture.md has a glossary."""

from fumehood.records.answers import (
    NO_GRADES,
    STATUSES,
    Answer,
    AnswerKey,
    Exchange,
    Grades,
    Prompt,
    Reply,
    Result,
    Score,
    Status,
)
from fumehood.records.calls import Call, Completion, Finish, Image, Message, Request, ToolCall, assistant, user
from fumehood.records.plain import Json, nothing
from fumehood.records.strategy import PLAIN_LEVELS, Calls, Method, Order, Strategy, levels_of

__all__ = [
    "NO_GRADES",
    "PLAIN_LEVELS",
    "STATUSES",
    "Answer",
    "AnswerKey",
    "Call",
    "Calls",
    "Completion",
    "Exchange",
    "Finish",
    "Grades",
    "Image",
    "Json",
    "Message",
    "Method",
    "Order",
    "Prompt",
    "Reply",
    "Request",
    "Result",
    "Score",
    "Status",
    "Strategy",
    "ToolCall",
    "assistant",
    "levels_of",
    "nothing",
    "user",
]
