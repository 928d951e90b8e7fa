"""The item browser's data: rows in compressed chunks, worst first, and small copies of the pictures."""

import base64
import gzip
import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

import orjson

from fumehood.evaluation.suites import Suite
from fumehood.files import images
from fumehood.files.prepared_pictures import already_prepared
from fumehood.kinds.registry import kind_named
from fumehood.records import Image, Json, Result
from fumehood.records.answers import READING, RUN
from fumehood.records.summary import UNKNOWN_STRATEGY
from fumehood.report.playback import Playback

if TYPE_CHECKING:
    from PIL.Image import Image as Pixels

_CHUNK = 2000
_MOST_PICTURES = 1500
_PICTURE_SIDE = 560
_WITHHELD = "[Restricted: the text is in the owner-only file.]"


def _severity(result: Result) -> float:
    return kind_named(result.score.kind).severity(result.score)


def _packed(value: object) -> str:
    data = gzip.compress(orjson.dumps(value, default=dict), compresslevel=1, mtime=0)
    return base64.b64encode(data).decode()


def thumbnail(path: str, side: int = _PICTURE_SIDE) -> str:
    """Encode a small copy of a picture, to be embedded in the page."""
    longest = max(images.described(path).size)
    if 0.85 * side <= longest / 8 <= side:
        side = longest // 8  # a phone's JPEG is decoded at that size for a third of the cost
    if sent := already_prepared(path):
        from PIL import Image as Pillow

        picture = images.pixels_of(Pillow.open(io.BytesIO(sent.read())), side)
    else:
        picture = images.load(Image(path, side))
    return _embedded(picture)


def _embedded(picture: "Pixels") -> str:
    buffer = io.BytesIO()
    picture.save(buffer, "JPEG", quality=75)
    return f"data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"


class Browser:
    """Supplies the item browser's rows and pictures."""

    def __init__(self, results: Sequence[Result], suites: Mapping[str, Suite], made_elsewhere: Collection[str]) -> None:
        self._results = sorted(zip(map(_severity, results), results, strict=True), key=itemgetter(0), reverse=True)
        self._suites = suites
        self._made_elsewhere = made_elsewhere
        self._pictures: dict[str, int] = {}
        self._playback = Playback()

    def chunks(self) -> Iterator[str]:
        """Compress the rows in chunks, the worst first."""
        for start in range(0, len(self._results), _CHUNK):
            yield _packed([self._row(result, severity) for severity, result in self._results[start : start + _CHUNK]])

    def pictures(self) -> Iterator[str]:
        """Encode the pictures of the rows that `chunks` has given."""
        return map(thumbnail, self._pictures)

    def pictures_of_harm(self) -> Iterator[str]:
        """Encode the pictures of harmful steps in the rows that `chunks` has given."""
        return map(_embedded, self._playback.pictures)

    def _picture(self, path: str) -> int | None:
        if len(self._pictures) < _MOST_PICTURES:
            self._pictures.setdefault(path, len(self._pictures))
        return self._pictures.get(path)

    def _row(self, result: Result, severity: float) -> Json:
        answer, score = result.answer, result.score
        row = {
            "benchmark": answer.benchmark,
            "kind": score.kind,
            "id": answer.item_id,
            "model": answer.model,
            "strategy": UNKNOWN_STRATEGY if answer.model in self._made_elsewhere else answer.strategy,
            "repeat": answer.repeat,
            "status": score.status,
            "miss": severity > 0,
            "metrics": score.metrics,
        }
        if result.restricted:
            return row | {"subject": _WITHHELD}
        subject = self._suites[answer.benchmark].subjects[answer.item_id]
        item, run = subject.item, score.parsed.get(RUN) if isinstance(score.parsed, Mapping) else None
        more = {
            "subject": item.subject,
            "prompt": answer.prompt,
            "reasoning": answer.reasoning,
            "reply": answer.reply.text,
            "parsed": {name: value for name, value in score.parsed.items() if name != RUN} if run else score.parsed,
            "run": run and run | self._playback.picture_for(answer.benchmark, item, run),
            "reader": READING in result.grades.detail and result.grades.read_by,
            "order": answer.reply.context.get("order"),
            "reference": kind_named(score.kind).reference(item),
            "verdict": result.grades.values and {**result.grades.values, **result.grades.detail},
            "human": result.human and result.human.grades,
            "error": answer.error,
            "notes": answer.notes,
            "trace": answer.trace,
            "views": {view: self._picture(path) for view, path in subject.views.items()},
        }
        return row | {name: value for name, value in more.items() if value}
