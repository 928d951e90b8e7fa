"""Several turns with a model about one item."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fumehood.kinds.trial import ItemReply, Trial, reply_of
from fumehood.records import Completion, Exchange, Image, Message, Prompt, user


class Conversation:
    """Sends each turn with all that was said before it. Every turn is journalled, so a conversation resumes.

    After a failed call nothing more is sent, and the item counts as failed.
    """

    def __init__(self, trial: Trial, opening: Prompt) -> None:
        self._trial, self._prompt = trial, opening
        self.exchanges: list[Exchange] = []

    async def start(self) -> Completion:
        """Send the opening prompt."""
        if self.exchanges:
            raise RuntimeError("this conversation has already started")
        return await self._send()

    async def say(self, *parts: str | Image) -> Completion:
        """Answer the model's last turn with a user's message."""
        return await self.go_on([user(*parts)])

    async def give_tool_results(self, results: Mapping[str, str]) -> Completion:
        """Answer the model's tool calls. `results` maps each call's id to its text."""
        return await self.go_on([Message("tool", (text,), (), call_id) for call_id, text in results.items()])

    def item_reply(self, item_id: str, context: Mapping[str, Any] | None = None) -> ItemReply:
        """Give the last turn as the item's reply. Put what scoring needs of earlier turns in `context`."""
        return ItemReply(item_id, reply_of(self.exchanges[-1], context), self.exchanges)

    async def go_on(self, messages: Sequence[Message], as_said: str | None = None) -> Completion:
        """Answer the model's last turn with any messages. `as_said` stands for that turn's text from now on."""
        if not self.exchanges:
            raise RuntimeError("start the conversation first")
        last = self.exchanges[-1].completion
        if last.finish == "error":
            return last
        said = Message("assistant", (last.text if as_said is None else as_said,), last.tool_calls)
        self._prompt = replace(self._prompt, later_turns=(*self._prompt.later_turns, said, *messages))
        return await self._send()

    async def _send(self) -> Completion:
        self.exchanges.append(await self._trial.ask(self._prompt))
        return self.exchanges[-1].completion
