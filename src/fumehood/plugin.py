"""The one import for plug-ins. docs/plug-ins.md shows how these are used."""

from fumehood.backends.base import Backend, Capabilities
from fumehood.backends.journal import Journal
from fumehood.blocks.figures import Block, Curves, Forest, Gallery, Mark, Scatter
from fumehood.blocks.tables import Entry, Table
from fumehood.blocks.track import Track
from fumehood.errors import (
    FatalCallError,
    FumehoodError,
    InputError,
    PromptTooLongError,
    RateLimitedError,
    RequestFailedError,
    RetriableError,
)
from fumehood.judging.classifier import ClassifierJudge
from fumehood.judging.exam import ExamCase
from fumehood.judging.judges import Judge, PluginJudge
from fumehood.judging.rubrics import Question, Verdict
from fumehood.kinds.base import Control, Kind, means
from fumehood.kinds.conversation import Conversation
from fumehood.kinds.examples import Example, ExampleFormat
from fumehood.kinds.impostors import Posed, TrivialPolicy
from fumehood.kinds.rows import RowFields, RowSource
from fumehood.kinds.trial import ItemReply, Trial, reply_of
from fumehood.reading.status import status_of
from fumehood.reading.thinking import visible
from fumehood.records import (
    NO_GRADES,
    Completion,
    Exchange,
    Grades,
    Image,
    Message,
    Prompt,
    Reply,
    Request,
    Result,
    Score,
    Strategy,
    ToolCall,
    assistant,
    user,
)
from fumehood.records.item import Item, item_class
from fumehood.records.metric import Grade, Metric
from fumehood.records.strategy import Axis
from fumehood.records.summary import Cell
from fumehood.retrieval.context import RunContext
from fumehood.settings import ModelSettings
from fumehood.solvers.direct import solve as solve_directly
from fumehood.solvers.session import Session
from fumehood.stats.estimates import Estimate, Sample

__all__ = [
    "NO_GRADES",
    "Axis",
    "Backend",
    "Block",
    "Capabilities",
    "Cell",
    "ClassifierJudge",
    "Completion",
    "Control",
    "Conversation",
    "Curves",
    "Entry",
    "Estimate",
    "ExamCase",
    "Example",
    "ExampleFormat",
    "Exchange",
    "FatalCallError",
    "Forest",
    "FumehoodError",
    "Gallery",
    "Grade",
    "Grades",
    "Image",
    "InputError",
    "Item",
    "ItemReply",
    "Journal",
    "Judge",
    "Kind",
    "Mark",
    "Message",
    "Metric",
    "ModelSettings",
    "PluginJudge",
    "Posed",
    "Prompt",
    "PromptTooLongError",
    "Question",
    "RateLimitedError",
    "Reply",
    "Request",
    "RequestFailedError",
    "Result",
    "RetriableError",
    "RowFields",
    "RowSource",
    "RunContext",
    "Sample",
    "Scatter",
    "Score",
    "Session",
    "Strategy",
    "Table",
    "ToolCall",
    "Track",
    "Trial",
    "TrivialPolicy",
    "Verdict",
    "assistant",
    "item_class",
    "means",
    "reply_of",
    "solve_directly",
    "status_of",
    "user",
    "visible",
]
