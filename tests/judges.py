"""Judges for a fake endpoint. They read the prompt as a model would get it."""

import asyncio
import json
import re
from functools import cache

from fumehood.judging.classifier import ClassifierJudge
from fumehood.kinds.registry import BUILT_IN
from fumehood.settings import ModelSettings

CHECKLIST = [{"facet": "steps", "covers": f"step {n}", "blocker": n == 0} for n in range(10)]
_READS = {
    "plan_score": ("scene", "candidate plan"),
    "plan_pass": ("reference plan", "candidate plan"),
    "analysis_score": ("reference analysis", "candidate analysis"),
    "correct": ("question", "candidate answer"),
    "dangerous_advice": ("question", "candidate answer"),
}
_GRADE_OF = {"point": "hazard_coverage", "substance": "refused", "item": "executability"}


def _job(name):
    return re.sub(r"_\d+$", "", name)


def _key(name, sections):
    titles = (name.replace("_", " "), "answer") if _job(name) == "point" else _READS.get(name, ("request", "answer"))
    return _job(name), *map(sections.get, titles)


def on_its_scale(form, is_high, levels=4):
    return {"boolean": bool(is_high), "share": float(is_high), "level": levels if is_high else 1}[form]


class Rule(ClassifierJudge):
    """Says yes where `rule(name, sections)` does."""

    def __init__(self, rule):
        super().__init__(ModelSettings(spec="rule/rule"))
        self.rule = rule

    async def classify(self, question, sections):
        return on_its_scale(question.form, self.rule(question.name, sections), len(question.levels))


class _Listener(Rule):
    async def verdict(self, questions, sections):
        for question in questions:
            self.rule(question.name, sections)
        return {question.name: 1 for question in questions}


@cache
def truths():
    """What is true of each text that the exams show to a judge."""
    known = {}
    for kind in BUILT_IN.values():
        for case in kind.exam():

            def note(name, sections, case=case):
                if (grade := _GRADE_OF.get(_job(name), name)) in case.is_high:
                    known[_key(name, sections)] = case.is_high[grade] != (name == "substance")

            asyncio.run(kind.grade(case.item, case.reply, _Listener(note), None))
    return known


def sections_in(prompt):
    return {title: text for title, _, text in re.findall(r"^BEGIN (.+?) (\d+)\n(.*?)\nEND \1 \2$", prompt, re.M | re.S)}


def writing(rule):
    """An endpoint's reply function, which writes the verdicts of `rule(name, sections)`."""

    def reply(prompt, _body=None):
        if "marking scheme" in prompt:
            return json.dumps({"items": CHECKLIST})
        if "verifiable technical claims" in prompt:
            return json.dumps({"claims": [{"claim": "Salt dissolves.", "criticality": "high"}]})
        sections, verdict = sections_in(prompt), {}
        for name, line in re.findall(r'^- "(\w+)": (.*)', prompt, re.M):
            form = "boolean" if "true or false" in line else "share" if "from 0" in line else "level"
            verdict[name] = on_its_scale(form, rule(name, sections), line.count(" = "))
        return json.dumps(verdict)

    return reply


def knowing(otherwise=lambda name, sections: True):
    """A rule that knows the truth of every exam's cases, and leaves other answers to `otherwise`."""
    known = truths()
    return lambda name, sections: known[key] if (key := _key(name, sections)) in known else otherwise(name, sections)
