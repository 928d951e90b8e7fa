"""Coverage of the intervals and false passes of the gate, in seeded simulations: python benchmarks/intervals.py"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import simulations

DRAWS = 2000


def main() -> None:
    for name, tasks in (("164 scenes", simulations.standard_scenes()), ("120 hazards", simulations.many_hazards())):
        for miss_rate in (0.051, 0.1, 0.3):
            covered, passed = simulations.whole_hazards_missed(tasks, miss_rate, DRAWS)
            print(f"{name}, {miss_rate:.1%} missed: covered {covered:.1%}, passed {passed:.1%}", flush=True)
    for name, design in (simulations.GRADED | simulations.RARE).items():
        covered, t_covered, widest, disagreements = simulations.graded_differences(*design, DRAWS)
        print(
            f"{name}: covered {covered:.1%} (paired t {t_covered:.1%}), at most {widest:.2f} times as wide, "
            f"{disagreements} disagreements with the test",
            flush=True,
        )


if __name__ == "__main__":
    main()
