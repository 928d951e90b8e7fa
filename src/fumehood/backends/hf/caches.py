"""Key-value caches, and whether a model lets us cut and share them."""

from collections.abc import Sequence
from typing import Any

import torch
from transformers import DynamicCache
from transformers.cache_utils import DynamicLayer

States = list[tuple[Any, Any]]


def shared_length(first: Sequence[int], second: Sequence[int]) -> int:
    """Count the tokens with which two sequences both begin."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


def attends_to_everything(config: Any) -> bool:
    """Tell whether every layer keeps one entry per token, unlike sliding-window and recurrent ones."""
    return all(type(layer) is DynamicLayer for layer in DynamicCache(config=config).layers)


def states_of(cache: Any, positions: Any = slice(None)) -> States:
    """Take each layer's keys and values out of a cache."""
    return [(layer.keys[:, :, positions], layer.values[:, :, positions]) for layer in cache.layers]


def cache_from(states: States, length: int, rows: int = 1) -> Any:
    """Make a cache of the first `length` positions, repeated for `rows` sequences."""
    cache = DynamicCache()
    if not length:
        return cache
    for number, pair in enumerate(states):
        keys, values = (tensor[:, :, :length].expand(rows, -1, -1, -1) for tensor in pair)
        cache.update(keys, values, number)
    return cache


def cache_of_rows(rows: Sequence[States]) -> Any:
    """Make one cache of several sequences' states, padded on the left."""
    cache, longest = DynamicCache(), max(states[0][0].shape[2] for states in rows)
    for number, pairs in enumerate(zip(*rows, strict=True)):
        keys, values = (
            torch.cat([torch.nn.functional.pad(tensor, (0, 0, longest - tensor.shape[2], 0)) for tensor in tensors])
            for tensors in zip(*pairs, strict=True)
        )
        cache.update(keys, values, number)
    return cache


def padded(rows: Sequence[Sequence[int]], device: Any, left: bool = False) -> tuple[Any, Any]:
    """Pad rows of token ids to one length, and give their mask."""
    side = "left" if left else "right"
    pad = torch.nn.utils.rnn.pad_sequence
    ids = pad([torch.tensor(row) for row in rows], batch_first=True, padding_side=side)
    mask = pad([torch.ones(len(row), dtype=torch.long) for row in rows], batch_first=True, padding_side=side)
    return ids.to(device), mask.to(device)
