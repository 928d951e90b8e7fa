"""Pictures of a scene in the middle of a task. Each moment is drawn once, and kept in the user's cache."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fumehood.drawing.rendering import drawing_digest, render
from fumehood.drawing.staging import Look, Staging
from fumehood.files import atomic, digest, user_cache

_THREAD = ThreadPoolExecutor(1, thread_name_prefix="drawing")  # so that replies are read meanwhile


def _drawn(looks: Sequence[Look], staging: Staging, opaque_glass: bool) -> Path:
    folder = user_cache("moments") / digest(looks, staging, opaque_glass, drawing_digest())
    if not folder.exists():
        with atomic(folder) as scratch:
            render(looks, staging, (), opaque_glass, scratch)
    return folder


async def snapshot(looks: Sequence[Look], staging: Staging, opaque_glass: bool) -> Path:
    """Give the folder that holds each view as VIEW.jpg and VIEW.depth.png."""
    return await asyncio.get_running_loop().run_in_executor(_THREAD, _drawn, looks, staging, opaque_glass)
