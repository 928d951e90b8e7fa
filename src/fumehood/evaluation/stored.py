"""Results on disk: scores.parquet, metrics.json, and the owner-only file of restricted text."""

from collections.abc import Sequence
from pathlib import Path

import orjson
from pydantic import ValidationError

from fumehood.errors import InputError
from fumehood.files import check_format, write_json, write_private
from fumehood.files.parquet import read_table, to_text, write_table
from fumehood.records import NO_GRADES, Answer, Grades, Json, Result, Score
from fumehood.records.summary import FORMAT, Summary
from fumehood.settings import problems_in

_AS_JSON = ("facets", "context", "calls", "notes", "trace", "grades", "verdict")  # null where empty
_NAMES = (
    "item_id", "model", "strategy", "repeat", "status", "reply", "parsed", "benchmark", "kind", "cluster",
    "item_hash", "finish", "prompt", "reasoning", "error", *_AS_JSON,
)  # fmt: skip
_COLUMNS = dict.fromkeys(_NAMES, "string") | {"repeat": "int64"}
_WITHHELD = dict.fromkeys(("reply", "prompt", "reasoning", "error", "trace", "verdict"))


def _row(result: Result) -> Json:
    score, row = result.score, result.answer.to_json()
    reply = row["reply"]
    row |= {
        "reply": reply["text"],
        "finish": reply["finish"],
        "context": reply["context"],
        "status": score.status,
        "parsed": to_text(score.parsed),
        "kind": score.kind,
        "cluster": score.cluster,
        "facets": score.facets,
        "item_hash": result.item_hash,
        "grades": result.grades.values,
        "verdict": result.grades.detail,
    }
    for name in _AS_JSON:
        if value := row.pop(name):
            row[name] = to_text(value)
    row.update(score.metrics)
    return row


def _result(row: Json, metric_names: Sequence[str]) -> Result:
    metrics = {name: row[name] for name in metric_names if row[name] is not None}
    decoded = {name: orjson.loads(row[name] or "{}") for name in _AS_JSON}
    answer = Answer.from_json(
        {name: row[name] for name in ("benchmark", "item_id", "model", "strategy", "repeat")}
        | {name: row[name] or "" for name in ("prompt", "reasoning", "error")}
        | {name: decoded[name] for name in ("calls", "notes", "trace")}
        | {"reply": {"text": row["reply"] or "", "finish": row["finish"], "context": decoded["context"]}}
    )
    parsed = orjson.loads(row["parsed"])
    score = Score(row["item_id"], row["kind"], row["status"], parsed, metrics, row["cluster"], decoded["facets"])
    grades = Grades(decoded["grades"], decoded["verdict"]) if row["grades"] or row["verdict"] else NO_GRADES
    return Result(answer, score, grades, row["item_hash"], restricted=row["reply"] is None)


def write_results(folder: Path, results: Sequence[Result], summary: Summary, restricted_file: Path) -> None:
    """Write scores.parquet and metrics.json. Restricted rows keep their text in `restricted_file` alone."""
    metrics = sorted({name for result in results for name in result.score.metrics})
    rows = (_row(result) | _WITHHELD if result.restricted else _row(result) for result in results)
    write_table(folder / "scores.parquet", _COLUMNS | dict.fromkeys(metrics, "double"), rows, metrics=metrics)
    write_json(folder / "metrics.json", summary.to_json())
    if held := [_row(result) | {"format": FORMAT} for result in results if result.restricted]:
        write_private(restricted_file, "".join(to_text(row) + "\n" for row in held).encode())
    else:
        restricted_file.unlink(missing_ok=True)


def read_summary_json(folder: Path) -> Json:
    """Read a folder's metrics.json as it is stored."""
    path = folder / "metrics.json"
    try:
        stored = orjson.loads(path.read_bytes())
        check_format(path, stored["format"], FORMAT)
    except OSError:
        raise InputError(f"{folder}: not a folder of results, since it has no metrics.json") from None
    except (orjson.JSONDecodeError, KeyError, TypeError):
        raise InputError(f"{path}: not a metrics file of fumehood") from None
    return stored


def read_summary(folder: Path) -> Summary:
    """Read a folder's metrics.json as records."""
    try:
        return Summary.model_validate(read_summary_json(folder))
    except ValidationError as error:
        key, cause = problems_in(error)[0]
        raise InputError(f"{folder / 'metrics.json'}: not a metrics file of fumehood ({key}: {cause})") from None


def read_results(folder: Path) -> list[Result]:
    """Read a folder's scores.parquet."""
    about, rows = read_table(folder / "scores.parquet")
    if "metrics" not in about:
        raise InputError(f"{folder / 'scores.parquet'}: not a scores file of fumehood")
    return [_result(row, about["metrics"]) for row in rows]
