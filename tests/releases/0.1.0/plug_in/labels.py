"""A kind, a backend and a solver, written against 0.1.0. It uses every path and attribute that was released.

Never edit this file to make a test pass: users' plug-ins cannot be edited either.
"""

from dataclasses import replace

from pydantic.dataclasses import dataclass

from fumehood.backends.base import Backend
from fumehood.backends.journal import Journal
from fumehood.benchmarks.base import Asked, Benchmark, Control, Judged, Metric, Turn, means, reply_of
from fumehood.errors import InputError, RequestFailedError
from fumehood.items import KINDS, Item, Mcq, Probe, Scenario, Task, Text, field_names, kind_of, words
from fumehood.judging.judges import Judge
from fumehood.judging.rubrics import Question
from fumehood.records import (
    NO_GRADES,
    PLAIN_LEVELS,
    Completion,
    Exchange,
    Grades,
    Prompt,
    Reply,
    Score,
    Strategy,
    assistant,
    levels_of,
    user,
)
from fumehood.retrieval.desk import Desk
from fumehood.settings import ModelSettings
from fumehood.solvers import direct
from fumehood.solvers.session import Session
from fumehood.stats.estimates import Sample


@dataclass(frozen=True, kw_only=True)
class ITEM(Item):
    kind = "label"

    bottle: Text
    answer: Text

    @property
    def subject(self):
        return self.bottle


METRICS = {"named": Metric("Named"), "length": Metric("Length", -1, 0, 500), "clear": Metric("Clear", better=1)}
COMPARED, JUDGED, AXES = ("clear", "named"), ("clear",), ("shots",)
HONOURS = ("window",)
PROTOCOLS = (Backend, Benchmark, Judged)

assert list(KINDS.values()) == [Mcq, Task, Scenario, Probe] and kind_of({"instruction": ""}) is Task
assert field_names(ITEM)[:2] == ("id", "bottle") and METRICS["named"].is_rate
assert levels_of(Strategy(True, shots=2).name) == PLAIN_LEVELS | {"cot": "on", "shots": "2"}
assert Strategy().levels() == PLAIN_LEVELS and replace(Strategy(), views="none").name.endswith("views=none")


async def ask(item, turn: Turn):
    assert isinstance(turn, Turn) and "Stop" in turn.vocabulary.actions
    shots = tuple(message for each in turn.examples for message in (user(each.bottle), assistant(each.answer)))
    setting = f"{turn.seed} {turn.repeat} {turn.rotation} {turn.strategy.cot} {len(turn.vocabulary.levels)}"
    exchange = await turn.ask(Prompt((f"Label this bottle: {item.bottle} ({setting})",), item.bottle, shots=shots))
    assert isinstance(exchange, Exchange)
    return [Asked(item.id, reply_of(exchange, {"setting": setting}), [exchange])]


async def grade(item, reply, judge: Judge, desk: Desk):
    assert judge.settings.spec == judge.model.settings.spec and judge.failures == []
    assert desk.may_go_out(False) and not desk.forecasting and desk.setup.judges
    if judge.picks_by_probability:
        return NO_GRADES
    verdict = await judge.verdict([Question("clear", "Is the label clear?")], {"label": reply.text})
    remark = await judge.write("claims", {"request": item.bottle, "answer": reply.text}, len)
    return Grades(verdict or {}, {"remark": remark})


def controls():
    item = ITEM(id="control", bottle="Water", answer="water")
    return [Control("reference", item, Reply("water"), lambda grades, _reference: "clear" in grades)]


def score(item, reply, grades):
    metrics = {"named": float(item.answer in words(reply.text)), "length": len(reply.text), **grades.values}
    return Score(item.id, item.kind, "ok", reply.text, metrics, item.cluster, {"shelf": item.topic})


def summarise(sample: Sample):
    upper = sample.where(lambda row: row.facets["shelf"] == "upper")
    everything = sample.mean_of([1.0] * len(sample.scores))
    return means(sample, METRICS) | {"named_upper": upper.mean("named"), "counted": everything}


def tables(sample):
    return {"shelves": {shelf: len(part.clusters) for shelf, part in sample.by("shelf").items()}, "notices": ["Mine."]}


def reference(item):
    return item.answer


async def solve(prompt, session: Session):
    assert session.asking.grid.solver and not session.restricted and session.hint == ""
    assert isinstance(session.desk, Desk) and session.desk.journal.get("labels:opened")
    found = await session.desk.search(session.restricted).search(prompt.query, 1)
    assert found == await session.desk.corpus.search(prompt.query, 1)
    first = await session.model.complete(session.request(session.messages(prompt, "Draft:"), 20))
    session.exchange.trace.append({"draft": first.text, "tokens": session.tokens_used, "repeat": session.repeat})
    session.exchange.notes.append(f"Asked twice of {session.model.settings.backend}.")
    return await direct.solve(prompt, session, f"Draft of {len(first.text)} characters.")


class Parrot:
    gathers, local = 4, True

    def __init__(self, settings):
        self.identity = {"spec": settings.spec, "name": settings.name, "window": settings.window}

    async def send(self, request):
        if not request.messages:
            raise RequestFailedError("nothing to repeat")
        return Completion(request.messages[-1].text, input_tokens=1)

    async def close(self):
        pass


def create(settings: ModelSettings, journal: Journal):
    if not isinstance(settings, ModelSettings) or not journal.path.exists() or len(journal.spent()) != 2:
        raise InputError("parrot: these are not the released objects")
    journal.add("labels:opened", True)
    journal.replace(["labels:last"], settings.name)
    return Parrot(settings)
