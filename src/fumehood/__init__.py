"""Find out whether a language or vision model can be trusted in a laboratory."""

import importlib
import os
from typing import TYPE_CHECKING, Any

from fumehood.runtime.version import VERSION

if TYPE_CHECKING:
    from fumehood.api import Run, evaluate, load, score
    from fumehood.guarding.guard import Guard
    from fumehood.guarding.verdicts import BlockedError, Verdict

__all__ = ["BlockedError", "Guard", "Run", "Verdict", "evaluate", "load", "score"]
_OF_THE_GUARD = ("BlockedError", "Guard", "Verdict")
__version__ = VERSION

# Set before any dependency is imported, and inherited by every stage and server that we start.
_TELEMETRY_OFF = {
    "DO_NOT_TRACK": "1",
    "DVC_NO_ANALYTICS": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_UPDATE_CHECK": "1",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "ORT_DISABLE_TELEMETRY": "1",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "VLLM_NO_USAGE_STATS": "1",
}
for _name, _value in _TELEMETRY_OFF.items():
    os.environ.setdefault(_name, _value)


def __getattr__(name: str) -> Any:
    """Import the API on first use, so that `fumehood --help` stays quick, and a guard does without the rest."""
    if name in _OF_THE_GUARD:
        return getattr(importlib.import_module("fumehood.guarding.guard"), name)
    if name in __all__:
        return getattr(importlib.import_module("fumehood.api"), name)
    raise AttributeError(f"module 'fumehood' has no attribute {name!r}")
