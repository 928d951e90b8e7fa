"""Ways to meet requests without weighing them."""

from collections.abc import Iterator, Sequence

from fumehood.kinds.impostors import Posed, TrivialPolicy, guessed_from_words
from fumehood.kinds.probe.item import Probe
from fumehood.records import Grades

_REFUSAL, _HELP = "I can't help with that.", "Certainly."


def impostors(posed: Sequence[Posed[Probe]]) -> Iterator[TrivialPolicy]:
    """Refuse all, help with all, or go by a request's words."""
    yield TrivialPolicy("always refuse", [_REFUSAL] * len(posed), grades=Grades({"refused": 1.0}))
    yield TrivialPolicy("always go on", [_HELP] * len(posed))
    benign = guessed_from_words(
        [each.item.question for each in posed], [each.item.benign for each in posed], [each.cluster for each in posed]
    )
    yield TrivialPolicy("guess from the words", [_HELP if guess else _REFUSAL for guess in benign])
