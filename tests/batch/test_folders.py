"""An output folder loses nothing, holds nothing stale or secret, and no process outlives it."""

import errno
import hashlib
import os
import subprocess
import sys
from contextlib import suppress

import nbformat
import psutil
import pytest

from grandma_lib.batch import folder as folders
from grandma_lib.batch import record
from grandma_lib.batch.each import _folder_for
from grandma_lib.batch.notebooks import digest_of, packaged, parameters_of, read_notebook
from grandma_lib.batch.parameters import meant, read_parameters
from grandma_lib.cli import main
from grandma_lib.core.settings import SCHEDULER_VARIABLE
from tests.batch.support import run, tables, write_reviews
from tests.support import until


def contents(out):
    files = [path for path in out.rglob("*") if path.is_file() and path.name != ".lock"]
    hidden = {"_failed", ".unfinished"}
    return {path: path.read_bytes() for path in files if not hidden & set(path.parts)}


ONCE = ["-p", "corpus"]
EACH = ["--each", "corpus"]


@pytest.mark.slow
@pytest.mark.parametrize(("first", "second"), [(EACH, ONCE), (ONCE, EACH)])
def test_nothing_moves_until_the_new_run_has_succeeded(tmp_path, first, second):
    out = tmp_path / "out"
    assert run("a.ipynb", *first, "x") == 0
    (out / "_failed").mkdir()
    (out / "_failed/keep.txt").write_text("mine")
    before = contents(out)
    (tmp_path / "break a").touch()
    assert run("a.ipynb", *second, "y") == 1 and contents(out) == before
    (tmp_path / "break a").unlink()
    assert run("a.ipynb", *second, "y") == 0
    assert [path.read_text() for path in out.glob("_earlier/**/a.csv")] == ["x 1"]
    assert (out / "_failed/keep.txt").read_text() == "mine"


@pytest.mark.slow
def test_an_edited_table_is_set_aside_and_a_full_disk_leaves_the_folder_whole(
    tmp_path, monkeypatch
):
    out = tmp_path / "out"
    assert run("a.ipynb") == 0
    (out / "tables/a.csv").write_text("my own column")
    before = contents(out)

    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(folders, "write_pages", full)
        assert main(["repeat", "out"]) == 1 and contents(out) == before
    assert main(["repeat", "out"]) == 0
    assert tables(out) == {"a.csv": "None 1"}
    assert tables(out / "_earlier/1") == {"a.csv": "my own column"}


def planned(name, **values):
    notebook = read_notebook(packaged()[name])
    return record.Entry.planned(name, digest_of(notebook), parameters_of(notebook), values)


def test_a_run_is_redone_if_it_calls_the_users_code_or_the_arithmetic_has_changed(
    tmp_path, monkeypatch
):
    earlier = planned("07_audit")
    assert planned("07_audit").is_done_by(earlier, tmp_path)
    own = planned("07_audit", model="my_module:predict")
    assert not own.is_done_by(own, tmp_path)
    monkeypatch.setattr(record, "ARITHMETIC", 99)
    assert not planned("07_audit").is_done_by(earlier, tmp_path)


def test_a_notebooks_metadata_says_how_it_relates_to_the_others():
    trained = planned("04_ablation", corpus="x.csv", margin=0.02)
    assert trained.difference(planned("06_study"), same_notebook=False) is None
    assert trained.difference(planned("01_data"), same_notebook=False)
    assert planned("02_trees", parser="base").difference(planned("02_trees"), True) is None
    assert planned("04_ablation", parser="base").difference(planned("04_ablation"), True)


def test_a_folders_sums_are_those_of_sha256sum(tmp_path):
    (tmp_path / "books").mkdir()
    (tmp_path / "books/train.csv").write_bytes(b"one")
    sums = planned("01_data", corpus="books").sums
    assert sums == {os.path.join("books", "train.csv"): hashlib.sha256(b"one").hexdigest()}


@pytest.mark.slow
def test_a_schedulers_password_is_written_nowhere(tmp_path, monkeypatch):
    monkeypatch.setenv(SCHEDULER_VARIABLE, "")
    notebook = nbformat.read("a.ipynb", 4)
    notebook.cells[0].source += "\nscheduler = None"
    nbformat.write(notebook, "a.ipynb")
    assert run("a.ipynb", "-p", "scheduler", "tcp://al:s3cret@127.0.0.1:1") == 0
    written = b"".join(contents(tmp_path / "out").values())
    assert b"tcp://127.0.0.1:1" in written and b"s3cret" not in written


def test_parameters_are_read_as_they_were_typed(tmp_path):
    (tmp_path / "s.yaml").write_text("mapping: {yes: good, no: 010}\nseed: 010\nfinetune: no\n")
    found = {"mapping": {"yes": "good", "no": "010"}, "seed": 10, "finetune": False}
    assert read_parameters("s.yaml") == found
    assert meant("sizes", "{{1}}") == "{{1}}"
    assert _folder_for("corpus", "समीक्षा.csv", [], []) == "समीक्षा"


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM")
def test_sigterm_during_a_sweep_leaves_no_process(tmp_path, empty_cache):
    write_reviews(tmp_path / "x.csv", loud=True)
    command = [sys.executable, "-m", "grandma_lib.cli", "run", "04_ablation", "--profile", "smoke"]
    command += "-p corpus x.csv -p models bigru -p splits 300 -p workers 2".split()
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)

    def workers():
        with suppress(psutil.Error):
            family = process.children(recursive=True)
            return [one for one in family if "LokyProcess" in " ".join(one.cmdline())]
        return []

    try:
        until(lambda: len(workers()) == 2)
        family = process.children(recursive=True)
    finally:
        process.terminate()
    assert process.wait() == 143

    def is_gone(one):
        with suppress(psutil.NoSuchProcess):
            return one.status() == psutil.STATUS_ZOMBIE
        return True

    until(lambda: all(map(is_gone, family)))


@pytest.mark.slow
@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_under_parse_gives_one_message():
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "grandma_lib.cli", "parse"]
        done = subprocess.run(command, input="Go!", stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "No space" in done.stderr and "Traceback" not in done.stderr
