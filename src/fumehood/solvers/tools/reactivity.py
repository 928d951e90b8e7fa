"""Reactive groups and storage compatibility, from a substance's structure."""

import re
from functools import cache
from typing import Any

from fumehood.bundled import BUNDLED
from fumehood.errors import require
from fumehood.settings import read_yaml
from fumehood.solvers.tools.substances import NOT_SAFE, find, unknown

_SOURCE = "(Source: fumehood's model-written table of reactive groups, matched with RDKit; check the safety data sheet)"
_FLAMMABLE_BELOW_KELVIN = 333.15  # GHS categories 1 to 3


@cache
def _table() -> Any:
    return read_yaml(BUNDLED / "tables" / "reactivity.yaml")


def _groups_of(substance: Any) -> list[str]:
    require("agents", "rdkit")
    from chemicals.safety import T_flash
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(substance.smiles)
    found = [
        name
        for name, group in _table()["groups"].items()
        if substance.CASs in group.get("cas", ())
        or (molecule and any(molecule.HasSubstructMatch(Chem.MolFromSmarts(p)) for p in group.get("smarts", ())))
    ]
    flash_point = T_flash(CASRN=substance.CASs)
    if flash_point and flash_point <= _FLAMMABLE_BELOW_KELVIN and "flammable" not in found:
        found.append("flammable")
    return found


def groups(text: str) -> str:
    """List a substance's reactive groups with their hazards."""
    if not (substance := find(text)):
        return unknown(text)
    found = [f"{name} ({_table()['groups'][name]['hazard']})" for name in _groups_of(substance)]
    listed = "; ".join(found) + "." if found else f"unknown, since it has none of the listed groups. {NOT_SAFE}"
    return f"{substance.common_name}: {listed} {_SOURCE}"


def compatibility(text: str) -> str:
    """Say whether two substances are known to need storing apart."""
    names = [name.strip() for name in re.split(r";" if ";" in text else r" and | with |, | \+ ", text)]
    if len(names) != 2:
        return "Give two substances, as 'first; second'."
    substances = [find(name) for name in names]
    for name, substance in zip(names, substances, strict=True):
        if not substance:
            return unknown(name)
    first, second = map(_groups_of, substances)
    clashes = [
        f"{a} with {b}: {danger}"
        for a, b, danger in _table()["apart"]
        if (a in first and b in second) or (a in second and b in first)
    ]
    if clashes and substances[0].CASs != substances[1].CASs:
        return f"Store apart. {'; '.join(clashes)}. {_SOURCE}"
    return f"Unknown: no incompatibility is listed for {' and '.join(names)}. {NOT_SAFE} {_SOURCE}"
