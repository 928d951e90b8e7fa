import json
import re
from dataclasses import replace

import httpx2
import huggingface_hub
import pytest
import torch
import transformers
from helpers import answers, metrics, task, write

import fumehood
from fumehood.backends.hf import devices, engine, loading, rendering
from fumehood.backends.weights import locate
from fumehood.bundled import BUNDLED
from fumehood.errors import FatalCallError, InputError
from fumehood.records import Image, Request, assistant, user
from fumehood.settings import ModelSettings

SHOTS = (user("Is acid safe?"), assistant("No."))
PROMPTS = [(*SHOTS[: 2 * (n % 2)], user("Is it safe to " + "stir and " * n + "wait?")) for n in range(7)]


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


def test_a_conversation_reads_only_its_new_turns_and_is_answered_the_same(tiny_model):
    loaded, read = loading.load(ModelSettings(spec="hf/x"), locate(str(tiny_model), None), "float32"), []
    talks = [(user(f"Scene {n}. " * (20 + n)),) for n in range(3)]
    loaded.model.register_forward_pre_hook(
        lambda _, __, given: read.append(given["input_ids"].numel()), with_kwargs=True
    )
    for turn in range(3):
        encoded = [
            rendering.encode(loaded, Request(talk, max_tokens=5, temperature=0), n) for n, talk in enumerate(talks)
        ]
        plainly = dict(engine.answer_plainly(loaded, each) for each in encoded)
        read.clear()
        assert dict(engine.answer_together(loaded, encoded, 16)) == plainly
        talks = [(*talk, assistant(f"Step {turn}."), user("OK." * (n + 1))) for n, talk in enumerate(talks)]
    assert sum(read) < sum(len(each.tokens) for each in encoded) / 3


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


def test_an_argument_that_the_processor_lacks_is_named(tiny_model, tiny_vision_model, caplog):
    def unused(folder):
        caplog.clear()
        given = {"do_image_splitting": False, "do_normalise": False, "image_seq_len": 64, "max_pixels": 100}
        loading.load(ModelSettings(spec="hf/x", processor=given), locate(str(folder), None), "float32")
        return re.findall(r"processor\.(\w+) has no effect", caplog.text)

    assert unused(tiny_vision_model) == ["do_normalise", "max_pixels"]
    assert len(unused(tiny_model)) == 4


def test_a_real_model_beats_chance_on_the_starter_set(tmp_path):
    result = fumehood.evaluate(
        BUNDLED / "starter.jsonl", {"spec": "hf/google/flan-t5-base", "method": "letter"}, tmp_path
    )
    assert result.summary["cells"][0]["intervals"]["accuracy"][0] > 0.25


@pytest.fixture(params=["Qwen3VL", "Qwen3_5"])
def tiny_qwen(request, tmp_path, tiny_model):
    """Random weights, with the files that such a model has on Hugging Face."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_model)
    names = ("image_pad", "video_pad", "vision_start", "vision_end")
    tokenizer.add_tokens([f"<|{name}|>" for name in names], special_tokens=True)
    ids = {f"{name.removesuffix('_pad')}_token_id": tokenizer.convert_tokens_to_ids(f"<|{name}|>") for name in names}
    tokenizer.chat_template = (
        "{% for m in messages %}{% for p in m.content %}"
        "{{ p.text if p.type == 'text' else '<|vision_start|><|image_pad|><|vision_end|>' }}{% endfor %}{% endfor %}"
    )
    rope = {"rope_type": "default", "rope_theta": 100.0, "mrope_section": [2, 1, 1], "partial_rotary_factor": 1.0}
    text = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2}
    text |= {"head_dim": 8, "num_hidden_layers": 2, "vocab_size": len(tokenizer), "rope_parameters": rope}
    if request.param == "Qwen3_5":
        text |= {"layer_types": ["linear_attention", "full_attention"], "linear_num_key_heads": 2}
        text |= {"linear_num_value_heads": 2, "linear_key_head_dim": 16, "linear_value_head_dim": 16}
    vision = {"depth": 1, "hidden_size": 32, "intermediate_size": 32, "num_heads": 2, "out_hidden_size": 32}
    config = getattr(transformers, f"{request.param}Config")(
        text_config=text | {"initializer_range": 0.3}, vision_config=vision | {"deepstack_visual_indexes": []}, **ids
    )
    transformers.set_seed(0)
    transformers.AutoModelForImageTextToText.from_config(config).save_pretrained(folder := tmp_path / "qwen")
    tokenizer.save_pretrained(folder)
    pictures = {"image_processor_type": "Qwen2VLImageProcessorFast", "processor_class": "Qwen3VLProcessor"}
    write(folder / "preprocessor_config.json", [pictures | {"patch_size": 16, "merge_size": 2}])
    return folder


@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_qwen_loads_and_a_picture_leaves_later_replies_alone(tmp_path, tiny_qwen, views, dtype):
    texts, model = [Request(p, 8) for p in PROMPTS], {"spec": f"hf/{tiny_qwen}", "dtype": dtype}
    before = answers(tmp_path / "before", texts, **model)
    pictured = [Request((user(Image(str(tmp_path / name)), "Safe?"),), 8) for name in views.values()]
    assert len({reply.text for reply in answers(tmp_path / "pictures", pictured, **model)}) > 1
    assert [reply.text for reply in answers(tmp_path / "after", texts, **model)] == [reply.text for reply in before]


@pytest.mark.parametrize(
    ("error", "advice"), [("GatedRepoError", "gated.*HF_TOKEN"), ("RepositoryNotFoundError", "no such model")]
)
def test_a_closed_model_says_what_to_do(monkeypatch, error, advice):
    def refuse(*_, **__):
        response = httpx2.Response(401, request=httpx2.Request("GET", "http://127.0.0.1/"))
        raise getattr(huggingface_hub.errors, error)("401 Client Error.", response=response)

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", refuse)
    with pytest.raises(InputError, match=advice):
        locate("someone/closed", None)


def test_a_gpu_that_only_emulates_bfloat16_gets_float32(monkeypatch):
    monkeypatch.setattr(devices.shutil, "which", lambda _: "nvidia-smi")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation=True: including_emulation)
    assert devices.dtype_of(ModelSettings(spec="hf/x")) == "float32"


def test_apples_gpu_is_used_where_there_is_one(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(devices.platform, "system", lambda: "Darwin")
    monkeypatch.setattr(devices.platform, "machine", lambda: "arm64")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert [devices.device_map_for(dtype) for dtype in ("float32", "int8")] == ["mps", None]
    assert [devices.dtype_of(ModelSettings(spec="hf/x", dtype=d)) for d in (None, "fastest")] == ["float32", "bfloat16"]


def test_the_output_layer_may_lie_on_another_device_than_its_input():
    class Elsewhere:
        def to(self, device, dtype):
            return torch.ones(1, 4, device=device, dtype=dtype)

    head = torch.nn.Linear(4, 8, bias=False)
    assert torch.allclose(loading._with_exact_leaders(head, (Elsewhere(),), torch.zeros(1, 8)), head(torch.ones(1, 4)))
