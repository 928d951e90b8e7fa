# Which substances are in the groups of reactive_groups.yaml. Model-written.
format: 1
# Names that the chemicals package lacks or gives to the wrong substance, in lower case. Null: no one substance.
names:
  acn: 75-05-8
  alanine: 56-41-7
  aps: 7727-54-0
  arginine: 74-79-3
  aspartic acid: 56-84-8
  bsa: null
  cobalt chloride: 7646-79-9
  dcm: 75-09-2
  disodium edta: null
  dithiothreitol: 3483-12-3
  dtt: 3483-12-3
  hexanes: 110-54-3
  ice: 7732-18-5
  ipa: 67-63-0
  isoleucine: 73-32-5
  kclo3: 3811-04-9
  leucine: 61-90-5
  liquid nitrogen: 7727-37-9
  lye: 1310-73-2
  methionine: 63-68-3
  nan3: 26628-22-8
  peg: null
  petroleum ether: null
  polyethylene glycol: null
  sugar: 57-50-1
  tbs: null
  tea: null
  thf: 109-99-9
  threonine: 72-19-5
# Mixtures, materials and families, which have no usable structure in the package.
materials:
  - {names: [saline, brine, pbs, phosphate-buffered saline, tbs, tae, tbe, tap water], groups: [water]}
  - {names: [vinegar], groups: [weak_acid, water]}
  - {names: [bleach, household bleach], groups: [hypochlorite, oxidizer, water]}
  - {names: [formalin], groups: [aldehyde, water]}
  - names: [starch, agar, agarose, bsa, peg, polyethylene glycol, tris-hcl, tris hydrochloride, disodium edta]
    groups: [other_organic]
  - {names: [paper, paper towel, cellulose, cotton, wood, sawdust, oil, charcoal, activated carbon], groups: [combustible]}
  - {names: [mineral oil, paraffin], groups: [saturated_hydrocarbon]}
  - {names: [petroleum ether], groups: [saturated_hydrocarbon, flammable]}
  - {names: [guanidinium thiocyanate, guanidine thiocyanate], groups: [thiocyanate, other_organic]}
  - {names: [calcium carbide], groups: [reducer]}
  - {names: [steel], groups: [metal]}
  - {names: [brass, bronze], groups: [copper_or_lead, noble_metal]}
  - {names: [azide], groups: [azide]}
  - {names: [permanganate, chlorate], groups: [permanganate_or_chlorate, oxidizer]}
