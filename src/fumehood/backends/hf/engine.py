"""Sends each request down the fastest path that gives the same answer as the plain one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import torch

from fumehood.backends.batching import Outcome
from fumehood.backends.hf import generation, lanes, loading, scoring
from fumehood.backends.hf.caches import shared_length
from fumehood.backends.hf.conversations import conversations_of
from fumehood.backends.hf.loading import Loaded
from fumehood.backends.hf.rendering import Encoded, encode
from fumehood.backends.hf.sampling import Writer
from fumehood.backends.weights import Weights
from fumehood.errors import FatalCallError, RequestFailedError
from fumehood.records import Completion, Json, Message, Request
from fumehood.settings import ModelSettings

T = TypeVar("T")

# Per unit of batch_size. Writing is bound by memory, and scoring is fastest in short passes.
_WRITING_TOKENS = 1536
_ENCODER_TOKENS = 128
_PACKED_TOKENS = 32
_PACKED_TOKENS_IN_INT8 = 10
_MOST_BRANCHES = 3  # of one conversation. More prompts with the same earlier turns have shots in common


def answer(settings: ModelSettings, weights: Weights, identity: Json, requests: Sequence[Request]) -> Iterator[Outcome]:
    """Answer requests, yielding each one's index and outcome as it is ready."""
    loaded = loading.cached(settings, weights, identity)
    text_only = []
    try:
        # Requests about the same images are neighbours, and are encoded only when their turn comes.
        for index, request in sorted(enumerate(requests), key=lambda pair: str(pair[1].images)):
            try:
                encoded = encode(loaded, request, index)
            except RequestFailedError as error:
                yield index, error
                continue
            if encoded.pixels:
                yield answer_plainly(loaded, encoded)
            else:
                text_only.append(encoded)
        yield from answer_together(loaded, text_only, settings.batch_size)
    except torch.OutOfMemoryError as error:
        raise FatalCallError("the GPU ran out of memory; lower the model's batch_size") from error


def answer_plainly(loaded: Loaded, encoded: Encoded) -> Outcome:
    """Answer one request by itself, as any model can."""
    lanes.use_lanes(loaded, 1)
    if encoded.choices:
        return _scored(encoded, scoring.score_plainly(loaded, encoded))
    (writer,) = generation.write_alone(loaded, Writer(loaded, encoded))
    return encoded.index, writer.completion()


def answer_together(loaded: Loaded, requests: Sequence[Encoded], batch_size: int) -> Iterator[Outcome]:
    """Answer text requests in batches that share their prefixes, where the model allows it."""
    if not requests:
        return
    to_score = lanes.scoring_lanes(loaded, [encoded for encoded in requests if encoded.choices])
    groups = _groups(loaded, [Writer(loaded, encoded) for encoded in requests if not encoded.choices], batch_size)
    writing_lanes = lanes.writing_lanes(loaded, [len(batch) for batches in groups for batch in batches])
    lanes.use_lanes(loaded, len(to_score) if to_score[0] else writing_lanes)
    if not (loaded.seq2seq or scoring.can_share(loaded)):
        yield from (answer_plainly(loaded, encoded) for encoded in requests)
        return
    for encoded, logprobs in _score(loaded, to_score, batch_size):
        yield _scored(encoded, logprobs)
    conversations_of(loaded).begin_a_round()
    for batches in groups:
        for writer in _write(loaded, batches, writing_lanes):
            yield writer.encoded.index, writer.completion()


def _scored(encoded: Encoded, logprobs: list[float]) -> Outcome:
    return encoded.index, Completion(logprobs=tuple(logprobs), input_tokens=len(encoded.tokens))


def _score(loaded: Loaded, in_lanes: list[list[Encoded]], batch_size: int) -> Iterator[scoring.Scored]:
    if loaded.seq2seq:
        for batch in _batches(in_lanes[0], lambda encoded: len(encoded.tokens), batch_size, _ENCODER_TOKENS):
            yield from scoring.score_seq2seq(loaded, batch)
        return
    pass_tokens = (_PACKED_TOKENS_IN_INT8 if loaded.int8 else _PACKED_TOKENS) * batch_size
    # Each lane remembers its own last prompt.
    models = [loaded, *(replace(loaded, memo=dict(loaded.memo)) for _ in in_lanes[1:])]
    pairs = zip(models, in_lanes, strict=True)
    yield from lanes.side_by_side([scoring.score_sharing(model, lane, pass_tokens) for model, lane in pairs])


def _groups(loaded: Loaded, writers: list[Writer], batch_size: int) -> list[list[list[Writer]]]:
    """Group prompts that have the same earlier turns, as shots are, and so share a long prefix. Give their batches.

    Those with earlier turns of their own are conversations, and make one group.
    """
    by_history: dict[object, list[Writer]] = defaultdict(list)
    for writer in writers:
        by_history[None if loaded.seq2seq else _history(writer)].append(writer)
    groups: list[list[Writer]] = []
    conversations: list[Writer] = []
    for group in by_history.values():
        if _are_conversations(group):
            conversations += group
        else:
            groups.append(group)
    return [
        list(_batches(group, lambda w: len(w.encoded.tokens) + w.limit, batch_size, _WRITING_TOKENS))
        for group in filter(None, [*groups, conversations])
    ]


def _history(writer: Writer) -> tuple[Message, ...]:
    return writer.encoded.request.messages[:-1]


def _are_conversations(writers: list[Writer]) -> bool:
    has_replied = any(message.role == "assistant" for message in _history(writers[0]))
    return has_replied and max(Counter(map(_history, writers)).values()) <= _MOST_BRANCHES


def _write(loaded: Loaded, batches: list[list[Writer]], lane_count: int) -> Iterator[Writer]:
    lanes.use_lanes(loaded, lane_count)
    if loaded.seq2seq:
        yield from (writer for batch in batches for writer in generation.write_seq2seq(loaded, batch))
        return
    if _are_conversations([writer for batch in batches for writer in batch]):
        for batch in batches:
            parts = _parts(batch, lane_count)
            yield from lanes.side_by_side([generation.write_next_turns(loaded, part) for part in parts])
        return
    heads = [writer.encoded.tokens[:-1] for batch in batches for writer in batch]
    prefix = generation.read_prefix(loaded, heads[0][: shared_length(min(heads), max(heads))])
    for batch in batches:
        parts = _parts(batch, lane_count)
        yield from lanes.side_by_side([generation.write_after(loaded, prefix, part) for part in parts])


def _parts(batch: list[Writer], lane_count: int) -> list[list[Writer]]:
    return [batch[lane::lane_count] for lane in range(min(lane_count, len(batch)))]


def _batches(rows: list[T], length: Callable[[T], int], size: int, tokens_a_row: int) -> Iterator[list[T]]:
    """Group rows of like length, at most `size` of them, and fewer where they are long."""
    batch: list[T] = []
    for row in sorted(rows, key=length):
        if batch and (len(batch) == size or (len(batch) + 1) * length(row) > size * tokens_a_row):
            yield batch
            batch = []
        batch.append(row)
    if batch:
        yield batch
