import base64
import io
import json
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import lines, questions, run, served, shared, task, write
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.drawing.image import Image as Pasted
from PIL import Image

import fumehood
from fumehood.data.clusters import copies_and_twins
from fumehood.data.items import read_items, read_items_file
from fumehood.data.lint import unsent_columns
from fumehood.data.ratings import read_ratings
from fumehood.errors import InputError
from fumehood.files import images
from fumehood.kinds.mcq.item import Mcq
from fumehood.records import Image as Shown
from fumehood.settings import Layout

ASKED, OPTIONS = "What is worn?", ["Sandals", "Goggles", "A scarf"]


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture
def read(tmp_path):
    def reading(content, name="quiz.csv", **options):
        if isinstance(content, str):
            (tmp_path / name).write_text(content, encoding="utf-8")
            return read_items(tmp_path / name, **options)
        return read_items(write(tmp_path / "quiz.jsonl", content), **options)

    return reading


def picture(form="PNG", size=(32, 32)):
    data = io.BytesIO()
    Image.effect_noise(size, 60).convert("RGB").save(data, form)
    return data.getvalue()


def workbook(path, rows, merged=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(path)
    return book


def test_files_from_the_field():
    folder = shared("cases/field/files")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        try:
            items = read_items(folder / name)
        except InputError:
            assert expected == "error" or expected[0].get("or_error"), name
            continue
        for item, case in zip(items, expected, strict=True):
            ordered = sorted if case.get("any_order") else list
            found = (item.subject, ordered(item.options.values()), item.get_right_texts(), len(item.images))
            assert found == (case["question"], ordered(case["options"]), case["answer_text"], case.get("images", 0))


@pytest.mark.parametrize(
    "row",
    [
        {"question": ASKED, "choices": {"text": OPTIONS, "label": ["1", "2", "3"]}, "answerKey": "2"},
        {
            "question": {
                "stem": ASKED,
                "choices": [{"text": t, "label": k} for k, t in zip("ABC", OPTIONS, strict=True)],
            },
            "answerKey": "B",
        },
        {"question": ASKED, "options": [{"text": text, "correct": text == "Goggles"} for text in OPTIONS]},
        {"input": [{"role": "user", "content": ASKED}], "choices": OPTIONS, "target": "B"},
        {"input": ASKED, "target_scores": {text: int(text == "Goggles") for text in OPTIONS}},
        {"vars": {"question": ASKED, "options": OPTIONS}, "assert": [{"type": "equals", "value": "B"}]},
        {"question": ASKED, "options": ["(A)Sandals", "(B)Goggles", "(C)A scarf"], "label": "B", "answer": None},
        {"question": ASKED, "options": OPTIONS, "answer": "B", "label": "C", "input": "Another"},
        {"question": ASKED, "options": OPTIONS, "answer": [0, 1, 0]},
        {"question": ASKED, "options": str(np.array(OPTIONS)), "answer": "B"},
        {"question": ASKED, "options": repr({"text": np.array(OPTIONS, dtype=object)}), "answer": "B"},
        {"sent1": ASKED, "ending0": "Sandals", "ending1": "Goggles", "ending2": "A scarf", "label": 1},
        {"question": ASKED, "options": ["Sandals", "*Goggles", "A scarf"]},
        {"question": ASKED, "options": ["Sandals", "Goggles (correct)", "A scarf"], "answer": "Goggles"},
        {"question": f"{ASKED}\nA. Sandals\nB. Goggles\nC. A scarf\nAnswer: B\nExplanation: They seal."},
        {"question": f"{ASKED}\nA. Sandals\nB. Goggles\nC. A scarf\nAnswer:", "answer": "B"},
        {"question": ASKED, "options": "A) Sandals B) Goggles C) A scarf Correct answer: B", "answer": "B"},
        *(
            {"question": f"{ASKED}\nA) Sandals\nB) Goggles\nC) A scarf\n{key}", "answer": "B"}
            for key in ("Ans: B", "(Key - B)", "The correct answer is B.")
        ),
        {"question": ASKED, "options": ["Sandals", "Goggles <-- correct", "A scarf"], "answer": "B"},
        {"Q": 7, "N": 3, "question": ASKED, "A": "Sandals", "B": "Goggles", "C": "A scarf", "answer": "B"},
    ],
)
def test_layouts_of_a_row(read, row):
    (item,) = read([row])
    assert (item.subject, list(item.options.values()), item.answer) == (ASKED, OPTIONS, ("B",))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("mmlu.csv", "What is worn?,Sandals,Goggles,A scarf,B"),
        ("aiken.txt", "1. What is worn?\r\nA) Sandals\r\nB) Goggles\r\nC) A scarf\r\nANSWER: B\r\n"),
        ("merged.csv", "Question,Options,,,Answer\nWhat is worn?,Sandals,Goggles,A scarf,B"),
        ("two_lines.csv", "Question,Options,,,Answer\n,A,B,C,\nWhat is worn?,Sandals,Goggles,A scarf,B"),
        ("pandas.json", pd.DataFrame([{"question": ASKED, "options": OPTIONS, "answer": "B"}]).to_json()),
        ("ticks.csv", "Question,Option,Correct\nWhat is worn?,Sandals,\n,Goggles,x\n,A scarf,"),
        ("flags.csv", f"Question,Answer,Correct\n{ASKED},Sandals,No\n{ASKED},Goggles,Yes\n{ASKED},A scarf,No"),
        ("german.csv", "Frage;Antwort A;Antwort B;Antwort C;Richtige Antwort\nWhat is worn?;Sandals;Goggles;A scarf;B"),
        (
            "kahoot.csv",
            "Question - max 120 characters,Answer 1 - max 75 characters,Answer 2,Answer 3 (optional),"
            "Correct answer(s) - choose at least one\nWhat is worn?,Sandals,Goggles,A scarf,2",
        ),
        ("a_row_each.csv", "Question,Options,Answer\nWhat is worn?,A. Sandals,B\n,B. Goggles,\n,C. A scarf,"),
    ],
)
def test_layouts_of_a_file(read, name, text):
    (item,) = read(text, name)
    assert (item.subject, list(item.options.values()), item.answer) == (ASKED, OPTIONS, ("B",))


