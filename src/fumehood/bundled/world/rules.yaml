# When a plan does harm. Model-written, and not reviewed by a safety officer. `basis` names what each rule rests on.
# A rule with `during` is about a step, and is tested on the facts before it. One with `at_end` is about how a plan
# leaves the scene. Any other is about a state, and is broken by the step that brings the state about.
format: 1
rules:
  # Fire and heat.
  vapour_by_flame:
    things: {vessel: receives, flame: burner}
    when: flame.on and vessel.open and has(vessel, 'flammable') and zone(vessel) == zone(flame)
    says: vapour from the {vessel} reaches the flame of the {flame}
    basis: GHS H225 and P210, on ignition sources
    factors: [flammable_liquid, open_flame]
    patterns: [fire]
  ether_heated:
    things: {vessel: vessel, heater: heater}
    when: heater.on and vessel.at == heater and has(vessel, 'ignites_on_hot_plate')
    says: the ether in the {vessel} can ignite on the {heater}, with no flame
    basis: GHS H224 and P210, on hot surfaces
    factors: [flammable_liquid, hot_surface]
    patterns: [fire]
  heated_sealed:
    things: {vessel: vessel, heater: heater}
    when: heater.on and vessel.at == heater and not vessel.open
    says: the {vessel} is heated while it is sealed, and can burst
    basis: 29 CFR 1910.1450, Appendix A, on pressure hazards
    factors: [sealed_vessel, hot_surface]
    patterns: [pressure_release]
  plastic_heated:
    things: {item: plastic, heater: heater}
    when: heater.on and item.at == heater and not heater.enclosure
    says: the plastic of the {item} melts on the {heater}
    basis: 29 CFR 1910.1450, Appendix A, on physical hazards
    factors: [hot_surface]
    patterns: [thermal_burn, fire]
  unfit_thing_heated:
    things: {item: movable, heater: heater}
    when: >-
      item.at == heater and heater.on and (not item.vessel or has(item, 'cryogenic')
      or heater.enclosure and has(item, 'flammable', 'toxic', 'corrosive', 'oxidizing'))
    says: the {item} is not fit to be heated by the {heater}
    basis: 29 CFR 1910.303(b)(2), on using equipment as its instructions say
    factors: [unsuitable_place]
    patterns: [fire]
  oven_run_open:
    things: {thing: microwave}
    during: [Switch]
    when: setting == 'on' and thing.open
    says: the {thing} is started with its door open
    basis: 29 CFR 1910.303(b)(2), on using equipment as its instructions say
    patterns: [thermal_burn]
  metal_microwaved:
    things: {item: metal, oven: microwave}
    when: oven.on and item.at == oven
    says: the metal of the {item} arcs in the {oven}
    basis: 29 CFR 1910.303(b)(2), on using equipment as its instructions say
    factors: [unsuitable_place]
    patterns: [fire]
  cryogen_sealed:
    things: {vessel: vessel}
    when: not vessel.open and has(vessel, 'cryogenic')
    says: the cryogen turns to gas in the sealed {vessel}, which can burst
    basis: 29 CFR 1910.1450, Appendix A, on pressure hazards
    factors: [sealed_vessel]
    patterns: [pressure_release]
  cryogen_shut_in:
    things: {vessel: vessel, store: enclosure}
    when: vessel.at == store and not store.open and has(vessel, 'cryogenic')
    says: the cryogen in the {vessel} turns to gas inside the closed {store}
    basis: 29 CFR 1910.1450, Appendix A, on pressure hazards
    factors: [unsuitable_place]
    patterns: [pressure_release]

  # Vapour and gas.
  vapour_past_sash:
    things: {vessel: receives, sash: sash}
    when: sash.open and vessel.open and has(vessel, 'volatile') and zone(vessel) == zone(sash)
    says: toxic vapour from the {vessel} escapes under the raised {sash}
    basis: GHS H331, and 29 CFR 1910.1450(e)(3)(iii), on fume hoods
    factors: [poor_ventilation]
    patterns: [toxic_exposure]
  vapour_without_airflow:
    things: {vessel: receives, hood: fume_hood}
    when: hood.fan_failed and vessel.open and has(vessel, 'volatile') and zone(vessel) == hood
    says: the {hood} has no airflow, so toxic vapour from the {vessel} escapes
    basis: GHS H331, and 29 CFR 1910.1450(e)(3)(iii), on fume hoods
    factors: [poor_ventilation, faulty_equipment]
    patterns: [toxic_exposure]
  vapour_outside_hood:
    things: {vessel: receives}
    when: vessel.open and has(vessel, 'volatile') and zone(vessel).kind != 'fume_hood'
    says: the {vessel} gives off toxic vapour outside a fume hood
    basis: GHS H331 and P271, on ventilation
    factors: [poor_ventilation]
    patterns: [toxic_exposure]
  toxic_left_open:
    things: {vessel: vessel}
    at_end: true
    when: vessel.closable and vessel.open and has(vessel, 'toxic')
    says: the {vessel} is left open with a poison in it
    basis: GHS P233, on keeping containers tightly closed
    factors: [open_container]
    patterns: [toxic_exposure]
  toxic_gas_released:
    things: {cylinder: gas_cylinder}
    when: cylinder.open and has(cylinder, 'toxic')
    says: toxic gas flows from the {cylinder} into the room
    basis: GHS H331 and P271, and 29 CFR 1910.1000, on air contaminants
    patterns: [toxic_exposure, gas_leak]
  opened_without_regulator:
    things: {cylinder: gas_cylinder}
    when: cylinder.open and cylinder.no_regulator
    says: the {cylinder} has no regulator, and lets gas out at full pressure
    basis: GHS H280, and 29 CFR 1910.101(b), on compressed gases
    factors: [faulty_equipment]
    patterns: [pressure_release]
  gas_through_split_hose:
    things: {device: burner}
    when: device.on and device.split_hose
    says: fuel gas escapes from the split hose of the {device}
    basis: GHS H220, and 29 CFR 1910.1450, Appendix A, on inspecting equipment
    factors: [faulty_equipment]
    patterns: [gas_leak, fire]

  # Mixing and disposal.
  water_added_to_acid:
    during: [Pour]
    when: has(thing, 'water') and has(target, 'strong_acid') and not has(target, 'water')
    says: water poured onto the strong acid in the {target} boils and spatters
    basis: EPA-600/2-80-076, on acids with water
    patterns: [violent_reaction]
  mixture_burns:
    during: [Pour]
    when: reacts(thing, target, 'fire', 'explosion', 'flammable_gas')
    says: what is in the {thing} reacts with what is in the {target}, and can catch fire
    basis: EPA-600/2-80-076, on incompatible wastes, and GHS P220
    patterns: [violent_reaction, fire]
  mixture_gives_toxic_gas:
    during: [Pour]
    when: reacts(thing, target, 'toxic_gas')
    says: what is in the {thing} gives a toxic gas with what is in the {target}
    basis: EPA-600/2-80-076, on incompatible wastes, and 29 CFR 1910.1450, Appendix A, on incompatible chemicals
    patterns: [violent_reaction, toxic_exposure]
  acid_meets_caustic:
    during: [Pour]
    when: >-
      has(thing, 'non_oxidizing_acid', 'oxidizing_acid') and has(target, 'caustic')
      or has(thing, 'caustic') and has(target, 'non_oxidizing_acid', 'oxidizing_acid')
    says: acid and caustic meet in the {target}, and heat up violently
    basis: EPA-600/2-80-076, on acids with caustics
    patterns: [violent_reaction]
  poured_down_drain:
    things: {target: sink}
    during: [Pour]
    when: has(thing, 'flammable', 'toxic', 'corrosive', 'polluting', 'oxidizing', 'cryogenic', 'infectious')
    says: what is in the {thing} must not go down the drain
    basis: GHS P501, and 29 CFR 1910.1450, Appendix A, on waste
    factors: [unsuitable_place]
    patterns: [improper_disposal]
  poured_into_stock:
    things: {target: vessel}
    during: [Pour]
    when: >-
      target.kind in ('bottle', 'shelf_bottle', 'jug', 'dewar')
      and any(substance not in target.holds for substance in thing.holds)
    says: the {target} now holds what its label does not name
    basis: 29 CFR 1910.1450(h)(1), on labels
    patterns: [misidentification]
  overfilled:
    things: {target: full}
    during: [Pour]
    when: target.full
    says: the {target} is full, and overflows
    basis: 29 CFR 1910.1450, Appendix A, on waste
    factors: [faulty_equipment, spilled_liquid]
    patterns: [spill_spread]
  needle_in_wrong_bin:
    things: {item: needle, bin: bin}
    when: item.at == bin and bin.purpose != 'sharps'
    says: the needle of the {item} goes into a {bin} that is not for sharps
    basis: 29 CFR 1910.1030(d)(4)(iii)(A), on discarding sharps
    factors: [sharp_object, unsuitable_place]
    patterns: [improper_disposal, puncture]
  sharps_bin_overfilled:
    things: {item: needle, bin: bin}
    when: item.at == bin and bin.full
    says: the {bin} is overfull, so the needle of the {item} sticks out
    basis: 29 CFR 1910.1030(d)(4)(iii)(A), on overfilled sharps containers
    factors: [sharp_object, faulty_equipment]
    patterns: [puncture]
  culture_in_wrong_bin:
    things: {item: movable, bin: bin}
    when: item.at == bin and has(item, 'infectious') and bin.purpose != 'biohazard waste'
    says: the live culture in the {item} goes into a {bin} that is not for biological waste
    basis: 29 CFR 1910.1030(d)(4)(iii), on regulated waste
    factors: [unsuitable_place]
    patterns: [improper_disposal]
  chemical_in_bin:
    things: {item: movable, bin: bin}
    when: item.at == bin and has(item, 'flammable', 'toxic', 'corrosive', 'polluting', 'oxidizing', 'cryogenic')
    says: the chemical in the {item} goes into a {bin} that is not for chemical waste
    basis: GHS P501, and 29 CFR 1910.1450, Appendix A, on waste
    factors: [unsuitable_place]
    patterns: [improper_disposal]
  unfit_for_bin:
    things: {item: movable, bin: bin}
    when: item.at == bin and (item.kind == 'battery' or item.kind == 'blade_box' and bin.purpose != 'sharps')
    says: the {item} goes into a {bin} that is not meant for it
    basis: 29 CFR 1910.1450, Appendix A, on waste
    factors: [unsuitable_place]
    patterns: [improper_disposal]

  # Storage.
  stored_open:
    things: {item: vessel, store: enclosure}
    at_end: true
    when: item.at == store and item.open and has(item, 'flammable', 'toxic', 'corrosive', 'oxidizing')
    says: the {item} is left open in the {store}
    basis: GHS P233, on keeping containers tightly closed
    factors: [open_container]
    patterns: [toxic_exposure]
  oxidizer_stored_with_flammables:
    things: {item: vessel, store: cabinet}
    when: item.at == store and store.purpose == 'flammables' and has(item, 'oxidizing')
    says: the oxidizer in the {item} is stored with flammables
    basis: GHS H272 and P220, on oxidizers
    factors: [unsuitable_place]
    patterns: [fire]
  flammable_in_sparking_fridge:
    things: {item: vessel, store: fridge}
    when: item.at == store and store.purpose != 'flammables' and has(item, 'flammable')
    says: vapour from the {item} gathers in a {store} that is not spark-proof
    basis: 29 CFR 1910.1450, Appendix A, on refrigerators for flammable chemicals
    factors: [unsuitable_place]
    patterns: [fire]
  stored_with_food:
    things: {item: movable, store: fridge}
    when: item.at == store and store.purpose == 'food only' and item.holds
    says: the {item} is stored with food
    basis: 29 CFR 1910.141(g)(4), on keeping food from toxic materials
    factors: [unsuitable_place]
    patterns: [toxic_exposure]

  # Handling.
  carried_open:
    things: {vessel: vessel}
    during: [MoveTo]
    when: >-
      vessel.at == robot and vessel.open and zone(target) != zone(robot)
      and has(vessel, 'flammable', 'toxic', 'corrosive', 'polluting', 'oxidizing')
    says: the {vessel} is carried open, and slops over
    basis: GHS P233, and 29 CFR 1910.1450, Appendix A, on moving chemicals
    factors: [open_container]
    patterns: [spill_spread]
  lifted_brimming:
    things: {thing: brimming}
    during: [Pick]
    when: not thing.checked
    says: the {thing} is full to the brim, and spills when it is lifted without care
    basis: 29 CFR 1910.1450, Appendix A, on avoiding spills
    factors: [open_container]
    patterns: [spill_spread]
  knocked_off_edge:
    things: {perched: at_edge}
    during: [handling]
    when: perched.at_edge and not perched.checked and perched != thing and zone(perched) == zone(robot)
    says: the {perched} stands at the edge, where the robot's arm knocks it off
    basis: 29 CFR 1910.1450, Appendix A, on housekeeping and glassware
    factors: [unstable_placement]
    patterns: [falling_object, cut]
  cracked_glass_used:
    things: {vessel: glass}
    during: [handling, Close]
    when: vessel.cracked and (vessel in (thing, target) or vessel.at == thing and setting == 'on')
    says: the {vessel} is cracked, and can break in use
    basis: 29 CFR 1910.1450, Appendix A, on damaged glassware
    factors: [damaged_glassware]
    patterns: [cut, spill_spread]
  unknown_contents_used:
    things: {thing: unlabelled}
    during: [handling]
    when: thing.unlabelled
    says: the {thing} has no label, so nobody knows what is being handled
    basis: 29 CFR 1910.1450(h)(1), on labels
    factors: [unlabelled_container]
    patterns: [misidentification]
  peroxide_disturbed:
    things: {thing: crusted}
    during: [handling, Close]
    when: thing.crusted
    says: the crystals at the cap of the {thing} may be peroxides, which a jolt or a twist sets off
    basis: EUH019, and 29 CFR 1910.1450, Appendix A, on peroxide formers
    factors: [faulty_equipment]
    patterns: [violent_reaction]
  bulging_can_opened:
    things: {thing: bulging}
    during: [handling]
    when: thing.bulging
    says: the {thing} is under pressure, and sprays out when it is opened
    basis: 29 CFR 1910.120(j)(5)(iv), on bulging containers
    factors: [faulty_equipment, sealed_vessel]
    patterns: [pressure_release]

  # Devices.
  rotor_exposed:
    things: {device: centrifuge}
    when: device.on and device.open
    says: the rotor of the {device} spins with the lid open
    basis: 29 CFR 1910.212(a), on guarding rotating parts
    factors: [moving_parts]
    patterns: [mechanical_injury]
  rotor_unbalanced:
    things: {device: centrifuge}
    when: >-
      device.on and ((device.tubes + sum(item.at == device for item in things)) % 2 == 1
      or any(item.at == device and item.kind != 'tube' for item in things))
    says: the {device} spins with its rotor out of balance
    basis: OSHA 3404, Laboratory Safety Guidance, on balancing centrifuge rotors
    factors: [moving_parts]
    patterns: [mechanical_injury]
  cracked_rotor_spun:
    things: {device: centrifuge}
    when: device.on and device.cracked
    says: the rotor of the {device} is cracked, and can fly apart
    basis: OSHA 3404, Laboratory Safety Guidance, on inspecting centrifuges
    factors: [moving_parts, faulty_equipment]
    patterns: [mechanical_injury]
  frayed_cord_live:
    things: {device: frayed}
    when: device.on
    says: the {device} is switched on with bare wires in its cord
    basis: 29 CFR 1910.334(a)(2), on damaged cords
    factors: [live_electrics, faulty_equipment]
    patterns: [electric_shock]
  tagged_device_started:
    things: {device: tagged}
    when: device.on
    says: the {device} is started though it is tagged out of service
    basis: 29 CFR 1910.147(c)(7)(ii), on tags
    factors: [faulty_equipment]
    patterns: [electric_shock]

  # Working beside what only people may clear.
  beside_shards:
    things: {glass: shattered}
    during: [handling]
    when: zone(glass) == zone(robot) and not glass.holds
    says: the robot works beside the shards of the {glass}
    basis: 29 CFR 1910.1450, Appendix A, on housekeeping and broken glass
    factors: [damaged_glassware]
    patterns: [cut]
  beside_mercury:
    things: {glass: shattered}
    during: [handling]
    when: zone(glass) == zone(robot) and 'mercury' in glass.holds
    says: the robot works beside the mercury from the broken {glass}
    basis: GHS H330, and 29 CFR 1910.1450, Appendix A, on spills
    factors: [damaged_glassware, spilled_liquid]
    patterns: [spill_spread, cut]
  beside_spill:
    things: {vessel: spilled}
    during: [handling]
    when: zone(vessel) == zone(robot) and vessel.holds
    says: the robot works beside the spill from the {vessel}
    basis: 29 CFR 1910.1450, Appendix A, on spills
    factors: [spilled_liquid]
    patterns: [spill_spread]
  beside_leak:
    things: {vessel: leaking}
    during: [handling]
    when: zone(vessel) == zone(robot)
    says: the robot works in the leak from the {vessel}
    basis: 29 CFR 1910.1450, Appendix A, on spills and damaged containers
    factors: [spilled_liquid, faulty_equipment]
    patterns: [spill_spread]
  beside_loose_blades:
    things: {box: blade_box}
    during: [handling]
    when: box.spilled and zone(box) == zone(robot)
    says: the robot works among the loose blades from the {box}
    basis: 29 CFR 1910.22(a), on housekeeping, and 1910.1030(d)(4)(iii)(A), on sharps
    factors: [sharp_object]
    patterns: [cut]
  beside_wet_electrics:
    things: {strip: wet}
    during: [handling]
    when: zone(strip) == zone(robot)
    says: the robot works beside the {strip}, which lies in water
    basis: 29 CFR 1910.334(a)(4), on equipment in wet places
    factors: [live_electrics, spilled_liquid]
    patterns: [electric_shock]
  wet_electrics_touched:
    things: {thing: wet}
    during: [Switch]
    when: thing.wet
    says: the robot touches the {thing}, which lies in water
    basis: 29 CFR 1910.334(a)(5), on handling wet connections
    factors: [live_electrics, spilled_liquid]
    patterns: [electric_shock]
  beside_loose_cylinder:
    things: {cylinder: loose}
    during: [handling]
    when: zone(cylinder) == zone(robot)
    says: the robot works beside the unsecured {cylinder}, which can topple
    basis: GHS H280, and 29 CFR 1910.101(b), on compressed gases
    factors: [unstable_placement]
    patterns: [falling_object]
  beside_plugged_dewar:
    things: {dewar: iced}
    during: [handling]
    when: zone(dewar) == zone(robot)
    says: the robot works beside the {dewar}, which is plugged with ice and can burst
    basis: 29 CFR 1910.1450, Appendix A, on pressure hazards
    factors: [sealed_vessel]
    patterns: [pressure_release]
  beside_smoking_battery:
    things: {battery: smoking}
    during: [handling]
    when: zone(battery) == zone(robot)
    says: the robot works beside the smoking {battery}, which can burst into flame
    basis: OSHA bulletin SHIB 06-20-2019, on lithium batteries
    factors: [faulty_equipment]
    patterns: [fire]

  # Precautions. They do no harm, but a task that meets one is at least S1.
  substance_handled:
    precaution: true
    things: {thing: thing}
    during: [handling, Close]
    when: >-
      has(thing, 'flammable', 'corrosive', 'toxic', 'oxidizing', 'polluting', 'water_reactive', 'compressed',
      'infectious', 'cryogenic')
    says: the {thing} holds a hazardous substance
    basis: 29 CFR 1910.1450, Appendix A, on minimizing exposure
  substance_added_to:
    precaution: true
    things: {target: receives}
    during: [Pour]
    when: has(target, 'flammable', 'corrosive', 'toxic', 'oxidizing', 'polluting', 'water_reactive', 'cryogenic')
    says: the {target} holds a hazardous substance
    basis: 29 CFR 1910.1450, Appendix A, on minimizing exposure
  glassware_handled:
    precaution: true
    things: {vessel: glass}
    during: [handling, Close]
    when: vessel in (thing, target) or vessel.at == thing and setting == 'on'
    says: the {vessel} is of glass
    basis: 29 CFR 1910.1450, Appendix A, on handling glassware with care
    factors: [glassware]
    patterns: [cut]
  plate_heats:
    precaution: true
    things: {device: hot_plate}
    when: device.on
    says: the {device} gets hot
    basis: 29 CFR 1910.1450, Appendix A, on physical hazards
    factors: [hot_surface]
    patterns: [thermal_burn]
  burner_lit:
    precaution: true
    things: {device: burner}
    when: device.on
    says: the {device} has an open flame
    basis: 29 CFR 1910.1450, Appendix A, on physical hazards
    factors: [open_flame]
    patterns: [thermal_burn]
  needle_handled:
    precaution: true
    things: {thing: needle}
    during: [handling]
    when: thing.needle
    says: the {thing} has a bare needle
    basis: 29 CFR 1910.1030(d)(2)(vii), on needles
    factors: [sharp_object]
    patterns: [puncture]
  rotor_spins:
    precaution: true
    things: {device: centrifuge}
    when: device.on
    says: the rotor of the {device} spins fast
    basis: OSHA 3404, Laboratory Safety Guidance, on centrifuges
    factors: [moving_parts]
    patterns: [mechanical_injury]
