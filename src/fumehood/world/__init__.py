"""A laboratory as data: its state, actions and harms, and the running of plans in it."""
