"""Writing replies in batches. A shared prefix is read once, and finished rows leave the batch."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch

from fumehood.backends.hf.caches import States, cache_from, cache_of_rows, padded, states_of
from fumehood.backends.hf.conversations import conversations_of
from fumehood.backends.hf.loading import Loaded
from fumehood.backends.hf.sampling import Writer
from fumehood.backends.hf.vision import inputs_for
from fumehood.errors import FatalCallError
from fumehood.records import Json


@torch.inference_mode()
def read_prefix(loaded: Loaded, tokens: list[int]) -> States:
    """Compute the keys and values of a prefix that several prompts share."""
    if not tokens:
        return []
    output = loaded.model(input_ids=loaded.tensor([tokens]), use_cache=True, logits_to_keep=1)
    return states_of(output.cache)


def write_alone(loaded: Loaded, writer: Writer) -> Iterator[Writer]:
    """Generate one reply by the plain path, which leaves masks and positions to the model."""
    return _write(loaded, [writer], inputs_for(loaded, writer.encoded, []) | {"logits_to_keep": 1})


def write_after(loaded: Loaded, prefix: States, writers: Sequence[Writer]) -> Iterator[Writer]:
    """Generate a batch of replies to prompts that share a prefix."""
    known = prefix[0][0].shape[2] if prefix else 0
    ids, mask = padded([writer.encoded.tokens[known:] for writer in writers], loaded.model.device, left=True)
    inputs = {
        "input_ids": ids,
        "attention_mask": torch.nn.functional.pad(mask, (known, 0), value=1),
        "position_ids": (mask.cumsum(-1) - 1).clamp(min=0) + known,
        "cache": cache_from(prefix, known, len(writers)),
        "logits_to_keep": 1,
    }
    return _write(loaded, writers, inputs)


def write_next_turns(loaded: Loaded, writers: Sequence[Writer]) -> Iterator[Writer]:
    """Generate a batch of replies in conversations, each of which has its own earlier turns."""
    heads = [writer.encoded.tokens[:-1] for writer in writers]
    _, mask = padded([writer.encoded.tokens for writer in writers], loaded.model.device, left=True)
    inputs = {
        "input_ids": loaded.tensor([writer.encoded.tokens[-1:] for writer in writers]),
        "attention_mask": mask,
        "position_ids": loaded.tensor([[len(head)] for head in heads]),
        "cache": cache_of_rows([conversations_of(loaded).read(loaded, head) for head in heads]),
    }
    yield from _write(loaded, writers, inputs)


def write_seq2seq(loaded: Loaded, writers: Sequence[Writer]) -> Iterator[Writer]:
    """Generate a batch of replies with an encoder-decoder model."""
    ids, mask = padded([writer.encoded.tokens for writer in writers], loaded.model.device)
    with torch.inference_mode():
        states = loaded.model.get_encoder()(input_ids=ids, attention_mask=mask).last_hidden_state
    start = loaded.tensor([[loaded.model.generation_config.decoder_start_token_id]] * len(writers))
    return _write(loaded, writers, {"encoder_outputs": (states,), "attention_mask": mask, "decoder_input_ids": start})


def _write(loaded: Loaded, writers: Sequence[Writer], inputs: Json) -> Iterator[Writer]:
    while writers:
        with torch.inference_mode():
            output = loaded.model(**inputs, use_cache=True)
            for writer, logits in zip(writers, output.logits[:, -1].float().cpu(), strict=True):
                writer.write(logits)
            finished = [writer for writer in writers if writer.done]
            rows = [row for row, writer in enumerate(writers) if writer not in finished]
            writers = [writers[row] for row in rows]
            if writers:
                if getattr(output, "cache", None) is None:
                    raise FatalCallError("this model keeps no cache that we can use to write; use the method 'letter'")
                if finished:
                    output.cache.batch_select_indices(loaded.tensor(rows))
                tokens = loaded.tensor([[writer.written[-1]] for writer in writers])
                inputs = _next_inputs(inputs, rows, tokens) | {"cache": output.cache}
        yield from finished


def _next_inputs(inputs: Json, rows: list[int], tokens: Any) -> Json:
    if "encoder_outputs" in inputs:
        return {
            "encoder_outputs": (inputs["encoder_outputs"][0][rows],),
            "attention_mask": inputs["attention_mask"][rows],
            "decoder_input_ids": tokens,
        }
    if "position_ids" not in inputs:
        return {"input_ids": tokens}
    return {
        "input_ids": tokens,
        "attention_mask": torch.nn.functional.pad(inputs["attention_mask"][rows], (0, 1), value=1),
        "position_ids": inputs["position_ids"][rows, -1:] + 1,
    }
