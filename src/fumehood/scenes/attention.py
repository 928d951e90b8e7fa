"""Attention maps over the views, and their share on transparent and on opaque objects."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from fumehood import records
from fumehood.files import images
from fumehood.records import Json


def overlay(picture: str, grid: Any, strongest: float) -> Image.Image:
    """Draw the view in grey, turning orange where attention is high."""
    grey = images.load(records.Image(picture, 560)).convert("L").convert("RGB")
    heat = Image.fromarray((215 * np.sqrt(grid / strongest)).astype(np.uint8)).resize(
        grey.size, Image.Resampling.BICUBIC
    )
    return Image.composite(Image.new("RGB", grey.size, (255, 120, 0)), grey, heat)


def densities(grids: Mapping[str, Any], metadata: Mapping[str, Any], folder: Path) -> Json:
    """Divide each class's share of attention by its share of the area. An even gaze would give 1."""
    if "masks" not in metadata:
        return {}
    objects = metadata["objects"]
    clear = [int(n) for n, about in objects.items() if about["glassware"] and not metadata["opaque_glassware"]]
    classes = {"transparent": clear, "opaque": [int(number) for number in objects if int(number) not in clear]}
    attention, area = dict.fromkeys(classes, 0.0), dict.fromkeys(classes, 0.0)
    for view, grid in grids.items():
        with Image.open(folder / metadata["masks"][view]) as opened:
            mask = np.asarray(opened)
            spread = np.asarray(Image.fromarray(grid).resize(opened.size, Image.Resampling.NEAREST))
        for name, numbers in classes.items():
            covered = np.isin(mask, numbers)
            attention[name] += float(spread[covered].sum()) * grid.size / mask.size
            area[name] += float(covered.mean()) / len(grids)
    return {name: attention[name] / area[name] for name in classes if area[name]}
