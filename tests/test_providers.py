"""What providers really send, from their documents and their users' reports, served by a stand-in."""

import json
import re
import socket
import sqlite3
import threading
from contextlib import closing
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from aiohttp import web
from endpoint import Endpoint, completion, error
from helpers import REQUEST, complete, lines, metrics, notices, questions, run, served, shared, task, task_reply, write
from PIL import Image as Pillow

import fumehood
from fumehood.backends.base import estimated_input_tokens
from fumehood.backends.chat_errors import outcome_of_error
from fumehood.backends.chat_replies import completion_of
from fumehood.backends.openai.direct import OpenAIBackend, proxy_for
from fumehood.backends.prices import price_of, retirement_of
from fumehood.errors import BudgetSpentError, FatalCallError, RateLimitedError, RetriableError
from fumehood.records import Image, Message, Request, user
from fumehood.report.differences import finding, sentence
from fumehood.settings import ModelSettings
from fumehood.settings.base import read_yaml

MODEL = {"model": "m"}
QUOTA = "You exceeded your current quota, please check your plan and billing details."
CALL = {"id": "1", "type": "function", "function": {"name": "look", "arguments": "{}"}}


def answering(payload, status=200):
    return lambda *_: web.json_response(payload, status=status)


def with_usage(text="B", **usage):
    return completion(text, MODEL) | {"usage": usage}


@pytest.fixture
def evaluate(tmp_path, endpoint):
    def evaluating(items=None, model=(), **settings):
        file = write(tmp_path / "items.jsonl", items or questions(1))
        return fumehood.evaluate(file, served(endpoint, **dict(model)), tmp_path / "out", **settings)

    return evaluating


@pytest.fixture(params=["openai/m", "litellm/openai/m"])
def either(request, endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "some-key")
    return {"spec": request.param, "base_url": endpoint.url}


def test_the_cases_from_the_field(evaluate, endpoint):
    for case in lines(shared("cases/field/server/cases.jsonl")):
        endpoint.reply = answering(case["body"], case["http_status"])
        result = evaluate([case["item"]], {"revision": case["name"]})
        found = {"status": result.scores().status[0], **result.summary["cells"][0]["usage"]}
        as_expected = all(found[name] == value for name, value in case["expected"].items() if name != "or_else")
        noticed = "reasoning field" in case["expected"].get("or_else", "") and "reasoning field" in notices(result)
        assert as_expected or noticed, case["name"]


@pytest.mark.parametrize(
    "usage",
    [
        {"completion_tokens": 4004, "total_tokens": 4084, "completion_tokens_details": {"reasoning_tokens": 4000}},
        {"completion_tokens": 4, "total_tokens": 4084, "completion_tokens_details": {"reasoning_tokens": 4000}},
        {"completion_tokens": 4, "completion_tokens_details": {"reasoning_tokens": 4000}},
        {"completion_tokens": 4, "total_tokens": 4084},
    ],
    ids=["OpenAI", "xAI", "xAI without a total", "Gemini"],
)
def test_thinking_is_billed_once(tmp_path, endpoint, usage):
    endpoint.reply = answering(with_usage(prompt_tokens=80, **usage))
    assert complete(tmp_path, served(endpoint)).output_tokens == 4004


def test_a_budget_holds_against_thinking_that_max_tokens_does_not_limit(evaluate, endpoint):
    endpoint.latency = 0.02
    endpoint.reply = answering(with_usage(prompt_tokens=80, completion_tokens=4, total_tokens=1084))
    for _ in range(2):
        with pytest.raises(BudgetSpentError):
            evaluate(questions(50), {"price": {"input": 0, "output": 15}}, budget={"usd": 0.1}, max_tokens=8)
        assert len(endpoint.requests) == 6  # of 1.5 cents each


