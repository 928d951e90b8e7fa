"""Which files count as a plug-in's, so that an edit to one reruns the stages."""

import site
from importlib.metadata import distributions

import pytest
from helpers import plug_in

from fumehood.runtime.plugin_files import files_of

BESIDE = ["lone.txt", "rules.yaml", "words/push.md", "words/more/pull.md", "loose/helper.py", "other.py", "notes.md"]


@pytest.fixture
def watched(tmp_path, monkeypatch):
    def listing(source, beside=BESIDE):
        plug_in(tmp_path, kinds=["lone = lone"])
        for name in beside:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).touch()
        (tmp_path / "lone.py").write_text(source)
        (tmp_path / "plug_ins-1.dist-info" / "RECORD").write_text("lone.py,,\nlone.txt,,\nother.py,,\n../bin/lone,,\n")
        monkeypatch.syspath_prepend(tmp_path)
        (point,) = next(iter(distributions(path=[str(tmp_path)]))).entry_points
        return set(files_of(point)) - {"lone.py"}

    return listing


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("'A sentence. And another.'", set()),
        ("HERE / 'rules.yaml'", {"rules.yaml"}),
        ("HERE / 'words' / name", {"words/push.md", "words/more/pull.md"}),
        ("HERE / 'words/more/' / name", {"words/push.md", "words/more/pull.md"}),
        ("Path(__file__).with_suffix('.txt')", {"lone.txt"}),
        ("HERE / f'{name}.yaml'", {"rules.yaml"}),
        ("HERE.glob('r*.yaml')", {"rules.yaml"}),
        ("from loose import helper", {"loose/helper.py"}),
        ("importlib.import_module('other')", {"other.py"}),
        ("import other, json, words", {"other.py"}),
    ],
)
def test_what_a_lone_module_may_read(watched, source, expected):
    assert watched(source) == expected


def test_a_workspaces_outputs_are_not_a_plug_ins_data(watched):
    beside = ["dvc.yaml", "params.yaml", "data/words.txt", "data/answers/a", "models/sft/a", "env/pyvenv.cfg"]
    assert watched("['data', 'answers', 'models', 'env', 'data/words.txt', '.yaml']", beside) == {"data/words.txt"}


def test_a_linked_folder_is_followed_but_not_in_a_circle(watched, tmp_path):
    (tmp_path / "words").mkdir()
    (tmp_path / "words" / "shared").symlink_to(tmp_path / "loose")
    (tmp_path / "words" / "up").symlink_to(tmp_path)
    assert watched("'words'", ["loose/a.txt"]) == {"words/shared/a.txt"}


def test_among_libraries_a_plug_in_is_what_its_distribution_installed(watched, tmp_path, monkeypatch):
    monkeypatch.setattr(site, "getsitepackages", lambda: [str(tmp_path)])
    assert watched("from loose import helper; 'words'") == {"lone.txt", "other.py"}
