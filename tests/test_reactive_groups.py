import csv
from collections import Counter
from itertools import combinations_with_replacement

import pytest
import yaml
from helpers import shared

from fumehood.bundled import BUNDLED
from fumehood.world.reactive_groups import CHART, clashes, consequences, group_names

CODES = {
    **{"H": "heat", "F": "fire", "G": "gas", "GT": "toxic_gas", "GF": "flammable_gas", "E": "explosion"},
    **{"P": "polymerization", "S": "dissolves_toxics", "U": "unknown"},
}
NUMBERS = {
    **{1: "non_oxidizing_acid", 2: "oxidizing_acid", 3: "organic_acid", 4: "alcohol", 5: "aldehyde", 6: "amide"},
    **{7: "amine", 8: "azo_or_hydrazine", 10: "caustic", 11: "cyanide", 13: "ester", 14: "ether", 15: "fluoride"},
    **{16: "aromatic_hydrocarbon", 17: "halogenated_organic", 18: "isocyanate", 19: "ketone", 20: "thiol"},
    **{21: "alkali_metal", 22: "metal_powder", 23: "metal", 24: "toxic_metal", 26: "nitrile", 27: "nitro_compound"},
    **{28: "unsaturated_hydrocarbon", 29: "saturated_hydrocarbon", 30: "organic_peroxide", 31: "phenol"},
    **{33: "sulfide", 34: "epoxide", 101: "combustible", 103: "polymerizable", 104: "oxidizer", 105: "reducer"},
    106: "water",
}


def table(name):
    return yaml.safe_load((BUNDLED / "tables" / f"{name}.yaml").read_text(encoding="utf-8"))


def test_the_chart_pairs_are_those_of_the_transcription():
    with shared("reference/epa_compatibility.csv").open(encoding="utf-8") as file:
        rows = [(int(row["group_a"]), int(row["group_b"]), row["codes"]) for row in csv.DictReader(file)]
    expected = {
        frozenset((NUMBERS[a], NUMBERS[b])): {CODES[code] for code in codes.split(";")}
        for a, b, codes in rows
        if a in NUMBERS and b in NUMBERS
    }
    listed = clashes(group_names(), group_names())
    assert {frozenset((c.first, c.second)): c.brings for c in listed if c.basis == CHART} == expected


def test_each_pair_is_listed_once_and_in_known_words():
    written = table("reactive_groups")
    pairs = [(group, b) for group, rows in written["chart"].items() for others in rows.values() for b in others]
    pairs += [(row["group"], other) for row in written["bench"] for other in row["with"]]
    assert [pair for pair, count in Counter(map(frozenset, pairs)).items() if count > 1] == []
    assert {group for pair in pairs for group in pair} == group_names()
    assert consequences(group_names(), group_names()) == set(CODES.values())


def test_the_order_of_mixing_does_not_matter():
    for a, b in combinations_with_replacement(group_names(), 2):
        assert consequences([a], [b]) == consequences([b], [a])


def test_a_substance_brings_what_each_of_its_groups_does():
    assert consequences(iter(["water", "azide"]), iter(["oxidizing_acid"])) == {"heat", "toxic_gas", "explosion"}
    assert consequences(["azide", "copper_or_lead"], ["water"]) == consequences([], ["water"]) == frozenset()


def test_a_misspelt_group_does_not_pass_for_a_harmless_one():
    with pytest.raises(ValueError, match="oxidiser"):
        consequences(["oxidiser"], ["alcohol"])
