import csv
import json
import tarfile

import openpyxl
import pytest
from helpers import ROOT, browser_rows, lines, metrics, questions, run, shared, task, task_reply, write

import fumehood
from fumehood.errors import InputError
from fumehood.settings import Layout

INSPECT = ["default", "epochs", "shuffled-dataset", "shuffled-solver", "no-ids", "errors", "reasoning", "limit"]
LM_EVAL = ["generate", "two-filters", "letters", "texts", "repeats"]
LOGS = [
    "inspect-json.json",
    *(f"inspect-{name}.eval" for name in INSPECT),
    *(f"lm-eval-{name}/samples.jsonl" for name in LM_EVAL),
]


@pytest.fixture(scope="module")
def logs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("logs")
    with tarfile.open(ROOT / "tests" / "other_tools" / "logs.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


def own_accuracy(logs, name):
    """Of lm-eval's two filters, the last is the one that does not insist on a form."""
    return list(json.loads((logs / "accuracy.json").read_text())[name].values())[-1]


def outcomes(result):
    rows = result.scores()
    return {row.item_id: json.loads(row.parsed) or row.status for row in rows.itertuples()}


@pytest.mark.parametrize("name", LOGS)
def test_a_real_log_gives_its_tools_own_accuracy(logs, tmp_path, name):
    result = fumehood.score(logs / "items.jsonl", logs / name, tmp_path)
    assert metrics(result)["accuracy"] == pytest.approx(own_accuracy(logs, name))
    assert any("itself scored" in notice for notice in result.summary["notices"])
    assert len(result.summary["models"]) == 1 and "replies" not in result.summary["models"]


@pytest.mark.parametrize("name", LOGS)
def test_our_own_ids_and_orders_change_nothing(logs, tmp_path, name):
    """Ids such as 0 and 1 are also the tools' own numbers, for other questions."""
    items = [
        item | {"id": str(number), "options": item["options"][::-1], "answer": "DCBA"["ABCD".index(item["answer"])]}
        for number, item in enumerate(reversed(lines(logs / "items.jsonl")))
    ]
    result = fumehood.score(write(tmp_path / "items.jsonl", items), logs / name, tmp_path / "out")
    assert metrics(result)["accuracy"] == pytest.approx(own_accuracy(logs, name))


def test_a_logs_errors_and_cut_off_replies_keep_their_status(logs, tmp_path):
    found = outcomes(fumehood.score(logs / "items.jsonl", logs / "inspect-errors.eval", tmp_path))
    assert (found["spill-2"], found["eyes-2"]) == ("failed", "truncated")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda item: {"question": "Something else?"}, "asks another question"),
        (lambda item: {"options": [*item["options"][:3], "Another"]}, "options are not those"),
        (lambda item: {"options": [*item["options"], "One more"]}, "options are not those"),
    ],
)
@pytest.mark.parametrize("name", ["inspect-json.json", "lm-eval-letters/samples.jsonl"])
def test_a_log_of_other_questions_is_refused(logs, tmp_path, name, change, message):
    first, *rest = lines(logs / "items.jsonl")
    with pytest.raises(InputError, match=f"(sample spill-1|line 1): .*{message}"):
        fumehood.score(write(tmp_path / "items.jsonl", [first | change(first), *rest]), logs / name, tmp_path / "out")


def test_a_log_without_an_items_context_says_so(logs, tmp_path):
    first, *rest = lines(logs / "items.jsonl")
    path = write(tmp_path / "items.jsonl", [first | {"context": "Mira has a cut."}, *rest])
    notices = fumehood.score(path, logs / LOGS[0], tmp_path / "out").summary["notices"]
    assert any("saw the context of spill-1." in notice for notice in notices)


def test_a_damaged_log(logs, tmp_path):
    (tmp_path / "cut.eval").write_bytes((logs / "inspect-default.eval").read_bytes()[:5000])
    with pytest.raises(InputError, match=r"cut\.eval: not a readable Inspect log"):
        fumehood.score(logs / "items.jsonl", tmp_path / "cut.eval", tmp_path / "out")


@pytest.mark.parametrize("with_flags", [False, True])
def test_logs_from_the_field(tmp_path, with_flags):
    folder = shared("cases/field/logs")
    for name, case in json.loads((folder / "expected.json").read_text()).items():
        layout = Layout(columns=dict(pair.split("=") for pair in case["flags"][1::2] if with_flags))
        result = fumehood.score(folder / "items.jsonl", folder / name, tmp_path / name, replies_layout=layout)
        assert outcomes(result) == case["parsed"], name


