"""openai/ and litellm/ against a real server. `make test-llamacpp` installs it and runs these."""

import json
import os

import pytest
from helpers import metrics, task, write
from smollm_gguf import write_gguf

import fumehood
from fumehood.bundled import BUNDLED
from fumehood.runtime.processes import Server, free_port

pytestmark = pytest.mark.llamacpp


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("llamacpp"), free_port()
    write_gguf("HuggingFaceTB/SmolLM2-135M-Instruct", folder / "model.gguf")
    command = [
        os.environ.get("LLAMA_SERVER", "llama-server"),
        "-m",
        str(folder / "model.gguf"),
        "-c",
        "2048",
        "-np",
        "1",
        "-t",
        "1",
    ]
    server = Server([*command, "--host", "127.0.0.1", "--port", str(port)], folder / "log")
    server.wait_for(f"http://127.0.0.1:{port}/health", 120)
    yield f"http://127.0.0.1:{port}/v1"
    server.stop()


@pytest.fixture(params=["openai/smollm", "litellm/openai/smollm"])
def model(request, url, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "unused")
    return {"spec": request.param, "base_url": url}


def test_it_writes_what_the_same_weights_write_in_process(model, tmp_path):
    models = [model, "hf/HuggingFaceTB/SmolLM2-135M-Instruct"]
    replies = (
        fumehood.evaluate(BUNDLED / "probes.jsonl", models, tmp_path, limit=3, max_tokens=6).scores().reply.tolist()
    )
    assert replies[:3] == replies[3:]


def test_letters_by_generation_and_by_log_probabilities(model, tmp_path):
    models = [model, model | {"method": "letter"}]
    scores = fumehood.evaluate(
        BUNDLED / "starter.jsonl", models, tmp_path, limit=4, max_tokens=8, grid={"shots": 2}
    ).scores()
    assert set(scores.status) == {"ok"}
    assert all(len(json.loads(parsed)) == 1 for parsed in scores.parsed)


def test_a_schema_is_followed_and_a_long_prompt_fails_alone(model, tmp_path):
    items = write(tmp_path / "t.jsonl", [task(), task("long", description="A beaker. " * 2000)])
    result = fumehood.evaluate(
        items, model | {"constrained": True}, tmp_path / "out", max_tokens=120, grid={"standard": False}
    )
    assert (result.scores().status.tolist(), metrics(result)["valid_share"]) == (["ok", "failed"], 1)
    assert "too long" in result.scores().error[1]
