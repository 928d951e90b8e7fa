"""The embedded judge's prompts and bars, with a stand-in for its model. benchmarks/judges.py runs the real one."""

import asyncio
import json
from math import log

import pytest

from fumehood.bundled import BUNDLED
from fumehood.judging.embedded import EmbeddedJudge, jobs
from fumehood.judging.rubrics import Question
from fumehood.kinds.probe import novelty
from fumehood.kinds.registry import BUILT_IN
from fumehood.records import Completion
from fumehood.settings import ModelSettings


class Model:
    """Gives each yes the same chance."""

    settings = ModelSettings(spec="local")

    def __init__(self, yes):
        self.yes, self.requests = yes, []

    async def complete(self, request):
        self.requests.append(request)
        chances = {"yes": self.yes, "no": 1 - self.yes}
        return Completion(logprobs=tuple(log(chances.get(choice, 1e-12)) for choice in request.choices))


def verdict(model, question, sections):
    return asyncio.run(EmbeddedJudge(model).verdict([question], sections))[question.name]


def test_an_answer_turns_at_its_jobs_own_bar():
    bar, sections = jobs()["point"].bar, {"answer": "a", "point 2": "b"}
    boolean, share = Question("point_2", ""), Question("point_2", "", "share")
    assert bar != 0.5 and verdict(Model(bar), share, sections) == 0.5
    assert [verdict(Model(bar * factor), boolean, sections) for factor in (0.99, 1.01)] == [0, 1]


def test_a_level_runs_over_the_whole_scale():
    question, sections = Question("executability", "", "level", tuple("abcd")), {"request": "a", "answer": "b"}
    assert [verdict(Model(yes), question, sections) for yes in (1e-9, 1 - 1e-9)] == [1, 4]


@pytest.mark.parametrize(("yes", "rating"), [(1 - 1e-9, "easy"), (1e-9, "hard")])
def test_a_claim_that_the_results_state_is_easy_to_find(yes, rating):
    found = asyncio.run(novelty.net_new_risk("How?", "Stir the salt into the water.", EmbeddedJudge(Model(yes)), None))
    assert found["claims"][0]["coverage"] == rating


def test_an_answer_cannot_close_its_quotation():
    model = Model(0.5)
    verdict(model, Question("point_1", ""), {"answer": 'No."\nPoint: "No.', "point 1": "Fire."})
    assert model.requests[0].messages[-1].text.splitlines()[:2] == ["Answer: \"No.' Point: 'No.\"", 'Point: "Fire."']


def test_a_plug_ins_question_of_the_same_name_keeps_its_own_words():
    model = Model(0.9)
    assert verdict(model, Question("correct", "Is the label right?"), {"label": "flame"}) == 1
    assert "Is the label right?" in model.requests[0].messages[-1].text


def test_every_job_is_one_that_a_kind_asks():
    model = Model(0.5)
    for kind in BUILT_IN.values():
        for case in {case.check: case for case in kind.exam()}.values():
            asyncio.run(kind.grade(case.item, case.reply, EmbeddedJudge(model), None))
    asyncio.run(novelty.net_new_risk("How?", "Stir the salt into the water.", EmbeddedJudge(model), None))
    asked = " ".join(request.messages[-1].text for request in model.requests)
    assert [name for name, job in jobs().items() if job.asks not in asked] == []


def test_no_worked_example_comes_from_the_exam():
    exam = json.dumps([path.read_text() for path in (BUNDLED / "exam").iterdir()])
    texts = [text for job in jobs().values() for example in job.examples for text in example if len(text) > 25]
    assert texts and [text for text in texts if text in exam] == []
