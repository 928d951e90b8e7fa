"""Hugging Face models in this process. Torch is imported at the first call that the journal lacks."""

import asyncio
import shutil
from collections.abc import AsyncIterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fumehood.backends.base import WEIGHTS_SETTINGS, Backend, Capabilities
from fumehood.backends.batching import Batcher, Outcome
from fumehood.backends.journal import Journal
from fumehood.backends.weights import adapter_hash, locate
from fumehood.errors import require
from fumehood.records import Completion, Json, Request
from fumehood.settings import ModelSettings

CAPABILITIES = Capabilities(
    settings=(*WEIGHTS_SETTINGS, "batch_size", "processor"),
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


def cpu_has_bfloat16() -> bool:
    """Tell whether this CPU computes in bfloat16 natively."""
    flags = Path("/proc/cpuinfo")
    return flags.exists() and any(flag in flags.read_text() for flag in ("avx512_bf16", "amx_bf16"))


def dtype_of(settings: ModelSettings) -> str:
    """Choose a model's precision. Half is slow on most CPUs, and torch is asked only where a GPU's driver exists."""
    if settings.dtype not in (None, "fastest"):
        return settings.dtype
    if shutil.which("nvidia-smi"):
        import torch

        if torch.cuda.is_available():
            return "bfloat16" if torch.cuda.is_bf16_supported() else "float32"
    return "bfloat16" if settings.dtype and cpu_has_bfloat16() else "float32"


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
