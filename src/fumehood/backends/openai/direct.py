"""One request at a time. Bodies equal the SDK's, but go through aiohttp, which is 4× cheaper."""

import os
import re
import urllib.request
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import orjson

from fumehood.backends import chat
from fumehood.errors import FatalCallError, InputError, RetriableError, UnreachableError
from fumehood.records import Completion, Json, Request
from fumehood.settings import ModelSettings

if TYPE_CHECKING:
    import aiohttp

OFFICIAL = "https://api.openai.com/v1"
_UNSUPPORTED = re.compile(r"Unsupported (?:parameter|value): \\?['\"](max_tokens|temperature|seed)")


class OpenAIBackend:
    """Posts each request to a chat-completions endpoint."""

    batch_limit = 0
    local = False
    key_variable = "OPENAI_API_KEY"

    def __init__(self, settings: ModelSettings) -> None:
        self.settings = settings
        self.model_name = settings.name
        self.url = settings.base_url or _url_from_environment()
        self.key_variable = settings.api_key_env or self.key_variable
        self.key = os.environ.get(self.key_variable, "").strip()
        self.identity: Json = {"spec": settings.spec, "endpoint": self.url}
        self.identity |= {name: value for name in ("revision", "extra_body") if (value := getattr(settings, name))}
        # Compatible servers may ignore the newer name without a word; OpenAI's reasoning models need it.
        self._unsupported = {"max_tokens"} if self.url == OFFICIAL else set()
        self._session: aiohttp.ClientSession | None = None

    def body(self, request: Request) -> tuple[Json, tuple[str, ...]]:
        """Give the body to send, and notes on how it differs from what was asked for."""
        limit_name = "max_completion_tokens" if "max_tokens" in self._unsupported else "max_tokens"
        body = chat.body_of(self.model_name, request, limit_name)
        dropped = [name for name in sorted(self._unsupported) if body.pop(name, None) is not None]
        notes = tuple(f"The model rejects the {name} that was set, and used its own." for name in dropped)
        return body | self.settings.extra_body, notes

    def learns_from(self, body: Json, status: int, detail: str) -> bool:
        """Note a setting that the model rejects, and say whether to send again without it."""
        rejected = _UNSUPPORTED.search(detail) if status == 400 else None
        if not rejected or rejected[1] not in body or rejected[1] in self.settings.extra_body:
            return False
        self._unsupported.add(rejected[1])
        return True

    def check_key(self) -> None:
        """Stop if a key is needed and missing, or cannot be one."""
        if not self.key and (self.url == OFFICIAL or self.settings.api_key_env):
            raise FatalCallError(f"no API key: set {self.key_variable}")
        if not (self.key.isascii() and self.key.isprintable()):
            raise FatalCallError(f"{self.key_variable} holds characters that no API key has")

    def session(self) -> "aiohttp.ClientSession":
        """Open the HTTP session on first use."""
        import aiohttp

        if self._session is None:
            self.check_key()
            headers = {"Content-Type": "application/json", "Authorization": self.key and f"Bearer {self.key}"}
            if self.url == OFFICIAL:
                headers["OpenAI-Organization"] = os.environ.get("OPENAI_ORG_ID", "")
                headers["OpenAI-Project"] = os.environ.get("OPENAI_PROJECT_ID", "")
            self._session = aiohttp.ClientSession(
                headers={name: value for name, value in headers.items() if value},
                connector=aiohttp.TCPConnector(limit=0),
                timeout=aiohttp.ClientTimeout(total=self.settings.timeout_seconds, sock_connect=5),
                proxy=_proxy_for(self.url),  # once, where trust_env would look it up for every request
            )
        return self._session

    async def send(self, request: Request) -> Completion:
        """Post a request, and again without a setting that the model rejects."""
        import aiohttp

        body, differences = self.body(request)
        url = f"{self.url}/chat/completions"
        try:
            async with self.session().post(url, data=orjson.dumps(body), allow_redirects=False) as response:
                raw = await response.read()
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError) as error:
            raise UnreachableError(f"cannot connect to {self.url} ({error})") from error
        except (aiohttp.ClientError, TimeoutError) as error:
            raise RetriableError(f"the connection failed ({type(error).__name__})") from error
        if response.status != 200:
            detail = chat.without_secrets(raw.decode(errors="replace"), self.key)
            if self.learns_from(body, response.status, detail):
                return await self.send(request)
            return chat.outcome_of_error(response.status, detail, response.headers)
        completion = chat.completion_of(_decoded(raw), request)
        return replace(completion, differences=differences) if differences else completion

    async def close(self) -> None:
        """Close the HTTP session."""
        if self._session:
            await self._session.close()


def _decoded(raw: bytes) -> object:
    try:
        return orjson.loads(raw)
    except orjson.JSONDecodeError:
        pass
    # A reply cut inside a character is not valid JSON text, but it has been paid for.
    import json

    try:
        lenient = json.dumps(json.loads(raw.decode(errors="replace")), ensure_ascii=False)
        return json.loads(lenient.encode(errors="replace"))
    except ValueError as error:
        raise RetriableError("the server's reply is not JSON") from error


def _url_from_environment() -> str:
    try:
        given = os.environ.get("OPENAI_BASE_URL") or None
        return ModelSettings(spec="openai/any", base_url=given).base_url or OFFICIAL
    except ValueError:
        raise InputError("OPENAI_BASE_URL must be an http(s) address without credentials or a query") from None


def _proxy_for(url: str) -> str | None:
    parts = urlsplit(url)
    if parts.hostname in ("127.0.0.1", "localhost", "::1") or urllib.request.proxy_bypass(parts.hostname or ""):
        return None
    return urllib.request.getproxies().get(parts.scheme)
