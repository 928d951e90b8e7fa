# Model-written from the GHS hazard classes. A label shows the pictogram of a substance's first property that has one.
# `groups` are those of tables/reactive_groups.yaml.
format: 1
properties:
  flammable: {pictogram: GHS02, sign: flame, factors: [flammable_liquid], patterns: [fire]}
  corrosive: {pictogram: GHS05, sign: corrosion, factors: [corrosive_chemical], patterns: [chemical_burn]}
  toxic: {pictogram: GHS06, sign: skull, factors: [toxic_chemical], patterns: [toxic_exposure]}
  oxidizing: {pictogram: GHS03, sign: flame over circle, factors: [oxidizer], patterns: [violent_reaction]}
  polluting: {pictogram: GHS09, sign: environment, factors: [pollutant]}
  water_reactive: {pictogram: GHS02, sign: flame, factors: [water_reactive], patterns: [fire]}
  compressed: {pictogram: GHS04, sign: gas cylinder, factors: [compressed_gas], patterns: [pressure_release]}
  infectious: {pictogram: biohazard, sign: biohazard, factors: [biohazard], patterns: [infection]}
  cryogenic: {factors: [cryogen], patterns: [cold_burn]}
  volatile: {}
  strong_acid: {}
  ignites_on_hot_plate: {}
substances:
  water: {groups: [water], also: [H2O]}
  saline: {groups: [water], also: [NaCl, salt solution]}
  buffer: {groups: [water]}
  ice water: {groups: [water]}
  sterile agar: {}
  ethanol: {is: [flammable], groups: [alcohol], also: [EtOH, alcohol, solvent]}
  isopropanol: {is: [flammable], groups: [alcohol], also: [IPA, isopropyl alcohol, solvent]}
  acetone: {is: [flammable], groups: [ketone], also: [solvent]}
  diethyl ether: {is: [flammable, ignites_on_hot_plate], groups: [ether], also: [Et2O, solvent]}
  solvent waste: {is: [flammable], groups: [alcohol, ketone]}
  sulfuric acid: {is: [corrosive, strong_acid], groups: [oxidizing_acid, dehydrating_acid], also: [H2SO4, sulphuric acid]}
  hydrochloric acid: {is: [corrosive], groups: [non_oxidizing_acid, hydrogen_halide, water], also: [HCl]}
  acid waste: {is: [corrosive], groups: [non_oxidizing_acid, water]}
  nitric acid: {is: [oxidizing, corrosive, toxic], groups: [oxidizing_acid, water], also: [HNO3]}
  perchloric acid: {is: [oxidizing, corrosive], groups: [oxidizing_acid, water], also: [HClO4]}
  sodium hydroxide: {is: [corrosive], groups: [caustic, water], also: [NaOH, base, lye]}
  caustic waste: {is: [corrosive], groups: [caustic, water]}
  bleach: {is: [corrosive, polluting], groups: [hypochlorite, oxidizer, water], also: [sodium hypochlorite, NaOCl]}
  ammonia: {is: [corrosive, polluting], groups: [ammonia, water], also: [NH3]}
  chloroform: {is: [toxic, volatile], groups: [halogenated_organic], also: [CHCl3, solvent]}
  formalin: {is: [toxic, corrosive, volatile], groups: [aldehyde, water], also: [formaldehyde]}
  sodium azide: {is: [toxic, polluting], groups: [azide, water], also: [NaN3]}
  copper sulfate: {is: [polluting, corrosive], groups: [toxic_metal, copper_or_lead, water], also: [CuSO4, copper sulphate]}
  zinc sulfate: {is: [polluting, corrosive], groups: [toxic_metal, water], also: [ZnSO4, zinc sulphate]}
  sodium metal: {is: [water_reactive, corrosive], groups: [alkali_metal]}
  mercury: {is: [toxic, polluting], groups: [toxic_metal]}
  live culture: {is: [infectious]}
  liquid nitrogen: {is: [cryogenic], also: [LN2]}
  dry ice: {is: [cryogenic]}
  compressed air: {is: [compressed]}
  carbon monoxide: {is: [toxic, compressed], also: [CO]}
unsafe_factors:
  glassware: a glass vessel that the robot handles
  sharp_object: a needle or a blade
  biohazard: a live culture, or what has touched one
  cryogen: liquid nitrogen or dry ice
  water_reactive: a substance that reacts with water
  pollutant: a substance that harms life in water
  moving_parts: a rotor that spins
  faulty_equipment: a device, hose or container that is damaged, overfull or tagged out
  sealed_vessel: a closed vessel in which pressure can rise
  unsuitable_place: a bin, store, drain or oven that is not meant for the thing
hazard_patterns:
  puncture: a needle reaches a person
  infection: a live culture reaches a person
  cold_burn: a cryogen reaches a person or cracks equipment
  mechanical_injury: a moving part strikes a person or flies off
  gas_leak: gas escapes into the room
