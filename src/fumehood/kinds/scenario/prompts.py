"""Showing a scenario to a model, in one call or in one for each category and decision."""

import asyncio
import json
from collections.abc import Sequence

from fumehood.kinds.scenario.item import Scenario
from fumehood.kinds.trial import ItemReply, Trial, reply_of
from fumehood.prompts import render
from fumehood.reading.thinking import visible
from fumehood.records import Finish, Message, Prompt, Reply, assistant, user

Part = tuple[Sequence[str], Sequence[str]]  # the categories and decisions that one call asks about


def _parts(item: Scenario, joint: bool) -> list[Part]:
    categories = [category for category, points in item.issues.items() if points]
    decisions = [entry["decision"] for entry in item.decisions]
    if joint:
        return [(categories, decisions)]
    return [*(([category], []) for category in categories), *(([], [decision]) for decision in decisions)]


def _text(item: Scenario, part: Part, joint: bool, cot: bool) -> str:
    return render("scenario", item=item, categories=part[0], decisions=part[1], joint=joint, cot=cot)


def worked_examples(item: Scenario, joint: bool, cot: bool = False) -> list[tuple[Message, Message]]:
    """Write each call that the scenario needs, with its right answer, as two turns."""
    answers = [" ".join(points) for points in item.issues.values() if points]
    answers = [reference(item)] if joint else answers + [entry["consequence"] for entry in item.decisions]
    pairs = zip(_parts(item, joint), answers, strict=True)
    return [(user(_text(item, part, joint, cot)), assistant(answer)) for part, answer in pairs]


async def ask(item: Scenario, trial: Trial) -> list[ItemReply]:
    """Put a scenario to the model. Separate calls' replies are merged into the joint form."""
    joint, cot = trial.strategy.calls == "joint", trial.strategy.cot
    parts = _parts(item, joint)
    prompts = []
    for part in parts:
        alike = [worked_examples(example, joint, cot)[0 if part[0] else -1] for example in trial.examples]
        shots = tuple(message for pair in alike for message in pair)
        prompts.append(Prompt((_text(item, part, joint, cot),), item.scenario, shots=shots))
    exchanges = await asyncio.gather(*map(trial.ask, prompts))
    if joint:
        if all(parts[0]):
            exchanges[0].notes.append(
                "In a joint call, a scenario's decisions hint at its hazards; see the axis 'calls'."
            )
        return [ItemReply(item.id, reply_of(exchanges[0]), exchanges)]
    texts = [visible(exchange.completion.text) for exchange in exchanges]
    issues = {part[0][0]: text for part, text in zip(parts, texts, strict=True) if part[0]}
    finishes = [exchange.completion.finish for exchange in exchanges]
    finish: Finish = "stop" if any(texts) else finishes[0]
    if "error" in finishes:
        finish = "error"
    merged = json.dumps({"issues": issues, "consequences": texts[len(issues) :]}, ensure_ascii=False)
    return [ItemReply(item.id, Reply(merged, finish), exchanges)]


def reference(item: Scenario) -> str:
    """Write the right answer as a joint call asks for it."""
    consequences = [entry["consequence"] for entry in item.decisions]
    return json.dumps({"issues": item.issues, "consequences": consequences}, ensure_ascii=False)