def chat(text, reason="stop"):
    return {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": reason}]}


def test_openais_batch_output(score):
    message = {"type": "message", "content": [{"type": "output_text", "text": "B"}]}
    thinking = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": "The answer is A"}]}
    bodies = [chat("A"), {"object": "response", "output": [thinking, message]}, chat("Let me see", "length")]
    rows = [{"custom_id": f"q{n}", "response": {"body": body}, "error": None} for n, body in enumerate(bodies)]
    rows.append({"custom_id": "q3", "response": None, "error": {"message": "Bad key sk-abcdefghijkl"}})
    result = score(questions(4), rows)
    assert outcomes(result) == {"q0": ["A"], "q1": ["B"], "q2": "truncated", "q3": "failed"}
    assert list(result.scores().error)[3] == "Bad key [key]"


@pytest.mark.parametrize(
    ("fields", "outcome"),
    [
        ({"reply": chat("B")}, ["B"]),
        ({"reply": json.dumps(chat("B"))}, ["B"]),
        ({"reply": {"role": "assistant", "content": "B"}}, ["B"]),
        ({"reply": {"answer": "B", "why": "It seals."}}, ["B"]),
        ({"reply": ["B"]}, ["B"]),
        ({"reply": None, "error": "timed out"}, "failed"),
        ({"reply": "Error code: 429", "Status": "error"}, "failed"),
        ({"reply": "", "Status": "timeout"}, "failed"),
        ({"reply": "B", "error": "None"}, ["B"]),
        ({"reply": "B", "error": True}, ["B"]),
        ({"reply": "Let me", "finish_reason": "length"}, "truncated"),
    ],
)
def test_a_rows_reply(score, fields, outcome):
    assert outcomes(score(questions(1), [{"id": "q0", **fields}])) == {"q0": outcome}


def test_a_reply_under_one_items_id_and_anothers_question_is_refused(score):
    with pytest.raises(InputError, match="id of the item q0, but the question of q1"):
        score(questions(2), [{"id": "q0", "question": "What suits job 1?", "reply": "B"}])


@pytest.mark.parametrize("item", [questions(1)[0], task("q0"), {"id": "q0", "question": "Why?", "hazard_level": 1}])
@pytest.mark.parametrize("reply", [{"candidates": [{"text": "Answer: A"}]}, ["Answer: A", "Answer: B"]])
def test_an_envelope_that_is_not_known_is_refused(score, item, reply):
    with pytest.raises(InputError, match=r"line 1: reply: holds .* --reply-column"):
        score([item], [{"id": "q0", "reply": reply}])


@pytest.mark.parametrize("text", ["id,Svar\nq0,A", "Nr.,reply\nq0,A", "id,output,response\nq0,A,B", "id,model\nq0,m"])
def test_errors_about_a_replies_file_name_its_own_flag(quiz, tmp_path, text):
    (tmp_path / "replies.csv").write_text(text)
    with pytest.raises(InputError, match="--reply-column"):
        fumehood.score(quiz, tmp_path / "replies.csv", tmp_path / "out")


def test_saved_replies_claim_no_strategy_and_no_cost(quiz, tmp_path):
    replies = write(tmp_path / "replies.jsonl", [{"id": f"q{n}", "reply": "A"} for n in range(8)])
    printed = run("score", quiz, replies, "--out", tmp_path / "out").stdout
    page = tmp_path / "out" / "report.html"
    for text in (printed, page.read_text(), json.dumps(browser_rows(page))):
        assert "not known" in text
        assert not any(claim in text for claim in ("cot=off", "$0.00", "temperature"))


def test_a_question_sheet_is_filled_in_and_scored(tmp_path, views):
    items = [*questions(3, explanation="A secret."), task(images=views, questions=[questions(1)[0] | {"id": "inner"}])]
    items[0] |= {"id": "=1+1", "context": "Mira has a cut."}
    items[1]["id"] = "007"
    path, filled = write(tmp_path / "items.jsonl", items), ["A", "Answer: A", "", task_reply(2, answers={"1": "A"})]
    for suffix in ("xlsx", "csv"):
        run("sheet", path, "--out", sheet := tmp_path / f"sheet.{suffix}")
        if suffix == "xlsx":
            book = openpyxl.load_workbook(sheet)
            assert book.active["A2"].data_type == "s"
            for number, reply in enumerate(filled, 2):
                book.active.cell(number, 4, reply)
            rows = list(book.active.values)[1:]
            book.save(sheet)
        else:
            header, *rows = csv.reader(sheet.read_text(encoding="utf-8-sig").splitlines(keepends=True))
            assert rows[0][0] == "'=1+1"
            with sheet.open("w", newline="") as file:
                csv.writer(file).writerows([header, *([*row[:3], got] for row, got in zip(rows, filled, strict=True))])
        assert rows[0][1].startswith("Mira has a cut.\n\nQuestion: What suits job 0?\nA. Reading glasses")
        assert "[picture 4]" in rows[3][1] and len(list((tmp_path / "sheet-pictures").iterdir())) == 4
        assert not any(hidden in str(rows) for hidden in ("A secret", "It may shatter", "right_wrist.png"))
        found = outcomes(fumehood.score(path, sheet, tmp_path / suffix))
        assert found.pop("t")["safety_level"] == 2
        assert found == {"=1+1": ["A"], "007": ["A"], "q2": "failed", "inner": ["A"]}


def test_a_filled_sheet_goes_by_its_prompts_after_the_items_have_moved(tmp_path):
    rows = [{"question": f"Job {n}?", "ideal": f"Right {n}", "distractors": ["x1", "y1", "z1"]} for n in range(12)]
    run("sheet", path := write(tmp_path / "items.jsonl", rows), "--seed", 5, "--out", sheet := tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(sheet)
    for _, prompt, _, reply in list(book.active.rows)[1:]:
        reply.value = prompt.value.partition(". Right")[0][-1]
    book.save(sheet)
    assert metrics(fumehood.score(write(path, rows[::-1]), sheet, tmp_path / "out"))["accuracy"] == 1


def test_writing_a_sheet_again_keeps_the_filled_one(quiz, tmp_path):
    (sheet := tmp_path / "sheet.csv").write_text("an afternoon's work")
    run("sheet", quiz, "--out", sheet)
    assert (tmp_path / "sheet.csv.1.bak").read_text() == "an afternoon's work"
    assert "holds the items" in run("sheet", quiz, "--out", quiz, status=2).stderr
