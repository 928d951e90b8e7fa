"""The rules of docs/architecture.md that the import linter cannot state."""

import re
from graphlib import TopologicalSorter

import grimp
import pytest
from helpers import ROOT

from fumehood.backends.registry import BACKENDS
from fumehood.kinds.registry import BUILT_IN

PACKAGE = ROOT / "src" / "fumehood"


def lines_matching(pattern, files):
    lines = [(path.name, line) for path in files for line in path.read_text(encoding="utf-8").splitlines()]
    assert lines
    return [(name, line) for name, line in lines if re.search(pattern, line)]


@pytest.mark.parametrize("folder", ["evaluation", "report", "blocks", "training"])
def test_shared_code_names_no_kind(folder):
    files = [path for path in (PACKAGE / folder).rglob("*") if path.suffix in (".py", ".html", ".js")]
    names = [r'(?<=")open(?=")|open question' if name == "open" else name for name in BUILT_IN]  # a common word too
    assert lines_matching(rf"(?i)\b({'|'.join(names)})s?\b", files) == []


def test_nothing_asks_which_backend_it_has():
    files = [*PACKAGE.rglob("*.py"), *(ROOT / "stages").glob("*.py")]
    assert lines_matching(rf"(?:==|!=| in|startswith)\W+({'|'.join(BACKENDS)})/?\"", files) == []


def test_no_modules_import_each_other():
    graph = grimp.build_graph("fumehood", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # raises CycleError, which names the cycle
    assert order.index("fumehood.kinds.base") < order.index("fumehood.api")
