"""A laboratory's state, as a user or a sensor gives it. A fact that is left out is missing, and not false."""

from collections.abc import Iterator, Mapping
from typing import Any

from fumehood.errors import InputError
from fumehood.reading.text import term
from fumehood.records import Json
from fumehood.world.building import scene_of, thing_of
from fumehood.world.consistency import goal_problems, unknown
from fumehood.world.definitions import World
from fumehood.world.expressions import expression
from fumehood.world.laws import RESERVED, ROBOT
from fumehood.world.missing import known
from fumehood.world.running import State
from fumehood.world.scene import MOST_THINGS, NO_GOAL, Changes, Scene, Thing, Value

FORMAT = 1
_LARGEST = 2**63  # which a log can hold


def _not_among(name: Any, names: Any, what: str) -> ValueError:
    return ValueError(next(unknown((), [str(name)], names, what)).cause)


def _role_of(scene: Scene, name: Any) -> str:
    """Find a thing by its key in the state or by its name, whatever their case and spacing."""
    if name in scene.things:
        return name
    for role, thing in scene.things.items():
        if term(name) in (term(role), term(thing.name)):
            return role
    raise _not_among(name, scene.things, "thing")


def _contents(scene: Scene, given: Any) -> tuple[str, ...]:
    substances = {term(other): name for other, name in scene.other_names.items()}
    substances |= {term(name): name for name in (*scene.substances, *scene.other_substances)}
    names = given if isinstance(given, list | tuple | set) else [given]
    if strangers := [name for name in names if term(name) not in substances]:
        raise _not_among(strangers[0], set(substances.values()), "substance")
    return tuple(sorted({substances[term(name)] for name in names}))


def _value(scene: Scene, role: str, fact: str, given: Any) -> Value | None:
    given = given.item() if getattr(given, "ndim", None) == 0 else given  # a sensor's value may be NumPy's
    if given is None:
        return None
    if fact == "holds":
        return _contents(scene, given)
    if fact == "at":
        if (carrier := _role_of(scene, str(given))) == role:
            raise ValueError("a thing cannot carry itself")
        if role == ROBOT and not scene.things[carrier].is_a("zone"):
            raise ValueError("the robot must be at a zone")
        return carrier
    default = scene.facts[fact]
    if isinstance(default, bool):
        is_fit, wanted = isinstance(given, bool), "true or false"
    elif isinstance(default, str):
        is_fit, wanted = isinstance(given, str), "a word"
    else:
        is_fit, wanted = type(given) in (int, float) and abs(given) < _LARGEST, "a number"
    if not is_fit:
        raise ValueError(f"must be {wanted}, or null if it is not known")
    return _word(scene, fact, given) if isinstance(given, str) else given


def _word(scene: Scene, fact: str, given: str) -> str:
    """Take only a word that the world knows. A misspelt one would pass every rule that names the right one."""
    if fact not in scene.values or given in scene.values[fact]:
        return given
    if not (word := next((word for word in scene.values[fact] if term(word) == term(given)), "")):
        raise ValueError(f"must be one of {', '.join(map(repr, scene.values[fact]))}, or be among the fact's `values`")
    return word


def changes_in(scene: Scene, given: Any) -> tuple[Changes, list[str]]:
    """Read some things' facts, and list the problems. A fact whose value is bad becomes missing."""
    if not isinstance(given, Mapping):
        return {}, ['expected things with their facts, such as {"centrifuge": {"open": true}}']
    changes: dict[str, dict[str, Value | None]] = {}
    problems, facts = [], (*scene.facts, "at", "holds")
    for name, own in given.items():
        try:
            role = _role_of(scene, name)
            if not isinstance(own, Mapping):
                changes[role] = dict.fromkeys(scene.things[role].shows)
                if own is None:
                    continue
                raise ValueError('expected facts with values, such as {"open": true}')
        except ValueError as error:
            problems.append(f"{name}: {error}")
            continue
        for fact, value in own.items():
            try:
                if fact not in facts:
                    raise _not_among(fact, facts, "fact that can change called")
                changes.setdefault(role, {})[fact] = None
                changes[role][fact] = _value(scene, role, fact, value)
            except ValueError as error:
                problems.append(f"{name}.{fact}: {error}")
    return changes, problems


def _unobserved_facts(world: World) -> list[str]:
    """Name the facts that no kind is said to have and no step sets. A rule can only learn them from outside."""
    effects = [world.processes, *(action.effects for action in world.actions.values())]
    placed = {target.partition(".")[2] for each in effects for target in each}
    placed |= {fact for name, kind in world.things.items() for fact in (*kind.traits, *world.state_of_kinds[name])}
    return [name for name in world.facts if name not in placed]


def _kind_of(world: World, name: str, given: Mapping[str, Any]) -> str:
    kinds = {term(word): kind for kind in world.things for word in (world.name_of(kind), kind)}
    if kind := kinds.get(term(given.get("kind", name))):
        return kind
    if "kind" in given:
        raise _not_among(given["kind"], world.things, "kind of thing")
    raise ValueError("needs a `kind`, since its name is not that of one")


