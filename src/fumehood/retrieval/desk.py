"""The name that release 0.1.0 has for RunContext."""

from fumehood.retrieval.context import RunContext as Desk

__all__ = ["Desk"]
