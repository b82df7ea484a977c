"""A prediction names its row in the user's own file."""

from dataclasses import replace

import pandas as pd
import pytest

import grandma_lib as gl

ROWS = [(f"This is review {i}", "ab"[i % 2]) for i in range(60)]


def texts_by_source(corpus, table):
    return list(table["text"].iloc[corpus.source_rows["source_row"]])


def test_rows_are_counted_as_pandas_counts_them(tmp_path):
    lines = [f"{text},{label}" for text, label in ROWS]
    odd = ["", ",", "no label,", ",a", "text,label", '"two\nlines",a']
    (tmp_path / "a.csv").write_text("\n".join(["text,label", ",", *lines[:9], *odd, *lines[9:]]))
    table = pd.read_csv(tmp_path / "a.csv")
    table.to_excel(tmp_path / "a.xlsx", index=False)
    table.set_axis(range(100, 100 + len(table))).drop(index=113).to_parquet(tmp_path / "a.parquet")
    (tmp_path / "bare.csv").write_text("\n".join([",", *lines]))
    files = {
        "a.csv": table,
        "a.xlsx": table,
        "a.parquet": pd.read_parquet(tmp_path / "a.parquet"),
        "bare.csv": pd.read_csv(tmp_path / "bare.csv", names=["text", "label"]),
    }
    for name, read in files.items():
        corpus = gl.load_corpus(tmp_path / name, rows=40).sample(20)
        assert texts_by_source(corpus, read) == list(corpus.frame["text"]), name


def test_a_folder_names_each_rows_file(tmp_path):
    for name, rows in {"train.csv": ROWS[:40], "test.csv": ROWS[40:]}.items():
        pd.DataFrame(rows, columns=["text", "label"]).to_csv(tmp_path / name, index=False)
    corpus = gl.load_corpus(tmp_path)
    for text, (row, file) in zip(corpus.frame["text"], corpus.source_rows.to_numpy(), strict=True):
        assert pd.read_csv(tmp_path / file)["text"][row] == text


def test_files_that_share_their_runs_keep_their_own_rows(tmp_path, monkeypatch):
    lines = [f"{text},{label}" for text, label in ROWS]
    for shift in (0, 1):
        (tmp_path / "a.csv").write_text("\n".join(["text,label", *[","] * shift, *lines]))
        runs = gl.sweep(tmp_path / "a.csv", "bag_of_words", "kept", 2, rows=30, workers=1)
        gl.save_runs(runs, tmp_path / f"{shift}_runs.csv")
    monkeypatch.setenv("GRANDMA_CACHE", str(tmp_path / "another machine"))
    plain, shifted = (gl.predictions(gl.load_runs(tmp_path / f"{s}_runs.csv")) for s in (0, 1))
    assert (plain["label"] == [ROWS[row][1] for row in plain["source_row"]]).all()
    assert (shifted["source_row"] == plain["source_row"] + 1).all()


@pytest.mark.parametrize("change", [lambda f: f[::-1].reset_index(drop=True), lambda f: f[:40]])
def test_a_changed_frame_gives_no_row_rather_than_a_wrong_one(change):
    corpus = gl.load_corpus(pd.DataFrame(ROWS, columns=["text", "label"]))
    runs = gl.sweep(replace(corpus, frame=change(corpus.frame)), "majority", "kept", 1)
    assert gl.predictions(runs)["source_row"].isna().all()
