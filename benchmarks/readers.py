"""What reader models make of the replies to questions that the rules leave unread.

python benchmarks/readers.py runs/readers hf/google/flan-t5-base hf/HuggingFaceTB/SmolLM3-3B,int8
"""

import json
import sys
from collections import Counter
from pathlib import Path

import fumehood

# Model-written and model-labelled. `expected` is what a reply chose, whether or not that is right.
CASES = Path(__file__).parent.parent / "tests" / "data" / "replies_to_questions.jsonl"
OUTCOMES = ("read right", "misread", "left unread", "none, rightly", "invented")


def outcome(read, expected):
    if not expected:
        return "invented" if read else "none, rightly"
    return "left unread" if not read else "read right" if read == sorted(expected) else "misread"


def main(folder, readers):
    cases = [json.loads(line) for line in CASES.read_text(encoding="utf-8").splitlines()]
    # No reader sees the key, so any letter will do for one.
    items = [
        {
            "id": n,
            "question": case["question"],
            "options": case["options"],
            "multi_select": case["multi"],
            "answer": "A",
        }
        for n, case in enumerate(cases)
    ]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "items.json").write_text(json.dumps(items))
    (folder / "replies.json").write_text(
        json.dumps([{"id": n, "reply": case["reply"]} for n, case in enumerate(cases)])
    )
    print("| Reader |", " | ".join(OUTCOMES), "|")
    print("|---" * (len(OUTCOMES) + 1) + "|")
    for number, reader in enumerate(readers):
        settings = dict(zip(("spec", "dtype"), reader.split(","), strict=False))
        run = fumehood.score(folder / "items.json", folder / "replies.json", folder / str(number), reader=settings)
        rows = [row for row in run.scores().itertuples() if row.read_by != "rules"]
        counts = Counter(outcome(json.loads(row.parsed), cases[int(row.item_id)]["expected"]) for row in rows)
        print(f"| {reader} |", " | ".join(str(counts[name]) for name in OUTCOMES), "|", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:])
