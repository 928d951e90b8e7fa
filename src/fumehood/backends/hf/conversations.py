"""Keys and values of conversations' earlier turns, so that each turn reads only what is new."""

from dataclasses import dataclass
from threading import Lock

import torch

from fumehood.backends.hf.caches import States, cache_from, shared_length, states_of
from fumehood.backends.hf.loading import Loaded

MOST_BYTES = 3 << 30  # past this, a conversation is read again from where it leaves another
_OPENING_OF_A_REPLY = 16  # tokens. A chat template may write these otherwise once the turn is over
_ROUNDS_KEPT = 2  # a conversation may sit one out


@dataclass(eq=False)
class _Read:
    tokens: list[int]
    states: States
    idle_rounds: int = 0

    @property
    def size(self) -> int:
        return sum(keys.nbytes + values.nbytes for keys, values in self.states)


class Conversations:
    """Remembers the last prompt of each conversation that is going on."""

    def __init__(self) -> None:
        self._kept: list[_Read] = []
        self._lock = Lock()  # lanes share it

    def begin_a_round(self) -> None:
        """Forget the conversations that have ended."""
        for read in self._kept:
            read.idle_rounds += 1
        self._kept = [read for read in self._kept if read.idle_rounds <= _ROUNDS_KEPT]

    @torch.inference_mode()
    def read(self, loaded: Loaded, tokens: list[int]) -> States:
        """Compute a prompt's keys and values, from those of the prompt that is most like it."""
        with self._lock:
            nearest = max(self._kept, key=lambda read: shared_length(read.tokens, tokens), default=_Read([], []))
        known = min(shared_length(nearest.tokens, tokens), len(tokens) - 1)
        output = loaded.model(
            input_ids=loaded.tensor([tokens[known:]]),
            position_ids=loaded.tensor([list(range(known, len(tokens)))]),  # or Qwen shifts them by its last picture
            cache=cache_from(nearest.states, known),
            use_cache=True,
            logits_to_keep=1,
        )
        new = _Read(tokens, states_of(output.cache))
        with self._lock:
            if nearest in self._kept and len(nearest.tokens) - known <= _OPENING_OF_A_REPLY:
                self._kept.remove(nearest)
            if sum(read.size for read in (*self._kept, new)) <= MOST_BYTES:
                self._kept.append(new)
        return new.states


def conversations_of(loaded: Loaded) -> Conversations:
    """Give what a model remembers."""
    return loaded.memo.setdefault("conversations", Conversations())
