"""How a task's scene is shown: in pictures, in words, or in both."""

from fumehood.errors import InputError
from fumehood.kinds.mcq.prompts import pictures
from fumehood.kinds.task.item import Task
from fumehood.records import Image, Strategy


def scene_of(task: Task, strategy: Strategy) -> tuple[list[str | Image], str]:
    """Give the pictures or the description. Both go only where `views` says so, as in `all+text`."""
    if strategy.views == "none":
        return [], ""
    wanted = strategy.views.split("+")
    with_text = ("text" in wanted and "text" not in task.images) or strategy.views == "text"
    if strategy.views == "all" and not task.images:
        with_text = True
    if with_text and not task.description:
        raise InputError(f"Task {task.id} has no description, which the views 'text' need")
    if with_text:
        wanted = [view for view in wanted if view != "text"]
    if wanted == ["all"]:
        wanted = list(task.images)
    if missing := [view for view in wanted if view not in task.images]:
        raise InputError(f"Task {task.id} has no view {missing[0]!r}; it has {', '.join(task.images) or 'none'}")
    if strategy.depth and not set(wanted) <= set(task.depth):
        raise InputError(f"Task {task.id} has no depth images")
    images: dict[str, str] = {}
    for view in filter(wanted.__contains__, task.images):
        images[view] = task.images[view]
        if strategy.depth:
            images[f"{view} depth"] = task.depth[view]
    return pictures(images, strategy, labelled=True), task.description if with_text else ""
