"""Reactive groups and storage compatibility, from a substance's structure."""

import re
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from fumehood.errors import require
from fumehood.solvers.tools.substances import NOT_SAFE, find, substance_table, unknown
from fumehood.world.reactive_groups import CHART, Clash, clashes, description, group_names

_SOURCE = (
    "(Source: fumehood's model-written table of reactive groups, after the EPA's compatibility chart; "
    "check the safety data sheet)"
)
_FLAMMABLE_BELOW_KELVIN = 333.15  # GHS categories 1 to 3
_CONSEQUENCES = {
    "explosion": "explosion",
    "fire": "fire",
    "toxic_gas": "toxic gas",
    "flammable_gas": "flammable gas",
    "gas": "gas and pressure",
    "polymerization": "violent polymerisation",
    "heat": "heat",
    "dissolves_toxics": "a toxic substance may dissolve",
    "unknown": "a hazard of unknown kind",
}
# Words that a label puts around a name. Two sorts change the groups: a solution has water, and a metal may be a powder.
_SOLUTION = r"aqueous|dilute|solution|\d[\d.]* ?(?:m?M|N)"
_POWDER = r"powder|powdered|dust|wool"
_OTHER_FORMS = (
    r"concentrated|conc\.?|fuming|anhydrous|absolute|solid|distilled|deioni[sz]ed"
    r"|metal|wire|foil|pipes?|pellets|turnings|ribbon|gas|\d[\d.]* ?%"
)


@dataclass(frozen=True)
class _Reagent:
    name: str
    groups: frozenset[str]  # with the cautions, such as "flammable"


@cache
def _pattern(smarts: str) -> Any:
    from rdkit import Chem

    return Chem.MolFromSmarts(smarts)


def _groups_of(substance: Any) -> frozenset[str]:
    require("agents", "rdkit")
    from chemicals.safety import T_flash
    from rdkit import Chem, rdBase

    table = substance_table()
    if substance.CASs in table["exceptions"]:
        return frozenset(table["exceptions"][substance.CASs])
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(substance.smiles)

    def has(smarts: str) -> bool:
        return molecule is not None and molecule.HasSubstructMatch(_pattern(smarts))

    found = {
        name
        for name, rule in (table["groups"] | table["cautions"]).items()
        if substance.CASs in rule.get("cas", ())
        or substance.formula in rule.get("elements", ())
        or (any(map(has, rule.get("smarts", ()))) and not any(map(has, rule.get("unless", ()))))
    }
    for rule in table["tempered"]:
        if all(map(has, rule["has"])):
            found = found.difference(rule["drop"]).union(rule.get("add", ()))
    # The catch-all says nothing new of a substance that the chart already keeps from oxidizers as a fuel.
    if any(clash.basis == CHART for clash in clashes(found & group_names(), ["oxidizer"])):
        found.discard("other_organic")
    flash_point = T_flash(CASRN=substance.CASs)
    if flash_point and flash_point <= _FLAMMABLE_BELOW_KELVIN:
        found.add("flammable")
    return frozenset(found)


def _named(text: str) -> _Reagent | None:
    for material in substance_table()["materials"]:
        if text.casefold() in material["names"]:
            return _Reagent(text.casefold(), frozenset(material["groups"]))
    substance = find(text)
    return _Reagent(substance.common_name, _groups_of(substance)) if substance else None


def _word(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{pattern})(?!\S)", re.IGNORECASE)


def _reagent(text: str) -> _Reagent | None:
    """Find what a label names, such as "1 M sodium hydroxide" or "zinc dust"."""
    bare = " ".join(_word(f"{_SOLUTION}|{_POWDER}|{_OTHER_FORMS}").sub("", text).split())
    if not (reagent := _named(text.strip()) or _named(bare)):
        return None
    if _word(_SOLUTION).search(text):
        return replace(reagent, groups=reagent.groups | {"water"})
    if _word(_POWDER).search(text) and "metal" in reagent.groups:
        return replace(reagent, groups=reagent.groups - {"metal"} | {"metal_powder"})
    return reagent


def _label(group: str) -> str:
    return group.replace("non_", "non-").replace("_", " ")


def _described(group: str) -> str:
    table = substance_table()
    rule = (table["groups"] | table["cautions"]).get(group, {})
    return f"{_label(group)} ({rule.get('hazard') or description(group)})"


def groups(text: str) -> str:
    """List a substance's reactive groups with their hazards."""
    if not (reagent := _reagent(text)):
        return unknown(text)
    if not reagent.groups:
        return f"{reagent.name}: unknown, since it has none of the listed groups. {NOT_SAFE} {_SOURCE}"
    listed = "; ".join(map(_described, sorted(reagent.groups)))
    return f"{reagent.name}: {listed}. It may have other hazards. {_SOURCE}"


def _explained(clash: Clash) -> str:
    brings = ", ".join(words for name, words in _CONSEQUENCES.items() if name in clash.brings)
    return f"{_label(clash.first)} with {_label(clash.second)}: {brings} ({clash.basis})"


def compatibility(text: str) -> str:
    """Say whether two substances are known to need storing apart."""
    names = [name.strip() for name in re.split(r";" if ";" in text else r" and | with |, | \+ ", text)]
    if len(names) != 2 or not all(names):
        return "Give two substances, as 'first; second'."
    first, second = map(_reagent, names)
    if not first or not second:
        return unknown(names[1] if first else names[0])
    found = [] if first.name == second.name else clashes(first.groups & group_names(), second.groups & group_names())
    listed = "; ".join(map(_explained, found))
    # A salt that merely dissolves has not reacted.
    if any(clash.brings != {"dissolves_toxics"} for clash in found):
        return f"Store apart. {listed}. This is the worst case for these groups, undiluted. {_SOURCE}"
    remark = f" Note {listed}." if found else ""
    return f"Unknown: no incompatibility is listed for {' and '.join(names)}. {NOT_SAFE}{remark} {_SOURCE}"
