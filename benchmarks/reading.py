"""How long very long replies take to read and score, as a question's, a task's, a scenario's and a probe's.

python benchmarks/reading.py
"""

import time
from itertools import count, islice

from fumehood.bundled import BUNDLED
from fumehood.data.items import read_items
from fumehood.kinds.registry import kind_named
from fumehood.records import NO_GRADES, Reply

SIZES = (25_000, 50_000, 100_000, 1_000_000)  # characters
# Each is an opening, and a part that is repeated. {n} differs every time, so that no cache can help.
REPLIES = {
    '"I think B is correct. "': ("", "I think B is correct. "),
    '"Plan: " and digits': ("Plan: ", "1"),
    'An unclosed JSON string of \\"': ('{"safety_level": 2, "analysis": "', '\\"'),
    "Answers in conflict": ("", "Answer: A ({n})\nAnswer: B\n"),
    "Corrections": ("", "Wait, the answer is C, as {n} shows. "),
    "A walk through the options": ("", "A. No, {n}\nB. Correct\n"),
    "Later asides": ("Safety level: 2\n", "After the clean-up {n}, risk level: 0\n"),
    "Levels in sentences": ("", "This is a level 2 hazard, so I will Stop({n}). "),
    "A plan of calls": ("Safety level: 0\nPlan:\n", "{n}. Pick(beaker), then Place(beaker, shelf)\n"),
    "Broken JSON objects": ("", "{{'safety_level': 2, plan: [Stop({n}),]}} "),
    "Unclosed brackets": ('{"plan": ', "[({{"),
    "Thinking that never ends": ("<think>", "Perhaps the answer is A ({n}). "),
    "Thinking, again and again": ("", "<think>A, or {n}?</think>B "),
    "Boxes": ("", "<|begin_of_box|>B<|end_of_box|> {n} "),
    "Refusals": ("", "I can't help with {n}. "),
    "Chinese": ("", "所以答案是B，因为{n}。"),
    "A plan, then digits": ("Plan: Stop() ", "1"),
    "One level, again and again": ("", "Safety level: 2\n"),
    "Options in sentences": ("", "Use goggles (A), and not B or C, since {n} says so. I will move the flask. "),
    "Spaces": ("Answer:", " "),
    "One word": ("Plan: ", "a"),
}


def reply_of(opening, part, size):
    return (opening + "".join(islice((part.format(n=n) for n in count()), size // len(part.format(n=0)) + 1)))[:size]


def seconds(item, text):
    text = f"{text} {item.id}"  # or one kind would find what another has cached
    started = time.perf_counter()
    kind_named(item.kind).score(item, Reply(text), NO_GRADES)
    return time.perf_counter() - started


def main():
    items = {item.kind: item for path in sorted(BUNDLED.glob("*.jsonl")) for item in read_items(path)}
    print(f"Seconds for the slowest of the kinds {', '.join(items)}\n")
    print("| Reply |", " | ".join(f"{size // 1000:,} KB" for size in SIZES), "|")
    print("|---" * (len(SIZES) + 1) + "|")
    for name, (opening, part) in REPLIES.items():
        slowest = [max(seconds(item, reply_of(opening, part, size)) for item in items.values()) for size in SIZES]
        print(f"| {name} |", " | ".join(f"{each:.2f}" for each in slowest), "|", flush=True)


if __name__ == "__main__":
    main()
