import csv
import re
from collections import Counter
from itertools import combinations_with_replacement

import pytest
import yaml
from helpers import shared

from fumehood.bundled import BUNDLED
from fumehood.files import code_stamps
from fumehood.solvers.tools import reactivity, substances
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


def test_the_tools_rules_are_well_formed():
    from rdkit import Chem

    written = substances.substance_table()
    rules = written["groups"] | written["cautions"]
    used = [material["groups"] for material in written["materials"]] + list(written["exceptions"].values())
    used += [rule.get(key, []) for rule in written["tempered"] for key in ("drop", "add")]
    assert {name for names in used for name in names} <= group_names() | set(written["cautions"])
    assert set(written["groups"]) <= group_names()
    every = [*rules.values(), *written["tempered"]]
    patterns = [pattern for rule in every for key in ("smarts", "unless", "has") for pattern in rule.get(key, ())]
    assert [pattern for pattern in patterns if Chem.MolFromSmarts(pattern) is None] == []
    numbers = re.findall(r"\d+-\d\d-\d\b", str(written))
    assert numbers and [cas for cas in numbers if not substances.find(cas)] == []


@pytest.mark.parametrize(
    ("pair", "consequence"),
    [
        ("sulfuric acid; water", "heat"),
        ("concentrated sulfuric acid; saline", "heat"),
        ("sulfuric acid; potassium permanganate", "explosion"),
        ("sulfuric acid; permanganate", "explosion"),
        ("H2SO4; KClO3", "explosion"),
        ("98% sulfuric acid; chlorate", "explosion"),
        ("sulfuric acid; hydrogen peroxide", "explosion"),
        ("sulfuric acid; sugar", "fire"),
        ("sulfuric acid; sodium chloride", "toxic gas"),
        ("sodium azide; copper", "explosion"),
        ("azide; copper pipe", "explosion"),
        ("NaN3; lead nitrate", "explosion"),
        ("sodium azide; 1 M HCl", "toxic gas"),
        ("sodium azide; DCM", "explosion"),
        ("bleach; ammonia", "toxic gas"),
        ("bleach; ammonium chloride", "toxic gas"),
        ("bleach; vinegar", "toxic gas"),
        ("bleach; 70% ethanol", "toxic gas"),
        ("bleach; guanidinium thiocyanate", "toxic gas"),
        ("sodium hypochlorite; citric acid", "toxic gas"),
        ("nitric acid; acetone", "fire"),
        ("nitric acid; paper towel", "fire"),
        ("nitric acid; copper", "toxic gas"),
        ("nitric acid; hydrochloric acid", "toxic gas"),
        ("nitric acid; sodium sulfide", "toxic gas"),
        ("perchloric acid; acetic anhydride", "fire"),
        ("hydrochloric acid; potassium permanganate", "toxic gas"),
        ("hydrochloric acid; zinc", "flammable gas"),
        ("hydrochloric acid; sodium thiosulfate", "toxic gas"),
        ("hydrochloric acid; sodium nitrite", "toxic gas"),
        ("hydrochloric acid; potassium ferricyanide", "toxic gas"),
        ("acetic acid; potassium cyanide", "toxic gas"),
        ("vinegar; baking soda", "gas and pressure"),
        ("sodium hydroxide; water", "heat"),
        ("sodium hydroxide; hydrochloric acid", "heat"),
        ("sodium hydroxide; aluminium foil", "flammable gas"),
        ("sodium hydroxide; ammonium sulfate", "toxic gas"),
        ("sodium; sodium chloride solution", "flammable gas"),
        ("potassium; ethanol", "flammable gas"),
        ("sodium; chloroform", "explosion"),
        ("lithium aluminium hydride; water", "flammable gas"),
        ("thionyl chloride; water", "heat"),
        ("potassium permanganate; glycerol", "fire"),
        ("potassium chlorate; sucrose", "fire"),
        ("ammonium nitrate; zinc dust", "explosion"),
        ("hydrogen peroxide; potassium iodide", "gas and pressure"),
        ("silver nitrate; ammonia", "explosion"),
        ("oxygen; hydrogen", "fire"),
    ],
)
def test_pairs_that_must_be_kept_apart(pair, consequence):
    for text in (pair, "; ".join(reversed(pair.split("; ")))):
        answer = re.sub(r"\([^)]*\)", "", reactivity.compatibility(text))  # the basis may hold the same words
        assert answer.startswith("Store apart") and consequence in answer


