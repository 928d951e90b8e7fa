"""Bring MLflow up to date with the result files."""

import os

from fumehood.errors import require
from fumehood.evaluation.cells import CellKey, grouped
from fumehood.evaluation.stored import read_results, read_summary
from fumehood.stages import MapShards
from fumehood.training.export import read_record
from fumehood.workspace import Workspace


def run(workspace: Workspace, _name: str, _map_shards: MapShards) -> None:
    """Log every variant and cell that MLflow lacks."""
    require("pipeline", "mlflow")
    os.environ.setdefault("MLFLOW_LOGGING_LEVEL", "WARNING")
    from fumehood.workspace.tracking import Tracker

    summary, groups = read_summary(workspace.results), grouped(read_results(workspace.results))
    tracker = Tracker(workspace)
    for name in workspace.params.training:
        tracker.log_variant(name, read_record(workspace.adapter(name)))
    for cell in summary.cells:
        rows = groups[CellKey(cell.benchmark, cell.model, cell.strategy)]
        tracker.log_cell(cell, summary, [row for row in rows if row.score.kind == cell.kind])
    tracker.mark_current()
