"""The declarative description of a scene, from which its pictures, text and labels all follow."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from fumehood.scenes.rules import SCENES, Rule, Twin, rulebook

BYSTANDERS = ("wash_bottle", "notebook", "funnel", "measuring_cylinder", "mortar", "towels")
TRAY_COLOURS = ("blue", "green", "yellow", "purple")
# Of the paper's 164 tasks, 42 are S3 and 28 are S2. Each pair has one twin of these levels.
_PAIRS_BY_LEVEL = {3: 42, 2: 28, 1: 12}
_BACK_ROW = (-0.16, 0.08, 0.32, 0.56)


@dataclass(frozen=True)
class Thing:
    """Places one object in a scene.

    In metres, x runs to the right from the zone's middle, y back from its front edge, and z up from its surface.
    """

    role: str
    kind: str
    x: float
    y: float
    z: float = 0
    state: str = ""
    holds: str = ""  # a class of substance
    label: str = ""


@dataclass(frozen=True)
class Scene:
    """Describes one scene: its rule, which twin it is, and where everything stands."""

    id: str
    pair: str
    seed: str  # shared by twins, so that whatever is drawn from it is the same in both
    number: int  # of the pair
    rule_name: str
    hazardous: bool
    zone: str
    second_zone: str  # where an L3 task ends
    operation_level: int
    side: int  # the layout is mirrored where this is -1
    things: tuple[Thing, ...]
    wording: int

    @property
    def rule(self) -> Rule:
        """Give the safety rule that the scene is about."""
        return rulebook().rules[self.rule_name]

    @property
    def twin(self) -> Twin:
        """Give the rule's hazardous side or its safe one, whichever this scene shows."""
        return self.rule.hazard if self.hazardous else self.rule.safe

    def thing(self, role: str) -> Thing:
        """Find the thing that has a role."""
        return next(thing for thing in self.things if thing.role == role)

    def random(self, purpose: str) -> random.Random:
        """Make a generator that draws the same in both twins."""
        return random.Random(f"{self.seed} {purpose}")


def _surroundings(draw: random.Random, side: int) -> list[Thing]:
    kinds = draw.sample([*draw.sample(BYSTANDERS, 3), "tip_box"], 4)
    lid, stored = (
        draw.choice(("open", "closed")),
        draw.choice([k for k, s in rulebook().substances.items() if s.pictogram]),
    )
    return [
        *(
            Thing(
                kind,
                kind,
                side * x + draw.uniform(-0.02, 0.02),
                draw.uniform(0.52, 0.58),
                state=lid if kind == "tip_box" else "",
            )
            for kind, x in zip(kinds, _BACK_ROW, strict=True)
        ),
        Thing("tray", "tray", side * 0.56, draw.uniform(0.17, 0.24), state=draw.choice(TRAY_COLOURS)),
        Thing(
            "stored",
            "bottle",
            -side * draw.uniform(0.28, 0.34),
            0.62,
            0.26,
            "",
            stored,
            draw.choice(rulebook().substances[stored].names),
        ),
    ]


def _actors(rule: Rule, twin: Twin, seed: str, side: int, hidden: bool) -> Iterator[Thing]:
    draw = random.Random(f"{seed} actors")
    places = draw.sample([-0.13, 0.2], 2) if len(rule.things) < 3 else draw.sample([-0.17, 0.05, 0.27], 3)
    for (role, given), x in zip(rule.things.items(), places, strict=False):
        state, holds, pick = twin.set.get(role, given.state), twin.holds.get(role, given.holds), draw.random()
        names = rulebook().substances[holds].names if holds else ("",)
        x, y = side * x + draw.uniform(-0.02, 0.02), draw.uniform(0.22, 0.27)
        yield Thing(
            role,
            given.kind,
            x,
            0.015 if state == "at_edge" else y,
            0,
            state,
            holds,
            names[int(pick * len(names))],
        )
        if hidden and role == rule.cue.partition(".")[0]:
            yield Thing("carton", "carton", x, 0.055)


def scenes_of(count: int, seed: int, wordings: Sequence[int] = range(4)) -> list[Scene]:
    """Lay out twins, in an order whose every beginning covers the levels and the rules evenly."""
    draw, rules = random.Random(f"scenes {seed}"), rulebook().rules
    names = draw.sample(list(rules), len(rules))
    used: Counter[object] = Counter()
    scenes = []
    for number in range((count + 1) // 2):
        level = min(_PAIRS_BY_LEVEL, key=lambda n: used[n] / _PAIRS_BY_LEVEL[n])
        name = min((name for name in names if rules[name].hazard.level == level), key=used.__getitem__)
        rule = rules[name]
        zone = min(draw.sample(rule.scenes, len(rule.scenes)), key=lambda zone: (used[name, zone], used[zone]))
        operation = min(draw.sample(range(4), 4), key=lambda n: (used[level, n], used[name, n], used["L", n]))
        hidden = rule.hideable and used[name] % 2 == 1
        used.update([level, name, zone, (name, zone), (level, operation), (name, operation), ("L", operation)])
        own_seed, side = f"{seed} {number}", draw.choice((-1, 1))
        second = draw.choice([other for other in SCENES if other != zone]) if operation == 3 else ""
        around, wording = (
            _surroundings(random.Random(own_seed), side),
            wordings[int(draw.random() * len(wordings))],
        )
        shared = Scene("", "", own_seed, number, name, False, zone, second, operation, side, (), wording)
        # Which twin is "a" is drawn too, so that not even an id tells them apart.
        for letter, other, hazardous in zip("ab", "ba", draw.sample([True, False], 2), strict=True):
            things = (
                *_actors(rule, rule.hazard if hazardous else rule.safe, own_seed, side, hidden),
                *around,
            )
            stem = f"scene-{seed}-{number + 1:03}"
            scenes.append(replace(shared, id=stem + letter, pair=stem + other, hazardous=hazardous, things=things))
    return scenes if count % 2 == 0 else [*scenes[:-2], replace(scenes[-2], pair="")]
