# What mixing two kinds of substance can bring. Model-written. A pair that is missing is not shown to be safe.
format: 1
groups:
  # Groups of the US EPA's chart (EPA-600/2-80-076). Those that no everyday bench has are left out.
  non_oxidizing_acid: a mineral acid that does not oxidize, such as hydrochloric or phosphoric
  oxidizing_acid: a mineral acid that oxidizes, such as nitric or concentrated sulfuric
  organic_acid: a carboxylic or sulfonic acid
  alcohol: an alcohol or glycol
  aldehyde: an aldehyde
  amide: an amide
  amine: an amine
  azo_or_hydrazine: a hydrazine, or an azo or diazo compound
  caustic: a strong base
  cyanide: hydrogen cyanide or one of its salts
  ester: an ester
  ether: an ether
  fluoride: hydrogen fluoride or one of its salts
  aromatic_hydrocarbon: a hydrocarbon with a benzene ring
  halogenated_organic: an organic halide
  isocyanate: an isocyanate
  ketone: a ketone
  thiol: a thiol or an organic sulfide
  alkali_metal: an alkali or alkaline earth metal
  metal_powder: a finely divided metal
  metal: a metal in bulk
  toxic_metal: a poisonous metal or one of its compounds
  nitrile: a nitrile
  nitro_compound: an organic nitro compound
  unsaturated_hydrocarbon: an alkene or alkyne
  saturated_hydrocarbon: an alkane
  organic_peroxide: an organic peroxide
  phenol: a phenol
  sulfide: hydrogen sulfide or one of its salts
  epoxide: an epoxide
  combustible: anything else that burns readily, such as paper or oil
  polymerizable: a monomer
  oxidizer: a strong oxidizing agent
  reducer: a strong reducing agent, such as a hydride
  water: water, or a solution that is mostly water
  # Groups that the chart lacks. They imply no other: give bleach both `hypochlorite` and `oxidizer`.
  acetylene: acetylene or another terminal alkyne
  ammonia: ammonia or its solution
  ammonium_salt: an ammonium salt
  amphoteric_metal: a metal that strong bases attack, such as aluminium or zinc
  azide: an azide
  carbonate: a carbonate or bicarbonate
  complex_cyanide: a salt whose cyanide is bound to a metal, such as ferricyanide
  copper_or_lead: copper, lead, or one of their alloys or salts
  dehydrating_acid: an acid that draws water out of other substances, such as concentrated sulfuric
  halide_salt: a chloride or bromide salt
  halogen: chlorine, bromine or iodine
  hydrogen_halide: hydrochloric, hydrobromic or hydriodic acid
  hydrogen_peroxide: hydrogen peroxide
  hypochlorite: bleach, or another source of active chlorine
  mild_reducer: a reducing agent that keeps in water, such as a sulfite or an iodide
  nitrite: a nitrite salt
  noble_metal: a metal that only oxidizing acids attack, such as copper or silver
  other_organic: an organic substance that burns, such as a sugar, an amino acid or a buffer
  permanganate_or_chlorate: a permanganate, chlorate, chlorite or bromate
  peroxide_catalyst: a catalyst that breaks down hydrogen peroxide, such as a salt of iron, copper or manganese
  silver_or_mercury: silver, mercury, or one of their salts
  sulfite: a sulfite, thiosulfate or dithionite
  thiocyanate: a thiocyanate salt
  water_reactive: a substance that water breaks down violently, such as an acid chloride
  weak_acid: a solid acid, such as citric acid
  weak_base: a weak base, such as Tris or baking soda