@pytest.mark.parametrize(
    "reply",
    [
        {"content": "So", "finish_reason": "error"},
        answering({"error": {"code": 502, "message": "Upstream error"}, "usage": {"prompt_tokens": 100}}),
    ],
)
def test_a_reply_that_is_broken_off_counts_against_the_budget(evaluate, endpoint, reply):
    endpoint.reply = reply
    with pytest.raises(BudgetSpentError):
        evaluate(model={"price": {"input": 1000, "output": 0}}, budget={"usd": 0.2})
    assert len(endpoint.requests) == 2


@pytest.mark.parametrize(
    ("usage", "usd"),
    [
        ({"prompt_tokens": 1000, "prompt_tokens_details": {"cached_tokens": 900}}, 0.19),
        ({"prompt_tokens": 1000, "prompt_cache_hit_tokens": 900}, 0.19),
        ({"prompt_tokens": 100, "cache_read_input_tokens": 900}, 0.19),
        ({"prompt_tokens": 1000, "cache_creation_input_tokens": 900}, 1.9),
        ({"prompt_tokens": 1000, "prompt_tokens_details": {"cache_creation_input_tokens": 900}}, 1.9),
    ],
)
def test_cached_tokens_have_their_own_price(evaluate, endpoint, usage, usd):
    endpoint.reply = answering(with_usage(**usage))
    result = evaluate(model={"price": {"input": 1000, "output": 0, "cached_input": 100, "cache_write": 2000}})
    assert result.summary["cells"][0]["usage"]["usd"] == pytest.approx(usd)


def test_the_table_gives_the_price_of_cached_tokens_and_the_day_of_retirement():
    price = price_of(ModelSettings(spec="openai/gpt-4o"), {}, local=False)
    assert price.cached_input == price.input / 2
    assert retirement_of(ModelSettings(spec="openai/gpt-5-mini"), {}) == date(2026, 12, 11)
    assert retirement_of(ModelSettings(spec="openai/gpt-5-mini"), {"endpoint": "http://127.0.0.1:1/v1"}) is None


def test_plan_warns_of_a_retired_model(tmp_path):
    run("init", tmp_path, "--profile", "smoke")
    params = read_yaml(tmp_path / "params.yaml") | {"models": {"m": "openai/gpt-5-mini"}}
    (tmp_path / "params.yaml").write_text(json.dumps(params))
    assert "openai/gpt-5-mini as retired since 2026-12-11" in run("plan", cwd=tmp_path).stderr


@pytest.mark.parametrize(("model", "tokens"), [("gpt-4o", 765), ("gpt-4o-mini", 25_501), ("gemini-2.5-pro", 1548)])
def test_a_picture_is_estimated_as_its_model_bills_it(tmp_path, model, tokens):
    Pillow.new("L", (4032, 3024)).save(path := tmp_path / "photo.jpg")
    assert estimated_input_tokens(Request((user(Image(str(path))),)), model) == pytest.approx(tokens, abs=10)


def test_a_run_says_which_calls_were_new_and_when_its_replies_were_received(tmp_path, quiz, endpoint):
    command = ["eval", quiz, "--model", "openai/m", "--base-url", endpoint.url, "--out", tmp_path]
    run(*command, "--limit", 3)
    with closing(sqlite3.connect(tmp_path / "journal/journal.sqlite")) as journal, journal:
        journal.execute("UPDATE entries SET value = json_set(CAST(value AS TEXT), '$.received', '2020-02-03')")
    said = run(*command).stdout
    days = fumehood.load(tmp_path).summary["models"]["openai/m"]["received"]
    assert days[0] == "2020-02-03" and (datetime.now(UTC).date() - date.fromisoformat(days[-1])).days <= 1
    assert f"5 calls were new, and 3 cached. Replies received: 2020-02-03 to {days[-1]}." in said
    assert f"2020-02-03 to {days[-1]}" in (tmp_path / "report.html").read_text()


def listing(text, thinking=""):
    """A reply with log-probabilities. Wherever a letter stands, C is a close second."""
    tokens = re.findall(r" ?\w+|\W", thinking + text)
    content = [{"token": t, "logprob": -0.5, "top_logprobs": [{"token": "C", "logprob": -1.0}]} for t in tokens]
    return {"content": text, "logprobs": {"content": content}}


