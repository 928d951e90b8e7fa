"""Write the report."""

from pathlib import Path

import orjson

from fumehood.evaluation.stored import read_results, read_summary
from fumehood.report.attention import AttentionMaps, attention_section
from fumehood.report.page import write_report
from fumehood.report.training import training_section
from fumehood.stages import MapShards
from fumehood.training.export import read_record
from fumehood.workspace import Workspace, store


def _attention_maps(folder: Path) -> list[AttentionMaps]:
    maps = []
    for task in orjson.loads((folder / "attention.json").read_bytes())["tasks"]:
        views = {view: (folder / file, share) for view, (file, share) in task["views"].items()}
        maps.append(AttentionMaps(f"{task['id']}: {task['instruction']}", views, task["density"]))
    return maps


def run(workspace: Workspace, _name: str, _map_shards: MapShards) -> None:
    """Write report.html from the result files."""
    summary, results = read_summary(workspace.results), read_results(workspace.results)
    records = {name: read_record(workspace.adapter(name)) for name in workspace.params.training}
    more = [training_section(summary, records)] if records else []
    for model in workspace.params.attention:
        if maps := _attention_maps(workspace.attention / model):
            more.append(attention_section(model, maps))
    # Restricted items stay sealed: the report never shows them, and a second clone cannot open them.
    write_report(
        workspace.results / "report.html", summary, results, store.suites_of(workspace, restricted=False), more
    )
