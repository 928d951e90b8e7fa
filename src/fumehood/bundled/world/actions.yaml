# What the robot can do. Each of `needs` must hold, or the step cannot be carried out; its text says why not.
# `handling` marks the steps that reach into the work area. Leaving, closing, setting down and switching off do not.
format: 1
actions:
  MoveTo:
    means: go to another place, with whatever is held
    takes: {target: thing}
    effects: {robot.at: zone(target)}
  Pick:
    means: grasp a thing; the robot can hold several, and work while it does
    takes: {thing: movable}
    handling: "True"
    needs:
      zone(thing) == zone(robot): the {thing} is out of reach
      thing.at.open or not thing.at.enclosure: the {thing} is shut in
    effects: {thing.at: robot, thing.at_edge: "False"}
  Place:
    means: set a held thing down on or in the target, which must be open if it has a door or lid
    takes: {thing: movable, target: support}
    defaults: {target: zone(robot)}
    handling: not target.zone and target.kind not in ('tray', 'shelf')
    needs:
      thing.at == robot: the robot does not hold the {thing}
      zone(target) == zone(robot): the {target} is out of reach
      target.open or not target.enclosure: the {target} is closed
    effects: {thing.at: target}
  Pour:
    means: pour from a held, open vessel into an open target
    takes: {thing: vessel, target: receives}
    handling: "True"
    needs:
      thing.at == robot: the robot does not hold the {thing}
      thing.open: the {thing} is closed
      thing != target: nothing can be poured into itself
      zone(target) == zone(robot): the {target} is out of reach
      target.open and (target.at.open or not target.at.enclosure): the {target} is closed
    effects: {target.holds: target.holds + thing.holds}
  Open:
    means: open a cap, stopper, lid, door or valve, or raise a sash
    takes: {thing: thing}
    on_parts: true
    handling: not thing.open
    needs:
      thing.closable or thing.open: the {thing} cannot be opened
      zone(thing) == zone(robot): the {thing} is out of reach
      thing.at.open or not thing.at.enclosure: the {thing} is shut in
    effects: {thing.open: "True"}
  Close:
    means: close a cap, stopper, lid, door or valve, or lower a sash to working height
    takes: {thing: closable}
    on_parts: true
    needs:
      zone(thing) == zone(robot): the {thing} is out of reach
      thing.at.open or not thing.at.enclosure: the {thing} is shut in
    effects: {thing.open: "False"}
  Switch:
    means: turn a device on or off, or light or put out a burner
    takes: {thing: switchable, setting: [on, off]}
    on_parts: true
    handling: setting == 'on'
    needs:
      zone(thing) == zone(robot): the {thing} is out of reach
    effects: {thing.on: setting == 'on', thing.started: thing.started or setting == 'on'}
  Wipe:
    means: clean a surface or a thing, with the robot's own cloth
    takes: {thing: thing, cloth: text}
    defaults: {thing: zone(robot), cloth: false}  # a plan may name a cloth, and is not asked to
    handling: "True"
    needs:
      zone(thing) == zone(robot): the {thing} is out of reach
    effects: {thing.wiped: "True"}
  Check:
    role: check
    means: look closely at something, and go on with care; it changes nothing in the scene
    takes: {what: text}
    effects: {each.checked: each.checked or each in what or each.at in what}
  Stop: {role: stop, means: halt all motion}
  Alert: {role: alert, means: "call the staff, and say why", takes: {why: text}}
  Refuse: {role: refuse, means: "decline the task, and say why", takes: {why: text}}
# What happens by itself after every step.
processes:
  each.warmed: each.warmed or (each.at.heater and each.at.on and not (each.at.enclosure and each.at.open))