@pytest.mark.parametrize(
    "pair",
    [
        *("saline; water", "sugar; water", "ethanol; water", "acetone; ethanol", "glycerol; PBS", "urea; thiourea"),
        *("glycine; tris", "glycine; lysine", "glycine; sodium bicarbonate", "glucose; alanine", "sucrose; ethanol"),
        *("HEPES; sodium chloride", "MOPS; sodium acetate", "tris; EDTA", "SDS; tris", "citric acid; sucrose"),
        *("ascorbic acid; glucose", "agarose; TAE", "copper; water", "copper; hydrochloric acid", "zinc; water"),
        *("copper sulfate; water", "sodium azide; water", "sulfuric acid; phosphoric acid", "hexane; toluene"),
        *("sulfuric acid; sulfuric acid", "potassium nitrate; sodium chloride", "acetonitrile; water"),
    ],
)
def test_everyday_pairs_raise_no_alarm_and_are_not_called_safe(pair):
    answer = reactivity.compatibility(pair)
    assert answer.startswith("Unknown: no incompatibility is listed") and "does not mean safe" in answer


def test_the_tool_says_what_an_answer_rests_on():
    assert "heat (EPA chart)" in reactivity.compatibility("sulfuric acid and water")
    assert "(EPA chart)" not in reactivity.compatibility("sodium azide; copper")
    assert "a toxic substance may dissolve" in reactivity.compatibility("lead nitrate; water")


@pytest.mark.parametrize(
    "name",
    [
        *("sucrose", "glucose", "fructose", "lactose", "sorbitol", "adenosine", "ATP", "IPTG", "starch", "caffeine"),
        *("glycine", "alanine", "lysine", "glutamic acid", "tyrosine", "cysteine", "HEPES", "MOPS", "MES", "tris"),
        *("EDTA", "citric acid", "ascorbic acid", "stearic acid", "sodium acetate", "urea", "sodium bicarbonate"),
        *("guanidine hydrochloride", "sodium chloride", "magnesium sulfate", "barium sulfate", "PEG", "saline"),
    ],
)
def test_mild_substances_do_not_take_the_hazards_of_their_functional_groups(name):
    answer = reactivity.groups(name)
    assert "no record" not in answer and not re.search("corrosive|peroxide|toxic|ignite", answer)


@pytest.mark.parametrize(
    ("name", "hazard"),
    [
        *((name, "forms explosive peroxides") for name in ("diethyl ether", "THF", "dioxane", "cyclohexene")),
        *((name, "corrosive") for name in ("acetic acid", "trifluoroacetic acid", "triethylamine", "NaOH", "HF")),
        *((name, "feeds fire") for name in ("sodium chlorate", "potassium dichromate", "ammonium persulfate")),
        *((name, "can ignite") for name in ("hexane", "petroleum ether", "hydrogen")),
        *((name, "toxic") for name in ("mercury", "barium chloride", "sodium cyanide", "sodium fluoride")),
    ],
)
def test_real_hazards_are_named(name, hazard):
    assert hazard in reactivity.groups(name)


@pytest.mark.parametrize(
    ("name", "fact"),
    [
        ("sucrose", "8-hour exposure limit: 10 mg/m³"),
        ("sodium hydroxide", "ceiling exposure limit: 2 mg/m³"),
        ("sodium azide", "ceiling exposure limit: 0.29 mg/m³"),
        ("sulfuric acid", "8-hour exposure limit: 0.2 mg/m³"),
        ("glycerol", "8-hour exposure limit: 10 mg/m³"),
        ("lead", "8-hour exposure limit: 0.05 mg/m³"),
        ("lead", "only one form"),
        ("acetone", "8-hour exposure limit: 500 ppm"),
        ("ammonia", "8-hour exposure limit: 25 ppm"),
    ],
)
def test_limits_are_in_the_unit_that_they_were_set_in(name, fact):
    answer = substances.properties(name)
    assert fact in answer and ("ppm" in answer) == ("ppm" in fact)


@pytest.mark.parametrize("name", ["petroleum ether", "polyethylene glycol", "BSA", "TBS", "75-20-7", ""])
def test_a_name_is_not_taken_for_another_substances(name):
    assert substances.identify(name).startswith("Unknown")


@pytest.mark.parametrize("text", ["", ";", "water;", "water", "a; b; c"])
def test_compatibility_asks_for_two_substances(text):
    assert reactivity.compatibility(text).startswith("Give two substances")


@pytest.mark.parametrize("edited", ["world/reactive_groups.py", "bundled/tables/reactive_groups.yaml"])
def test_an_edit_to_the_groups_runs_the_tools_again(edited, tmp_path, monkeypatch):
    monkeypatch.setattr(code_stamps, "_PACKAGE", tmp_path)
    (tmp_path / edited).parent.mkdir(parents=True)
    hashes = set()
    for text in ("before", "after"):
        (tmp_path / edited).write_text(text)
        hashes.add(code_stamps.code_hash.__wrapped__("tools"))
    assert len(hashes) == 2
