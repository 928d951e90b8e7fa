"""The embedded judge: a small model with a prompt, worked examples and a bar of its own for each job."""

import re
from collections.abc import Mapping, Sequence
from functools import cache

import yaml
from pydantic import BaseModel

from fumehood.bundled import BUNDLED
from fumehood.judging.model_judge import ModelJudge
from fumehood.judging.rubrics import Question
from fumehood.records import Message, assistant, user

JOBS = BUNDLED / "tables" / "embedded_judge.yaml"


class Job(BaseModel, defer_build=True):
    """Puts one of the rubrics' questions as a yes or a no that a small model can answer."""

    shows: dict[str, str]  # the label in the prompt of each section that it reads
    asks: str
    examples: list[list[str]] = []  # a text for each label, and then the answer
    bar: float = 0.5  # the chance of a yes at which the answer turns
    yes_is_high: bool = True

    def messages(self, sections: Mapping[str, str]) -> tuple[Message, ...]:
        """Give the examples as earlier turns, which are the same in every call and so are computed once."""
        turns = [turn for *texts, answer in self.examples for turn in (self._asked(texts), assistant(answer))]
        return (*turns, self._asked([sections[title] for title in self.shows]))

    def share(self, yes: float) -> float:
        """Rescale the chance of a yes, so that the bar lies at one half."""
        above, below = yes * (1 - self.bar), (1 - yes) * self.bar
        return (above if self.yes_is_high else below) / (above + below)

    def _asked(self, texts: Sequence[str]) -> Message:
        quoted = (" ".join(text.replace('"', "'").split()) for text in texts)
        lines = (f'{label}: "{text}"' for label, text in zip(self.shows.values(), quoted, strict=True))
        return user("\n".join(lines) + f"\n\n{self.asks} Answer yes or no.")


@cache
def jobs() -> dict[str, Job]:
    """Read the bundled jobs, by the name of the question that each stands in for."""
    listed = yaml.safe_load(JOBS.read_bytes())["jobs"]
    return {name: Job(**job) for name, job in listed.items()}


def without_its_number(name: str) -> str:
    """Give "point" for "point_2" or "point 2"."""
    return re.sub(r"[ _]\d+$", "", name)


class EmbeddedJudge(ModelJudge):
    """Answers by its own prompt where it has one, and otherwise as any model that picks by probability."""

    async def _pick(self, question: Question, sections: Mapping[str, str]) -> float | None:
        job = jobs().get(without_its_number(question.name))
        shown = {without_its_number(title): text for title, text in question.needed(sections).items()}
        if job is None or not job.shows.keys() <= shown.keys():
            return await super()._pick(question, sections)
        if (yes := await self._chance_of_yes(job.messages(shown))) is None:
            return None
        share, levels = job.share(yes), len(question.levels)
        if question.form == "level":
            return min(1 + int(share * levels), levels)
        return round(share, 4) if question.form == "share" else float(share > 0.5)
