"""The chat-completions protocol: requests out, replies and errors in."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

from fumehood.errors import (
    FatalCallError,
    PromptTooLongError,
    RateLimitedError,
    RequestFailedError,
    RetriableError,
)
from fumehood.files.images import data_url
from fumehood.records import Completion, Finish, Image, Json, Message, Request, ToolCall

_FINISHES: dict[str, Finish] = {"length": "length", "content_filter": "filter"}
_TOO_LONG = re.compile(
    r"context[ _](?:length|window|size)|maximum model length|(?:prompt|input) is too long|string_above_max",
    re.I,
)
_FILTERED = re.compile(r"content[ _](?:filter|policy|management)|invalid_prompt|ResponsibleAI", re.I)
_NO_QUOTA = re.compile(r"insufficient_quota|billing_(?:hard_limit|not_active)|credit balance", re.I)
_UNKNOWN_MODEL = re.compile(r"model_not_found|invalid model|model \S+ (?:does not exist|not found)", re.I)
_BAD_KEY = re.compile(r"invalid_api_key|API_KEY_INVALID|API key not valid", re.I)
_NO_IMAGES = re.compile(r"image.{0,30}(?:not supported|only supported by)|not a multimodal model", re.I)


def _message(message: Message) -> Json:
    content: str | list[Json] = message.text
    if any(isinstance(part, Image) for part in message.parts):
        content = [
            {"type": "text", "text": part}
            if isinstance(part, str)
            else {"type": "image_url", "image_url": {"url": data_url(part)}}
            for part in message.parts
        ]
    wire: Json = {"role": message.role, "content": content}
    if message.tool_calls:
        wire["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    if message.tool_call_id:
        wire["tool_call_id"] = message.tool_call_id
    return wire


def body_of(model: str, request: Request, limit_name: str = "max_tokens") -> Json:
    """Write a request as the protocol's JSON body."""
    body: Json = {"model": model, "messages": [_message(message) for message in request.messages]}
    if request.temperature is not None:
        body["temperature"] = request.temperature
    if request.max_tokens is not None:
        body[limit_name] = request.max_tokens
    if request.seed is not None:
        body["seed"] = request.seed + request.repeat  # one seed would replay one reply
    if request.choices:
        body |= {"logprobs": True, "top_logprobs": 20, limit_name: 8}
    if request.schema:
        schema = {"name": "answer", "schema": request.schema, "strict": True}
        body["response_format"] = {"type": "json_schema", "json_schema": schema}
    if request.tools:
        body["tools"] = [{"type": "function", "function": tool} for tool in request.tools]
    return body


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part.get("type") == "text")
    if content is not None and not isinstance(content, str):
        raise TypeError("content is not text")
    return content or ""


def completion_of(payload: Any, request: Request) -> Completion:
    """Read a server's JSON reply as a completion."""
    try:
        choice, usage = payload["choices"][0], payload.get("usage") or {}
        message, reason = choice["message"], choice.get("finish_reason")
        if reason in ("error", "abort"):
            raise RetriableError(f"the server ended the reply with {reason!r}")
        refusal = _text(message.get("refusal"))
        completion = Completion(
            text=_text(message.get("content")) or refusal,
            finish="refusal" if refusal else _FINISHES.get(reason, "stop"),
            reasoning=_text(message.get("reasoning") or message.get("reasoning_content")),
            tool_calls=tuple(
                ToolCall(call["id"], call["function"]["name"], call["function"]["arguments"])
                for call in message.get("tool_calls") or ()
            ),
            input_tokens=int(usage.get("prompt_tokens") or 0),
            output_tokens=int(usage.get("completion_tokens") or 0),
        )
        if request.choices and completion.text and completion.finish in ("stop", "length"):
            return replace(completion, logprobs=_choice_logprobs(choice, request.choices))
    except (KeyError, IndexError, TypeError, AttributeError, ValueError) as error:
        raise RetriableError("the server's reply holds no completion") from error
    return completion


def _choice_logprobs(choice: Json, choices: tuple[str, ...]) -> tuple[float | None, ...]:
    """Read the alternatives at the first token where the model named a choice."""
    tokens = (choice.get("logprobs") or {}).get("content")
    if not tokens:
        raise FatalCallError("the server returned no log-probabilities; use the method 'generate'")
    best: dict[str, float] = {}
    for token in tokens:
        if token["token"].strip(" (*\n") in choices:
            for option in sorted([token, *token["top_logprobs"]], key=lambda option: option["logprob"]):
                best[option["token"].strip(" (*\n")] = option["logprob"]
            break
    return tuple(best.get(text) for text in choices)


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Read how many seconds the server asks us to wait, if it says."""
    try:
        if milliseconds := headers.get("retry-after-ms"):
            return max(0.0, float(milliseconds) / 1000)
        if not (advice := headers.get("retry-after")):
            return None
        if advice[0].isdigit():
            return float(advice)
        return max(0.0, (parsedate_to_datetime(advice) - datetime.now(UTC)).total_seconds())
    except (ValueError, TypeError):
        return None


def outcome_of_error(status: int, detail: str, headers: Mapping[str, str]) -> Completion:
    """Raise an HTTP error as its kind of failure. A provider's filter is no failure, and is returned."""
    cause = f"HTTP {status}: {' '.join(detail.split())[:400]}"
    if status == 402 or _NO_QUOTA.search(detail):
        raise FatalCallError(f"the quota is exhausted ({cause})")
    if status == 429:
        if "Request too large" in detail:
            raise PromptTooLongError(f"the prompt exceeds the account's token rate ({cause})")
        raise RateLimitedError(cause, retry_after(headers))
    if status < 500 and _FILTERED.search(detail):
        return Completion(finish="filter")
    if status == 413 or _TOO_LONG.search(detail):
        raise PromptTooLongError(f"the prompt is too long ({cause})")
    if status in (401, 403) or _BAD_KEY.search(detail):
        raise FatalCallError(f"the API key was refused ({cause})")
    if status in (404, 405) or 300 <= status < 400 or _UNKNOWN_MODEL.search(detail):
        raise FatalCallError(f"the model or the address is unknown ({cause})")
    if _NO_IMAGES.search(detail):
        raise FatalCallError(f"the model takes no images; ask for views 'none' or 'text' ({cause})")
    if status in (408, 409) or status >= 500:
        raise RetriableError(cause, retry_after(headers))
    raise RequestFailedError(cause)


def without_secrets(text: str, *secrets: str | None) -> str:
    """Blank out these keys, and anything that looks like one."""
    for secret in secrets:
        if secret and len(secret) >= 6:
            text = text.replace(secret, "[key]")
    return re.sub(r"\bsk-[\w*-]{6,}", "[key]", text)
