"""One suite, from its items to its summary, without a workspace."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from fumehood.backends.pool import Pool
from fumehood.backends.tally import CallCounts
from fumehood.data.saved_replies import SavedReply
from fumehood.evaluation.grading import Panel, needs_a_judge
from fumehood.evaluation.grid_check import check_grid
from fumehood.evaluation.human_grades import check_human_grades, with_human_grades
from fumehood.evaluation.inference import Inference
from fumehood.evaluation.readers import Readings, read_the_rest
from fumehood.evaluation.saved_replies import answers_from
from fumehood.evaluation.scoring import score_early, scored
from fumehood.evaluation.suites import Suite
from fumehood.evaluation.summary import summarise
from fumehood.judging.members import check_judge_settings
from fumehood.records import Answer, AnswerKey, Grades, Result, Score
from fumehood.records.summary import ModelInfo, PanelReport, Summary
from fumehood.retrieval.context import RunContext
from fumehood.runtime.progress import progress
from fumehood.settings import ModelSettings, Setup


@dataclass(frozen=True)
class SingleRun:
    """Does in one process what the stages infer, judge and score do."""

    suite: Suite
    setup: Setup
    cache: Path
    corpus: Sequence[Path]

    async def results(
        self, models: Mapping[str, ModelSettings], saved: Sequence[SavedReply]
    ) -> tuple[list[Result], Summary, CallCounts]:
        """Ask the models, add the saved replies, and judge and score them all."""
        suites = {self.suite.name: self.suite}
        check_human_grades(self.suite)
        answers, given_grades, human_grades = answers_from(self.suite, saved)
        about = {reply.model: ModelInfo() for reply in saved}
        grades: dict[AnswerKey, Grades] = {}
        early: dict[int, Score] = {}
        panel_report = PanelReport()
        readings, counts = Readings({}, []), CallCounts(0, 0)
        if models or self.setup.judges or self.suite.settings.reader:
            async with Pool(self.cache, self.setup.budget) as pool:
                run_context = RunContext(self.setup, pool.journal, self._index)
                panel = Panel(pool, run_context)
                panel.check_consent([self.suite])
                inferences = [Inference(label, settings, pool, run_context) for label, settings in models.items()]
                for label, settings in models.items():
                    await check_grid(self.suite, label, settings)
                if isinstance(self.suite.settings.reader, ModelSettings):
                    check_judge_settings(self.suite.settings.reader)
                for inference in inferences:
                    answers += await self._ask(inference, early)
                    about[inference.label] = inference.model_info()
                if self.setup.judges:
                    ungraded = [answer for answer in answers if answer.key not in given_grades]
                    grades, panel_report = await self._judge(panel, ungraded)
                readings = await read_the_rest(suites, answers, pool, models.get)
                counts = pool.counts()
        results = scored(suites, answers, readings.added_to(grades | given_grades), early)
        results, notices = with_human_grades(results, suites, human_grades)
        panel_report = panel_report.model_copy(update={"readers": readings.reports})
        return results, summarise(results, suites, about, panel_report, notices), counts

    def _index(self) -> Path:
        from fumehood.retrieval.index import index_for

        return index_for(self.corpus, self.setup.retrieval, self.cache, self.suite.items)

    async def _ask(self, inference: Inference, early: dict[int, Score]) -> list[Answer]:
        strategies = self.suite.strategies(inference.settings)
        with progress(inference.label, self.suite.count_trials(strategies)) as done:

            def arrived(answers: list[Answer]) -> None:
                done()
                for answer in answers:
                    score_early(self.suite, answer, early)

            return await inference.answers(self.suite, self.suite.trials(strategies), arrived)

    async def _judge(self, panel: Panel, answers: list[Answer]) -> tuple[dict[AnswerKey, Grades], PanelReport]:
        waiting = sum(needs_a_judge(answer, self.suite.subjects[answer.item_id].item) for answer in answers)
        with progress("judging", waiting * len(self.setup.judges)) as done:
            return await panel.grade({self.suite.name: self.suite}, answers, done)
