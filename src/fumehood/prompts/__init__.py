"""Prompts are template files. Values are inserted as text and never rendered again."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from fumehood.files import digest

PROMPTS = Path(__file__).parent

_environment = jinja2.Environment(
    loader=jinja2.FileSystemLoader(PROMPTS),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


@cache
def _template(name: str) -> jinja2.Template:
    template = _environment.get_template(f"{name}.jinja")
    template.globals = dict(template.globals)  # walking Jinja's chain of mappings is half of a render's time
    return template


def render(name: str, /, **values: Any) -> str:
    """Fill in a prompt template."""
    return _template(name).render(values).strip()


def prompts_hash() -> str:
    """Hash the prompt templates, for the results' provenance."""
    return digest([path.read_text(encoding="utf-8") for path in sorted(PROMPTS.glob("*.jinja"))])
