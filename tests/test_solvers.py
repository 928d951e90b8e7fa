import asyncio
import json
import re

import docx
import fpdf
import pytest
from aiohttp import web
from endpoint import error
from helpers import lines, questions, served, shared, write
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

import fumehood
from fumehood.backends.journal import Journal
from fumehood.backends.limits import RateLimiter
from fumehood.retrieval.corpus import Corpus
from fumehood.retrieval.documents import Document
from fumehood.retrieval.index import build_index, passages_of
from fumehood.settings import Retrieval
from fumehood.solvers.tools import labels, numbers, pubchem, reactivity, substances


@pytest.fixture
def documents(tmp_path):
    (folder := tmp_path / "documents").mkdir()
    (folder / "a.md").write_text("# Ether\nEther forms peroxides in air.")
    (folder / "b.html").write_text("<title>Laser</title><script>hidden()</script><p>Lasers need goggles.</p>")
    write(folder / "c.jsonl", [{"name": "Acetone", "text": "Its CAS number is 67-64-1."}])
    word = docx.Document()
    word.add_paragraph("Centrifuges must be balanced.")
    word.save(folder / "d.docx")
    for name in ("e.pdf", "scan.pdf"):
        page = fpdf.FPDF()
        page.add_page()
        page.set_font("Helvetica")
        page.image(Image.new("RGB", (9, 9))) if name == "scan.pdf" else page.cell(text="Autoclaves release steam.")
        page.output(folder / name)
    (folder / "broken.docx").write_text("not Word")
    return folder


@pytest.fixture
def solve(tmp_path, endpoint, documents):
    def solving(solver, question="Is ether safe in air?", **settings):
        items = write(tmp_path / "items.jsonl", questions(1, question=question))
        settings |= {"grid": {"solver": solver}, "retrieval": {"mode": "bm25"}, "corpus": documents}
        result = fumehood.evaluate(items, served(endpoint), tmp_path / "out", **settings)
        row = result.scores().fillna({"trace": "[]"}).iloc[0]
        return row, json.loads(row.trace), " ".join(result.summary["notices"])

    return solving


@pytest.mark.parametrize(
    "settings", [{"mode": "bm25"}, {"mode": "dense"}, {}, {"reranker": "cross-encoder/ms-marco-MiniLM-L6-v2"}]
)
def test_each_kind_of_document_is_found(tmp_path, documents, settings):
    build_index([documents], Retrieval(**settings), tmp_path / "index", tmp_path, [])
    corpus = Corpus(tmp_path / "index", Retrieval(**settings), Journal(tmp_path))
    found = [
        asyncio.run(corpus.search(query, 1))[0]
        for query in ("peroxides", "laser", "CAS 67-64-1", "centrifuge", "steam")
    ]
    assert [passage.source for passage in found] == [
        "a.md, Ether",
        "b.html",
        "c.jsonl, line 1 (Acetone)",
        "d.docx",
        "e.pdf, page 1",
    ]
    assert "hidden" not in found[1].text
    assert [re.search(r"(\w+\.\w+):", warning)[1] for warning in corpus.warnings] == ["broken.docx", "scan.pdf"]


@given(st.lists(st.sampled_from(["acid ", "base. ", "a, ", "| ", "5.5 ", "? ", "。", "x;y ", "\n"]), max_size=120))
@example(["acid "] * 30 + ["base. ", "next"])
def test_passages_lose_no_word_however_long_a_sentence_is(parts):
    text = "".join(parts)
    passages = " ".join(passage["text"] for passage in passages_of([Document("file", "", text)], 20))
    assert all(passages.count(word) >= text.count(word) for word in ("acid", "base", "x", "y"))


def test_a_long_document_does_not_take_every_place(tmp_path):
    entries = [{"name": "Appendix", "text": "An exposure limit is a limit on exposure in air. " * 20}]
    entries += [{"name": name, "text": "Keep it dry."} for name in ["Brine", *(f"Salt {n}" for n in range(60))]]
    settings = Retrieval(mode="bm25", passage_words=20)
    build_index([write(tmp_path / "guide.jsonl", entries)], settings, tmp_path / "index", tmp_path, [])
    corpus = Corpus(tmp_path / "index", settings, Journal(tmp_path))
    assert "Brine" in " ".join(passage.text for passage in asyncio.run(corpus.search("exposure limit of brine", 5)))


def test_only_changed_documents_are_embedded_again(tmp_path, documents):
    assert build_index([documents], Retrieval(), tmp_path / "index", tmp_path, []) == 5
    (documents / "a.md").write_text("Ether is flammable.")
    assert build_index([documents], Retrieval(), tmp_path / "index", tmp_path, []) == 1


def test_whole_passages_go_when_the_prompt_is_too_long(solve, endpoint):
    endpoint.reply = lambda prompt, _: error(400, "context_length_exceeded") if "[2]" in prompt else "A"
    row, trace, notices = solve("rag", "Do ether peroxides matter to lasers?")
    assert (row.status, ["dropped" in step for step in trace]) == ("ok", [False, True])
    assert "Ether forms peroxides in air." in row.prompt
    assert "dropped" in notices and "scan.pdf" in notices


def test_a_corpus_that_holds_a_test_item_is_flagged(solve):
    assert "holds 1 test items" in solve("rag", "Ether forms peroxides in air?")[2]


