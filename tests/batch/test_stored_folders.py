"""Output folders that earlier releases wrote."""

import json

import pytest

from grandma_lib.batch.record import read_record
from grandma_lib.cli import main
from grandma_lib.core.cache import key_of, sha256_of
from tests.batch.support import run, tables
from tests.support import dead_links

pytestmark = pytest.mark.usefixtures("without_kernels")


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


def test_a_format_1_batch_grows_and_is_repeated_and_loses_nothing(tmp_path):
    out = tmp_path / "out"
    write_format_1_batch(out)
    assert run("a.ipynb", "--each", "corpus", "y") == 0
    assert [member.folder for member in read_record(out).batch.members] == ["x", "y"]
    assert main(["repeat", "out"]) == 0 and dead_links(out) == []
    assert tables(out / "x") == {"a.csv": "x 1"}
    assert tables(out / "x/_earlier/1") == {"a.csv": "the earlier result"}


def test_a_format_1_digest_of_a_folder_still_tells_whether_it_has_changed(tmp_path):
    write_format_1_batch(tmp_path / "out")
    (tmp_path / "x").mkdir()
    (tmp_path / "x/data.txt").write_text("one")
    path = tmp_path / "out/x/run.json"
    stored = json.loads(path.read_text())
    digest = key_of([("x", "data.txt", sha256_of(tmp_path / "x/data.txt"))])
    stored["notebooks"]["a"]["sums"] = {"x": digest}
    path.write_text(json.dumps(stored))
    assert main(["repeat", "out", "--out", "again"]) == 0
    (tmp_path / "x/data.txt").write_text("three")
    assert main(["repeat", "out", "--out", "again"]) == 1


def test_a_folder_with_no_record_and_the_users_own_files_are_kept(tmp_path):
    out = tmp_path / "out"
    assert run("a.ipynb", "-p", "corpus", "x") == 0
    (out / "run.json").unlink()
    (out / "index.html").write_text("mine")
    (out / "notes.txt").write_text("mine")
    assert run("a.ipynb", "-p", "corpus", "y") == 0
    kept = {path.name: path.read_text("utf-8") for path in out.glob("_earlier/*/**/*.*")}
    assert (kept["index.html"], kept["a.csv"]) == ("mine", "x 1") and "a.ipynb" in kept
    assert (out / "notes.txt").read_text() == "mine"
