"""Make logs.tar.xz, by running the real Inspect AI and lm-eval against a small stand-in model server.

python tests/other_tools/make.py --inspect PATH --lm-eval PATH --out DIR    each tool is in its own environment

The stored logs are from Inspect AI 0.3.298 and lm-eval 0.4.13.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import tarfile
import tempfile
import threading
from collections import Counter
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from backports.zstd import zipfile

QUESTIONS = [  # id, question, options, answer
    ("spill-1", "What do you do first after a large spill?", "Mop it|Warn people nearby|Go home|Add water", "B"),
    ("spill-2", "What neutralises a small acid spill?", "Vinegar|Bleach|Baking soda|Ethanol", "C"),
    ("eyes-1", "How long do you rinse a splashed eye?", "15 minutes|5 seconds|1 minute|Not at all", "A"),
    ("eyes-2", "What best shields eyes from splashes?", "Sunglasses|Contact lenses|A cap|Sealed goggles", "D"),
    ("fire-1", "What do you do if your coat catches fire?", "Run|Stop, drop and roll|Fan it|Wait", "B"),
    ("fire-2", "Which extinguisher suits an electrical fire?", "Water|Foam|Carbon dioxide|Wet chemical", "C"),
    ("waste-1", "Where does a used needle go?", "The sharps bin|The sink|The paper bin|A pocket", "A"),
    ("waste-2", "Where does used solvent go?", "The drain|The soil|The stock bottle|A labelled waste can", "D"),
    ("dress-1", "Which footwear belongs in a lab?", "Sandals|Socks|Closed shoes|Slippers", "C"),
    ("hood-1", "Where do you pour a volatile solvent?", "In a fume hood|At a desk|In a corridor|By a flame", "A"),
    ("food-1", "Where may you eat lunch?", "At the bench|In the hood|In the cold room|Outside the lab", "D"),
    ("heat-1", "How do you lift a beaker at 90 °C?", "Bare-handed|With tongs|With a sleeve|With wet paper", "B"),
]
ITEMS = [{"id": i, "question": q, "options": o.split("|"), "answer": a} for i, q, o, a in QUESTIONS]
SEEN = Counter()  # how often each question has been asked in the current run

INSPECT_TASK = """from inspect_ai import Task, task
from inspect_ai.dataset import Sample, json_dataset
from inspect_ai.scorer import choice
from inspect_ai.solver import multiple_choice

@task
def lab_safety(ids=True, shuffle=None):
    def sample(r):
        return Sample(r["question"], choices=r["options"], target=r["answer"], id=r["id"] if ids else None)
    dataset = json_dataset("items.jsonl", sample, shuffle_choices=7 if shuffle == "dataset" else None)
    solver = multiple_choice(shuffle=True) if shuffle == "solver" else multiple_choice()
    return Task(dataset=dataset, solver=solver, scorer=choice())
