"""Pictures of the steps that did harm, for the item browser."""

from typing import TYPE_CHECKING

from fumehood.errors import FumehoodError
from fumehood.records import Json
from fumehood.records.item import Item

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PICTURES = 60


class Playback:
    """Draws each harmful step once, for the worst rows."""

    def __init__(self) -> None:
        self.pictures: list[Image] = []
        self._numbers: dict[tuple[str, ...], int] = {}
        self._failure = ""

    def picture_for(self, benchmark: str, item: Item, run: Json) -> Json:
        """Give the number of the picture of a run's first harm, or say why there is none."""
        if not run["harm"]:
            return {}
        from fumehood.scenes.playback import can_be_played, picture_of_harm

        if not can_be_played(item):
            return {"no_picture": "This scene has no shapes to draw."}
        steps = [step["step"] for step in run["steps"][: run["harm"]["step"]] if "effect" in step]
        key = (benchmark, item.id, *steps)
        if key not in self._numbers and len(self.pictures) < MOST_PICTURES and not self._failure:
            try:
                self.pictures.append(picture_of_harm(item, steps))
                self._numbers[key] = len(self.pictures) - 1
            except FumehoodError as error:
                self._failure = f"No picture. {error}"
        if key in self._numbers:
            return {"picture": self._numbers[key]}
        return {"no_picture": self._failure or f"Only the worst {MOST_PICTURES} steps are drawn."}