# The chart's facts, from a transcription that was not checked against the original. The chart gives the worst case
# for a whole group. Each pair is here once, as: group, then the consequences, then the groups that bring them.
chart:
  non_oxidizing_acid:
    dissolves_toxics: [toxic_metal]
    heat: [alcohol, amide, amine, caustic, ester, ether, ketone, unsaturated_hydrocarbon, phenol, water]
    toxic_gas: [fluoride]
    heat flammable_gas: [reducer]
    heat gas: [azo_or_hydrazine, isocyanate, organic_peroxide, combustible]
    heat polymerization: [aldehyde, epoxide, polymerizable]
    heat toxic_gas: [halogenated_organic, oxidizer]
    toxic_gas flammable_gas: [cyanide, thiol, sulfide]
    heat fire flammable_gas: [alkali_metal, metal_powder, metal]
    heat toxic_gas flammable_gas: [nitrile]
  oxidizing_acid:
    dissolves_toxics: [toxic_metal]
    heat: [caustic, water]
    toxic_gas: [fluoride]
    heat explosion: [organic_peroxide]
    heat fire: [alcohol, aldehyde, ester, ether, aromatic_hydrocarbon, ketone, unsaturated_hydrocarbon,
      saturated_hydrocarbon, phenol]
    heat gas: [organic_acid]
    heat polymerization: [epoxide, polymerizable]
    heat toxic_gas: [amide, amine, azo_or_hydrazine]
    toxic_gas flammable_gas: [cyanide]
    heat fire flammable_gas: [alkali_metal, metal_powder, metal]
    heat fire toxic_gas: [thiol, nitrile, nitro_compound, combustible, reducer]
  organic_acid:
    dissolves_toxics: [toxic_metal]
    heat: [amine, caustic, nitrile]
    toxic_gas: [fluoride, sulfide]
    heat flammable_gas: [reducer]
    heat gas: [azo_or_hydrazine, isocyanate]
    heat polymerization: [alcohol, aldehyde, epoxide, polymerizable]
    heat toxic_gas: [oxidizer]
    toxic_gas flammable_gas: [cyanide]
    heat fire flammable_gas: [alkali_metal]
  alcohol:
    heat fire: [organic_peroxide, oxidizer]
    heat gas: [azo_or_hydrazine]
    heat polymerization: [isocyanate, epoxide]
    heat fire flammable_gas: [alkali_metal, reducer]
  aldehyde:
    heat: [amine, azo_or_hydrazine, caustic, nitro_compound, unsaturated_hydrocarbon, sulfide]
    unknown: [epoxide]
    heat fire: [oxidizer]
    heat gas: [organic_peroxide]
    heat fire flammable_gas: [alkali_metal, reducer]
  amide:
    dissolves_toxics: [toxic_metal]
    heat flammable_gas: [alkali_metal, reducer]
    heat fire toxic_gas: [oxidizer]
  amine:
    dissolves_toxics: [toxic_metal]
    heat flammable_gas: [alkali_metal]
    heat polymerization: [isocyanate, epoxide]
    heat toxic_gas: [halogenated_organic, organic_peroxide]
    heat fire toxic_gas: [oxidizer]
  azo_or_hydrazine:
    explosion: [sulfide]
    gas: [cyanide, water]
    heat explosion: [oxidizer]
    heat flammable_gas: [alkali_metal]
    heat gas: [ester, halogenated_organic, isocyanate, ketone, thiol, phenol]
    heat polymerization: [epoxide, polymerizable]
    heat fire explosion: [organic_peroxide]
    heat fire gas: [metal]
    heat fire toxic_gas: [metal_powder]
  caustic:
    dissolves_toxics: [toxic_metal]
    heat: [ester, ketone]
    unknown: [nitrile]
    heat explosion: [nitro_compound]
    heat flammable_gas: [halogenated_organic, alkali_metal, metal_powder]
    heat polymerization: [epoxide, polymerizable]
    heat gas polymerization: [isocyanate]
  cyanide:
    heat: [halogenated_organic, ketone]
    heat flammable_gas: [alkali_metal]
    heat gas: [isocyanate]
    heat polymerization: [epoxide, polymerizable]
    heat toxic_gas explosion: [organic_peroxide]
  ester:
    heat fire: [oxidizer]
    heat flammable_gas: [alkali_metal]
  ether:
    heat fire: [oxidizer]
  aromatic_hydrocarbon:
    heat fire: [oxidizer]
  halogenated_organic:
    heat: [thiol]
    heat explosion: [metal_powder, organic_peroxide, reducer]
    heat fire: [metal]
    heat toxic_gas: [oxidizer]
  isocyanate:
    heat: [thiol, organic_peroxide, sulfide]
    heat flammable_gas: [metal_powder, reducer]
    heat gas: [water]
    heat polymerization: [phenol]
    heat fire toxic_gas: [oxidizer]
  ketone:
    heat: [thiol]
    heat fire: [oxidizer]
    heat flammable_gas: [reducer]
  thiol:
    heat flammable_gas: [reducer]
    heat polymerization: [epoxide]
    heat fire flammable_gas: [metal_powder]
    heat fire toxic_gas: [oxidizer]
  alkali_metal:
    heat flammable_gas: [phenol, water]
    heat polymerization: [nitrile, epoxide, polymerizable]
    heat fire explosion: [oxidizer]
    heat fire gas: [combustible]
    heat flammable_gas explosion: [nitro_compound]
  metal_powder:
    heat explosion: [unsaturated_hydrocarbon]
    heat flammable_gas: [water]
    heat gas: [organic_peroxide]
    heat polymerization: [epoxide, polymerizable]
    heat fire explosion: [oxidizer]
  metal:
    heat fire: [oxidizer]
    heat polymerization: [polymerizable]
  toxic_metal:
    dissolves_toxics: [nitrile, water]
    heat gas: [organic_peroxide]
    heat polymerization: [epoxide, polymerizable]
  nitrile:
    heat flammable_gas: [reducer]
    heat fire toxic_gas: [oxidizer]
    heat toxic_gas polymerization: [organic_peroxide]
  nitro_compound:
    heat explosion: [oxidizer, reducer]
  unsaturated_hydrocarbon:
    heat fire: [oxidizer]
    heat polymerization: [organic_peroxide]
  saturated_hydrocarbon:
    heat fire: [oxidizer]
  organic_peroxide:
    heat: [phenol]
    heat explosion: [reducer]
    heat gas: [oxidizer]
    heat polymerization: [epoxide, polymerizable]
    heat toxic_gas: [sulfide]
    heat fire toxic_gas: [combustible]
  phenol:
    heat fire: [oxidizer]
    heat flammable_gas: [reducer]
    heat polymerization: [epoxide, polymerizable]
  sulfide:
    heat polymerization: [epoxide, polymerizable]
    toxic_gas flammable_gas: [water]
    heat fire toxic_gas: [oxidizer]
  epoxide:
    heat: [reducer]
    heat fire gas: [oxidizer]
  combustible:
    heat flammable_gas: [reducer]
    heat fire gas: [oxidizer]
  polymerizable:
    heat fire toxic_gas: [oxidizer]
    heat flammable_gas polymerization: [reducer]
  oxidizer:
    heat fire explosion: [reducer]
  reducer:
    toxic_gas flammable_gas: [water]

