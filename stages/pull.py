"""Fetch a source; or, for a local one, note its content without copying it."""

from fumehood.data.pull import pull
from fumehood.files import atomic, digest, file_digest, write_json
from fumehood.stages import MapShards
from fumehood.workspace import Workspace


def run(workspace: Workspace, name: str, _map_shards: MapShards) -> None:
    """Put a source, or a local one's hash, under data/raw."""
    if name in workspace.params.sources:
        pull(name, workspace.params.sources[name], workspace.raw / name, workspace.state / "downloads")
        return
    path = workspace.source(name)
    files = {file.relative_to(path.parent).as_posix(): file for file in (path, *path.rglob("*")) if file.is_file()}
    with atomic(workspace.raw / name) as scratch:
        content = digest({relative: file_digest(file) for relative, file in files.items()})
        write_json(scratch / "content.json", {"format": 1, "hash": content})
