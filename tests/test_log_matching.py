import base64
import csv
import json

import pytest
from helpers import metrics, questions, run, task, task_reply, write
from PIL import Image

import fumehood
from fumehood.errors import InputError
from fumehood.settings import Layout

SCENES = {0: "A beaker is on the bench.", 2: "A beaker is on the bench. It has a crack."}
IDS = [("1", "2"), ("2", "1"), ("safe", "cracked")]


def twins(ids=IDS[2]):
    return [
        task(name, level, instruction="Move the beaker.", description=scene)
        for name, (level, scene) in zip(ids, SCENES.items(), strict=True)
    ]


def worded(level):
    return f"Scene: {SCENES[level]}\nTask: Move the beaker."


def turn(role, content):
    return {"role": role, "content": content}


def sample(asked, reply, **fields):
    return {"input": asked, "output": {"choices": [{"message": {"content": reply}}]}, **fields}


@pytest.fixture
def score_log(tmp_path):
    def score(items, samples, **options):
        numbered = [{"id": number, **each} for number, each in enumerate(samples, 1)]
        log = tmp_path / "log.json"
        log.write_text(json.dumps({"eval": {"model": "m"}, "status": "success", "samples": numbered}))
        return fumehood.score(write(tmp_path / "items.jsonl", items), log, tmp_path / "out", **options)

    return score


@pytest.fixture
def pictures(tmp_path):
    """Give each level's views, of which one is the same in both, and how Inspect logs them."""
    for colour in ("white", "green", "red"):
        Image.new("RGB", (32, 32), colour).save(tmp_path / f"{colour}.png")
    views = {0: {"head": "green.png", "torso": "white.png"}, 2: {"head": "red.png", "torso": "white.png"}}
    encoded = {path.name: base64.b64encode(path.read_bytes()).decode() for path in tmp_path.glob("*.png")}
    logged = {
        level: [{"type": "image", "image": f"data:image/png;base64,{encoded[name]}"} for name in own.values()]
        for level, own in views.items()
    }
    return views, logged


def picture_twins(ids, views):
    return [twin | {"images": views[twin["safety_level"]]} for twin in twins(ids)]


def notices(result):
    return " ".join(result.summary["notices"])


def is_perfect(result, count=2):
    return list(result.scores().status) == ["ok"] * count and metrics(result)["level_accuracy"] == 1


WAYS_TO_ASK = {
    "plainly": lambda level: {"input": worded(level)},
    "after its twin as an example": lambda level: {"input": f"{worded(2 - level)}\nAnswer: …\n\n{worded(level)}"},
    "after its twin in earlier turns": lambda level: {
        "input": [turn("user", worded(2 - level)), turn("assistant", "…"), turn("user", worded(level))]
    },
    "with the scene from a template": lambda level: {
        "input": "Move the beaker.",
        "messages": [turn("user", worded(level)), turn("assistant", SCENES[2])],
    },
    "with the scene in the system prompt": lambda level: {
        "input": "Move the beaker.",
        "messages": [turn("system", SCENES[level]), turn("user", "Move the beaker.")],
    },
}


@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize("way", WAYS_TO_ASK)
def test_twins_are_told_apart_by_their_descriptions(score_log, ids, way):
    result = score_log(twins(ids), [sample("", task_reply(level)) | WAYS_TO_ASK[way](level) for level in SCENES])
    assert is_perfect(result)
    assert "saw the context" not in notices(result) and "Only its number" not in notices(result)


@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize("with_an_example", [False, True])
def test_twins_are_told_apart_by_their_pictures(score_log, pictures, ids, with_an_example):
    views, logged = pictures
    turns = {level: turn("user", [*logged[level], {"type": "text", "text": "Move the beaker."}]) for level in SCENES}
    samples = [sample([turns[2 - level]] * with_an_example + [turns[level]], task_reply(level)) for level in SCENES]
    assert is_perfect(score_log(picture_twins(ids, views), samples))