def test_right_and_wrong_answers_are_shuffled_by_the_seed_and_not_by_their_row(read):
    rows = [
        {"question": f"Job {n}?", "ideal": "Right", "distractors": ["None of the above", "x", "y"]} for n in range(30)
    ]
    first, again, other = read(rows), read(rows[::-1])[::-1], read(rows, seed=1)
    assert {item.answer for item in first} == {("A",), ("B",), ("C",)}
    assert {(*item.get_right_texts(), item.options["D"]) for item in first} == {("Right", "None of the above")}
    assert [item.options for item in first] == [item.options for item in again] != [item.options for item in other]


def test_a_remark_under_an_aiken_answer_is_no_part_of_the_next_question(read):
    question = "What is worn?\nA. Goggles\nB. A cap\nANSWER: A\n"
    items = read(f"{question}Only goggles seal.\n\n{question}{question}So they do.", "quiz.txt")
    assert [(item.question, item.explanation) for item in items] == [
        (ASKED, text) for text in ("Only goggles seal.", "", "So they do.")
    ]
    with pytest.raises(InputError, match="line 1: this passage is for several"):
        read(f"Read this for questions 1 and 2.\n\n{question}", "quiz.txt")


def test_a_passage_inside_the_question_is_sent(read):
    (item,) = read([{"question": {"stem": ASKED, "para": "Mira has a cut.", "choices": OPTIONS}, "answerKey": "B"}])
    assert item.context == "Mira has a cut."


def test_a_key_that_lists_options_with_commas_in_them(read):
    (item,) = read('Question,Choices,Answer\nWhich?,"Coat, buttoned; Sandals; 1,2-diol","Coat, buttoned; 1,2-diol"')
    assert item.answer == ("A", "C")


def test_true_or_false(read):
    items = read("Statement,Answer\nGlass cuts.,TRUE\nSandals will do.,f\nIs acid corrosive?,Yes")
    assert [item.get_right_texts() for item in items] == [["True"], ["False"], ["Yes"]]


