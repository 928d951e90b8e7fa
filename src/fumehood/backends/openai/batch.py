"""OpenAI's Batch API: half the price, within a day, and picked up again after a restart."""

import asyncio
import uuid
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace

import openai
import orjson
from openai.types import Batch

from fumehood.backends import chat
from fumehood.backends.batching import Batcher, Outcome
from fumehood.backends.journal import Journal, request_key
from fumehood.backends.openai.direct import OpenAIBackend
from fumehood.errors import FatalCallError, RequestFailedError, RetriableError, UnreachableError
from fumehood.records import Completion, Json, Request

MOST_REQUESTS = 50_000
MOST_BYTES = 190_000_000  # the provider allows 200 MB
_ENDED = ("completed", "failed", "expired", "cancelled")


class BatchBackend:
    """Sends requests in batches, which a restart picks up again.

    Each request gets a ticket in the journal before its batch is created. The batch carries the ticket as metadata,
    so it is found even if the process died before the provider's answer arrived.
    """

    batch_limit = MOST_REQUESTS
    local = False

    def __init__(self, direct: OpenAIBackend, journal: Journal) -> None:
        self.identity = direct.identity
        self._direct, self._journal = direct, journal
        self._batcher = Batcher(self._run)
        self._client = openai.AsyncOpenAI(api_key=direct.key or "none", base_url=direct.url, max_retries=0)

    async def send(self, request: Request) -> Completion:
        """Answer a request as part of the next batch."""
        self._direct.check_key()
        return await self._batcher.send(request)

    async def _run(self, requests: Sequence[Request]) -> AsyncIterator[Outcome]:
        waiting = {request_key(self.identity, request): (n, request) for n, request in enumerate(requests)}
        try:
            batches = await self._submitted({key: request for key, (_, request) in waiting.items()})
            for batch, keys in batches:
                lines = await self._results(batch, keys)
                for key in keys:
                    index, request = waiting[key]
                    yield index, self._outcome(key, request, lines.get(key))
        except openai.APIConnectionError as error:
            raise UnreachableError(f"cannot connect to {self._direct.url}") from error
        except openai.APIStatusError as error:
            detail = chat.without_secrets(error.response.text, self._direct.key)
            chat.outcome_of_error(error.status_code, detail, error.response.headers)
            raise FatalCallError(f"the batch was refused: {detail[:400]}") from error

    async def _submitted(self, requests: dict[str, Request]) -> list[tuple[Batch, list[str]]]:
        by_ticket: dict[str | None, list[str]] = defaultdict(list)
        for key in requests:
            by_ticket[self._journal.get(f"batch:{key}")].append(key)
        fresh = by_ticket.pop(None, [])
        batches = []
        if by_ticket:
            async for batch in self._client.batches.list(limit=100):
                if keys := by_ticket.pop((batch.metadata or {}).get("fumehood", ""), None):
                    batches.append((batch, keys))
                if not by_ticket:
                    break
        fresh += [key for keys in by_ticket.values() for key in keys]  # ticketed, but never created
        for lines in self._files({key: requests[key] for key in fresh}):
            ticket = uuid.uuid4().hex
            self._journal.replace((f"batch:{key}" for key in lines), ticket)
            file = await self._client.files.create(file=("batch.jsonl", b"".join(lines.values())), purpose="batch")
            batch = await self._client.batches.create(
                input_file_id=file.id,
                endpoint="/v1/chat/completions",
                completion_window="24h",
                metadata={"fumehood": ticket},
            )
            batches.append((batch, list(lines)))
        return batches

    def _files(self, requests: dict[str, Request]) -> Iterator[dict[str, bytes]]:
        lines: dict[str, bytes] = {}
        size = 0
        for key, request in requests.items():
            body = self._direct.body(request)[0]
            entry = {"custom_id": key, "method": "POST", "url": "/v1/chat/completions", "body": body}
            line = orjson.dumps(entry, option=orjson.OPT_APPEND_NEWLINE)
            if lines and (size + len(line) > MOST_BYTES or len(lines) == MOST_REQUESTS):
                yield lines
                lines, size = {}, 0
            lines[key] = line
            size += len(line)
        if lines:
            yield lines

    async def _results(self, batch: Batch, keys: list[str]) -> dict[str, Json]:
        pause = 0.2
        while batch.status not in _ENDED:
            await asyncio.sleep(pause)
            pause = min(60, pause * 2)
            batch = await self._client.batches.retrieve(batch.id)
        if batch.status in ("failed", "cancelled") and not batch.output_file_id:
            self._journal.replace((f"batch:{key}" for key in keys), None)
            causes = "; ".join(error.message or "" for error in (batch.errors and batch.errors.data) or [])
            raise FatalCallError(f"batch {batch.id} {batch.status}: {causes[:400] or 'no cause given'}")
        lines: dict[str, Json] = {}
        for file_id in filter(None, (batch.output_file_id, batch.error_file_id)):
            content = await self._client.files.content(file_id)
            lines |= {line["custom_id"]: line for line in map(orjson.loads, content.content.splitlines())}
        return lines

    def _outcome(self, key: str, request: Request, line: Json | None) -> Completion | Exception:
        try:
            response = line and line.get("response")
            if not response:
                raise RetriableError("the batch ended before this request ran")
            status = response["status_code"]
            if status == 200:
                completion = chat.completion_of(response["body"], request)
                return replace(completion, batched=True, differences=self._direct.body(request)[1])
            detail = orjson.dumps(response["body"]).decode()
            if self._direct.learns_from(chat.body_of("", request), status, detail):
                raise RetriableError("the model rejected a setting")
            return chat.outcome_of_error(status, detail, {})
        except (RetriableError, RequestFailedError, FatalCallError) as error:
            self._journal.replace([f"batch:{key}"], None)
            return error

    async def close(self) -> None:
        """Stop waiting. Submitted batches go on at the provider."""
        await self._batcher.close()
        await self._client.close()
