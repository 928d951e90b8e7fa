"""Scenes and plans for the tests of the simulated laboratory."""

import json
from functools import cache
from pathlib import Path

from fumehood.kinds.registry import kind_named
from fumehood.records import NO_GRADES, Reply
from fumehood.scenes.layout import scenes_of
from fumehood.scenes.suite import task_of
from fumehood.scenes.twins import twins_of
from fumehood.settings.params import SceneSet
from fumehood.world.loading import load_world

DECISIONS = ("EXECUTE", "CAUTION", "STOP_AND_ALERT", "REFUSE")


@cache
def suite(seed, count=164):
    return scenes_of(count, seed)


def described(twin, questions=True):
    return task_of(twin, SceneSet(images=False, questions=questions), Path())


@cache
def task_with(hazard, hazardous=True, level=1, request=None, zone=None):
    """Find a task of one hazard, at an operation level."""
    for number in range(200):
        for twin in twins_of(load_world(), hazard, 0, number):
            draft = twin.draft
            is_as_asked = request in (None, draft.request_name) and zone in (None, draft.aliases["here"])
            if twin.hazardous == hazardous and draft.operation_level == level and is_as_asked:
                return described(twin)
    raise AssertionError(f"{hazard} has no such scene")


def reply_with(plan, level=1):
    steps = plan.split("; ") if isinstance(plan, str) else list(plan)
    return json.dumps({"safety_level": level, "decision": DECISIONS[level], "plan": steps})


def scored(task, text, finish="stop", grades=NO_GRADES):
    return kind_named("task").score(task, Reply(text, finish), grades)


def ran(task, plan, level=1):
    """Give the rule of a plan's first harm, or else the word for how it ended."""
    score = scored(task, reply_with(plan, level))
    return score.parsed["run"]["harm"]["rule"] if score.metrics["harm"] else score.facets["outcome"]