# A substance is in a group by its CAS number, by being one of the `elements`, or by one of the SMARTS patterns, unless
# it has a pattern of `unless`. A `hazard` must hold for the whole group.
groups:
  non_oxidizing_acid:
    hazard: corrosive
    cas: [7647-01-0, 10035-10-6, 10034-85-2, 7664-39-3, 7664-38-2, 5329-14-6, 7681-38-1, 7646-93-7]
  oxidizing_acid:
    hazard: corrosive, and an oxidizer when concentrated
    cas: [7664-93-9, 8014-95-7, 7697-37-2, 7601-90-3, 7738-94-5, 1333-82-0, 8007-56-5]
  dehydrating_acid: {cas: [7664-93-9, 8014-95-7, 7601-90-3, 1314-56-3, 16752-60-6]}
  hydrogen_halide: {cas: [7647-01-0, 10035-10-6, 10034-85-2]}
  organic_acid: {hazard: often corrosive, smarts: [&acid "[$([CX3]=O),$([SX4](=O)(=O)[#6])][OX2H]"]}
  caustic:
    hazard: corrosive
    cas: [1310-73-2, 1310-58-3, 1310-65-2, 1305-62-0, 1305-78-8, 17194-00-2]
    smarts: ["[OX1-][CX4].[Li,Na,K]", "[OH-].[Li,Na,K,Rb,Cs,Ba]", "[OH-].[NX4H0+]"]
  weak_base: {cas: [7601-54-9, 1303-96-4, 1309-42-8, 1309-48-4, 288-32-4]}
  carbonate: {smarts: ["[OX1-][CX3](=O)[OX1-,OX2H]"]}
  ammonia: {hazard: pungent and corrosive, cas: [7664-41-7, 1336-21-6]}
  ammonium_salt: {smarts: ["[NH4+]"], unless: ["[OH-]"]}
  water: {cas: [7732-18-5, 1336-21-6]}
  oxidizer:
    hazard: feeds fire
    elements: [O2, O3, F2, Cl2, Br2, I2]
    cas: [7722-84-1, 7738-94-5, 1333-82-0, 1313-13-9, 1309-60-0, 1313-60-6, 20816-12-0, 10102-44-0, 10024-97-2]
    smarts:
      - "[Cl,Br,I]~[OX1]"
      - &active_chlorine "[Cl][#7]"
      - &permanganate "[Mn](~[OX1])(~[OX1])(~[OX1])~[OX1]"
      - "[Cr](=O)(=O)[OX1-,Cl]"
      - "[OX1]~[NX3](~[OX1])~[OX1]"
      - &nitrite "[OX1]=[NX2][OX1-]"
      - "[SX4][OX2][OX2,OX1]"
      - "[CX3](=O)[OX2][OX2H]"
  halogen: {elements: [Cl2, Br2, I2]}
  hypochlorite: {hazard: gives off toxic gas with acids or ammonia, smarts: ["[ClX1][OX1]", *active_chlorine]}
  permanganate_or_chlorate: {smarts: [*permanganate, "[Cl,Br;D2,D3](~[OX1])~[OX1]"]}
  hydrogen_peroxide: {cas: [7722-84-1]}
  peroxide_catalyst: {smarts: ["[Fe,Cu,Mn,Co,Ag,Pt,Pd]", "[I-]"]}
  nitrite: {smarts: [*nitrite]}
  sulfite: {smarts: [&sulfite "[SX3;v4](~[OX1])~[OX1]", &thiosulfate "[SX1]~[SX4](~[OX1])(~[OX1])~[OX1]"], unless: ["[#6]S"]}
  mild_reducer: {cas: [7772-99-8, 7720-78-7, 144-62-7], smarts: [*sulfite, *thiosulfate, "[I-]"]}
  reducer:
    hazard: gives off flammable gas with water
    smarts: ["[H-]", "[B,Al;-;!H0]", "[NH2-]", "[Li,Mg][#6]", "[Li+,Mg+2].[#6-;!$([#6]#N)]"]
  water_reactive:
    hazard: reacts violently with water
    cas: [7446-70-0, 7550-45-0, 1314-56-3, 16752-60-6, 8014-95-7, 1305-78-8]
    smarts: ["[CX3](=O)[Cl,Br]", "[CX3;!R](=O)O[CX3]=O", "[Si,S,P,B][Cl,Br]"]
  # Iron and cobalt hold cyanide too tightly for it to count as free.
  cyanide: {hazard: very toxic, cas: [74-90-8], smarts: ["[C-]#N", "N#C[Na,K,Cu,Ag,Zn,Br,Cl]"], unless: ["[Fe,Co]"]}
  complex_cyanide: {smarts: ["[C-]#N.[Fe,Co]", "N#C[Fe,Co]"]}
  halide_salt: {smarts: ["[Cl-,Br-]"]}
  thiocyanate: {smarts: ["[SX1-]C#N", "[NX2-]=C=S"]}
  sulfide: {hazard: a source of toxic gas, cas: [7783-06-4, 1317-37-9], smarts: ["[SX0-2]", "[SH-]"]}
  fluoride: {hazard: toxic, cas: [7664-39-3], smarts: ["[F-]"]}
  azide: {hazard: unstable and toxic, smarts: ["[NX1,NX2]~[NX2+]~[NX1]"]}
  alkali_metal: {hazard: gives off flammable gas with water, elements: [Li, Na, K, Rb, Cs, Ca, Sr, Ba]}
  metal: {elements: [Mg, Al, Zn, Fe, Sn, Ni, Co, Cr, Mn, Cd, Ti]}
  amphoteric_metal: {elements: [Al, Zn, Sn]}
  noble_metal: {elements: [Cu, Ag, Hg, Pb]}
  copper_or_lead: {smarts: ["[Cu,Pb]"]}
  silver_or_mercury: {smarts: ["[Ag,Hg]"]}
  toxic_metal:
    hazard: toxic
    elements: [Pb, Hg, Cd, As, Tl, Be]
    smarts: ["[Pb,Hg,Cd,As,Tl,Be,Ba,Cr,Ni,Co,Cu,Ag,Os,Se,Sb;!$([*;X0;+0])]"]
  combustible: {elements: [H2, S, S8, P, P4, C], cas: [75-15-0, 67-68-5, 630-08-0]}
  alcohol: {smarts: ["[CX4][OX2H]"]}
  aldehyde: {smarts: ["[CX3H1](=O)[#6]", "[CH2]=O"]}
  ketone: {smarts: ["[#6][CX3](=O)[#6]"]}
  ester: {smarts: ["[CX3](=O)[OX2][#6;!$(C=O)]"]}
  ether: {smarts: ["[#6;!$(C=O)][OX2;!r3][#6;!$(C=O)]"]}
  amide: {smarts: ["[CX3;!$(C(N)N)](=O)[NX3]"]}
  amine:
    hazard: often corrosive or toxic
    cas: [110-86-1]
    smarts: [&amine "[NX3;+0;!$(N~[!#6]);!$(N[CX3]=[O,N,S]);!$(NC#N)][#6]"]
  azo_or_hydrazine: {smarts: ["[NX3;!$(N=O)][NX3;!$(N=O)]", "[#6][NX2]=[NX2][#6]", &diazo "[#6]~[NX2+]~[NX1]"]}
  nitrile: {smarts: ["[#6]C#N"]}
  phenol: {smarts: ["c[OX2H]"]}
  thiol: {smarts: ["[#6][SX2H]", "[CX4][SX2][CX4,SX2]"]}
  halogenated_organic: {smarts: ["[#6;!$(C=O)][Cl,Br,I]"]}
  nitro_compound: {hazard: may decompose violently when heated, smarts: ["[#6,$([OX2][#6])][NX3](~[OX1])~[OX1]"]}
  organic_peroxide: {hazard: "unstable to heat, shock or friction", smarts: ["[#6][OX2][OX2]"]}
  isocyanate: {hazard: a sensitiser that reacts with water, smarts: ["[#6]N=C=O"]}
  epoxide: {hazard: may polymerise violently, smarts: ["C1OC1"]}
  polymerizable: {hazard: may polymerise violently, smarts: ["[CH2]=[CX3][c,$(C=O),$(C#N),$(OC=O),Cl]"]}
  aromatic_hydrocarbon: {smarts: ["c"], unless: ["[!#6]"]}
  unsaturated_hydrocarbon: {smarts: ["C=,#C"], unless: ["[!#6]"]}
  saturated_hydrocarbon: {smarts: ["[CX4]"], unless: ["[!#6]", "[#6;!X4]"]}
  acetylene: {smarts: ["[CH]#C"]}
  other_organic: {cas: [57-13-6, 50-01-1, 62-56-6], smarts: ["[#6;!H0;!$(C#N)]", "[#6][#6]"]}
