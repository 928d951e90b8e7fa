"""The plain values that records hold."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any

Json = dict[str, Any]
_NOTHING: Mapping[str, Any] = MappingProxyType({})


def nothing() -> Mapping[str, Any]:
    """Return the one shared empty mapping, since a run holds hundreds of thousands of records."""
    return _NOTHING
