"""Every other provider, through LiteLLM. It is imported at the first call that the journal lacks."""

import os
import re
from dataclasses import replace
from typing import Any

from fumehood.backends import chat
from fumehood.backends.base import SERVER_SETTINGS, Backend, Capabilities
from fumehood.backends.journal import Journal
from fumehood.errors import FatalCallError, PromptTooLongError, UnreachableError, require
from fumehood.records import Completion, Json, Request
from fumehood.settings import ModelSettings

CAPABILITIES = Capabilities(settings=SERVER_SETTINGS, libraries=("litellm",))
_NO_CONNECTION = re.compile(r"Cannot connect|Connection (?:error|refused)|Name or service not known", re.I)
_NO_KEY = re.compile(r"Missing (?:credentials|\w+ API Key)|api_key client option must be set", re.I)
_OPTIONAL = ("seed", "temperature")


class LiteLLMBackend:
    """Sends each request through LiteLLM."""

    batch_limit = 0
    local = False

    def __init__(self, settings: ModelSettings) -> None:
        require("litellm", "litellm")
        self.settings = settings
        self.identity: Json = {"spec": settings.spec}
        known = {
            "endpoint": settings.base_url,
            "revision": settings.revision,
            "extra_body": settings.extra_body,
        }
        self.identity |= {name: value for name, value in known.items() if value}
        self._unsupported: set[str] = set()
        self._used = False

    async def send(self, request: Request) -> Completion:
        """Send a request, and again without an optional setting that the provider rejects."""
        import litellm
        import openai

        litellm.suppress_debug_info = True
        self._used = True
        body = chat.body_of(self.settings.name, request)
        dropped = [name for name in sorted(self._unsupported) if body.pop(name, None) is not None]
        try:
            response = await litellm.acompletion(
                **body | self.settings.extra_body,
                api_base=self.settings.base_url,
                api_key=os.environ.get(self.settings.api_key_env or ""),
                timeout=self.settings.timeout_seconds,
                drop_params=False,
                num_retries=0,
                max_retries=0,
            )
        except litellm.UnsupportedParamsError as error:
            rejected = {name for name in _OPTIONAL if name in body and name in str(error)}
            if not rejected:
                raise FatalCallError(f"the provider cannot honour a setting: {_detail(error)}") from error
            self._unsupported |= rejected
            return await self.send(request)
        except litellm.ContextWindowExceededError as error:
            raise PromptTooLongError(f"the prompt is too long ({_detail(error)})") from error
        except litellm.ContentPolicyViolationError:
            return Completion(finish="filter")
        except openai.OpenAIError as error:
            return self._outcome_of(error)
        notes = [f"The provider does not take the {name} that was set, and used its own." for name in dropped]
        return _completion(response.model_dump(warnings=False), request, notes)

    def _outcome_of(self, error: Any) -> Completion:
        detail = chat.without_secrets(_detail(error), os.environ.get(self.settings.api_key_env or ""))
        if _NO_KEY.search(detail) or "LLM Provider NOT provided" in detail:
            raise FatalCallError(detail) from error
        if _NO_CONNECTION.search(detail):
            raise UnreachableError(f"cannot connect to the provider ({detail})") from error
        headers = getattr(error, "litellm_response_headers", None) or {}
        # LiteLLM keeps a provider's message but not its code.
        code = " insufficient_quota" if "exceeded your current quota, please check your plan" in detail else ""
        return chat.outcome_of_error(getattr(error, "status_code", 500), detail + code, headers)

    async def close(self) -> None:
        """Close LiteLLM's clients, if it was used."""
        if self._used:
            import litellm

            await litellm.close_litellm_async_clients()


def _detail(error: Exception) -> str:
    keys = [value for name, value in os.environ.items() if re.search("KEY|TOKEN|SECRET", name)]
    return chat.without_secrets(str(error), *keys)[:400]


def _completion(payload: Json, request: Request, notes: list[str]) -> Completion:
    for choice in payload.get("choices") or ():
        message = choice.get("message") or {}
        message.setdefault("refusal", (message.get("provider_specific_fields") or {}).get("refusal"))
        # LiteLLM reports every finish reason that it does not know as "stop".
        native = str((choice.get("provider_specific_fields") or {}).get("native_finish_reason") or "").lower()
        if native in ("error", "abort"):
            choice["finish_reason"] = native
        elif choice["finish_reason"] == "stop" and not re.search("^$|stop|end|complete|eos", native):
            notes.append(f"The provider ended a reply with {native!r}.")
    return replace(chat.completion_of(payload, request), differences=tuple(notes))


def create(settings: ModelSettings, _journal: Journal) -> Backend:
    """Open the backend."""
    return LiteLLMBackend(settings)
