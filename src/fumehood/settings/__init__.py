"""Settings that `eval` takes as flags and the pipeline takes from params.yaml."""

from fumehood.settings.base import Settings, load_settings, problems_in, read_yaml, validated
from fumehood.settings.benchmark import InferenceSettings, Layout
from fumehood.settings.grid import Grid
from fumehood.settings.models import LOCAL_JUDGE, ModelSettings, Price
from fumehood.settings.run import BudgetSettings, Retrieval, Setup

__all__ = [
    "LOCAL_JUDGE",
    "BudgetSettings",
    "Grid",
    "InferenceSettings",
    "Layout",
    "ModelSettings",
    "Price",
    "Retrieval",
    "Settings",
    "Setup",
    "load_settings",
    "problems_in",
    "read_yaml",
    "validated",
]
