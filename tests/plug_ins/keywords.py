"""A classifier judge: keywords/WORD says yes where the answer holds that word."""

from fumehood.plugin import ClassifierJudge


class KeywordJudge(ClassifierJudge):
    remote = False

    async def classify(self, question, sections):
        if question.name != "warns":
            return None
        return self.settings.name in sections["answer"].lower()


def create_judge(settings, journal):
    return KeywordJudge(settings)
