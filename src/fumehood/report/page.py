"""One self-contained HTML page."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from fumehood.blocks.figures import Section
from fumehood.evaluation.suites import Suite
from fumehood.files import atomic
from fumehood.records import STATUSES, Result
from fumehood.records.summary import Summary
from fumehood.report.browser import Browser
from fumehood.report.overview import cards_of
from fumehood.report.provenance import provenance_tables, total_cost
from fumehood.report.tracks import section_of, tracks_of

_TEMPLATES = Path(__file__).parent / "templates"


def write_report(
    path: Path, summary: Summary, results: Sequence[Result], suites: Mapping[str, Suite], more: Sequence[Section] = ()
) -> None:
    """Write the report. `more` holds sections that follow the benchmarks' own."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    script = "\n".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("export.js", "browser.js"))
    tracks = tracks_of(summary)
    filters = {
        name: list(dict.fromkeys(getattr(cell, name) for cell in summary.cells))
        for name in ("benchmark", "kind", "model")
    }
    filters["strategy"] = list(dict.fromkeys(cell.strategy_shown for cell in summary.cells))
    pieces = environment.get_template("report.html").generate(
        summary=summary,
        cards=cards_of(tracks, summary),
        cost=total_cost(summary),
        sections=[*(section_of(track, summary) for track in tracks), *more],
        provenance=provenance_tables(summary),
        filters=filters | {"status": STATUSES},
        browser=Browser(results, suites, {cell.model for cell in summary.cells if cell.made_elsewhere}),
        script=Markup(script),
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with atomic(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)
