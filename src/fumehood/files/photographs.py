"""Finding the pictures that a row of a user's file names."""

import os
import re
from pathlib import Path
from typing import Any

from fumehood.files.cells import plain, structured
from fumehood.files.images import SUFFIXES

VIEWS = ("head", "torso", "left_wrist", "right_wrist")  # LabShield's cameras, in its order


def located(path: Any, folder: Path) -> Any:
    """Make a path that is relative to `folder` absolute. Anything but text is left for validation to refuse."""
    return os.path.normpath(folder / path.strip().replace("\\", "/")) if isinstance(path, str) else path


def pictures_in(cell: Any, folder: Path) -> Any:
    """Read a cell that names a folder, a list of files, or files by view, as absolute paths by view."""
    given = structured(cell)
    if isinstance(given, str):
        named = located(given, folder)
        is_folder = os.path.isdir(named)  # noqa: PTH112 (Path.is_dir raises where a name is too long)
        given = _views_in(Path(named)) if is_folder else re.split(r"\s*[;|\n]\s*", given)
    if isinstance(given, list):
        given = {f"image_{number}": path for number, path in enumerate(given, 1)}
    if isinstance(given, dict):
        given = {view: located(path, folder) for view, path in given.items()}
    return given


def _views_in(folder: Path) -> dict[str, str]:
    """Take each file as a view named after it, with LabShield's four first."""
    files = [file for file in sorted(folder.iterdir()) if file.suffix.lower() in SUFFIXES and file.name[0] != "."]
    views = {plain(file.stem): str(file) for file in files}
    if not views:
        raise ValueError(f"images: {folder} holds no photographs")
    if len(views) < len(files):
        raise ValueError(f"images: {folder} holds two photographs of one name")
    return {view: views[view] for view in (*VIEWS, *views) if view in views}