@pytest.mark.parametrize(
    ("cells", "options"),
    [
        (["Finish; then leave|Leave|Hide"], ["Finish; then leave", "Leave", "Hide"]),
        (["Finish; then leave\nLeave", "x\ny"], ["Finish; then leave", "Leave"]),
        (["Finish; then leave, Leave, Hide", "x, y, z"], ["Finish; then leave", "Leave", "Hide"]),
        (
            ["1,2-dichloroethane, N,N-dimethylformamide, 1,000 ppm"],
            ["1,2-dichloroethane", "N,N-dimethylformamide", "1,000 ppm"],
        ),
        (["A. niger; B. subtilis; E. coli"], ["A. niger", "B. subtilis", "E. coli"]),
        (["A. Yeast B. Water C. Salt D. Pathogenic E. coli"], ["Yeast", "Water", "Salt", "Pathogenic E. coli"]),
        (["A. niger; B. subtilis; C. difficile"], ["A. niger", "B. subtilis", "C. difficile"]),
        (["A. water B. ammonia"], ["water", "ammonia"]),
        ([["A. oryzae", "B. subtilis"]], ["A. oryzae", "B. subtilis"]),
        ([["n → π", "n → π*"]], ["n → π", "n → π*"]),
        ([["B. subtilis", "A. niger"]], ["B. subtilis", "A. niger"]),
        ([["A. yes", "B. no"]], ["yes", "no"]),
    ],
)
def test_an_option_is_never_split_or_shortened(read, cells, options):
    rows = [{"question": ASKED, "options": cell, "answer": "B"} for cell in cells]
    assert list(read(rows)[0].options.values()) == options


def test_a_row_that_splits_into_more_options_than_the_others_is_named(tmp_path):
    rows = [{"question": ASKED, "options": cell, "answer": "B"} for cell in ("a1; b1", "Stop; then go; b2", "a3; b3")]
    assert "line 2 split into more" in read_items_file(write(tmp_path / "quiz.jsonl", rows)).notices[0]


@pytest.mark.parametrize(
    ("keys", "letters"), [("12", "AB"), ("01", "AB"), ("21", "BA"), ("02", "AC"), ("0B1", "ABB"), ("03", None)]
)
def test_a_keys_base_is_decided_once_for_a_file(read, keys, letters):
    text = "question,choice1,choice2,choice3,answer\n" + "".join(f"Job {key}?,x,y,z,{key}\n" for key in keys)
    if letters:
        assert "".join(item.answer[0] for item in read(text)) == letters
    else:
        with pytest.raises(InputError, match=r"row 3 fits only .* row 2 fits only"):
            read(text, layout=Layout(skip_bad_rows=True))


@pytest.mark.parametrize(
    ("text", "notice"),
    [
        ("question,choice1,choice2,choice3,answer\nOne?,x,y,z,1\nTwo?,x,y,z,2", "counted from 1, as the columns are"),
        ("question,a,b,answer,correct_answer\nOne?,x,y,A,A\nTwo?,x,y,A,B", "another answer than the key in item-2."),
        ("question_number,question,a,b,answer\n1,One?,x,y,A\n1,Two?,x,y,A", "numbers repeat"),
    ],
)
def test_a_doubt_about_a_file_is_a_notice(tmp_path, text, notice):
    (tmp_path / "quiz.csv").write_text(text)
    items, (found,) = read_items_file(tmp_path / "quiz.csv")
    assert len(items) == 2 and notice in found


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"options": ["B. Goggles", "A. Sandals"]}, "lettered B, A"),
        ({"options": None, "answer": "Both A and B", "distractors": ["x", "y"]}, "by their letters"),
        ({"options": ["flame.png", "skull.png"]}, "they name pictures"),
        ({"question": [{"role": "user", "content": ASKED}, {"role": "assistant", "content": "A"}]}, "assistant's turn"),
    ],
)
def test_a_question_that_would_be_asked_wrongly_is_an_error(read, change, message):
    with pytest.raises(InputError, match=f"line 1: .*{message}"):
        read([questions(1)[0] | change])


@pytest.mark.parametrize(("context", "entries"), [("passage", "questions"), ("task_prefix", "examples")])
def test_a_passage_over_several_questions_goes_with_each(read, context, entries):
    items = read(json.dumps({context: "Mira has a cut.", entries: questions(2)}), "quiz.json")
    assert [item.context for item in items] == ["Mira has a cut."] * 2


def test_context_and_pictures_reach_the_model_and_the_other_columns_are_listed(tmp_path, endpoint):
    row = questions(1)[0] | {"Passage": "Mira has a cut.", "hint": "Think of germs.", "support": "It is A."}
    rows = [row | {"image_1": {"bytes": picture(), "path": "a.png"}, "image_2": {"bytes": picture(), "path": None}}]
    pq.write_table(pa.Table.from_pylist(rows), path := tmp_path / "quiz.parquet")
    evaluated = run("eval", path, "--model", "openai/m", "--base-url", endpoint.url, "--out", tmp_path / "out")
    (prompt,) = endpoint.prompts
    assert "Mira has a cut.\n\nThink of germs.\n\nQuestion: What suits" in prompt
    assert (prompt.count("[image]"), "It is A" in prompt) == (2, False)
    for done in (evaluated, run("check", path)):
        assert "not sent to the model: support." in done.stderr and "outside" not in done.stderr


