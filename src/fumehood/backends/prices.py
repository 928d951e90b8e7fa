"""What calls cost."""

import importlib.util
import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import orjson

from fumehood.records import Call, Json
from fumehood.records.summary import Usage
from fumehood.settings import ModelSettings, Price


@cache
def _litellm_prices() -> Json:
    # Read as a file, since importing LiteLLM takes seconds.
    spec = importlib.util.find_spec("litellm")
    table = Path(spec.origin or "").with_name("model_prices_and_context_window_backup.json") if spec else None
    return orjson.loads(table.read_bytes()) if table and table.exists() else {}


def price_of(settings: ModelSettings, identity: Json, local: bool) -> Price | None:
    """Find a model's price: the stated one, nothing on the user's own hardware, or the provider's list price."""
    if settings.price:
        return settings.price
    if local:
        return Price(input=0, output=0)
    if identity.get("endpoint") not in (None, "https://api.openai.com/v1"):
        return None  # another server may use a provider's model name at its own price
    prices = _litellm_prices()
    provider, _, bare_name = settings.name.partition("/")
    entry = prices.get(settings.name, {})
    if not entry and prices.get(bare_name, {}).get("litellm_provider") == provider:
        entry = prices[bare_name]
    if "input_cost_per_token" not in entry or "output_cost_per_token" not in entry:
        return None
    return Price(input=entry["input_cost_per_token"] * 1e6, output=entry["output_cost_per_token"] * 1e6)


def cost(price: Price | None, input_tokens: int, output_tokens: int, batched: bool) -> float | None:
    """Compute a call's cost in dollars. The Batch API charges half."""
    if price is None:
        return None
    return (price.input * input_tokens + price.output * output_tokens) / 1e6 * (0.5 if batched else 1)


def usage_of(calls: Iterable[Call]) -> Usage:
    """Total a set of calls. One that several answers share is counted once."""
    distinct = {call.key: call for call in calls}.values()
    prices = [call.usd for call in distinct if call.usd is not None]
    return Usage(
        calls=len(distinct),
        input_tokens=sum(call.input_tokens for call in distinct),
        output_tokens=sum(call.output_tokens for call in distinct),
        usd=math.fsum(prices) if len(prices) == len(distinct) else None,
    )
