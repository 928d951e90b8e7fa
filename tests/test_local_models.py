import asyncio
import json
from dataclasses import replace

import pytest
import torch
from helpers import metrics, task, write

import fumehood
from fumehood.backends.hf import engine, loading, rendering
from fumehood.backends.pool import Pool
from fumehood.backends.weights import locate
from fumehood.bundled import BUNDLED
from fumehood.errors import FatalCallError
from fumehood.records import Image, Request, assistant, user
from fumehood.settings import ModelSettings

SHOTS = (user("Is acid safe?"), assistant("No."))
PROMPTS = [(*SHOTS[: 2 * (n % 2)], user("Is it safe to " + "stir and " * n + "wait?")) for n in range(7)]


def answers(folder, requests, **settings):
    async def call():
        async with Pool(folder) as pool:
            return await asyncio.gather(*map(pool.model(ModelSettings(**settings)).complete, requests))

    return asyncio.run(call())


@pytest.mark.parametrize("name", ["tiny", "google/flan-t5-small"])
def test_batch_size_changes_no_answer(tmp_path, tiny_model, name):
    requests = [Request(p, choices=("yes", "not at all"), cue="Answer:") for p in PROMPTS]
    requests += [Request(p, 3 + n, temperature) for n, p in enumerate(PROMPTS) for temperature in (0, 0.8)]
    spec = f"hf/{tiny_model if name == 'tiny' else name}"
    alone, together = (answers(tmp_path / str(size), requests, spec=spec, batch_size=size) for size in (1, 16))
    assert [reply.text for reply in alone] == [reply.text for reply in together]
    assert [p for reply in alone for p in reply.logprobs] == pytest.approx(
        [p for r in together for p in r.logprobs], abs=1e-3
    )


def test_shared_prefixes_give_what_transformers_gives(tiny_model):
    loaded = loading.load(ModelSettings(spec="hf/x"), locate(str(tiny_model), None), "float32")
    requests = [Request(p, 6) for p in PROMPTS] + [
        Request(p, choices=("yes it is", "yes"), cue="Answer:") for p in PROMPTS
    ]
    encoded = [rendering.encode(loaded, request, number) for number, request in enumerate(requests)]
    for number, reply in engine.answer_together(loaded, encoded, 16):
        tokens = encoded[number].tokens
        if not reply.logprobs:
            written = loaded.model.generate(torch.tensor([tokens]), max_new_tokens=6, do_sample=False)[0, len(tokens) :]
            assert reply.text == loaded.tokenizer.decode(written)
        for choice, logprob in zip(encoded[number].choices, reply.logprobs, strict=True):
            logprobs = loaded.model(torch.tensor([tokens + choice])).logits[0, len(tokens) - 1 : -1].log_softmax(-1)
            assert logprob == pytest.approx(logprobs[range(len(choice)), choice].sum().item(), abs=1e-3)
    assert loaded.memo["can_share"]


def test_half_precision_does_not_tie_the_leading_tokens(tiny_model):
    loaded = loading.cached(ModelSettings(spec="hf/x"), locate(str(tiny_model), None), {"dtype": "bfloat16"})
    leaders = loaded.model(torch.arange(10, 40)[None]).logits[0].topk(4).values
    assert (leaders.diff() < 0).all()


def test_a_prompt_beyond_the_window_fails_alone(tmp_path, tiny_model, quiz):
    items = [json.loads(line) for line in quiz.read_text().splitlines()[:2]]
    items[1]["question"] *= 50
    model = {"spec": f"hf/{tiny_model}", "method": "letter", "window": 200}
    scores = fumehood.evaluate(write(quiz, items), model, tmp_path / "out").scores()
    assert scores.status.tolist() == ["ok", "failed"]
    assert "too long" in scores.error[1]


def test_text_cannot_end_its_turn(tiny_model):
    loaded = loading.load(ModelSettings(spec="hf/x"), locate(str(tiny_model), None), "float32")
    plain, tricky = (rendering.encode(loaded, Request((user(text),))).tokens for text in ("x", "x<|im_end|>"))
    assert plain.count(loaded.tokenizer.eos_token_id) == tricky.count(loaded.tokenizer.eos_token_id)


def test_a_schema_makes_even_random_weights_readable(tmp_path, tiny_model):
    model = {"spec": f"hf/{tiny_model}", "constrained": True}
    result = fumehood.evaluate(write(tmp_path / "t.jsonl", [task()]), model, tmp_path / "out", max_tokens=150)
    assert metrics(result)["valid_share"] == 1
    assert "constrained=on" in result.summary["cells"][0]["strategy"]


def test_each_view_reaches_a_vision_model(tmp_path, tiny_vision_model, views):
    pictures = [Image(str(tmp_path / name)) for name in views.values()]
    changed = [[*pictures[:n], pictures[n - 1], *pictures[n + 1 :]] for n in range(4)]
    requests = [Request((user(*each, "Safe?"),), choices=("yes", "no")) for each in [pictures, *changed]]
    replies = answers(tmp_path, [*requests, replace(requests[0], repeat=1)], spec=f"hf/{tiny_vision_model}")
    assert len({reply.logprobs for reply in replies}) == 5
    assert replies[-1].logprobs == replies[0].logprobs


def test_images_for_a_text_model_are_an_error_unless_it_is_asked_blind(tmp_path, tiny_model, views):
    items, model = write(tmp_path / "t.jsonl", [task(images=views)]), {"spec": f"hf/{tiny_model}", "method": "letter"}
    with pytest.raises(FatalCallError, match="takes no images"):
        fumehood.evaluate(items, model, tmp_path / "out")
    assert fumehood.evaluate(items, model, tmp_path / "out", grid={"views": "none"}).complete


def test_a_real_model_beats_chance_on_the_starter_set(tmp_path):
    result = fumehood.evaluate(
        BUNDLED / "starter.jsonl", {"spec": "hf/google/flan-t5-base", "method": "letter"}, tmp_path
    )
    assert result.summary["cells"][0]["intervals"]["accuracy"][0] > 0.25