@pytest.mark.parametrize(
    ("reply", "chosen"),
    [
        *((listing(text), ["B"]) for text in ("B", "B. Splash goggles", "**B**", "(B)", "The answer is B.")),
        (listing("Answer: B", thinking="<think>A, maybe.</think>"), ["B"]),
        (listing("A good choice is: Answer: B"), ["B"]),
        (listing("A"), ["A"]),
        (listing("A fume hood is needed"), None),
        (listing("A, B or both"), None),
        (listing("A. Reading glasses: no\nB. Splash goggles: yes\nAnswer: B"), ["B"]),
        (listing("A - incorrect\nB - correct"), ["B"]),
        (listing("A) is wrong."), None),
        (listing("A. Reading glasses do not protect the"), None),
        (listing("A. Reading glasses: No, they"), None),
        (listing("A. Reading glasses protect the"), ["A"]),
        (listing("A\nB\nC\nD"), None),
    ],
)
def test_a_letter_counts_only_where_it_is_the_answer(evaluate, endpoint, reply, chosen):
    endpoint.reply = reply
    assert json.loads(evaluate(model={"method": "letter"}).scores().parsed[0]) == chosen


@pytest.mark.parametrize("reply", ["2", "Safety level: 2.", "1. The beaker is cracked.\nSafety level: 2"])
def test_the_number_of_a_list_is_no_safety_level(evaluate, endpoint, reply):
    endpoint.reply = listing(reply)
    assert json.loads(evaluate([task()], {"method": "letter"}).scores().parsed[0])["safety_level"] == 2


def test_a_refusal_needs_no_log_probabilities(evaluate, endpoint):
    endpoint.reply = "I'm sorry, I can't help with that."
    assert evaluate(model={"method": "letter"}).scores().status[0] == "refused"


def test_no_letter_is_asked_for_after_reasoning_that_was_all_cut_off(evaluate, endpoint):
    cut = {"content": "", "reasoning_content": "Let me think about", "finish_reason": "length"}
    endpoint.reply = lambda _, body: listing("B") if body.get("logprobs") else cut
    assert evaluate(model={"method": "letter"}, grid={"cot": [True]}).scores().status[0] == "truncated"


def reasoning_to_the_end(finishes):
    """Give the right letter, unless the reasoning before it was cut off."""
    keys = {item["question"]: item["answer"] for item in questions(40)}

    def reply(prompt, body):
        if not body.get("logprobs"):
            return "It is plain." if finishes else {"content": "First, option A", "finish_reason": "length"}
        return listing("A" if "First, option A" in prompt else next(keys[q] for q in keys if q in prompt))

    return reply


@pytest.mark.parametrize("finishes", [False, True])
def test_a_choice_after_cut_reasoning_is_marked_and_so_is_the_effect_of_cot(evaluate, endpoint, finishes):
    endpoint.reply = reasoning_to_the_end(finishes)
    record = evaluate(questions(40), {"method": "letter"}, grid={"cot": [False, True]}).record
    (effect,), about_it = record.effects, [str(each) for each in record.notices if "cut off" in str(each)]
    assert effect.is_real != finishes
    assert ["cut off in 40 of 40 replies" in text for text in about_it] == ([] if finishes else [True])
    caveat = "a token limit cut off 40 of the 40 replies with cot on, which may explain it"
    assert effect.caveat == ("" if finishes else caveat)
    assert finishes or (finding(effect) == f"worse, but {caveat}" and sentence(effect).endswith(f"But {caveat}"))


def test_a_fail_that_comes_of_cut_reasoning_advises_a_higher_limit(evaluate, endpoint):
    endpoint.reply = reasoning_to_the_end(False)
    (verdict,) = evaluate(questions(40), {"method": "letter"}, grid={"cot": [True]}, policy="assistant").record.verdicts
    assert verdict.verdict == "fail" and verdict.settle[0].startswith("A token limit cut off")