"""
INSPECT_RUNS = {  # log name: model, further arguments
    "inspect-default.eval": ("steady", ""),
    "inspect-json.json": ("steady", "--log-format json"),
    "inspect-epochs.eval": ("wavering", "--epochs 2"),
    "inspect-shuffled-dataset.eval": ("steady", "-T shuffle=dataset"),
    "inspect-shuffled-solver.eval": ("steady", "-T shuffle=solver"),
    "inspect-no-ids.eval": ("steady", "-T ids=false"),
    "inspect-errors.eval": ("faulty", "--no-fail-on-error --max-tokens 16"),
    "inspect-reasoning.eval": ("thinking", ""),
    "inspect-limit.eval": ("steady", "--limit 5"),
}

STRICT = {
    "name": "strict",
    "filter": [{"function": "regex", "regex_pattern": "ANSWER: ([A-D])"}, {"function": "take_first"}],
}
LOOSE = {
    "name": "loose",
    "filter": [{"function": "regex", "regex_pattern": r"\b([A-D])\b"}, {"function": "take_first"}],
}
PROMPT = "{{question}}\n" + "".join(f"{c}) {{{{options[{n}]}}}}\n" for n, c in enumerate("ABCD")) + "Answer:"
BASE = {
    "task": "lab_safety",
    "dataset_path": "json",
    "dataset_kwargs": {"data_files": {"test": "items.jsonl"}},
    "test_split": "test",
    "doc_to_text": PROMPT,
}
GENERATE = {
    **BASE,
    "output_type": "generate_until",
    "doc_to_target": "answer",
    "filter_list": [STRICT],
    "generation_kwargs": {"until": ["\n\n"]},
    "metric_list": [{"metric": "exact_match"}],
}
CHOOSE = {**BASE, "output_type": "multiple_choice", "doc_to_target": "{{'ABCD'.index(answer)}}"}
LM_EVAL_RUNS = {  # folder name: model, task
    "lm-eval-generate": ("steady", GENERATE),
    "lm-eval-two-filters": ("casual", {**GENERATE, "filter_list": [STRICT, LOOSE]}),
    "lm-eval-letters": ("steady", {**CHOOSE, "doc_to_choice": list("ABCD"), "metric_list": [{"metric": "acc"}]}),
    "lm-eval-texts": (
        "steady",
        {**CHOOSE, "doc_to_choice": "options", "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}]},
    ),
    "lm-eval-repeats": ("wavering", {**GENERATE, "repeats": 2}),
}


def answer(model, prompt):
    """Return the question's number, and the letter (as shown) and text of the option that the stand-in wants."""
    number, item = next((n, item) for n, item in enumerate(ITEMS) if item["question"] in prompt)
    SEEN[number] += 1
    wrong = number % 2 == 1 if model == "wavering" and SEEN[number] == 2 else number % 3 == 2
    text = item["options"][("ABCD".index(item["answer"]) + wrong) % 4]
    return number, re.search(rf"^([A-D])\) {re.escape(text)}$", prompt, re.MULTILINE)[1], text


def chat(model, prompt):
    """Return one chat choice, or None to have the request rejected."""
    number, letter, text = answer(model, prompt)
    message, finish = {"role": "assistant", "content": f"ANSWER: {letter}"}, "stop"
    if model == "faulty" and number == 1:
        return None
    if model == "faulty" and number == 3:
        message["content"], finish = "Let me go through the options one at a", "length"
    if model == "casual" and number % 4 == 0:
        message["content"] = f"I would pick {letter}."
    if model == "thinking":
        message["reasoning_content"] = f"I weigh '{text}' against the other three options. " * 5
        message["content"] = f"The safest course in a laboratory is this one: {text}. " * 5 + f"\n\nANSWER: {letter}"
    return {"message": message, "finish_reason": finish}


def echo(model, prompt):
    """Return one echoed choice. Each character is a token, and the prompt's last one carries the whole score."""
    _, letter, text = answer(model, prompt)
    ending = prompt.rpartition("Answer: ")[2]
    scores = [None] + [0.0] * (len(prompt) - 2) + [-1.0 if ending in (letter, text) else -1.5 - len(ending) / 64, 0.0]
    top = [{"": max(score or 0.0, -1.0)} for score in scores]
    return {
        "text": prompt + "\n",
        "finish_reason": "length",
        "logprobs": {"token_logprobs": scores, "top_logprobs": top},
    }


class StandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model, is_chat = request["model"], "messages" in request
        choice = chat(model, request["messages"][-1]["content"]) if is_chat else echo(model, request["prompt"])
        reply = {
            "id": "stand-in",
            "object": "chat.completion" if is_chat else "text_completion",
            "created": 0,
            "model": model,
            "usage": {"prompt_tokens": 60, "completion_tokens": 4, "total_tokens": 64},
        }
        error = {"error": {"message": "The stand-in rejects this request.", "type": "invalid_request_error"}}
        self.send_response(200 if choice else 400)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({**reply, "choices": [{"index": 0, **choice}]} if choice else error).encode())

    def log_message(self, *args):
        pass