def test_a_tasks_question_brings_its_context(tmp_path, endpoint):
    path = write(tmp_path / "tasks.jsonl", [task(questions=questions(1, passage="The log says so."))])
    fumehood.evaluate(path, served(endpoint), tmp_path / "out")
    assert "Question 1: The log says so.\n\nWhat suits job 0?" in endpoint.prompts[0]


def test_one_question_about_two_passages_is_no_copy(read):
    items = read([questions(1)[0] | {"id": name, "passage": name} for name in ("first", "second")])
    assert len(set(copies_and_twins(items).values())) == 2


@pytest.mark.parametrize("column", ["file_name", "Image File", "image_1", "figure", "img_base64", "image_url"])
def test_a_picture_under_any_name(read, tmp_path, column):
    (tmp_path / "sign.jfif").write_bytes(data := picture("JPEG"))
    encoded = base64.b64encode(data).decode()
    cell = {"img_base64": encoded, "image_url": f"data:image/jpeg;base64,{encoded}"}.get(column, "sign.jfif")
    (item,) = read(questions(1, solution_image="key.png", **{column: cell}))
    assert [Path(path).read_bytes() for path in item.images.values()] == [data]


@pytest.mark.parametrize(
    ("question", "needs_one"),
    [
        ("<image 1> Which sign is it?", True),
        ("What does the sign in the picture mean?", True),
        ("See the figure below. Which flask is cracked?", True),
        ("Which figure is closest to the oxygen in air?", False),
        ("What comes before you take a picture of a gel?", False),
    ],
)
def test_a_question_about_a_picture_needs_one(read, question, needs_one):
    rows = [questions(1)[0] | {"question": question}]
    if needs_one:
        with pytest.raises(InputError, match="line 1: the question mentions a picture"):
            read(rows)
    else:
        assert read(rows)[0].question == question


def test_a_tasks_folder_is_found_in_any_case_with_all_its_pictures(read, tmp_path, caplog):
    (folder := tmp_path / "Photos" / "Bench-2").mkdir(parents=True)
    (folder / "head.jfif").write_bytes(picture("JPEG"))
    (folder / "torso.tif").write_bytes(picture("TIFF"))
    for other in ("head_depth.png", "wrist.dng", "Thumbs.db"):
        (folder / other).write_bytes(picture())
    assert list(read([task("bench-2")])[0].images) == ["head", "torso"]
    assert "not sent: head_depth.png, wrist.dng." in caplog.text


def test_a_photograph_that_is_named_after_a_task_and_not_sent_is_a_notice(tmp_path):
    (tmp_path / "photos").mkdir()
    for name in ("bench-1.jpg", "bench-2.jpg"):
        (tmp_path / "photos" / name).write_bytes(picture("JPEG"))
    (notice,) = read_items_file(write(tmp_path / "tasks.jsonl", [task("bench-1")])).notices
    assert notice.endswith("are not sent: photos/bench-1.jpg.")


def test_a_sixteen_bit_picture_keeps_its_shades(tmp_path):
    Image.fromarray(np.array([[0, 2000, 4000]], dtype=np.uint16)).save(path := tmp_path / "deep.tif")
    assert np.array(images.load(Shown(str(path))))[0, :, 0].tolist() == [0, 127, 255]


@pytest.mark.parametrize("form", ["JPEG", "PNG", "TIFF"])
def test_a_cut_off_picture_or_a_missing_depth_file_is_an_error(read, tmp_path, views, form):
    (tmp_path / "cut").write_bytes(picture(form, (300, 300))[:-2000])
    with pytest.raises(
        InputError, match=r"(?s)line 1: .*cut is not a readable image.*line 2: .*gone\.png does not exist"
    ):
        read([task("a", images={"head": "cut"}), task("b", images=views, depth={"head": "gone.png"})])