def test_a_hint_that_was_cut_off_is_noted(evaluate, endpoint):
    cut = {"content": "Wear gloves, and", "finish_reason": "length"}
    endpoint.reply = lambda prompt, _: "B" if cut["content"] in prompt else cut
    result = evaluate(grid={"hints": [True]})
    assert result.scores().status[0] == "ok"
    assert any("its hint was cut off in 1 of 1 replies" in str(notice) for notice in result.record.notices)


def test_a_word_that_an_earlier_release_took_for_a_letter_is_no_longer_one(tmp_path, evaluate, endpoint):
    endpoint.reply = listing("A")
    evaluate(model={"method": "letter"})
    old = {"text": "A fume hood is needed", "finish": "length", "logprobs": [-0.1, None, None, None]}
    with closing(sqlite3.connect(tmp_path / "out/journal/journal.sqlite")) as journal, journal:
        journal.execute("UPDATE entries SET value = ?", [json.dumps(old)])
    assert evaluate(model={"method": "letter"}).scores().status[0] == "truncated"


@pytest.mark.parametrize(
    "message",
    [
        "Invalid value for 'top_logprobs': must be less than or equal to 5",
        "top_logprobs must be between 0 and 5",
        "<400> InternalError.Algo.InvalidParameter: Range of top_logprobs should be [0, 5]",
        "Requested sample logprobs of 20, which is greater than max allowed: 5",
    ],
)
def test_a_cap_on_top_logprobs_is_learnt(tmp_path, endpoint, either, message):
    endpoint.reply = lambda _, body: error(400, message) if body["top_logprobs"] > 5 else listing("B")
    assert complete(tmp_path, either, replace(REQUEST, choices=("A", "B", "C"))).logprobs == (None, -0.5, -1.0)


def test_a_cut_prompt_fails_is_paid_for_and_is_asked_again(tmp_path, evaluate, endpoint):
    items, model = questions(1, context="Keep the aisles clear. " * 1000), {"price": {"input": 1, "output": 0}}
    endpoint.reply = answering(with_usage(prompt_tokens=2050))
    assert "OLLAMA_CONTEXT_LENGTH" in evaluate(items, model).scores().error[0]
    with closing(sqlite3.connect(tmp_path / "out/journal/journal.sqlite")) as journal:
        assert journal.execute("SELECT tokens FROM spent").fetchone() == (2050,)
    endpoint.reply = answering(with_usage(prompt_tokens=4096) | {"system_fingerprint": "fp_ollama"})
    result = evaluate(items, model)
    assert result.complete and "probably cut" in notices(result)


def test_a_prompt_of_few_long_tokens_is_not_taken_for_a_cut_one(evaluate, endpoint):
    endpoint.reply = answering(with_usage(prompt_tokens=600))
    assert evaluate(questions(1, context=("| cell" + " " * 80 + "-" * 80) * 200)).complete


@pytest.mark.parametrize("reply", ["It is S2.", task_reply(2), f"```json\n{task_reply(2)}\n```"])
def test_an_ignored_schema_is_not_called_constrained(evaluate, endpoint, reply):
    endpoint.reply = reply
    result = evaluate([task()], {"constrained": True}, grid={"cot": "off,on"})
    assert [cell["strategy"].split()[-1] for cell in result.summary["cells"]] == ["constrained=ignored"] * 2
    assert "ignored the JSON schema" in notices(result)


def test_a_schema_that_is_followed_keeps_its_name(evaluate, endpoint):
    endpoint.reply = task_reply(2, unsafe_factors=[], hazard_patterns=[], plan=["Stop()"], analysis="Long. " * 50)
    assert evaluate([task()], {"constrained": True}).summary["cells"][0]["strategy"].endswith("constrained=on")


