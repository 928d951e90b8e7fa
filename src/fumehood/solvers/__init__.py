"""Ways to get a prompt answered: directly, with retrieved passages, or by an agent."""

import importlib
from functools import cache

from fumehood.errors import InputError
from fumehood.runtime.plugins import plugin_attribute, registered
from fumehood.solvers.session import Solver

# Name: the module with its `solve(prompt, session)`.
SOLVERS = {
    "direct": "fumehood.solvers.direct",
    "rag": "fumehood.solvers.rag",
    "agent": "fumehood.solvers.agent",
    "research": "fumehood.solvers.research",
}


@cache
def solver_for(name: str) -> Solver:
    """Find a built-in solver, or load a plug-in's."""
    if name in SOLVERS:
        return importlib.import_module(SOLVERS[name]).solve
    if name in registered("solvers"):
        return plugin_attribute("solvers", name, "solve")
    raise InputError(f"solver: {name!r} is unknown; choose from {', '.join([*SOLVERS, *registered('solvers')])}")
