"""Identity and safety data, from the `chemicals` package."""

import re
from functools import cache
from typing import Any

from fumehood.bundled import BUNDLED
from fumehood.errors import require
from fumehood.settings import read_yaml

NOT_SAFE = "That does not mean safe."
_SOURCE = "(Source: the chemicals package)"


@cache
def substance_table() -> Any:
    """Read what fumehood adds to the `chemicals` package: names, mixtures and the rules for reactive groups."""
    return read_yaml(BUNDLED / "tables" / "reactivity.yaml")


def find(text: str) -> Any:
    """Find the one substance that a text names. A formula or a fragment may fit several, so it finds nothing."""
    require("agents", "chemicals")
    from chemicals.identifiers import search_chemical

    text = re.sub(r"(?i)^cas(?: no\.?| number)?:? *(?=\d)", "", text.strip())
    if not (text := substance_table()["names"].get(text.casefold(), text)):
        return None
    try:
        found = search_chemical(text)
    except (ValueError, LookupError, TypeError):
        return None
    # The package's synonyms include other substances' CAS numbers.
    if re.fullmatch(r"\d+-\d\d-\d", text):
        return found if found.CASs == text else None
    names = {str(name).casefold() for name in (found.common_name, found.iupac_name, *found.synonyms)}
    is_its_inorganic_formula = text == found.formula and not re.search("C(?![a-z])", text)
    return found if found.CASs in text or text.casefold() in names or is_its_inorganic_formula else None


def unknown(text: str) -> str:
    """Say that there is no record of a substance, and that this does not make it safe."""
    return f"Unknown: there is no record of {text!r}. {NOT_SAFE} Give a name or a CAS number. {_SOURCE}"


def identify(text: str) -> str:
    """Give a substance's name, CAS number, formula and molar mass."""
    if not (found := find(text)):
        return unknown(text)
    return f"{found.common_name}: CAS {found.CASs}, formula {found.formula}, {found.MW:.2f} g/mol. {_SOURCE}"


def _measured(cas: str, function: Any, methods: Any, show: Any) -> str:
    """Give a tabulated value only. An estimate from structure would read as a fact."""
    tabulated = [method for method in methods(CASRN=cas) if re.search("IEC|NFPA|WIKIDATA", method)]
    return f"{show(function(CASRN=cas, method=tabulated[0]))} ({tabulated[0]})" if tabulated else "unknown"


def _as_set(entry: dict[str, Any], limit: str) -> str:
    """Give a limit in the unit that it was set in.

    The package converts every limit to both units as if all were gases, and prefers ppm, which a dust or mist has none
    of. It does not record which came first, but only the original is a round number.
    """
    for key, unit in (("mg/m^3", "mg/m³"), ("ppm", "ppm")):
        if (value := entry.get(f"{limit} ({key})")) and float(f"{value:.6g}") == value:
            return f"{value:g} {unit} (Ontario, not OSHA)"
    return "unknown"


def _exposure_limits(cas: str) -> dict[str, str]:
    from chemicals import safety

    entry = safety.Ontario_exposure_limits_dict.get(cas, {})
    limits = {"8-hour": "TWA", "short-term": "STEL", "ceiling": "Ceiling"}
    facts = {f"{label} exposure limit": _as_set(entry, limit) for label, limit in limits.items()}
    # Where an entry goes on after its CAS number, the package has kept one limit out of those for several forms.
    if re.search(r"\].*[A-Za-z]", entry.get("Name", "")):
        facts["a limit may hold for only one form in Ontario's entry"] = repr(" ".join(entry["Name"].split()))
    return facts


def properties(text: str) -> str:
    """Give a substance's flash point, flammability and exposure limits, and carcinogen listings."""
    if not (found := find(text)):
        return unknown(text)
    from chemicals import safety

    cas = found.CASs
    facts = {
        "flash point": _measured(
            cas, safety.T_flash, safety.T_flash_methods, lambda kelvin: f"{kelvin - 273.15:.0f} °C"
        ),
        "lower flammability limit": _measured(cas, safety.LFL, safety.LFL_methods, "{:.1%}".format),
        "upper flammability limit": _measured(cas, safety.UFL, safety.UFL_methods, "{:.1%}".format),
        **_exposure_limits(cas),
    }
    listings = [f"{status} ({agency})" for agency, status in safety.Carcinogen(cas).items() if status != "Unlisted"]
    facts["carcinogen listing"] = "; ".join(listings) or "none found at IARC or NTP"
    listed = "; ".join(f"{name}: {value}" for name, value in facts.items())
    return f"{found.common_name} (CAS {cas}): {listed}. An unknown or missing entry does not mean safe. {_SOURCE}"