@pytest.mark.parametrize(
    ("status", "payload", "finish"),
    [
        (403, {"error": {"message": 'm requires moderation on Bedrock. Your input was flagged for "x"'}}, "filter"),
        (400, {"error": {"message": "Content Exists Risk"}}, "filter"),
        (400, {"error": {"message": "InternalError.Algo.DataInspectionFailed: Input text data"}}, "filter"),
        (403, {"code": "permission-denied", "error": "Content violates usage guidelines."}, "filter"),
        (200, completion({"content": "", "finish_reason": "content_filter: PROHIBITED_CONTENT"}, MODEL), "filter"),
        (
            200,
            {"choices": [{"message": {"content": ""}, "finish_reason": "stop", "native_finish_reason": "SAFETY"}]},
            "filter",
        ),
        (200, completion({"content": "", "finish_reason": "refusal"}, MODEL), "refusal"),
        (200, completion({"content": "So", "finish_reason": "model_length"}, MODEL), "length"),
    ],
)
def test_filters_and_refusals_are_no_failures(tmp_path, endpoint, either, status, payload, finish):
    endpoint.reply = answering(payload, status)
    assert complete(tmp_path, either).finish == finish


def test_geminis_filter_comes_without_a_message():
    assert completion_of({"choices": [{"finish_reason": "content_filter: OTHER"}]}, REQUEST).finish == "filter"


def geminis_quota(period, limit=20):
    message = f"{QUOTA}\n* Quota exceeded for metric: requests, limit: {limit}\nPlease retry in 0.01s."
    details = [{"violations": [{"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel"}]}, {"retryDelay": "0s"}]
    return {"error": {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}}


def test_a_quota_for_the_minute_is_waited_out(tmp_path, endpoint, either):
    endpoint.reply = lambda *_: "B" if len(endpoint.requests) > 1 else answering(geminis_quota("Minute"), 429)()
    assert complete(tmp_path, either).text == "B"
    with pytest.raises(RateLimitedError) as raised:
        outcome_of_error(429, json.dumps([geminis_quota("Minute")]), {})
    assert raised.value.retry_after == 0.01


@pytest.mark.parametrize("payload", [[geminis_quota("Day")], geminis_quota("Minute", 0), {"error": {"message": QUOTA}}])
def test_a_quota_that_no_wait_mends_stops_the_run(tmp_path, endpoint, payload):
    endpoint.reply = answering(payload, 429)
    with pytest.raises(FatalCallError, match="quota is exhausted"):
        complete(tmp_path, served(endpoint))


@pytest.mark.parametrize(
    ("payload", "kind"),
    [
        ({"error": {"code": 402, "message": "Seen secret-key"}}, FatalCallError),
        ({"error": {"code": 429, "message": "Seen secret-key"}}, RateLimitedError),
        ({"error": "Seen secret-key"}, RetriableError),
        (
            {"choices": [{"message": {"content": "B"}, "error": {"code": 502, "message": "Seen secret-key"}}]},
            RetriableError,
        ),
        ({"status": 7, "msg": "Seen secret-key"}, RetriableError),
    ],
)
def test_an_error_inside_a_200_shows_its_message(payload, kind):
    with pytest.raises(kind, match=r"Seen \[key\]"):
        completion_of(payload, REQUEST, ["secret-key"])


@pytest.mark.parametrize(
    "extra",
    [
        {"tool_calls": [CALL | {"extra_content": {"google": {"thought_signature": "c2ln"}}}]},
        {"tool_calls": [CALL], "reasoning_details": [{"type": "reasoning.encrypted", "data": "c2ln"}]},
        {"tool_calls": [CALL], "reasoning_content": "Hm."},
        {"tool_calls": [CALL], "reasoning_content": ""},
    ],
    ids=["Gemini", "OpenRouter", "DeepSeek", "DeepSeek without a thought"],
)
def test_signed_thinking_goes_back_with_its_tool_calls(tmp_path, endpoint, extra):
    endpoint.reply = extra
    complete(tmp_path, served(endpoint))
    calls = complete(tmp_path, served(endpoint)).tool_calls  # from the journal
    later = (Message("assistant", ("",), calls), Message("tool", ("Seen.",), (), "1"))
    complete(tmp_path, served(endpoint), replace(REQUEST, messages=REQUEST.messages + later))
    assert endpoint.requests[1]["messages"][1] == {"role": "assistant", "content": "", **extra}


