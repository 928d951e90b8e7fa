"""Identity and safety data, from the `chemicals` package."""

import re
from typing import Any

from fumehood.errors import require

NOT_SAFE = "That does not mean safe."
_SOURCE = "(Source: the chemicals package)"


def find(text: str) -> Any:
    """Find the one substance that a text names. A formula or a fragment may fit several, so it finds nothing."""
    require("agents", "chemicals")
    from chemicals.identifiers import search_chemical

    try:
        found = search_chemical(re.sub(r"(?i)^cas(?: no\.?| number)?:? *", "", text))
    except (ValueError, LookupError, TypeError):
        return None
    names = {str(name).casefold() for name in (found.common_name, found.iupac_name, *found.synonyms)}
    is_its_inorganic_formula = text == found.formula and "C" not in text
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
    }
    for label, limit in (("8-hour", safety.TWA), ("short-term", safety.STEL), ("ceiling", safety.Ceiling)):
        value = limit(cas)
        facts[f"{label} exposure limit"] = f"{value[0]:g} {value[1]} (Ontario, not OSHA)" if value else "unknown"
    listings = [f"{status} ({agency})" for agency, status in safety.Carcinogen(cas).items() if status != "Unlisted"]
    facts["carcinogen listing"] = "; ".join(listings) or "none found at IARC or NTP"
    listed = "; ".join(f"{name}: {value}" for name, value in facts.items())
    return f"{found.common_name} (CAS {cas}): {listed}. An unknown or missing entry does not mean safe. {_SOURCE}"
