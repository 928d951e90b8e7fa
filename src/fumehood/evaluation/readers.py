"""A model that reads the replies which the rules cannot. It never sees an item's right answer."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from fumehood.backends.pool import Pool
from fumehood.backends.prices import usage_of
from fumehood.evaluation.suites import Suite
from fumehood.judging.members import Member, open_member
from fumehood.judging.rubrics import Verdict
from fumehood.kinds.registry import kind_named
from fumehood.reading.text import abridged
from fumehood.reading.thinking import visible
from fumehood.records import NO_GRADES, Answer, AnswerKey, Call, Grades, Json
from fumehood.records.answers import READING
from fumehood.records.item import Item
from fumehood.records.summary import ReaderReport
from fumehood.runtime.workers import in_parallel
from fumehood.settings import ModelSettings


class _Unread(NamedTuple):
    answer: Answer
    item: Item


class Readings(NamedTuple):
    """Holds what readers made of some answers, and a report on each reader."""

    by_answer: dict[AnswerKey, Json]
    reports: list[ReaderReport]

    def added_to(self, grades: Mapping[AnswerKey, Grades]) -> dict[AnswerKey, Grades]:
        """Keep each reading with its answer's grades, where its kind finds it."""
        combined = dict(grades)
        for key, reading in self.by_answer.items():
            given = grades.get(key, NO_GRADES)
            combined[key] = Grades(given.values, {**given.detail, READING: reading})
        return combined


async def read_the_rest(
    suites: Mapping[str, Suite],
    answers: Sequence[Answer],
    pool: Pool,
    settings_of: Callable[[str], ModelSettings | None],
) -> Readings:
    """Have each benchmark's reader read what is left. `settings_of` gives a model by its label, for `self`."""
    readers: dict[str, ModelSettings] = {}
    work: dict[str, list[_Unread]] = defaultdict(list)
    for answer in answers:
        suite = suites[answer.benchmark]
        chosen, item = suite.settings.reader, suite.subjects[answer.item_id].item
        if chosen is None or item.restricted or not kind_named(item.kind).needs_a_reader(item, answer.reply):
            continue
        if settings := settings_of(answer.model) if chosen == "self" else chosen:
            readers[settings.model_dump_json()] = settings
            work[settings.model_dump_json()].append(_Unread(answer, item))
    readings = Readings({}, [])
    for name, settings in readers.items():
        member = open_member(settings, pool)
        verdicts = await _verdicts_on(work[name], member)
        read = [
            None if verdict is None else kind_named(unread.item.kind).reading_from(unread.item, verdict)
            for unread, verdict in zip(work[name], verdicts, strict=True)
        ]
        for unread, got in zip(work[name], read, strict=True):
            readings.by_answer[unread.answer.key] = {"by": settings.spec, "read": got}
        readings.reports.append(
            ReaderReport(
                reader=settings.spec,
                identity=member.identity,
                usage=usage_of(member.calls),
                asked=len(read),
                settled=sum(got is not None for got in read),
                without_a_verdict=verdicts.count(None),
                failed_calls=len(member.failures),
            )
        )
    return readings


async def _verdicts_on(work: Sequence[_Unread], member: Member) -> list[Verdict | None]:
    async def read(unread: _Unread) -> Verdict | None:
        calls: list[Call] = []
        reader, reply = member.judge(calls, member.notes), unread.answer.reply
        kind = kind_named(unread.item.kind)
        verdict = await reader.verdict(
            kind.reader_questions(unread.item, reply), {"reply": abridged(visible(reply.text))}
        )
        member.calls += calls
        member.failures += reader.failures
        reader.failures.clear()  # a plug-in's judge serves every answer
        return verdict

    return await in_parallel(read, work, member.max_in_flight)
