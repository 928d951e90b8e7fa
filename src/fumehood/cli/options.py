"""Options that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fumehood.errors import InputError

if TYPE_CHECKING:
    from fumehood.settings import Layout

Items = Annotated[Path, Argument(metavar="ITEMS", help="A file of items, or a folder that holds one.")]
Out = Annotated[Path, Option(metavar="DIR", help="The folder for the results.")]
Models = Annotated[
    list[str],
    Option(metavar="SPEC", help="hf/REPO, openai/NAME, vllm/NAME, litellm/PROVIDER/NAME or python/FILE.py:NAME."),
]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible server.")]
Judges = Annotated[list[str] | None, Option(metavar="SPEC", help="A judge, or 'local'. Repeat it for a panel.")]
Cache = Annotated[
    Path | None, Option(metavar="DIR", help="The journal of calls. Default: journal, beside the results.")
]
Corpus = Annotated[Path | None, Option(metavar="PATH", help="Documents to search. Default: the bundled notes.")]
VocabularyFile = Annotated[Path | None, Option(metavar="FILE", help="Your own levels, labels and actions.")]
HumanGrades = Annotated[
    Path | None, Option(metavar="FILE", help="People's grades of the sample that review drew. They correct the judge.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Columns = Annotated[list[str] | None, Option(metavar="OURS=YOURS", help="Map a column, such as answer=Solution.")]
Sheet = Annotated[str | None, Option(metavar="NAME", help="The workbook's sheet.")]
Encoding = Annotated[str | None, Option(metavar="NAME", help="The file's encoding, such as cp1250.")]
Set = Annotated[
    list[str] | None,
    Option(
        "--set",
        metavar="KEY=VALUE",
        help="Any other params key, such as retrieval.mode=bm25 or model.window=1024.",
    ),
]
OptionSeed = Annotated[
    int | None, Option(metavar="S", help="Orders options that a file gives only as right and wrong. Default: 0.")
]
Reader = Annotated[str | None, Option(metavar="SPEC|self", help="A model to read the replies that the rules cannot.")]
SkipBadRows = Annotated[bool, Option("--skip-bad-rows", help="Leave out the items that cannot be read, and list them.")]
RemoteJudge = Annotated[bool, Option("--allow-remote-judge", help="Let a remote judge read restricted probes.")]
WebSearch = Annotated[bool, Option("--allow-web-search", help="Let searches about restricted probes go to the web.")]


def pairs(flag: str, given: list[str] | None) -> dict[str, str]:
    """Split a repeated flag's NAME=VALUE texts."""
    if unsplit := [text for text in given or () if "=" not in text]:
        raise InputError(f"{flag}: {unsplit[0]!r} needs the form NAME=VALUE")
    return dict(text.split("=", 1) for text in given or ())


def layout_of(
    columns: list[str] | None, sheet: str | None = None, encoding: str | None = None, skip_bad_rows: bool = False
) -> "Layout":
    """Gather the flags that say how a file is read."""
    from fumehood.settings import Layout

    return Layout(columns=pairs("--column", columns), sheet=sheet, encoding=encoding, skip_bad_rows=skip_bad_rows)


def nested(given: list[str] | None) -> dict[str, Any]:
    """Turn --set's dotted keys into nested mappings. A value is JSON where it reads as such."""
    import json

    root: dict[str, Any] = {}
    for key, text in pairs("--set", given).items():
        *parents, last = key.split(".")
        level = root
        for parent in parents:
            if not isinstance(level := level.setdefault(parent, {}), dict):
                raise InputError(f"--set: {parent} is given both a value and keys")
        try:
            level[last] = json.loads(text)
        except ValueError:
            level[last] = text
    return root


def set_only(**values: Any) -> dict[str, Any]:
    """Keep the flags that were given."""
    return {name: value for name, value in values.items() if value is not None}


def models_of(specs: list[str] | None, more: Any = None, judging: bool = False, **offered: Any) -> list[dict[str, Any]]:
    """Give each flag to the models, or judges, that can honour it. If none can, all get it, and refuse it."""
    from fumehood.backends.registry import honoured_by
    from fumehood.judging.members import honoured_by_judge

    if not isinstance(more or {}, dict):
        raise InputError("--set: model and judge take keys, such as model.window=1024")
    honoured = honoured_by_judge if judging else honoured_by
    models: list[dict[str, Any]] = [{"spec": spec} for spec in specs or ()]
    for name, value in (set_only(**offered) | (more or {})).items():
        able = [model for model in models if name in honoured(model["spec"])]
        for model in able or models:
            model[name] = value
    return models
