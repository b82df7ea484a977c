"""`grandma audit`: its files, its guard `--max-flips`, and how it imports a user's model."""

import py_compile
import re
import sys
from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.cli import main
from tests.audit.support import CORPUS, TEXTS, bang

pytestmark = pytest.mark.usefixtures("no_figure")


@pytest.fixture
def audit(tmp_path, monkeypatch, capsys):
    """The command's status and all that it printed, in a folder that holds a model."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "mine.py").write_text("def bang(texts): return [int('!' in t) for t in texts]")

    def audit(*arguments, model="mine:bang"):
        return main(["audit", model, *arguments]), "".join(capsys.readouterr())

    return audit


def test_the_command_writes_a_report_and_guards_a_model(audit, tmp_path):
    CORPUS.frame.replace("Well", "=<b>Wéll", regex=True).to_csv("a.csv", index=False)
    (tmp_path / "a.txt").write_text("Go home!\nStay here.\n")
    status, printed = audit("a.csv", "--labels", "0=negative,1=positive", "--max-flips", "0.49")
    assert status == 1 and "flips 50.00%" in printed
    page = (tmp_path / "out/audit.html").read_text("utf-8")
    assert "&lt;b&gt;Wéll" in page and "<b>Wéll" not in page
    assert pd.read_csv("out/audit_changes.csv")["difference"][0] == -0.5
    assert pd.read_csv("out/audit_flips.csv")["text"][0].startswith("'=")
    assert (tmp_path / "out/audit_flips.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    status, printed = audit("a.txt", "--max-flips", "50%", "--out", "plain")
    assert status == 0 and "No labels were read" in printed
    assert "give a share" in audit("a.txt", "--max-flips", "5")[1]


def test_the_page_says_what_was_audited_and_marks_what_changed(audit, tmp_path):
    CORPUS.frame.to_csv("spring.csv", index=False)
    audit("spring.csv", "--labels", "0=negative,1=positive", "--rows", "50")
    page = (tmp_path / "out/audit.html").read_text("utf-8")
    for fact in ("mine:bang", "spring.csv", str(date.today()), "50 of the 200 rows", "What to do"):
        assert fact in page
    assert "great<del>!</del>" in page and "exclamation marks removed" in page


def test_a_users_file_is_kept_and_an_old_report_does_not_outlive_a_failure(audit, tmp_path):
    (tmp_path / "a.txt").write_text("Go home!\nStay here.\n")
    (tmp_path / "out").mkdir()
    (tmp_path / "out/audit.html").write_text("mine")
    assert audit("a.txt")[0] == audit("a.txt")[0] == 0
    assert [path.read_text() for path in tmp_path.glob("out/_earlier/*/*")] == ["mine"]
    assert audit("absent.txt")[0] == 1 and not (tmp_path / "out/audit.html").exists()


def test_flips_are_counted_on_rows_that_have_no_label(audit):
    texts = [f"Table {i} is {'loud!' if i >= 150 else 'calm.'}" for i in range(200)]
    labels = ["0", "1"] * 10 + [""] * 180
    pd.DataFrame({"text": texts, "label": labels}).to_csv("a.csv", index=False)
    status, printed = audit("a.csv", "--max-flips", "0.1")
    assert status == 1 and "flips 25.00%" in printed and "Accuracy leaves out 180 rows" in printed


def test_a_guard_that_measured_nothing_fails(audit, tmp_path):
    (tmp_path / "bare.txt").write_text("go home\nstay here\n")
    status, printed = audit("bare.txt", "--max-flips", "1")
    assert status == 1 and "nothing to check" in printed and "0.0%" not in printed.splitlines()[0]

    (tmp_path / "a.txt").write_text("Go home!\nStay here.\n")
    (tmp_path / "stars.py").write_text("def rate(x): return [2 + 2.5 * ('!' in t) for t in x]")
    options = ("a.txt", "--answers", "score", "--max-flips", "0.6")
    status, printed = audit(*options, model="stars:rate")
    assert status == 1 and "`threshold`" in printed
    assert audit(*options, "--threshold", "3", model="stars:rate")[0] == 0

    pd.DataFrame({"body": "", "label": ["good one", "bad one"] * 9}).to_csv("a.csv", index=False)
    status, printed = audit("a.csv", "--max-flips", "1")
    assert status == 1 and "'body' is empty" in printed


@pytest.mark.parametrize("vector", ["[0, 0]", "[0.3, 0.7]", "[len(text), 2 * len(text)]"])
def test_the_guard_fails_on_vectors_that_tell_no_texts_apart(vector, audit, tmp_path):
    (tmp_path / "flat.py").write_text(f"def embed(texts): return [{vector} for text in texts]")
    (tmp_path / "a.txt").write_text("\n".join(TEXTS[:20]))
    status, printed = audit("a.txt", "--answers", "vector", "--max-flips", "1", model="flat:embed")
    assert status == 1 and "nothing to check" in printed and "0.0%" not in printed
    assert pd.read_csv("out/audit_changes.csv")["flip_rate"].isna().all()


def test_an_unrelated_column_is_named_and_can_be_turned_off(audit):
    pd.DataFrame({"text": TEXTS, "channel": ["web", "app"] * 100}).to_csv("a.csv", index=False)
    status, printed = audit("a.csv")
    assert status == 1 and "'channel'" in printed and "--no-labels" in printed
    assert audit("a.csv", "--no-labels")[0] == 0


def test_a_models_file_is_read_as_it_is_now(audit, tmp_path):
    def flips(folder, mark):
        (tmp_path / folder).mkdir(exist_ok=True)
        code = f"def predict(texts): return [{mark!r} in text for text in texts]"
        (tmp_path / folder / "model.py").write_text(code)
        return gl.audit(f"{folder}/model.py:predict", TEXTS).table["flips"][0]

    assert [flips("v1", "!"), flips("v2", "#"), flips("v2", ",")] == [100, 0, 200]


def test_a_users_compiled_files_are_neither_trusted_nor_touched(audit, tmp_path):
    (tmp_path / "helpers").mkdir()
    (tmp_path / "own.py").write_text(
        "from helpers.marks import MARK\ndef predict(texts): return [MARK in t for t in texts]"
    )
    (tmp_path / "helpers/marks.py").write_text("MARK = '#'")
    never_checked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    compiled = [
        Path(py_compile.compile(file, invalidation_mode=never_checked))
        for file in ("own.py", "helpers/marks.py")
    ]
    before = [file.read_bytes() for file in compiled]
    for mark, flips in [("!", 100), (",", 200)]:
        (tmp_path / "helpers/marks.py").write_text(f"MARK = {mark!r}")
        assert gl.audit("own:predict", TEXTS).row("stripped").flips == flips
    assert [file.read_bytes() for file in compiled] == before


def test_the_answer_starts_with_the_columns_and_the_rows_left_out(audit, tmp_path):
    frame = pd.DataFrame({"review": TEXTS[:20], "label": [0, 1] * 10})
    frame.to_csv("a.csv", index=False)
    status, printed = audit("a.csv", "--rows", "all")
    first = printed.splitlines()[0]
    assert status == 0 and re.search("'review'.*'label'", first)
    shortened = replace(CORPUS, left_out={"no text": 7})
    assert " 7 rows" in repr(gl.audit(bang, shortened)).splitlines()[0]
    assert "10 of 20" in printed.splitlines()[1]
    page = (tmp_path / "out/audit.html").read_text("utf-8")
    assert page.index("review") < page.index("10 of 20")
    assert "--rows is 'some'" in audit("a.csv", "--rows", "some")[1]