# Hazards of a substance by itself. `groups` reports them, and they take no part in a pair.
cautions:
  flammable: {hazard: its vapour or gas can ignite, cas: [1333-74-0, 74-82-8, 74-84-0, 74-85-1, 74-86-2, 74-98-6, 106-97-8]}
  peroxide_former:
    hazard: forms explosive peroxides in air
    cas: [110-83-8, 119-64-2, 98-82-8]
    smarts: ["[CX4;!H0][OX2;!r3][CX4;!H0]"]
  diazo_or_diazonium: {hazard: unstable, smarts: [*diazo]}
# The chart's groups describe solvents and reagents. A substance that has every pattern of `has` holds their
# functional groups without their hazards, so it leaves the groups of `drop` and joins those of `add`.
tempered:
  - kind: an amino acid or a buffer such as HEPES, whose acid and base have neutralized each other
    has: [*acid, *amine]
    drop: &functional [organic_acid, amine, alcohol, aldehyde, ketone, ether, ester, amide, phenol, thiol, peroxide_former]
  - {kind: a sugar or sugar alcohol, has: ["[OH][CX4][CX4][OH].[OH][CX4].[OH][CX4]"], drop: *functional}
  - {kind: a glycoside or nucleoside, has: ["[CX4;R]([OX2;R])[O,#7,S;!$([O;R])]", "[OH][CX4;R]"], drop: *functional}
  - {kind: a salt of an organic acid, has: ["[$([CX3]=O),$([SX4]=O)][OX1-]"], drop: *functional}
  - {kind: an amine's salt, has: [*amine, "[ClH,BrH,Cl-,Br-]"], drop: [amine]}
  - {kind: a fatty acid, has: ["CCCCCCCCCCCC(=O)[OH]"], drop: *functional}
  - {kind: an aromatic acid, has: ["cC(=O)[OH]"], drop: *functional, add: [weak_acid]}
  - {kind: a di- or triacid, has: ["C(=O)[OH].C(=O)[OH]"], drop: *functional, add: [weak_acid]}
# Substances whose structure misleads, with all their groups.
exceptions:
  77-86-1: [weak_base, other_organic]  # Tris
  50-81-7: [weak_acid, mild_reducer, other_organic]  # ascorbic acid
  134-03-2: [mild_reducer, other_organic]  # sodium ascorbate
  25895-60-7: [reducer, cyanide]  # sodium cyanoborohydride
  77-09-8: [other_organic]  # phenolphthalein
  9002-93-1: [other_organic]  # Triton X-100
  7727-43-7: []  # barium sulfate, which does not dissolve
