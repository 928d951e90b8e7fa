"""Commands that make items."""

from typing import Annotated

import typer
from typer import Option

from fumehood.cli import options

commands = typer.Typer()


@commands.command()
def scenes(
    out: options.Out,
    count: Annotated[int, Option(metavar="N", min=1, help="Tasks, made as twins.")] = 164,
    seed: Annotated[int, Option(metavar="S")] = 0,
    opaque: Annotated[bool, Option("--opaque", help="Make the glassware opaque.")] = False,
    images: Annotated[bool, Option(help="Without pictures, tasks are described in text and need no OpenGL.")] = True,
) -> None:
    """Render four-view tasks whose labels are true by construction."""
    from fumehood.data.writing import write_items
    from fumehood.runtime.progress import progress
    from fumehood.scenes.layout import scenes_of
    from fumehood.scenes.suite import task_of
    from fumehood.settings.params import SceneSet

    settings, tasks = SceneSet(count=count, seed=seed, opaque=opaque, images=images), []
    with progress("scenes", count) as done:
        for scene in scenes_of(count, seed):
            tasks.append(task_of(scene, settings, out))
            done()
    write_items(out / "items.jsonl", tasks)
    print(f"{len(tasks)} tasks with {sum(len(task.questions) for task in tasks):,} questions: {out / 'items.jsonl'}")


@commands.command()
def release(
    items: options.Items,
    out: options.Out,
    version: Annotated[str, Option(metavar="VERSION")],
    name: Annotated[str | None, Option(metavar="NAME", help="Default: the file's name.")] = None,
    unreviewed: Annotated[bool, Option("--unreviewed", help="Allow model-labelled items; the card says so.")] = False,
) -> None:
    """Freeze items as a version with a data card."""
    from fumehood.authoring import release as releasing
    from fumehood.data.items import read_items

    print(f"{out}: {releasing.release(read_items(items), name or items.stem, version, out, unreviewed)}")
