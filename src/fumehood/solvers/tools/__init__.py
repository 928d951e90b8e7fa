"""The agent's tools. Each takes one text, names its source, and says "unknown" where it does not know."""

import importlib
import re

from fumehood.files import digest
from fumehood.files.code_stamps import code_stamp
from fumehood.retrieval.context import RunContext
from fumehood.retrieval.search import SearchFailedError

_FORMAT = 1
_LONGEST_INPUT = 300
# Name: the module that has a function of that name, and what the model is told.
_OFFLINE = {
    "identify": ("fumehood.solvers.tools.substances", "a name, synonym or CAS number to the substance's identity"),
    "properties": (
        "fumehood.solvers.tools.substances",
        "a substance's flash point, flammability limits, exposure limits and carcinogen listing",
    ),
    "groups": ("fumehood.solvers.tools.reactivity", "a substance's reactive or unstable functional groups"),
    "compatibility": (
        "fumehood.solvers.tools.reactivity",
        "whether two substances, given as 'first; second', must be stored apart",
    ),
    "ghs": ("fumehood.solvers.tools.labels", "the meaning of an H code, a P code or a pictogram"),
    "convert": ("fumehood.solvers.tools.numbers", "a unit conversion, such as '72 degF to degC'"),
    "calculate": ("fumehood.solvers.tools.numbers", "arithmetic, such as '(250 * 0.1) / 12'"),
}


class Toolbox:
    """Offers the tools that an item may use, and journals their answers."""

    def __init__(self, run_context: RunContext, restricted: bool) -> None:
        self._run_context = run_context
        self.descriptions = {name: description for name, (_, description) in _OFFLINE.items()}
        self.descriptions["search"] = "passages of the safety documents about a few words"
        if run_context.setup.agents.pubchem and run_context.may_go_out(restricted):
            self.descriptions["pubchem"] = "a substance's GHS classification from PubChem"
        one_text = {"type": "object", "properties": {"input": {"type": "string"}}, "required": ["input"]}
        self.schemas = tuple(
            {"name": k, "description": text, "parameters": one_text} for k, text in self.descriptions.items()
        )

    async def use(self, name: str, text: str) -> str:
        """Run a tool. A mistake comes back as text for the model to read."""
        name = re.sub(r"\W+", "_", name.strip().casefold())
        if name not in self.descriptions:
            return f"There is no tool named {name!r}. The tools are: {', '.join(self.descriptions)}."
        if len(text) > _LONGEST_INPUT:
            return f"The input is too long; the limit is {_LONGEST_INPUT} characters."
        if name == "search":
            passages = await self._run_context.corpus.search(text, self._run_context.setup.retrieval.passages)
            found = "\n".join(f"{passage.text} (Source: {passage.source})" for passage in passages)
            return found or f"Unknown: nothing was found. (Source: {self._run_context.corpus.description})"
        key = "tool:" + digest(_FORMAT, name, text, *code_stamp("tools"))
        if self._run_context.journal.get(key) is None:
            try:
                self._run_context.journal.add(key, await self._fresh(name, text))
            except SearchFailedError as error:
                return f"Unknown: {error}. That does not mean safe."
        return self._run_context.journal.get(key)

    async def _fresh(self, name: str, text: str) -> str:
        if name == "pubchem":
            from fumehood.solvers.tools.pubchem import classification

            return await classification(text, self._run_context.pubchem_pace)
        return getattr(importlib.import_module(_OFFLINE[name][0]), name)(text.strip())
