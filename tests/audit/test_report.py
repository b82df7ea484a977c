"""What an audit's report says, and when `--max-flips` fails."""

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
from grandma_lib.stats.verdicts import Verdict
from grandma_lib.stats.words import MANY_COMPARISONS
from tests.support import corpus_of

TEXTS = [f"Well, table {i // 2} was {'great!' if i % 2 else 'great.'}" for i in range(200)]
CORPUS = gl.Corpus("mine", pd.DataFrame({"text": TEXTS, "label": ["negative", "positive"] * 100}))


def bang(texts):
    return ["POSITIVE" if "!" in text else "NEGATIVE" for text in texts]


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
    status, said = audit("a.csv", "--labels", "0=negative,1=positive", "--max-flips", "0.49")
    assert status == 1 and "flips 50.00%" in said
    page = (tmp_path / "out/audit.html").read_text("utf-8")
    assert "data:image/png" in page and "&lt;b&gt;Wéll" in page and "<b>Wéll" not in page
    assert pd.read_csv("out/audit_changes.csv")["difference"][0] == -0.5
    assert pd.read_csv("out/audit_flips.csv")["text"][0].startswith("'=")
    assert (tmp_path / "out/audit_flips.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    status, said = audit("a.txt", "--max-flips", "50%", "--out", "plain")
    assert status == 0 and "No labels were read" in said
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
    status, said = audit("a.csv", "--max-flips", "0.1")
    assert status == 1 and "flips 25.00%" in said and "Accuracy leaves out 180 rows" in said


def test_a_guard_that_measured_nothing_fails(audit, tmp_path):
    (tmp_path / "bare.txt").write_text("go home\nstay here\n")
    status, said = audit("bare.txt", "--max-flips", "1")
    assert status == 1 and "nothing to check" in said and "0.0%" not in said.splitlines()[0]

    (tmp_path / "a.txt").write_text("Go home!\nStay here.\n")
    (tmp_path / "stars.py").write_text("def rate(x): return [2 + 2.5 * ('!' in t) for t in x]")
    options = ("a.txt", "--answers", "score", "--max-flips", "0.6")
    status, said = audit(*options, model="stars:rate")
    assert status == 1 and "`threshold`" in said
    assert audit(*options, "--threshold", "3", model="stars:rate")[0] == 0

    pd.DataFrame({"body": "", "label": ["good one", "bad one"] * 9}).to_csv("a.csv", index=False)
    status, said = audit("a.csv", "--max-flips", "1")
    assert status == 1 and "'body' is empty" in said


def test_an_unrelated_column_is_named_and_can_be_turned_off(audit):
    pd.DataFrame({"text": TEXTS, "channel": ["web", "app"] * 100}).to_csv("a.csv", index=False)
    status, said = audit("a.csv")
    assert status == 1 and "'channel'" in said and "--no-labels" in said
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


def test_the_page_shows_each_flipped_text_once_and_no_empty_list(tmp_path):
    page = gl.audit(bang, TEXTS[:20] * 2).save(tmp_path).read_text("utf-8")
    examples = re.findall("<li>(.*?)<br>", page.partition("<ol>")[2])
    originals = [re.sub("<ins>.*?</ins>|</?del>", "", example) for example in examples]
    flipped = gl.audit(bang, TEXTS[:20]).flips["text"]
    assert sorted(originals) == sorted(set(flipped)) and len(flipped) > len(originals)
    page = gl.audit(lambda texts: ["a"] * len(texts), TEXTS).save(tmp_path).read_text("utf-8")
    assert "0 of 0" not in page and "<ol>" not in page


def test_the_headline_the_figure_and_the_table_give_one_result(tmp_path):
    report = gl.audit(bang, CORPUS)
    title = " ".join(report.figure().get_suptitle().split())
    assert "100 of 200" in title and repr(report).startswith(title)
    assert report._repr_html_() in report.save(tmp_path).read_text("utf-8")
    row = report.row("stripped")
    assert (row.flips, row.changed, row.score, row.model_score) == (100, 200, "accuracy", 1)
    assert report.table[["low", "high"]].abs().max(axis=None) <= 1


def test_a_headline_of_no_flips_names_the_change_that_has_some():
    report = gl.audit(lambda texts: [" ," in text for text in texts], TEXTS)
    assert re.search("0 of 200.*space before marks.*200 of 200", repr(report).splitlines()[0])


def test_a_missing_verdict_is_explained_once():
    report = gl.audit(lambda texts: ["positive"] * len(texts), CORPUS)
    assert (report.table["verdict"] == Verdict.LEARNED_LITTLE).sum() > 3
    assert report._repr_html_().count(Verdict.LEARNED_LITTLE.reason) == 1


@pytest.mark.parametrize("vector", ["[0, 0]", "[0.3, 0.7]", "[len(text), 2 * len(text)]"])
def test_the_guard_fails_on_vectors_that_tell_no_texts_apart(vector, audit, tmp_path):
    (tmp_path / "flat.py").write_text(f"def embed(texts): return [{vector} for text in texts]")
    (tmp_path / "a.txt").write_text("\n".join(TEXTS[:20]))
    status, printed = audit("a.txt", "--answers", "vector", "--max-flips", "1", model="flat:embed")
    assert status == 1 and "nothing to check" in printed and "0.0%" not in printed
    assert pd.read_csv("out/audit_changes.csv")["flip_rate"].isna().all()


@pytest.mark.slow
def test_the_notebook_counts_flips_when_the_labels_are_not_the_models(run_notebook, tmp_path):
    CORPUS.frame.assign(label=["web", "app"] * 100).to_csv(tmp_path / "a.csv", index=False)
    variables, _ = run_notebook(
        "07_audit", until="report = ", model=bang, corpus=str(tmp_path / "a.csv"), rows="all"
    )
    assert (variables["report"].row("stripped").flips, variables["report"].accuracy) == (100, None)


def test_the_summary_names_the_change_that_leads_the_figure():
    texts = [f"Well, line {i}{'?' if i < 5 else ''}" for i in range(95)]

    def model(texts):
        return ["?" in text or bool(re.search(r",.* [1-6]0", text)) for text in texts]

    report = gl.audit(model, texts)
    names = [label.get_text() for label in report.figure().axes[0].get_yticklabels()]
    assert names[0] == "question marks removed\n5 of 5" and "5 of 5 texts" in repr(report)
    assert len(names) <= 9 and "_" not in "".join(names)
    assert report.figure().axes[0].get_xlim()[1] < 1  # five texts do not set the scale

    bare = gl.audit(lambda x: [text.endswith(".") for text in x], ["go home", "stay here"])
    assert bare.table["flip_rate"].isna()[0] and "closing stop added" in repr(bare)


def test_a_sure_but_tiny_loss_is_too_little_to_matter_and_an_open_one_has_its_reason():
    def cost(size, every):
        texts = [f"{'bad' if i % 2 else 'good'} {i}{'!.'[i % every > 0]}" for i in range(size)]
        corpus = corpus_of(texts, ["up", "down"] * (size // 2))

        def model(texts):
            numbers = [int(re.search(r"\d+", text)[0]) for text in texts]
            pairs = zip(numbers, texts, strict=True)
            return [
                "down" if i % 2 or (i % every == 0 and "!" not in x) else "up" for i, x in pairs
            ]

        return repr(gl.audit(model, corpus))

    assert "hurts, but too little to matter" in cost(6000, 300)
    assert f"inconclusive. {MANY_COMPARISONS}" in cost(100, 14)


def test_the_change_for_each_class_and_a_users_own_changes():
    report = gl.audit(bang, CORPUS, changes={"shout": lambda text: text.replace(".", "!")})
    by_class = report.by_class.set_index(["change", "label"])["difference"]
    assert by_class["stripped"].to_dict() == pytest.approx({"negative": 0, "positive": -1})
    assert by_class["shout"].to_dict() == pytest.approx({"negative": -1, "positive": 0})
    assert "the class 'positive'" in repr(report)
    for changes, message in [({"stripped": str.lower}, "another name"), ({"x": len}, "one text")]:
        with pytest.raises(gl.GrandmaError, match=message):
            gl.audit(bang, TEXTS, changes=changes)