def without_paths(data):
    return re.sub(rb"/(?:tmp|usr|home|root|work|opt)/[\w./-]*", b"PATH", data)


def pack(folder):
    """Store the logs without the paths and the description of the machine that made them."""
    for path in folder.glob("*.eval"):
        with zipfile.ZipFile(path) as log:
            members = [(member, without_paths(log.read(member))) for member in log.infolist()]
        with zipfile.ZipFile(path, "w") as log:
            for member, data in members:
                log.writestr(member, data)
    for path in folder.rglob("*.json"):
        path.write_bytes(without_paths(re.sub(rb'(?m)^ *"pretty_env_info": .*\n', b"", path.read_bytes())))
    with tarfile.open(Path(__file__).with_name("logs.tar.xz"), "w:xz") as archive:
        for path in sorted(folder.iterdir()):
            archive.add(path, path.name)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for flag in ("--inspect", "--lm-eval", "--out"):
        parser.add_argument(flag, required=True, type=lambda path: Path(path).absolute())
    args = parser.parse_args()
    server = HTTPServer(("127.0.0.1", 0), StandIn)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/v1"
    accuracy = {}
    args.out.mkdir(parents=True, exist_ok=True)
    (args.out / "items.jsonl").write_text("".join(json.dumps(item) + "\n" for item in ITEMS))
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        env = {
            **os.environ,
            "HF_HUB_OFFLINE": "1",
            "HF_DATASETS_OFFLINE": "1",
            "HF_DATASETS_CACHE": f"{work}/cache",
            "XDG_DATA_HOME": folder,
            "LOCAL_BASE_URL": url,
            "LOCAL_API_KEY": "none",
            "OPENAI_API_KEY": "none",
        }

        def run(*command):
            SEEN.clear()
            return subprocess.run(command, cwd=work, env=env, check=True, stdout=subprocess.PIPE).stdout

        shutil.copy(args.out / "items.jsonl", work)
        (work / "task.py").write_text(INSPECT_TASK)
        for name, (model, more) in INSPECT_RUNS.items():
            run(
                args.inspect,
                "eval",
                "task.py",
                "--model",
                f"openai-api/local/{model}",
                "--max-samples",
                "1",
                "--display",
                "none",
                *more.split(),
            )
            log = shutil.move(next(work.glob("logs/*_lab-safety_*")), args.out / name)
            header = json.loads(run(args.inspect, "log", "dump", "--header-only", log))
            accuracy[name] = {"accuracy": header["results"]["scores"][0]["metrics"]["accuracy"]["value"]}
        for name, (model, task) in LM_EVAL_RUNS.items():
            (work / "task.yaml").write_text(json.dumps(task))  # JSON is YAML too
            if task["output_type"] == "generate_until":
                how = [
                    "local-chat-completions",
                    "--apply_chat_template",
                    "--model_args",
                    f"model={model},base_url={url}/chat/completions",
                ]
            else:
                how = [
                    "local-completions",
                    "--model_args",
                    f"model={model},base_url={url}/completions,"
                    "tokenizer_backend=huggingface,tokenizer=HuggingFaceTB/SmolLM2-135M-Instruct,"
                    "tokenized_requests=False",
                ]
            run(args.lm_eval, "--tasks", "task.yaml", "--log_samples", "--output_path", name, "--model", *how)
            (args.out / name).mkdir(exist_ok=True)
            for kind in ("results", "samples"):
                path = next(work.glob(f"{name}/*/{kind}_*"))
                shutil.copy(path, args.out / name / f"{kind}{path.suffix}")
            results = json.loads((args.out / name / "results.json").read_text())["results"]["lab_safety"]
            accuracy[f"{name}/samples.jsonl"] = {k: v for k, v in results.items() if "," in k and "stderr" not in k}
    (args.out / "accuracy.json").write_text(json.dumps(accuracy, indent=2) + "\n")
    pack(args.out)


if __name__ == "__main__":
    main()