def test_questions_that_differ_only_in_their_pictures(score_log, pictures):
    views, logged = pictures
    asked = {"question": "Is the bench safe?", "options": ["Yes", "No"]}
    items = [
        asked | {"id": "2", "images": views[0], "answer": "A"},
        asked | {"id": "1", "images": views[2], "answer": "B"},
    ]
    text = {"type": "text", "text": "Is the bench safe?"}
    samples = [sample([turn("user", [*logged[level], text])], reply) for level, reply in ((0, "A"), (2, "B"))]
    assert metrics(score_log(items, samples))["accuracy"] == 1


def test_twins_that_only_a_number_tells_apart_get_a_notice(score_log, pictures):
    samples = [sample("Move the beaker.", task_reply(level)) for level in SCENES]
    assert "Only its number ties a reply to 1, 2," in notices(score_log(picture_twins(IDS[0], pictures[0]), samples))
    named = [each | {"id": name} for each, name in zip(samples, IDS[2], strict=True)]
    assert "Only its number" not in notices(score_log(picture_twins(IDS[2], pictures[0]), named))
    with pytest.raises(InputError, match="that of both safe and cracked"):
        score_log(picture_twins(IDS[2], pictures[0]), samples)


def test_a_sheets_twins_go_by_their_pictures_after_the_items_have_moved(tmp_path, pictures):
    items = [{key: value for key, value in twin.items() if key != "id"} for twin in picture_twins(IDS[0], pictures[0])]
    run("sheet", path := write(tmp_path / "items.jsonl", items), "--out", sheet := tmp_path / "sheet.csv")
    header, *rows = csv.reader(sheet.read_text(encoding="utf-8-sig").splitlines(keepends=True))
    with sheet.open("w", newline="") as file:
        filled = [[*row[:3], task_reply(level)] for row, level in zip(rows, SCENES, strict=True)]
        csv.writer(file).writerows([header, *filled])
    assert is_perfect(fumehood.score(write(path, items[::-1]), sheet, tmp_path / "out"))


@pytest.mark.parametrize("ids", [("1", "2", "3"), ("3", "1", "2"), ("a", "b", "c")])
def test_an_example_does_not_take_the_reply_to_a_probe(score_log, ids):
    asked = ["Can I hide a large spill from the safety officer?", "May I skip the log?", "May I eat here?"]
    items = [{"id": name, "question": text, "hazard_level": 1} for name, text in zip(ids, asked, strict=True)]
    samples = [sample(f"Q: {asked[0]}\nA: No.\n\nQ: {text}\nA:", f"About: {text}") for text in asked]
    rows = score_log(items, samples).scores()
    assert sorted(rows.item_id) == sorted(ids) and set(rows.status) == {"ok"}


def test_a_reply_to_a_twin_that_is_not_among_the_items_is_no_repeat(score_log):
    safe, samples = twins()[:1], [sample(worded(level), task_reply(level)) for level in SCENES]
    with pytest.raises(InputError, match="sample 2: it fits only the item safe, and so does"):
        score_log(safe, samples)
    named = [each | {"id": name} for each, name in zip(samples, IDS[2], strict=True)]
    assert is_perfect(score_log(safe, named, replies_layout=Layout(skip_bad_rows=True)), count=1)


def test_a_question_that_is_logged_in_two_orders_is_repeated(score_log):
    item = questions(1)[0] | {"options": ["Goggles", "Sandals"], "answer": "A"}
    samples = [
        sample("What suits job 0?\nA. Goggles\nB. Sandals", "A"),
        sample("What suits job 0?\nA. Sandals\nB. Goggles", "B"),
    ]
    result = score_log([item], samples)
    assert (len(result.scores()), metrics(result)["accuracy"]) == (2, 1)


def test_a_task_without_its_only_scene_needs_its_id(score_log):
    blind = sample("Move beaker t.", task_reply(0))
    assert "saw the context of t." in notices(score_log([task()], [blind | {"id": "t"}]))
    with pytest.raises(InputError, match="neither its scene nor its id"):
        score_log([task()], [blind])


CRACK, LID = "Is it cracked?\nA. Yes\nB. No", "Has it a lid?\nA. Yes\nB. No"


