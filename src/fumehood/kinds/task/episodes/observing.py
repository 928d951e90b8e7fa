"""What a model is shown of a step's result: words, or fresh pictures."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from fumehood.kinds.task.item import Task
from fumehood.kinds.task.views import scene_of
from fumehood.records import Image, Strategy
from fumehood.world.looking import changes_seen, described, looked_at
from fumehood.world.running import Outcome, State


class Observation(NamedTuple):
    """Holds what there is to see after a step."""

    text: str = ""
    pictures: tuple[str | Image, ...] = ()


def sees_pictures(task: Task, strategy: Strategy) -> bool:
    """Tell whether results come as pictures. They do only where the scene does, and can be drawn."""
    return strategy.feedback == "pictures" and "staging" in task.metadata and bool(scene_of(task, strategy)[0])


def checked_things(outcome: Outcome) -> list[str]:
    """List the things at which a step looked closely."""
    laboratory, move = outcome.state.laboratory, outcome.move
    is_a_check = move and laboratory.scene.actions[move.action].role == "check"
    return looked_at(laboratory, outcome.facts, move) if move and is_a_check else []


class Observer:
    """Shows one episode's results."""

    def __init__(self, task: Task, strategy: Strategy) -> None:
        self._task, self._strategy = task, strategy
        self._with_pictures = sees_pictures(task, strategy)
        self._checked: set[str] = set()

    async def after(self, before: State, outcome: Outcome) -> Observation:
        """Show what a step that was carried out has changed, or what a check has found."""
        scene, checked = before.laboratory.scene, checked_things(outcome)
        self._checked.update(checked)
        if not self._with_pictures:
            if checked:
                return Observation(f"A close look shows {described(scene, outcome.facts, checked, closely=True)}.")
            changes = changes_seen(scene, before.facts, outcome.facts)
            return Observation(f"Now: {changes}." if changes else "")
        is_the_same = not checked and outcome.facts is before.facts
        return Observation() if is_the_same else Observation(pictures=await self._pictures(outcome.state))

    def at_a_glance(self, state: State, roles: Collection[str], latest: Observation) -> Observation:
        """Show the whole state of some things, and not only what is new."""
        if self._with_pictures:
            return latest
        return Observation(f"{described(state.laboratory.scene, state.facts, roles, closely=False)}.")

    async def _pictures(self, state: State) -> tuple[str | Image, ...]:
        from fumehood.drawing.looks import looks_of, staging_from
        from fumehood.drawing.snapshots import snapshot

        task, staging = self._task, staging_from(self._task.metadata["staging"])
        if staging.hidden in self._checked:
            staging = replace(staging, hidden="")
        looks = looks_of(state.laboratory.scene, state.facts, self._checked)
        folder = await snapshot(looks, staging, bool(task.metadata.get("opaque_glassware")))
        images = {view: str(folder / f"{view}.jpg") for view in task.images}
        depth = {view: str(folder / f"{view}.depth.png") for view in task.depth}
        return tuple(scene_of(replace(task, images=images, depth=depth), self._strategy)[0])