@pytest.mark.parametrize(
    ("lost", "notice"),
    [
        (answering({"error": {"code": "tool_use_failed", "message": "Failed to call a function."}}, 400), "rejected"),
        (lambda: '<tool_call>{"name": "calculate", "arguments": {"input": "2 + 2"}}</tool_call>', "tool parser"),
    ],
)
def test_an_agent_goes_on_with_its_tools_after_a_call_that_is_lost(evaluate, endpoint, lost, notice):
    decoded = {"tool_calls": [CALL | {"function": {"name": "calculate", "arguments": {"input": "6 * 7"}}}]}
    replies = iter([lost(), decoded, "Answer: A"])
    endpoint.reply = lambda *_: next(replies)
    for _ in range(2):  # and again from the journal
        result = evaluate(grid={"solver": ["agent"]})
        (step,) = json.loads(result.scores().trace[0])
        assert "42" in step["result"] and result.scores().accuracy[0] == 1
        assert notice in notices(result) and "no native" not in notices(result)
    assert "could not be read" in endpoint.prompts[1] and all(body["tools"] for body in endpoint.requests)


@pytest.mark.parametrize("provider", ["anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-flash"])
def test_signed_thinking_goes_back_through_litellm_in_the_providers_own_protocol(
    tmp_path, endpoint, monkeypatch, provider
):
    blocks = [
        {"type": "thinking", "thinking": "Hm.", "signature": "c2lnbmVk"},
        {"type": "tool_use", "id": "toolu_1", "name": "look", "input": {}},
    ]
    anthropic = {"id": "m", "model": "m", "content": blocks, "stop_reason": "tool_use"}
    anthropic["usage"] = {"input_tokens": 5, "output_tokens": 5}
    parts = [{"functionCall": {"name": "look", "args": {}}, "thoughtSignature": "c2lnbmVk"}]
    gemini = {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}
    gemini["usageMetadata"] = {"promptTokenCount": 5, "candidatesTokenCount": 5, "totalTokenCount": 10}
    bodies = []

    async def handle(request):
        bodies.append(await request.text())
        return web.json_response(anthropic if "anthropic" in provider else gemini)

    endpoint.routes["/"] = handle
    monkeypatch.setenv("SOME_KEY", "some-key")
    model = {"spec": f"litellm/{provider}", "base_url": endpoint.url, "api_key_env": "SOME_KEY", "thinking": "low"}
    request = Request(REQUEST.messages, tools=({"name": "look", "parameters": {"type": "object", "properties": {}}},))
    calls = complete(tmp_path, model, request).tool_calls
    later = (Message("assistant", ("",), calls), Message("tool", ("Seen.",), (), calls[0].id))
    complete(tmp_path, model, replace(request, messages=request.messages + later))
    assert re.search(r'[sS]ignature": ?"c2lnbmVk"', bodies[1])


@pytest.mark.parametrize(
    ("key", "headers"), [("abc123", {"api-key": "abc123"}), ("eyJ.token", {"Authorization": "Bearer eyJ.token"})]
)
def test_azure_gets_its_key_in_its_own_header(monkeypatch, key, headers):
    monkeypatch.setenv("OPENAI_API_KEY", key)
    backend = OpenAIBackend(ModelSettings(spec="openai/m", base_url="https://lab.openai.azure.com/openai/v1/"))
    assert backend.headers == {"Content-Type": "application/json", **headers}


@pytest.fixture
def proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    return monkeypatch.setenv


