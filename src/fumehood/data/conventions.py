"""What is decided once for a whole file: how its keys are written, and what parts its options."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from fumehood.errors import some_of
from fumehood.kinds.mcq.options import is_a_plain_list, separator_of, spilled_columns, split_cell
from fumehood.kinds.rows import Readings
from fumehood.records import Json


class ConflictError(ValueError):
    """Reports rows that no one convention fits."""


def settled(readings: Mapping[str, Readings]) -> Iterator[tuple[str, set[Any]]]:
    """Give the values that remain for each place, once its field's other rows have ruled conventions out."""
    for field in dict.fromkeys(each.field for each in readings.values()):
        own = {place: each for place, each in readings.items() if each.field == field}
        fit_all = set.intersection(*(set(each.by_convention) for each in own.values()))
        # A file may mix letters, texts and numbers, but it cannot count from 0 and from 1.
        fit_all = fit_all or _rival_that_fits(own)
        for place, each in own.items():
            fitting = fit_all & set(each.by_convention) or set(each.by_convention)
            if each.likeliest in fitting:
                fitting -= set(each.rivals) - {each.likeliest}
            yield place, {each.by_convention[name] for name in fitting}


def _fits_only_rivals(readings: Readings) -> bool:
    return set(readings.by_convention) <= set(readings.rivals)


def _rival_that_fits(readings: Mapping[str, Readings]) -> set[str]:
    bound = {place: set(each.by_convention) for place, each in readings.items() if _fits_only_rivals(each)}
    only = {next(iter(names)): place for place, names in reversed(bound.items()) if len(names) == 1}
    if len(only) > 1:
        ways = " and ".join(f"{place} fits only a {name}" for name, place in only.items())
        raise ConflictError(
            f"{next(iter(readings.values())).field}: {ways}. Write every key in one way, best as a letter"
        )
    return set(only)


def about_a_guess(readings: Mapping[str, Readings]) -> list[str]:
    """Say so if no row rules out either rival, and the likeliest was taken."""
    bound = [each for each in readings.values() if _fits_only_rivals(each)]
    if not bound or not all(each.likeliest and len(each.by_convention) > 1 for each in bound):
        return []
    return [f"Each {bound[0].field} is read as a {bound[0].likeliest}, as the columns are, though no row proves it."]


def with_options_split(rows: Sequence[tuple[str, Json]]) -> list[str]:
    """Split each cell that lists options, at the file's own separator. Return a notice of any that look wrong."""
    lists = {place: row for place, row in rows if is_a_plain_list(row.get("options")) and not spilled_columns(row)}
    separator = separator_of(row["options"] for row in lists.values())
    for row in lists.values():
        row["options"] = split_cell(row["options"], separator)
    counts = Counter(len(row["options"]) for row in lists.values())
    usual = max(counts, key=lambda count: (counts[count], -count), default=0)
    if longer := [place for place, row in lists.items() if len(row["options"]) > usual]:
        return [
            f"{some_of(longer)} split into more options than the usual {usual}. Check that none holds the separator."
        ]
    return []
