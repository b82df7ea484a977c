"""Output folders that earlier releases wrote."""

import json

import pytest

import grandma_lib as gl
from grandma_lib.batch.record import read_record
from grandma_lib.cli import main
from tests.batch.support import run, tables
from tests.support import dead_links


def write_format_1_batch(out):
    entry = {
        "notebook": "a.ipynb",
        "source": "34942722f4664dc69ca0b7a602193a23",
        "takes": ["corpus", "epochs"],
        "parameters": {"corpus": "x"},
        "sums": {},
        "versions": {"grandma": "0.1.0"},
        "working_folder": str(out.parent),
        "default_corpus": None,
        "columns": {},
        "finished": "2026-01-01T10:15:33+00:00",
        "seconds": 0.7,
        "files": ["tables/a.csv"],
    }
    members = [{"value": "x", "folder": "x", "failure": ""}]
    (out / "x/tables").mkdir(parents=True)
    (out / "x/tables/a.csv").write_text("the earlier result")
    (out / "x/run.json").write_text(json.dumps({"format": 1, "notebooks": {"a": entry}}))
    batch = {"format": 1, "each": "corpus", "parameters": {}, "members": members}
    (out / "batch.json").write_text(json.dumps(batch))


@pytest.mark.slow
def test_a_format_1_batch_grows_and_is_repeated_and_loses_nothing(tmp_path):
    out = tmp_path / "out"
    write_format_1_batch(out)
    assert run("a.ipynb", "--each", "corpus", "y") == 0
    assert [member.folder for member in read_record(out).batch.members] == ["x", "y"]
    assert main(["repeat", "out"]) == 0 and dead_links(out) == []
    assert tables(out / "x") == {"a.csv": "x 1"}
    assert tables(out / "x/_earlier/1") == {"a.csv": "the earlier result"}


def test_a_format_1_folder_of_plain_papermill_takes_no_other_settings(tmp_path, run_cell):
    (tmp_path / "mine/tables").mkdir(parents=True)
    (tmp_path / "mine/tables/01_corpus.csv").write_text("the earlier result")
    record = {"format": 1, "parameters": {"rows": 50}, "sums": {}, "versions": {}, "columns": {}}
    (tmp_path / "mine/settings.json").write_text(json.dumps(record))
    with pytest.raises(gl.GrandmaError, match="from when rows was 50"):
        gl.start({"rows": 60, "out": "mine"})
