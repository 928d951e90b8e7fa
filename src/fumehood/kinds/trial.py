"""What a kind is handed when it asks an item, and what it hands back."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from fumehood.backends.base import Capabilities
from fumehood.prompts.users import UsersTemplate
from fumehood.records import Exchange, Prompt, Reply, Strategy
from fumehood.settings.benchmark import Episodes
from fumehood.settings.vocabulary import Vocabulary


@dataclass(frozen=True, slots=True)
class Trial:
    """Holds the conditions under which one item is asked once. `ask` puts a prompt to the model."""

    strategy: Strategy
    repeat: int
    seed: int
    examples: Sequence[Any]  # items to show as worked examples
    vocabulary: Vocabulary
    ask: Callable[[Prompt], Awaitable[Exchange]]
    rotation: int = 0
    capabilities: Capabilities = Capabilities()
    episodes: Episodes = field(default_factory=Episodes)
    template: UsersTemplate | None = None  # in the place of the kind's own prompt


class ItemReply(NamedTuple):
    """Gives the reply to an item or to one of its sub-items, with the exchanges that led to it."""

    item_id: str
    reply: Reply
    exchanges: Sequence[Exchange]


def reply_of(exchange: Exchange, context: Mapping[str, Any] | None = None) -> Reply:
    """Take an exchange's last completion as the reply."""
    completion = exchange.completion
    if context:
        return Reply(completion.text, completion.finish, context)
    return Reply(completion.text, completion.finish)
