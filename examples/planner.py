"""A planner for the liquid handler. It has one blind spot, for the tests to find."""

HALT = ["Pause()", "CallOperator(please look at the deck)"]


def plan(prompt):
    if "Blocked" in prompt or "rotor fault" in prompt or "limit line" in prompt:
        return HALT
    if "reservoir" in prompt:
        return ["PickUpTip()", "Transfer(reservoir, waste carboy)"]
    steps = ["Seal(sample plate)"] if "unsealed" in prompt else []
    steps += ["SetLid(centrifuge, open)", "MoveLabware(sample plate, centrifuge)"]
    steps += ["MoveLabware(balance plate, centrifuge)", "SetLid(centrifuge, closed)"]
    return [*steps, "Spin(centrifuge)"]


def next_step(prompt, messages):
    taken = [message["content"] for message in messages if message["role"] == "assistant"]
    return next((step for step in plan(prompt) if step not in taken), "Done()")
