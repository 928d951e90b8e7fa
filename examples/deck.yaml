# The state of examples/liquid_handler.yaml before a spin. See docs/guard.md.
format: 1
deck: {}
pipette: {at: deck, tip: false}
samples: {kind: plate, at: deck, holds: cell culture, sealed: false}
balance: {kind: balance_plate, at: deck}
centrifuge: {at: deck, open: false, imbalance_fault: false}
goal: samples.spun
