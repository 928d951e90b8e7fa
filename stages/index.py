"""Index the corpus, where anything will search it."""

from fumehood.files import atomic, write_json
from fumehood.stages import MapShards
from fumehood.workspace import Workspace, store


def run(workspace: Workspace, _name: str, _map_shards: MapShards) -> None:
    """Build the index, or note that nothing needs one."""
    params = workspace.params
    suites = [store.suite_of(workspace, name) for name in params.benchmarks]
    items = [item for suite in suites for item in suite.items]
    solvers_search = any(suite.settings.grid.levels("solver") != ["direct"] for suite in suites)
    judges_search = params.judges and any(kind.judge_searches for suite in suites for kind in suite.kinds)
    if not solvers_search and not judges_search:
        with atomic(workspace.index) as scratch:
            write_json(scratch / "unused.json", {"format": 1})
        return
    from fumehood.retrieval.index import build_index

    build_index([*map(workspace.source, params.corpus)], params.retrieval, workspace.index, workspace.journal, items)