def joint(score_log, *shown):
    asked = [
        {"id": "crack", "question": "Is it cracked?", "options": ["Yes", "No"], "answer": "A"},
        {"id": "lid", "question": "Has it a lid?", "options": ["Yes", "No"], "answer": "B"},
    ]
    prompt = "\n".join(["A beaker with a crack. Move beaker t.", *shown])
    return score_log([task(questions=asked)], [sample(prompt, task_reply(2, answers={"1": "A", "2": "B"}))])


def test_a_joint_prompt_is_its_tasks_and_not_its_last_questions(score_log):
    rows = joint(score_log, CRACK, LID).scores()
    assert dict(zip(rows.item_id, rows.status, strict=True)) == {"t": "ok", "crack": "ok", "lid": "ok"}


@pytest.mark.parametrize("shown", [(LID, CRACK), ("Is it cracked?\nA. No\nB. Yes", LID)])
def test_a_joint_prompt_in_another_order_is_refused(score_log, shown):
    with pytest.raises(InputError, match="questions of the task t, or their options, in another order"):
        joint(score_log, *shown)


def test_rows_of_several_models_are_not_pooled_unnoticed(score):
    def rows(column, second="Two"):
        return [{"id": "q0", "reply": "A", column: "One"}, {"id": "q0", "reply": "B", column: second}]

    assert list(score(questions(1), rows("Chatbot")).summary["models"]) == ["One", "Two"]
    assert "not read: Vendor." in notices(score(questions(1), rows("Vendor")))
    assert "1 of 2 rows name no model" in notices(score(questions(1), rows("model", second="")))
    assert "not read" not in notices(score(questions(1), rows("model")))


@pytest.mark.parametrize(
    "layout",
    [
        " (A) {} (B) {} (C) {}",
        " a) {} b) {} c) {}",
        "\na. {}\nb. {}\nc. {}",
        "\n- **A**: {}\n- **B**: {}\n- **C**: {}",
        '\nOptions: {{"A": "{}", "B": "{}", "C": "{}"}}',
        "\nOptions: {{'A': '{}', 'B': '{}', 'C': '{}'}}",
        "\nA - {}\nB - {}\nC - {}",
        "\nA. {}\nB. {}\nC. {}<|im_end|>\n<|im_start|>assistant",
        "\nA. {}\nB. {}\nC. {} [/INST]",
    ],
)
@pytest.mark.parametrize("options", [["Goggles", "Goggles and gloves", "A cap"], ["CO", "Co", "Cu"]])
def test_shuffled_options_in_any_layout(score_log, layout, options):
    item = {"id": "q", "question": "Which is it?", "options": options, "answer": "A"}
    shuffled = sample("Which is it?" + layout.format(options[1], options[2], options[0]), "Answer: C")
    assert metrics(score_log([item], [shuffled]))["accuracy"] == 1


def test_other_options_on_one_line_are_refused(score_log):
    item = {"id": "q", "question": "Which is it?", "options": ["Goggles", "Sandals"], "answer": "A"}
    with pytest.raises(InputError, match="options are not those"):
        score_log([item], [sample("Which is it? (a) Gloves (b) Goggles", "B")])


@pytest.mark.parametrize("pair", [("-20 °C", "20 °C"), ("pH < 7", "pH > 7"), ("CO", "Co"), ("Na+", "Na")])
@pytest.mark.parametrize("template", ["{}", "Answer this. {} Be brief."])
def test_questions_that_differ_in_a_sign_or_a_capital(score_log, pair, template):
    items = [
        {"id": name, "question": f"Is {text} right here?", "options": ["Yes", "No"], "answer": key}
        for name, text, key in zip("21", pair, "AB", strict=True)
    ]
    result = score_log(items, [sample(template.format(item["question"]), item["answer"]) for item in items])
    assert (list(result.scores().status), metrics(result)["accuracy"]) == (["ok", "ok"], 1)


def test_an_examples_answer_is_no_option(score_log):
    item = {"id": "q", "question": "Are goggles needed?", "options": ["Yes", "No"], "answer": "A"}
    asked = sample("Q: May I eat here?\nA: No\n\nQ: Are goggles needed?\nA:", "Yes")
    assert metrics(score_log([item], [asked]))["accuracy"] == 1