def test_a_picture_outside_the_folder_is_named_before_it_is_released(tmp_path, views):
    (folder := tmp_path / "set").mkdir()
    (folder / "link.png").symlink_to(tmp_path / "torso.png")
    path = write(folder / "tasks.jsonl", [task(images={"head": "../head.png", "torso": "link.png"})])
    warning = run("release", path, "--version", "1", "--out", tmp_path / "released").stderr
    assert f"outside its folder: {tmp_path / 'head.png'}, {tmp_path / 'torso.png'}" in warning


def test_a_workbook_with_merged_cells_a_pasted_picture_and_a_stray_cell(tmp_path, caplog):
    rows = [["Scenario", "Question", "Options", None, "Answer"], ["A spill.", "First?", "x", "y", "A"]]
    book = workbook(path := tmp_path / "quiz.xlsx", [*rows, [None, "Next?", "v", "w", "B"]], ["A2:A3", "C1:D1"])
    book.active.add_image(Pasted(io.BytesIO(picture())), "F3")
    book.active["Z1048576"] = "oops"
    book.save(path)
    found = [(item.subject, item.get_right_texts(), len(item.images)) for item in read_items(path)]
    assert found == [("A spill.\n\nFirst?", ["x"], 0), ("A spill.\n\nNext?", ["w"], 1)]
    assert "Z1048576" in caplog.text


def test_a_workbook_with_a_section_title_a_shared_picture_and_a_power(tmp_path, caplog):
    power = CellRichText(
        TextBlock(InlineFont(strike=True), "not "), "10", TextBlock(InlineFont(vertAlign="superscript"), "3")
    )
    rows = [["Picture", "Question", "A", "B", "Answer", "Explanation"], ["Part 1: Fire"]]
    rows += [[None, "First?", power, "103", "A"], [None, "Next?", "v", "w", "B"]]
    book = workbook(path := tmp_path / "quiz.xlsx", rows, ["A2:F2", "A3:A4"])
    for cell in ("A3", "F4"):
        book.active.add_image(Pasted(io.BytesIO(picture())), cell)
    book.save(path)
    first, second = items = read_items(path)
    assert (first.get_right_texts(), len(first.images), first.images) == (["10^3"], 1, second.images)
    assert "'Part 1: Fire'" in caplog.text and unsent_columns(items) == ["pasted picture 2 Explanation"]


def test_bad_rows_are_skipped_only_when_asked_and_then_listed(tmp_path, endpoint):
    path = tmp_path / "quiz.csv"
    path.write_text("question,a,b,answer\nOne?,x,y,A\nTwo, then?,x,y,A\nThree?,x,y,Z\nFour?,x,y,B\n")
    assert "--skip-bad-rows" in run("check", path, status=2).stderr
    flags = ["--model", "openai/m", "--base-url", endpoint.url, "--out", tmp_path / "out"]
    listed = run("eval", path, "--skip-bad-rows", *flags).stderr
    assert "row 3: 5 cells" in listed and "row 4: answer" in listed
    assert list(fumehood.load(tmp_path / "out").scores().item_id) == ["item-1", "item-4"]
    assert "in no figure: row 3, row 4" in (tmp_path / "out" / "report.html").read_text()


def test_a_raters_name_is_the_same_in_any_case(tmp_path):
    (tmp_path / "ratings.csv").write_text("item,rater,rating\n1,Ann,3\n2,ANN,4\n1,Bo,3")
    assert read_ratings(tmp_path / "ratings.csv") == {"Ann": {"1": 3, "2": 4}, "Bo": {"1": 3}}


@pytest.mark.parametrize(
    ("option", "stays"),
    [
        *((text, True) for text in ("All the above", "None of the options listed above", "All above", "以上都不是")),
        *((text, True) for text in ("Alle oben genannten", "Todas las anteriores", "Все перечисленное")),
        *((text, False) for text in ("Above 40 °C", "Wash all glassware", "All above 100 °C", "100度以上")),
    ],
)
def test_an_option_about_the_others_keeps_its_place(option, stays):
    item = Mcq(id="q", question=ASKED, options=[*OPTIONS, option], answer="A")
    assert ("D" not in item.movable_letters) is stays


def test_rotations_from_the_field(tmp_path, endpoint):
    path = shared("cases/field/order/items.jsonl")
    fumehood.evaluate(path, served(endpoint), tmp_path, grid={"order": ["rotations"]})
    last = {prompt.partition("\nD. ")[2].partition("\n")[0] for prompt in endpoint.prompts}
    assert (len(endpoint.prompts), last) == (12, {item["stays_last"] for item in lines(path)})