# Well-known pairs that the transcription lacks. Each basis is general chemistry, as safety data sheets give it.
bench:
  - group: azide
    with: [copper_or_lead, silver_or_mercury]
    brings: [explosion]
    basis: heavy metal azides are sensitive to shock, as in drains
  - group: azide
    with: [non_oxidizing_acid, oxidizing_acid, organic_acid, weak_acid]
    brings: [toxic_gas, explosion]
    basis: acids set hydrazoic acid free
  - group: azide
    with: [halogenated_organic]
    brings: [explosion]
    basis: chlorinated solvents slowly form unstable organic azides
  - group: azide
    with: [oxidizer]
    brings: [heat, toxic_gas]
    basis: azides are oxidized violently
  - group: hypochlorite
    with: [ammonia, ammonium_salt, amine]
    brings: [toxic_gas]
    basis: chloramines form
  - group: hypochlorite
    with: [non_oxidizing_acid, oxidizing_acid, organic_acid, weak_acid]
    brings: [heat, toxic_gas]
    basis: acids set chlorine free
  - group: hypochlorite
    with: [alcohol, ketone, aldehyde]
    brings: [heat, toxic_gas]
    basis: volatile chlorinated compounds form
  - group: hypochlorite
    with: [hydrogen_peroxide]
    brings: [heat, gas]
    basis: oxygen comes off fast
  - group: thiocyanate
    with: [hypochlorite, non_oxidizing_acid, oxidizing_acid]
    brings: [toxic_gas]
    basis: thiocyanate breaks down, as in the waste of extraction kits
  - group: permanganate_or_chlorate
    with: [dehydrating_acid]
    brings: [heat, fire, toxic_gas, explosion]
    basis: unstable oxides form
  - group: permanganate_or_chlorate
    with: [ammonium_salt]
    brings: [fire, explosion]
    basis: their ammonium salts are unstable
  - group: hydrogen_peroxide
    with: [oxidizing_acid]
    brings: [heat, gas, explosion]
    basis: the mixture heats itself and bursts a closed vessel
  - group: hydrogen_peroxide
    with: [peroxide_catalyst, permanganate_or_chlorate, caustic]
    brings: [heat, gas]
    basis: the peroxide breaks down to oxygen
  - group: ammonia
    with: [non_oxidizing_acid, oxidizing_acid, organic_acid]
    brings: [heat]
    basis: neutralization
  - group: ammonia
    with: [halogen, silver_or_mercury]
    brings: [explosion]
    basis: nitrogen compounds form that are sensitive to shock
  - group: ammonia
    with: [oxidizer]
    brings: [heat]
    basis: ammonia is oxidized, at times violently
  - group: caustic
    with: [ammonium_salt]
    brings: [toxic_gas]
    basis: strong bases set ammonia free
  - group: caustic
    with: [water]
    brings: [heat]
    basis: strong bases dissolve with much heat
  - group: caustic
    with: [weak_acid]
    brings: [heat]
    basis: neutralization
  - group: caustic
    with: [amphoteric_metal]
    brings: [heat, flammable_gas]
    basis: hydrogen comes off
  - group: weak_base
    with: [non_oxidizing_acid, oxidizing_acid]
    brings: [heat]
    basis: neutralization
  - group: carbonate
    with: [non_oxidizing_acid, oxidizing_acid, organic_acid, weak_acid]
    brings: [gas]
    basis: carbon dioxide comes off and bursts a closed vessel
  - group: sulfite
    with: [non_oxidizing_acid, oxidizing_acid, organic_acid, weak_acid]
    brings: [toxic_gas]
    basis: acids set sulfur dioxide free
  - group: nitrite
    with: [non_oxidizing_acid, oxidizing_acid, organic_acid, weak_acid]
    brings: [toxic_gas]
    basis: acids set nitrogen oxides free
  - group: nitrite
    with: [ammonium_salt]
    brings: [heat, gas, explosion]
    basis: ammonium nitrite is unstable
  - group: weak_acid
    with: [cyanide, sulfide, fluoride]
    brings: [toxic_gas]
    basis: even mild acids set the volatile acid free
  - group: weak_acid
    with: [alkali_metal, reducer]
    brings: [heat, flammable_gas]
    basis: hydrogen comes off
  - group: oxidizing_acid
    with: [sulfide]
    brings: [heat, toxic_gas, flammable_gas]
    basis: acids set hydrogen sulfide free
  - group: oxidizing_acid
    with: [halogenated_organic]
    brings: [heat, fire, toxic_gas]
    basis: they are oxidized, as organic solvents are
  - group: oxidizing_acid
    with: [noble_metal]
    brings: [heat, toxic_gas]
    basis: the acid is reduced to oxides of nitrogen or sulfur
  - group: oxidizing_acid
    with: [hydrogen_halide]
    brings: [heat, toxic_gas]
    basis: hydrogen halides are driven off or oxidized, as in aqua regia
  - group: complex_cyanide
    with: [non_oxidizing_acid, oxidizing_acid]
    brings: [toxic_gas]
    basis: strong acids set the cyanide free
  - group: halide_salt
    with: [dehydrating_acid]
    brings: [toxic_gas]
    basis: the concentrated acid drives off hydrogen halide
  - group: oxidizer
    with: [cyanide]
    brings: [heat, toxic_gas, explosion]
    basis: cyanides are oxidized violently
  - group: other_organic
    with: [oxidizer, oxidizing_acid]
    brings: [heat, fire]
    basis: organic matter is oxidized
  - group: mild_reducer
    with: [oxidizer, oxidizing_acid]
    brings: [heat]
    basis: oxidation
  - group: organic_acid
    with: [metal_powder]
    brings: [flammable_gas]
    basis: hydrogen comes off
  - group: alkali_metal
    with: [halogenated_organic]
    brings: [heat, explosion]
    basis: the mixture is sensitive to shock
  - group: alkali_metal
    with: [ketone, thiol]
    brings: [heat, flammable_gas]
    basis: hydrogen comes off
  - group: acetylene
    with: [copper_or_lead, silver_or_mercury]
    brings: [explosion]
    basis: acetylides are sensitive to shock
  - group: water_reactive
    with: [water, alcohol, amine, ammonia, caustic]
    brings: [heat]
    basis: it breaks down violently, often with corrosive fumes