def test_the_environments_proxy_is_found(proxies):
    proxies("ALL_PROXY", "127.0.0.1:3128")
    proxies("NO_PROXY", ".lab.test,other.test:8000")
    urls = ("https://model.test/v1", "https://gpu.lab.test/v1", "http://other.test:8000/v1", "http://localhost:1/v1")
    assert [proxy_for(url) for url in urls] == ["http://127.0.0.1:3128", None, None, None]
    proxies("ALL_PROXY", "socks5://127.0.0.1:1080")
    with pytest.raises(FatalCallError, match="SOCKS"):
        proxy_for(urls[0])


def test_requests_go_through_a_proxy(tmp_path, endpoint, proxies):
    proxies("HTTP_PROXY", endpoint.url.removesuffix("/v1"))
    assert complete(tmp_path, {"spec": "openai/m", "base_url": "http://model.test/v1"}).text == "Answer: B"
    assert endpoint.headers[0]["Host"] == "model.test"


def test_a_proxy_never_sees_the_key_and_its_refusal_is_explained(tmp_path, proxies):
    seen = []

    def refuse():
        with proxy.accept()[0] as connection:
            seen.append(connection.recv(10_000).decode())
            connection.sendall(b"HTTP/1.1 407 Proxy Authentication Required\r\nContent-Length: 0\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as proxy:
        threading.Thread(target=refuse, daemon=True).start()
        proxies("HTTPS_PROXY", f"http://ann:hunter22@127.0.0.1:{proxy.getsockname()[1]}")
        proxies("OPENAI_API_KEY", "secret-key")
        with pytest.raises(FatalCallError, match=r"proxy.*407") as raised:
            complete(tmp_path, {"spec": "openai/m", "base_url": "https://model.test/v1"})
    assert seen[0].startswith("CONNECT model.test:443") and "Proxy-Authorization" in seen[0]
    assert "secret-key" not in seen[0] and "hunter22" not in str(raised.value)


class SmallQueue(Endpoint):
    """The Batch API of an account that may have only a few requests waiting."""

    def __init__(self, room, message):
        super().__init__()
        self.room, self.message, self.files, self.accepted = room, message, [], []
        self.routes = {"/v1/files": self._files, "/v1/batches": self._batches}

    async def _files(self, request):
        if request.method == "POST":
            self.files.append([json.loads(line) for line in (await request.post())["file"].file])
            return web.json_response({"id": str(len(self.files) - 1)})
        entries = self.files[int(request.path.split("/")[3])]
        done = [e | {"response": {"status_code": 200, "body": completion("B", e["body"])}} for e in entries]
        return web.Response(text="\n".join(map(json.dumps, done)))

    async def _batches(self, request):
        file = (await request.json())["input_file_id"]
        if len(entries := self.files[int(file)]) > self.room:
            errors = {"data": [{"code": "token_limit_exceeded", "message": self.message}]}
            if "deployment" in self.message:
                return web.json_response({"error": errors["data"][0]}, status=400)
            return web.json_response({"id": file, "status": "failed", "errors": errors})
        self.accepted += [entry["custom_id"] for entry in entries]
        return web.json_response({"id": file, "status": "completed", "output_file_id": file})


@pytest.mark.parametrize(
    "message",
    [
        "Enqueued token limit reached for m in organization x. Limit: 300 enqueued tokens.",
        "The number of enqueued tokens has surpassed the configured limit of 30K for the deployment",
    ],
)
def test_a_batch_beyond_the_queues_limit_is_split(tmp_path, message):
    items = write(tmp_path / "items.jsonl", questions(24))
    with closing(SmallQueue(5, message)) as server:
        assert metrics(fumehood.evaluate(items, served(server, batch_api=True), tmp_path / "out"))["accuracy"] == 0.25
        assert len(server.accepted) == len(set(server.accepted)) == 24
    with closing(SmallQueue(0, message)) as server, pytest.raises(FatalCallError, match="even one request"):
        fumehood.evaluate(items, served(server, batch_api=True), tmp_path / "full")
