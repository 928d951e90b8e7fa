"""What a run cost, and what it was made from."""

import platform

from fumehood.blocks.tables import Table, money
from fumehood.records import Json
from fumehood.records.summary import Summary, Usage


def _usages(summary: Summary) -> dict[str, Usage]:
    models = {name: model.usage for name, model in summary.models.items()}
    return models | {f"{judge.judge} (judge)": judge.usage for judge in summary.judges}


def total_cost(summary: Summary) -> str:
    """Say in a line how many calls and tokens the run used, and what they cost."""
    usages = _usages(summary).values()
    cost = money(sum(usage.usd or 0 for usage in usages))
    unknown = sum(usage.usd is None for usage in usages)
    if unknown == len(usages):
        cost = money(None)
    elif unknown:
        cost += f" and {unknown} unknown prices"
    tokens = sum(usage.input_tokens + usage.output_tokens for usage in usages)
    return f"{sum(usage.calls for usage in usages):,} calls, {tokens:,} tokens, {cost}"


def provenance_tables(summary: Summary) -> list[Table]:
    """Tabulate the calls, the data and the models."""
    return [_usage_table(summary), _data_table(summary), _models_table(summary)]


def _pairs(values: Json) -> str:
    return ", ".join(f"{name}: {value}" for name, value in values.items() if value not in ([], {}, None))


def _usage_table(summary: Summary) -> Table:
    note = "What the results cost when they were first made. Calls that items share are counted once."
    table = Table("Calls and cost", ["Model", "Calls", "Tokens in", "Tokens out", "Cost"], note=note)
    for name, usage in _usages(summary).items():
        table.add(name, f"{usage.calls:,}", f"{usage.input_tokens:,}", f"{usage.output_tokens:,}", money(usage.usd))
    return table


def _data_table(summary: Summary) -> Table:
    table = Table("Data", ["Benchmark", "Data hash", "Settings"], labels=3)
    for name, about in summary.benchmarks.items():
        hashes = dict.fromkeys(cell.data_hash for cell in summary.cells if cell.benchmark == name)
        table.add(name, " ".join(hashes), _pairs(about))
    return table


def _models_table(summary: Summary) -> Table:
    note = (
        f"fumehood {summary.fumehood}, Python {platform.python_version()}, {_pairs(summary.libraries)}. "
        f"Prompt templates: {summary.prompts_hash[:16]}; each item's full prompt is in the browser above."
    )
    table = Table("Models", ["Model", "Identity"], note=note, labels=2)
    for name, model in summary.models.items():
        table.add(name, _pairs(model.identity) or "replies made elsewhere")
    for judge in summary.judges:
        table.add(f"{judge.judge} (judge)", _pairs(judge.identity))
    return table