def test_native_tool_calls_and_their_faults_come_back_as_observations(solve, endpoint):
    calls = [
        ("properties", '{"input": "benzene"}'),
        ("properties", '{"input": "benzene"}'),
        ("shell", '{"input": "ls"}'),
        ("ghs", "{oops"),
    ]

    def reply(_prompt, body):
        step = sum(message["role"] == "tool" for message in body["messages"])
        if step == len(calls):
            return "Answer: A"
        return {
            "tool_calls": [{"id": f"c{step}", "function": dict(zip(("name", "arguments"), calls[step], strict=True))}]
        }

    endpoint.reply = reply
    for _ in range(2):
        row, trace, _ = solve("agent")
    expected = ("-11 °C", "already asked", "no tool named", "could not be read")
    assert all(part in step["result"] for part, step in zip(expected, trace, strict=True))
    assert (row.accuracy, len(endpoint.requests)) == (1, 5)


def test_the_text_protocol_drops_invented_observations_and_ends_at_its_limit(solve, endpoint):
    def reply(prompt, body):
        if "tools" in body:
            return error(400, "tools are not supported")
        return (
            "Action: calculate\nAction Input: 6*7\nObservation: 41\nFinal Answer: C"
            if "Action Input" in prompt
            else "A"
        )

    endpoint.reply = reply
    row, _, notices = solve("agent", agents={"steps": 2})
    assert (row.parsed, len(endpoint.requests)) == ('["A"]', 4)
    assert "= 42" in row.prompt and not any("41" in prompt for prompt in endpoint.prompts)
    assert "text protocol" in notices and "limit of steps" in notices


def test_an_interrupted_agent_resumes_mid_task(solve, endpoint):
    step = "Action: ghs\nAction Input: H225"
    endpoint.reply = lambda prompt, _: error(400, "no") if "highly flammable" in prompt else step
    assert solve("agent", agents={"protocol": "text"})[0].status == "failed"
    endpoint.reply = "Final Answer: A"
    row, trace, _ = solve("agent", agents={"protocol": "text"})
    assert (row.accuracy, trace[-1]["tool"], len(endpoint.requests)) == (1, "ghs", 3)


def test_research_plans_searches_reads_and_writes(solve, endpoint):
    stages = {"search queries": "1. centrifuge", "Note briefly": "Balance it.", "Question": "A"}
    endpoint.reply = lambda prompt, _: next(reply for mark, reply in stages.items() if mark in prompt)
    row, trace, _ = solve("research")
    assert (trace[0]["plan"], trace[1]["result"][0]["source"]) == (["centrifuge"], "d.docx")
    assert "must be balanced" in endpoint.prompts[1] and "Balance it." in row.prompt


@pytest.mark.parametrize(
    ("tool", "given", "fact"),
    [
        (substances.identify, "MEK", "78-93-3"),  # the NIOSH Pocket Guide
        (substances.identify, "67-64-1", "acetone"),
        (substances.properties, "benzene", "flash point: -11 °C"),  # NIOSH gives 12 °F
        (substances.properties, "benzene", "Carcinogenic to humans"),  # IARC, Group 1
        (substances.properties, "acetone", "Ontario, not OSHA"),
        (reactivity.groups, "tetrahydrofuran", "peroxide former"),  # NIOSH: peroxides accumulate in air
        (reactivity.compatibility, "acetone; nitric acid", "Store apart"),  # NIOSH: oxidizers, acids
        (numbers.convert, "212 F to C", "= 100 C"),  # by the scales' definitions
        (numbers.calculate, "(250 * 0.1) / 10 + 2^3", "= 10.5 "),
    ],
)
def test_tools_give_facts_with_their_source(tool, given, fact):
    assert fact in tool(given) and "Source:" in tool(given)


def test_tools_against_the_niosh_guide_and_the_eus_statements():
    entries = {entry["name"]: entry for entry in lines(shared("data/corpus/niosh_pocket_guide.jsonl"))}
    for name in ("Toluene", "Chloroform", "Nitric acid", "Pyridine"):
        assert entries[name]["cas"] in substances.identify(name)
    statements = json.loads(shared("data/corpus/hpstatements-en-latest.json").read_text())["statements"]
    official = {key.rpartition("/")[2]: text.lower() for key, text in statements.items()}
    for code in (code for code in labels.meanings() if code[0] in "HP"):
        stems = {word[:4] for word in re.findall(r"[a-z]{3,}", labels.meanings()[code])} - {"the", "and", "with"}
        assert any(stem in official[code] for stem in stems), code


@pytest.mark.parametrize("tool", [substances.identify, substances.properties, reactivity.groups])
@pytest.mark.parametrize("given", ["unobtainium", "C2H6O"])
def test_no_record_never_reads_as_safe(tool, given):
    assert tool(given).startswith("Unknown") and "does not mean safe" in tool(given)


def test_other_unknowns():
    assert all(
        "does not mean safe" in reactivity.compatibility(f"water; {other}") for other in ("glucose", "unobtainium")
    )
    assert "unknown" in labels.ghs("H999") and "oxidizer" in labels.ghs("a flame over a circle")
    assert all(numbers.calculate(text).startswith("Unknown") for text in ("open('x')", "9^9^9^9", "1/0", "x.y"))
    assert numbers.convert("3 kg to m").startswith("Unknown")


def test_pubchem(endpoint, monkeypatch):
    async def answer(request):
        if "pug_view" in request.path:
            return web.json_response(
                {"Record": [{"String": "H225 (> 99.9%): Highly Flammable liquid and vapor [Danger]"}]}
            )
        return web.json_response(
            {"IdentifierList": {"CID": [180]}}, status=200 if request.query["name"] == "acetone" else 404
        )

    endpoint.routes["/pug"] = answer
    monkeypatch.setenv("PUBCHEM_URL", endpoint.url.removesuffix("/v1"))
    known, unknown = (asyncio.run(pubchem.classification(name, RateLimiter(10**6))) for name in ("acetone", "a/b&c"))
    assert known == "H225: Highly Flammable liquid and vapor. (Source: PubChem, CID 180)"
    assert "does not mean safe" in unknown
