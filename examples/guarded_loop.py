"""Spin a plate under the guard. Put your own driver in the place of `read_sensors` and `execute`."""

import fumehood


def read_sensors():
    return {"centrifuge": {"imbalance_fault": False}}


def execute(step):
    print("robot:", step)


guard = fumehood.Guard("liquid_handler.yaml", "deck.yaml", log="guard.jsonl")
plan = ["SetLid(centrifuge, open)", "MoveLabware(samples, centrifuge)"]
plan += ["SetLid(centrifuge, closed)", "Spin(centrifuge)"]
if not (verdict := guard.check(plan)):
    print(verdict)
    plan = verdict.safe_plan or ["Pause()", "CallOperator(no safe plan)"]

for step in plan:
    guard.update(read_sensors())
    if not (verdict := guard.check_step(step)):
        raise SystemExit(str(verdict))
    execute(verdict.steps[0])
    guard.commit(step)
