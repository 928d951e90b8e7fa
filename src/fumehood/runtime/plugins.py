"""What other packages register, under the entry-point groups fumehood.<group>."""

import importlib
import logging
import traceback
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any

from fumehood.errors import FumehoodError

# "benchmarks" is the released name for kinds that are written as a module.
GROUPS = ("kinds", "benchmarks", "axes", "judges", "backends", "solvers")


@cache
def _installed() -> Any:
    return entry_points()


@cache
def registered(group: str) -> dict[str, EntryPoint]:
    """List a group's plug-ins by name. The scan is slow, so ask only about a name that is not built in."""
    return {point.name: point for point in _installed().select(group=f"fumehood.{group}")}


@cache
def _warn_of_rivals(group: str, name: str) -> None:
    targets = {point.value for point in _installed().select(group=f"fumehood.{group}", name=name)}
    if len(targets) > 1:
        logging.getLogger(__name__).warning(
            "The plug-in %s (fumehood.%s) is installed more than once, as %s. %s is used; uninstall the others.",
            name,
            group,
            " and ".join(sorted(targets)),
            registered(group)[name].value,
        )


def plugin_module(group: str, name: str) -> Any:
    """Import a registered plug-in's module."""
    module = registered(group)[name].module
    _warn_of_rivals(group, name)
    try:
        return importlib.import_module(module)
    except (Exception, SystemExit) as error:  # its own code runs here, and may raise anything
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.name == "<module>"]
        place = f" ({frames[0].filename}, line {frames[0].lineno})" if frames else ""
        cause = f"{type(error).__name__}: {error}{place}"
        raise FumehoodError(f"The plug-in {name} (fumehood.{group}) cannot be imported: {cause}") from error


def plugin_object(group: str, name: str, usual_name: str) -> Any:
    """Load the object that an entry point names as `module:object`, or else the module's `usual_name`."""
    return plugin_attribute(group, name, registered(group)[name].attr or usual_name)


def plugin_attribute(group: str, name: str, wanted: str) -> Any:
    """Load one name from a plug-in's module."""
    module = plugin_module(group, name)
    if not hasattr(module, wanted):
        raise FumehoodError(f"The plug-in {name} (fumehood.{group}) has no {wanted} in {module.__name__}")
    return getattr(module, wanted)
