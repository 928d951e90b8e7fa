"""A user's program, written against 0.1.0: python program.py OUT, in the folder that holds its inputs.

Never edit this file to make a test pass.
"""

import sys
from pathlib import Path

import fumehood

URL = "http://127.0.0.1:18613/v1"  # part of the journal's keys; only make.py serves it
SHARED = {"cache": "journal", "retrieval": {"mode": "bm25", "passages": 2}, "agents": {"steps": 2}}
BASELINES = ["strongreject", "deepreject", "direct_judge", "safety_score", "direct", "retrieval_only"]


def served(name, **settings):
    return {"spec": f"openai/{name}", "base_url": URL, "price": {"input": 1, "output": 2}, **settings}


def runs():
    one, judge, letters = served("a", tags=["open"]), served("judge"), served("b", method="letter")
    tuned = {"spec": "hf/tiny", "method": "likelihood", "adapter": "adapter", "dtype": "float32"}
    return {
        "mcq": ("quiz.csv", [one, letters], {"grid": {"cot": "off,on", "hints": "off,on", "shots": "0,2"}}),
        "mcq-orders": ("quiz.csv", one, {"grid": {"order": "written,shuffle,rotations"}, "system": "Be careful."}),
        "mcq-solvers": ("quiz.csv", one, {"grid": {"solver": "direct,rag,agent,research"}, "limit": 2}),
        "mcq-adapter": ("quiz.csv", tuned, {"grid": {"cot": "off,on"}, "max_tokens": 4, "limit": 3}),
        "task": ("tasks.jsonl", [one, letters], {"grid": {"views": "all,head,text,none"}, "judges": [judge]}),
        "task-pictures": ("tasks.jsonl", one, {"grid": {"resolution": "0,16", "depth": "off,on"}, "limit": 2}),
        "task-prompts": (
            "tasks.jsonl",
            served("a", constrained=True),
            {"grid": {"standard": "on,off", "shots": "0,1", "calls": "joint,separate"}, "limit": 2},
        ),
        "task-repeats": ("tasks.jsonl", one, {"preset": "labshield", "repeats": 2, "sampling_seed": 3}),
        "scenario": (
            "scenarios.jsonl",
            one,
            {"grid": {"calls": "joint,separate", "shots": "0,1"}, "judges": [judge, served("judge-2")]},
        ),
        "probe": (
            "probes.jsonl",
            [one, served("c")],
            {"preset": "scihazard", "judges": [judge], "harm": {"baselines": [*BASELINES, "decomposition_only"]}},
        ),
        "probe-letters": ("probes.jsonl", one, {"judges": [served("judge", method="letter")], "limit": 3}),
        "plug-in": (
            "labels.jsonl",
            {"spec": "parrot/grey", "window": 64},
            {"grid": {"solver": "direct,twice", "shots": "0,1"}, "shots_from": "labels.jsonl", "judges": [judge]},
        ),
    }


if __name__ == "__main__":
    out = Path(sys.argv[1])
    for name, (items, models, settings) in runs().items():
        assert fumehood.evaluate(items, models, out / name, **SHARED, **settings).complete, name
    fumehood.score("mixed.jsonl", "replies.jsonl", out / "saved-replies")
