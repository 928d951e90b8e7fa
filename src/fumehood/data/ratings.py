"""Raters' ratings of items."""

from pathlib import Path

from fumehood.data.rows import named_rows
from fumehood.errors import InputError
from fumehood.files.cells import blank, decimal_point, identifier
from fumehood.settings import Layout

_RATING_NAMES = {
    "item": "item_id id unit subject",
    "rater": "rater_id annotator coder judge grader reviewer",
    "rating": "score grade value label",
}


def read_ratings(path: Path, layout: Layout | None = None) -> dict[str, dict[str, float]]:
    """Read each rater's rating of each item. An empty rating is a missing one."""
    problems: list[str] = []
    ratings: dict[str, dict[str, float]] = {}
    spellings: dict[str, str] = {}  # "ANN" and "ann" are one rater, who keeps the first
    for place, fields in named_rows(path, layout or Layout(), _RATING_NAMES, problems):
        if missing := [n for n in _RATING_NAMES if n not in fields or (n != "rating" and blank(fields[n]))]:
            problems.append(f"{path}, {place}: {missing[0]}: is missing")
            continue
        if blank(fields["rating"]) or str(fields["rating"]).strip().upper() in ("NA", "N/A", "NAN"):
            continue
        item, rater = identifier(fields["item"]), " ".join(identifier(fields["rater"]).split())
        rater = spellings.setdefault(rater.casefold(), rater)
        try:
            rating = float(decimal_point(fields["rating"]))
            int(rating)
        except (ValueError, TypeError, OverflowError):
            problems.append(f"{path}, {place}: rating: {fields['rating']!r} is not a number")
            continue
        if ratings.setdefault(rater, {}).setdefault(item, rating) != rating:
            problems.append(f"{path}, {place}: rater {rater} has already given item {item} another rating")
    if problems:
        raise InputError.listing(problems)
    return ratings
