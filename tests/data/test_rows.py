"""Every row and label that the user gave is kept, or the file is refused."""

import gzip
import json

import openpyxl
import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.core import files
from tests.data.support import ROWS, delimited, labelled


@pytest.mark.parametrize(
    ("labels", "unclear"),
    [
        (["-", "good", "bad"] * 4, "-"),
        (["3.1", "3.10", "3.2"] * 4, "3.10"),
        (["NA", "EU", "APAC"] * 4, "NA"),
        (["1,5", "1", "2", "5"] * 4, "1,5"),
    ],
)
def test_a_label_with_two_readings_is_refused_until_mapping_says_which(labels, unclear):
    frame = labelled(*labels)
    with pytest.raises(gl.GrandmaError, match=f"'{unclear}'.*`mapping`"):
        gl.load_corpus(frame)
    names = {label: f"class {i}" for i, label in enumerate(dict.fromkeys(map(str, labels)))}
    kept = gl.load_corpus(frame, mapping=names)
    assert list(kept.frame["label"]) == [names[str(label)] for label in labels]
    del names[unclear]
    assert len(gl.load_corpus(frame, mapping=names)) == sum(str(x) != unclear for x in labels)


def test_minus_one_is_a_class_unless_it_fills_a_test_file(tmp_path):
    assert gl.load_corpus(labelled(*[-1, 0, 1] * 20)).classes == ["-1", "0", "1"]
    assert len(gl.load_corpus(labelled(*[-1, *[0, 1] * 10] * 4))) == 84
    assert gl.load_corpus(labelled(*[-1, 1] * 2)).classes == ["-1", "1"]
    assert len(gl.load_corpus(labelled(*range(-2, 3), *range(-2, 3))).classes) == 5
    labelled(*[0, 1] * 5).to_csv(tmp_path / "train.csv", index=False)
    labelled(*[-1] * 10).to_csv(tmp_path / "test.csv", index=False)
    hidden = gl.load_corpus(tmp_path)
    assert hidden.classes == ["0", "1"] and sum(hidden.left_out.values()) == 10


@pytest.mark.parametrize("rivals", [("gold", "predicted_label"), ("Emotion", "Sentiment")])
def test_two_columns_that_could_be_the_label_are_refused_unless_one_is_called_so(rivals):
    frame = labelled(*"ab" * 6).rename(columns={"label": rivals[0]})
    frame[rivals[1]] = list("bba") * 4
    with pytest.raises(gl.GrandmaError, match="could be '{}' or '{}'".format(*rivals)):
        gl.load_corpus(frame)
    assert gl.load_corpus(frame.rename(columns={rivals[0]: "Label"})).columns["label"] == "Label"


SAVED = {
    "cp1250": "To może być najlepszy film, jaki widziałem. Aktorzy grają świetnie, a muzyka też",
    "gbk": "这部电影非常好看，演员的表演也很精彩。你会用筷子吗？我们明天一起去吃饭吧",
    "mac-roman": "I don’t think the café was “bad” – it’s only that the crème brûlée wasn’t warm",
    "cp1252": "I don’t think that the café was “bad” – it’s only that the crème brûlée wasn’t warm",
}


@pytest.mark.parametrize("encoding", SAVED)
def test_a_legacy_encoding_is_read_rightly(tmp_path, encoding):
    rows = [(f"{SAVED[encoding]} {i}", "ab"[i % 2]) for i in range(12)]
    (tmp_path / "a.csv").write_bytes(delimited(rows).encode(encoding))
    assert list(gl.load_corpus(tmp_path / "a.csv").frame["text"]) == [text for text, _ in rows]


def test_a_byte_that_does_not_fit_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr("grandma_lib.core.decoding._BLOCK", 200)
    rows = [("It’s “good” — yes", "good"), ("café … no", "bad")] * 9
    (tmp_path / "a.csv").write_bytes(
        delimited(rows).encode() + delimited(rows, ()).encode("cp1252")
    )
    with pytest.raises(gl.GrandmaError, match="not valid utf-8, near"):
        gl.load_corpus(tmp_path / "a.csv")


def test_a_backslash_and_n_stay_unless_the_file_writes_its_line_breaks_so():
    typed = [r"Answer yes\no here", r"We use \nabla f", "A third one", "A fourth one"]
    yelp = [
        r"Good.\n\nWe ate\nand left",
        r"Bad.\nVery bad.\nNever",
        r"Fine!\nYes.\nGo",
        "A fourth one",
    ]
    assert gl.load_texts(pd.DataFrame({"text": typed})) == typed
    assert gl.load_texts(pd.DataFrame({"text": yelp})) == [x.replace(r"\n", "\n") for x in yelp]


@pytest.mark.parametrize(
    "names", [["train", "train_2", "train_3", "test"], [f"part{i}" for i in range(101)]]
)
def test_every_file_of_a_folder_is_read(tmp_path, names):
    for name in names:
        (tmp_path / f"{name}.csv").write_text(delimited(), "utf-8")
    assert len(gl.load_corpus(tmp_path)) == len(names) * len(ROWS)


def test_a_folder_with_a_built_in_name_is_refused_with_both_spellings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rt_sentences").mkdir()
    (tmp_path / "rt_sentences/a.csv").write_text(delimited(), "utf-8")
    with pytest.raises(gl.GrandmaError, match="'./rt_sentences'.*'builtin:rt_sentences'"):
        gl.load_corpus("rt_sentences")
    assert len(gl.load_corpus("./rt_sentences")) == len(ROWS)
    assert len(gl.load_corpus("builtin:rt_sentences", rows=50)) == 50


def test_a_set_of_intents_is_read():
    frame = labelled(*[f"intent {i // 4}" for i in range(600)]).rename(columns={"label": "intent"})
    assert len(gl.load_corpus(frame).classes) == 150


def test_a_stray_cell_in_a_workbooks_last_corner_is_named(tmp_path):
    book = openpyxl.Workbook()
    for row in [("text", "label"), *[(f"This is text {i}", "ab"[i % 2]) for i in range(40)]]:
        book.active.append(row)
    book.active["XFD1048576"] = "x"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(gl.GrandmaError, match="XFD1048576"):
        gl.load_corpus(tmp_path / "a.xlsx")


def test_the_limits_hold_for_packed_files_together_and_for_a_json_array(tmp_path, monkeypatch):
    content = delimited(ROWS * 50).encode()
    monkeypatch.setattr(files, "MAX_BYTES", 2 * len(content))
    (tmp_path / "parts").mkdir()
    for name in "abc":
        (tmp_path / f"parts/{name}.csv.gz").write_bytes(gzip.compress(content))
    with pytest.raises(gl.GrandmaError, match="the limit"):
        gl.load_corpus(tmp_path / "parts")
    monkeypatch.setattr(files, "MAX_WHOLE", 200)
    (tmp_path / "a.json").write_text(
        json.dumps([{"text": a, "label": b} for a, b in ROWS], indent=1)
    )
    with pytest.raises(gl.GrandmaError, match="in one piece.*JSON Lines"):
        gl.load_corpus(tmp_path / "a.json")
