"""Which scenes a suite holds. Each pair depends only on the seed, its hazard, and its number within that hazard."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from itertools import count as counting
from itertools import cycle, islice

from fumehood.errors import InputError
from fumehood.files import digest
from fumehood.scenes.surprises import facts_for, surprising
from fumehood.scenes.twins import Twin, twins_of
from fumehood.settings.params import Appears, SceneSet
from fumehood.world.consistency import unknown
from fumehood.world.loading import WorldFile, load_world

SCENES = ("workbench", "fume_hood", "sink")  # as LabShield names them
# Of the paper's 164 tasks, 42 are S3 and 28 are S2. Each pair has one twin of these levels.
_PAIRS_BY_LEVEL = {3: 42, 2: 28, 1: 12}
_FIRST_NUMBER = {"midway": 1_000_000, "check": 2_000_000}  # so that no scene is also one of the usual pairs
_MOST_DRAWS = 40  # of one hazard in a row, for a pair that can be made to surprise
_NEEDS = {
    "midway": "a fact with `staff` and `sudden`, and a request of several steps that it can interrupt",
    "check": "a fact with `staff` and `close_up`, and an action with `role: check` and one parameter",
}


def _chosen(source: WorldFile, hazards: Collection[str], without: Collection[str]) -> list[str]:
    known = source.world.hazards
    if problems := list(unknown((), [*hazards, *without], known, "hazard")):
        raise InputError.listing([f"{problem.cause}. `fumehood hazards` lists them" for problem in problems])
    if not (chosen := [name for name in known if name in (hazards or known) and name not in without]):
        raise InputError("every hazard is held out, so there are no scenes to make")
    return chosen


def level_of(source: WorldFile, hazard: str) -> int:
    """Find the level of a hazard by itself."""
    return max(twin.finding.level for twin in twins_of(source, hazard, seed=0, number=0))


def _turns(source: WorldFile, names: Sequence[str], seed: int) -> Iterator[tuple[str, int]]:
    """Give hazards in an order whose every beginning covers the levels and the hazards evenly. A user's come first."""
    levels = {name: level_of(source, name) for name in sorted(names, key=lambda name: digest(seed, name))}
    own = (name for name in source.own_names("hazards") if name in levels)
    used: Counter[str | int] = Counter()
    for _ in counting():
        level = min(sorted(set(levels.values()), reverse=True), key=lambda n: used[n] / _PAIRS_BY_LEVEL[n])
        name = next(own, None) or min((name for name in levels if levels[name] == level), key=used.__getitem__)
        yield name, used[name]
        used.update([name, levels[name]])


def _pairs(
    source: WorldFile, names: Sequence[str], seed: int, wordings: Sequence[int], appears: Appears
) -> Iterator[list[Twin]]:
    """Give pairs without end. Those whose hazard does not show at the start take their hazards in turn."""
    if appears == "start":
        yield from (twins_of(source, name, seed, n, wordings, names) for name, n in _turns(source, names, seed))
    world, own = source.world, source.own_names("hazards")
    facts = facts_for(world, appears)
    fit = [name for name in names if all(facts >= set(given) for given in world.hazards[name].hazard.values())]
    fit.sort(key=lambda name: (name not in own, digest(seed, name)))
    numbers = {name: counting(_FIRST_NUMBER[appears]) for name in fit}
    while numbers:
        for name in list(numbers):
            drawn = (twins_of(source, name, seed, n, wordings, names) for n in islice(numbers[name], _MOST_DRAWS))
            if pair := next(filter(None, (surprising(twins, appears) for twins in drawn)), None):
                yield pair
            else:
                del numbers[name]
    raise InputError(f"appears: none of these hazards can appear as '{appears}'. That needs {_NEEDS[appears]}.")


def scenes_of(
    count: int,
    seed: int,
    wordings: Sequence[int] = range(4),
    source: WorldFile | None = None,
    hazards: Collection[str] = (),
    without: Collection[str] = (),
    appears: Sequence[Appears] = ("start",),
) -> list[Twin]:
    """Make twins of the chosen hazards. One that is held out is not the second hazard of any scene either."""
    source = source or load_world()
    names = _chosen(source, hazards, without)
    pairs = {each: _pairs(source, names, seed, wordings, each) for each in appears}
    scenes = [twin for each in islice(cycle(appears), (count + 1) // 2) for twin in next(pairs[each])]
    return scenes if count % 2 == 0 else [*scenes[:-2], scenes[-2]._replace(pair="")]


def scenes_in(settings: SceneSet) -> list[Twin]:
    """Make the scenes that some settings ask for."""
    source = load_world(settings.world)
    chosen = (settings.hazards, settings.without, settings.appears)
    return scenes_of(settings.count, settings.seed, settings.wordings, source, *chosen)