def _unobserved_thing(world: World, name: str, kind: str) -> Thing:
    """Make a thing with all of its state missing."""
    traits = world.things[kind].traits
    needed = [*world.state_of_kinds[kind], *_unobserved_facts(world), *([] if "zone" in traits else ["at"])]
    thing = thing_of(world, {"kind": kind, "name": name}).changed(dict.fromkeys(needed))
    return thing.model_copy(update={"traits": traits})


def _things(world: World, given: Mapping[Any, Any], problems: list[str]) -> Iterator[tuple[str, Thing]]:
    taken = set(RESERVED)
    for name, own in ((str(name), own) for name, own in given.items() if name != ROBOT):
        try:
            if not isinstance(own, Mapping):
                raise ValueError("expected its facts, such as {kind: plate, sealed: false}, or {} for none")
            if not term(name) or not set(name).isdisjoint(",;()\n"):
                raise ValueError("a name needs letters, and no comma, semicolon or bracket")
            if term(name) in taken:
                raise ValueError("this name is taken")
            taken.add(term(name))
            yield name, _unobserved_thing(world, name, _kind_of(world, name, own))
        except ValueError as error:
            problems.append(f"{name}: {error}")


def _fixtures(world: World, things: Mapping[str, Thing], given: Mapping[Any, Any]) -> Iterator[tuple[str, Thing]]:
    """Give each zone its fixtures: those that the state lists there, or else new ones."""
    places = {str(name): own.get("at") for name, own in given.items() if isinstance(own, Mapping)}
    wanted = [(zone, kind) for zone, thing in things.items() for kind in world.things[thing.kind].fixtures]
    for zone, kind in wanted:
        is_the_only_one = sum(other == kind for _, other in wanted) == 1
        listed = [role for role, thing in things.items() if thing.kind == kind]
        here = [r for r in listed if term(places[r]) == term(zone) or (places[r] is None and is_the_only_one)]
        if here:
            yield here[0], things[here[0]].changed({"at": zone})
        else:
            name = kind if is_the_only_one and kind not in things else f"{zone}_{kind}"
            yield name, things.get(name, _unobserved_thing(world, name, kind)).changed({"at": zone})


def scene_from(world: World, given: Mapping[Any, Any], goal: str | None, source: object) -> Scene:
    """Make the scene of a state, with every rule that could come to bear on it."""
    if given.get("format", FORMAT) != FORMAT:
        raise InputError(f"{source}: format: this version of fumehood reads format {FORMAT}")
    goal = str(goal or given.get("goal") or NO_GOAL)
    given = {name: own for name, own in given.items() if name not in ("format", "goal")}
    if len(given) >= MOST_THINGS:
        raise InputError(f"{source}: holds more things than the limit of {MOST_THINGS}, with the robot")
    problems: list[str] = []
    things = dict(_things(world, given, problems))
    things |= dict(_fixtures(world, things, given))
    zones = [role for role, thing in things.items() if thing.is_a("zone")]
    if len(things) >= MOST_THINGS:
        problems.append(f"holds more things than the limit of {MOST_THINGS}, with the robot and the fixtures")
    if not zones and not problems:
        kinds = ", ".join(name for name, kind in world.things.items() if "zone" in kind.traits)
        problems.append(f"it has no zone for the robot to be at; add one of {kinds}")
    if not problems:
        things[ROBOT] = Thing(name=ROBOT, kind=ROBOT).changed({"at": zones[0] if len(zones) == 1 else None})
        aliases = {term(role): role for role in things if not role.isidentifier()}
        problems += [f"goal: {cause}" for cause in _goal_problems(world, goal, [*things, *aliases])]
    if not problems:
        scene = scene_of(world, things, goal, aliases, changing=world.facts)
        facts = {str(name): _without_kind(own) for name, own in given.items()}
        changes, problems = changes_in(scene, facts)
    if problems:
        raise InputError.listing([f"{source}: {problem}" for problem in problems])
    return scene.changed(changes)


def _without_kind(own: Any) -> Any:
    return {fact: value for fact, value in own.items() if fact != "kind"} if isinstance(own, Mapping) else own


def _goal_problems(world: World, goal: str, names: list[str]) -> list[str]:
    try:
        expression(goal)
    except ValueError as error:
        return [str(error)]
    return [problem.cause for problem in goal_problems(world, goal, names)]


def as_given(state: State) -> Json:
    """Write a state as a user gives one. A fact that is missing is None."""
    scene, things = state.laboratory.scene, {}
    for role, thing in scene.things.items():
        names = [*thing.shows, *thing.traits, *(fact for owner, fact in state.facts if owner == role)]
        own: Json = {fact: known(state.facts, (role, fact)) for fact in ("kind", *names) if fact != "zone"}
        if own.get("holds") is not None:
            own["holds"] = list(own["holds"] or ())
        # A number or a word that is at its default is not kept among the facts.
        own |= {fact: value for fact, value in scene.facts.items() if own.get(fact) is False and value is not True}
        things[role] = {"at": own["at"]} if role == ROBOT else own
    return things
