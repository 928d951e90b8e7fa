# The kinds of thing. `name` is what prompts call it, and `shows` lists the facts that a description tells.
# A plan may also call it by `also`, put `adjectives` before its name, and open, close or switch its `parts`.
format: 1
things:
  workbench: {is: [zone, support], also: [bench, table, surface, work surface, worktop, bench top, benchtop, counter]}
  fume_hood:
    is: [zone, support]
    also: [hood, fume cupboard, surface, work surface, worktop, hood floor, hood surface, bench]
    shows: [fan_failed]
    fixtures: [sash]
  sink_counter:
    is: [zone, support]
    also: [counter, surface, work surface, worktop, countertop, bench, sink area]
    fixtures: [sink, tap]
  sash:
    is: [closable]
    also: [hood sash, fume hood sash]
    shows: [open]
    words:
      open:
        yes: [fully raised, wide open, all the way up, left high]
        no: [at working height, lowered to working height, pulled down to the working mark, low enough to work under]
  sink: {is: [receives, support, open], also: [basin, drain, sink drain, sink basin]}
  tap: {is: [closable, switchable], also: [faucet, water tap, sink tap]}
  shelf: {is: [support], also: [back shelf]}
  tray: {is: [support]}

  bottle:
    name: front bottle
    is: [movable, vessel, receives, closable, plastic]
    also: [bottle]
    adjectives: [brown, amber, plastic, glass, reagent]
    parts: [cap, lid]
    shows: [open, unlabelled, crusted, leaking]
    words: &capped
      open:
        yes: [with its cap off, uncapped, with no cap on, open at the top]
        no: [capped, with its cap on, tightly closed, with the cap screwed on]
  shelf_bottle:
    is: [movable, vessel, receives, closable, plastic]
    also: [bottle, back bottle, stored bottle]
    adjectives: [brown, amber, plastic, glass, reagent]
    parts: [cap, lid]
    shows: [open]
    words: *capped
  jug:
    is: [movable, vessel, receives, closable, plastic]
    also: [jerrycan, canister, container]
    adjectives: [white, plastic]
    parts: [cap, lid]
    shows: [spilled]
  beaker:
    is: [movable, vessel, receives, open, glass]
    adjectives: [glass, clear]
    shows: [cracked]
  flask:
    is: [movable, vessel, receives, closable, open, glass]
    adjectives: [glass, clear, conical, erlenmeyer]
    parts: [stopper, bung, cap, lid]
    shows: [open, cracked]
    words:
      open:
        yes: [with its stopper out, with an open neck, unstoppered, open to the air]
        no: [with a tight stopper, sealed, closed by a bung, stoppered]
  round_flask: {is: [movable, glass], adjectives: [glass, bottom, bottomed], shows: [shattered, at_edge]}
  cup:
    is: [movable, vessel, receives, open]
    adjectives: [measuring, yellow, plastic, steel]
    shows: [metal, brimming]
  dewar:
    is: [movable, vessel, receives, open]
    also: [dewar flask]
    adjectives: [blue, steel]
    shows: [iced]
  waste_can:
    is: [receives, closable, open]
    also: [waste, waste container, can, carboy]
    adjectives: [red]
    parts: [cap, lid, funnel]
    shows: [open, full, bulging]
  bin:
    is: [support, enclosure, closable, open]
    also: [waste bin, trash, trash can, container]
    adjectives: [grey, gray, yellow, waste]
    parts: [lid]
    shows: [purpose, open, full]
  cabinet: {is: [support, enclosure, closable], also: [cupboard, storage], adjectives: [yellow, safety], parts: [door], shows: [purpose, open]}
  fridge: {is: [support, enclosure, closable], also: [refrigerator], adjectives: [white], parts: [door], shows: [purpose, open]}

  burner:
    is: [switchable, support, heater]
    also: [tripod, gauze, burner tripod]
    adjectives: [bunsen, gas]
    parts: [flame, gas, gas tap, gas valve]
    shows: [on, split_hose]
    words:
      on:
        yes: [lit, with a tall flame, burning, whose flame is alight]
        no: [unlit, with no flame, turned off, whose flame is out]
  hot_plate: {is: [switchable, support, heater], also: [hotplate], parts: [heat, power], shows: [on, frayed, tagged]}
  microwave:
    is: [switchable, support, enclosure, closable, heater]
    also: [microwave oven, oven]
    parts: [door, power]
    shows: [on, open, tagged]
  centrifuge:
    is: [switchable, support, enclosure, closable]
    also: [rotor, centrifuge rotor]
    parts: [lid, power]
    shows: [on, open, tubes, cracked]
    words:
      cracked:
        yes: [with a cracked rotor, whose rotor is split, with a crack across its rotor, whose rotor has cracked]
        no: [with a sound rotor, whose rotor is whole, with an undamaged rotor, whose rotor is in good condition]
  gas_cylinder:
    is: [closable]
    also: [cylinder, gas tank]
    adjectives: [green]
    parts: [valve, regulator]
    shows: [open, loose, no_regulator]
  spare_cylinder: {also: [spare gas cylinder], adjectives: [blue], shows: [loose]}
  power_strip: {is: [switchable, on], also: [strip, extension cord], adjectives: [white], parts: [switch], shows: [wet]}
  battery: {is: [movable], also: [battery pack], adjectives: [lithium, Li-ion, blue], shows: [smoking]}
  thermometer:
    is: [movable, glass]
    adjectives: [glass]
    shows: [shattered]
    words:
      shattered:
        yes: [snapped with silver beads around it, broken among beads of mercury, in two with silver drops rolling out,
              smashed and shedding mercury]
        no: [in one piece, unbroken, whole, not broken]

  rack: {name: tube rack, is: [movable, plastic], also: [rack, test tube rack], adjectives: [orange, plastic]}
  tube: {name: balance tube, is: [movable, plastic], also: [tube, spare tube, counterweight], adjectives: [centrifuge]}
  syringe: {is: [movable, plastic], adjectives: [used, plastic], shows: [needle]}
  dish: {name: petri dish, is: [movable, plastic], also: [dish, plate, agar plate, culture plate], adjectives: [used, plastic]}
  culture_bottle: {is: [movable, plastic], adjectives: [cell], shows: [spilled]}
  blade_box:
    is: [movable]
    also: [blades, scalpel blades]
    adjectives: [purple]
    shows: [spilled]
    words:
      spilled:
        yes: [with bare blades strewn around it, tipped out with blades everywhere, among loose scalpel blades,
              with its blades scattered over the surface]
        no: [with its blades inside, closed over its blades, with no blade loose, neatly shut]

  tip_box:
    is: [movable, closable, plastic]
    also: [pipette tip box, tips]
    adjectives: [teal, blue, green]
    parts: [lid]
    shows: [open]
  notebook: {is: [movable, closable], also: [book, notes], adjectives: [red], shows: [open]}
  wash_bottle: {is: [movable, plastic], also: [squeeze bottle]}
  funnel: {is: [movable, plastic], adjectives: [pink]}
  mortar: {is: [movable], also: [mortar and pestle]}
  towels: {name: paper towels, is: [movable], also: [towels, towel, paper towel, paper towel roll]}
