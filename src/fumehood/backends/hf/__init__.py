"""Hugging Face models in this process. Torch is imported at the first call that the journal lacks."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from fumehood.backends.base import WEIGHTS_SETTINGS, Backend, Capabilities
from fumehood.backends.batching import Batcher, Outcome
from fumehood.backends.hf.devices import dtype_of
from fumehood.backends.hf.templates import prompt_at, template_identity
from fumehood.backends.journal import Journal
from fumehood.backends.weights import INT8_FORMAT, adapter_hash, locate
from fumehood.errors import require
from fumehood.records import Completion, Json, Request
from fumehood.settings import ModelSettings


def _thinking_as_sent(settings: ModelSettings, level: str) -> object:
    require("hf", "torch", "transformers")
    from fumehood.backends.hf.loading import load_renderer

    return prompt_at(load_renderer(settings, locate(settings.name, settings.revision)), settings, level)


CAPABILITIES = Capabilities(
    settings=(*WEIGHTS_SETTINGS, "batch_size", "processor", "thinking", "template"),
    thinking_as_sent=_thinking_as_sent,
    native_tools=False,
    continues_replies=True,
    prefers_choices=True,
    trainable=True,
    shows_attention=True,
    shard_size=256,
    libraries=("torch", "transformers"),
)
# One thread for all local models: they would only compete for the same cores.
_THREAD = ThreadPoolExecutor(1, thread_name_prefix="hf")


class LocalBackend:
    """Runs a Hugging Face model in this process, on batches of requests."""

    batch_limit = 1024
    local = True

    def __init__(self, settings: ModelSettings) -> None:
        require("hf", "torch", "transformers")
        self.settings = settings
        self.weights = locate(settings.name, settings.revision)
        self.identity: Json = {
            "spec": settings.spec,
            "revision": self.weights.revision,
            "dtype": dtype_of(settings),
        }
        self.identity |= {name: value for name in ("window", "processor") if (value := getattr(settings, name))}
        self.identity |= template_identity(settings, self.weights)
        if settings.dtype == "int8":
            require("hf", "onnxruntime", "onnx", "xxhash")
            self.identity["int8_format"] = INT8_FORMAT
        if settings.adapter:
            self.identity["adapter"] = adapter_hash(settings.adapter)
        self._batcher = Batcher(self._run)

    async def send(self, request: Request) -> Completion:
        """Answer a request as part of the next batch."""
        return await self._batcher.send(request)

    async def _run(self, requests: Sequence[Request]) -> AsyncIterator[Outcome]:
        from fumehood.backends.hf.engine import answer

        outcomes = answer(self.settings, self.weights, self.identity, requests)
        while outcome := await asyncio.get_running_loop().run_in_executor(_THREAD, next, outcomes, None):
            yield outcome

    async def close(self) -> None:
        """Stop the batch that is running."""
        await self._batcher.close()


def create(settings: ModelSettings, _journal: Journal) -> Backend:
    """Open the backend. The weights are loaded at the first call."""
    return LocalBackend(settings)
