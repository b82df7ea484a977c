"""One file, in each format and dialect; and the files that are refused."""

import csv
import gzip
import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.core import files
from grandma_lib.data.loading import load_audited
from grandma_lib.text.tokens import sentences, tokenize
from tests.data.support import CLEAN, ROWS, TEXTS, delimited, excel

SAVED_AS = {
    "clean.csv": delimited(),
    "bom.csv": delimited().encode("utf-8-sig"),
    "excel.csv": delimited(above=[["Spring, 2020", ""], ["", ""]], delimiter=";").encode("cp1252"),
    "mac.csv": delimited(lineterminator="\r").encode("mac_roman"),
    "unicode.txt": delimited(delimiter="\t").encode("utf-16"),
    "no mark.txt": delimited(delimiter="\t").encode("utf-16-le"),
    "sep.csv": "sep=|\r\n" + delimited(delimiter="|"),
    "headless.csv": delimited(header=()),
    "other names.csv": delimited(
        [(i, b, a) for i, (a, b) in enumerate(ROWS)], ("", "SENTIMENT ", "Review")
    ),
    "unknown names.csv": delimited(header=("Avis", "Note")),
    "spelling.csv": delimited([(a, b.upper() + " " * i) for i, (a, b) in enumerate(ROWS)]),
    "stop.csv": delimited([(ROWS[0][0], "Good."), *ROWS[1:]]),
    "totals.csv": delimited([*ROWS, ("Total", 6)]),
    "gaps.csv": delimited([ROWS[0], [], ["", ""], ["text", "label"], *ROWS[1:], []]),
    "unquoted.tsv": "text\tlabel\n" + "".join(f"{a}\t{b}\n" for a, b in ROWS),
    "padded.csv": delimited([(a.replace(" ", "\xa0") + "\0", b) for a, b in ROWS]),
    "joined.csv": delimited(ROWS[:2]) + "\ufeff" + delimited(ROWS[2:], ("Text", "Label")),
    "two-cell title.csv": "Reviews, exported 2024\r\n" + delimited(),
    "survey.csv": delimited(header=("What did you think of the film?", "Verdict")),
    "backslashes.csv": delimited(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "pandas.json": CLEAN.to_json(),
    "table.json": CLEAN.to_json(orient="table", index=False, indent=2),
    "indented.json": json.dumps({"version": 1, "data": CLEAN.to_dict("records")}, indent=2),
    "wrapped.json": json.dumps({"data": CLEAN.to_dict("records")}),
    "unnamed columns.csv": delimited([(a, b, "", "") for a, b in ROWS], ("v1", "v2", "", "")),
    "margin.xlsx": excel({"Data": [["text", "label"], [*ROWS[0], "check this"], *ROWS[1:]]}),
    "half an emoji.jsonl": "\n".join(
        json.dumps({"text": a + "\ud83d", "label": b}) for a, b in ROWS
    ),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "lines.jsonl": "\n".join(json.dumps({"text": a, "label": b}) for a, b in ROWS),
    "fast.txt": "Label\tText\r\n" + "".join(f"__label__{b}\t{a}\r\n" for a, b in ROWS),
    "table.parquet": CLEAN.to_parquet(),
    "book.xlsx": excel({"About": [["Notes"]], "Data": [["Title"], [], ["text", "label"], *ROWS]}),
}


@pytest.mark.parametrize("name", SAVED_AS)
def test_every_way_of_saving_gives_the_same_corpus(load, name):
    assert load(SAVED_AS[name], name).frame.to_dict("list") == CLEAN.to_dict("list")


def test_a_dataframe_and_its_missing_values():
    frame = pd.DataFrame({"text": [*TEXTS, None, "no label"], "label": [1, 0] * 3 + [1, None]})
    corpus = gl.load_corpus(frame)
    assert (list(corpus.frame["text"]), corpus.classes) == (TEXTS, ["0", "1"])
    assert corpus.left_out == {"no text": 1, "no label": 1}


def test_yelp_polarity_and_html_escapes(load):
    rows = [
        (1, r"Bad.\nVery bad"),
        (2, "good.<br /><br />Bad"),
        (1, "R &amp; B"),
        (2, "a&copy=1 it"),
    ]
    for header in ((), (0, 1)):
        corpus = load(delimited(rows, header))
        assert list(corpus.frame["text"]) == [
            "Bad.\nVery bad",
            "good.\n\nBad",
            "R & B",
            "a&copy=1 it",
        ]
        assert corpus.classes == ["1", "2"]
    assert sentences(tokenize(corpus.frame["text"][1])) == [["good", "."], ["Bad"]]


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


@pytest.mark.parametrize("odd", ["Fresh", "(Spoilers (mild)) here", "Acme™ É"])
def test_an_odd_text_is_no_header_tree_or_mac_file(load, odd):
    texts = [odd, "I don’t like “it” – no", odd + " too", "It’s good, I’d say"]
    content = delimited(zip(texts, "abab", strict=True), header=())
    assert list(load(content.encode("cp1252")).frame["text"]) == texts


def test_quotes_in_a_tsv_swallow_no_rows(load):
    texts = ['"Opens here', "plain one", 'closes here"', "plain two"]
    content = "".join(f"{text}\t{i % 2}\n" for i, text in enumerate(texts))
    assert list(load(content, "a.tsv").frame["text"]) == texts


def test_sst_trees(load):
    trees = "(1 (2 It) (1 (2 -LRB-) (1 8\xa01\\/2)))\n(4 (4 Good) (2 .))\n" * 2
    assert load(trees, "dev.txt").frame.to_numpy().tolist()[:2] == [
        ["It ( 8 1/2", "1"],
        ["Good .", "4"],
    ]


def test_unlabelled_texts(tmp_path):
    (tmp_path / "lines.txt").write_text("One, two.\nThree, four.\n")
    (tmp_path / "prose.txt").write_text("One,\ntwo.\n\nThree.\n")
    (tmp_path / "only.csv").write_text('text\n"One, two."\nThree four.\n')
    (tmp_path / "bare.csv").write_text("review\nWell, one.\nWell, two.\n")
    (tmp_path / "labelled.txt").write_text(delimited(delimiter="\t"), "utf-8")
    chat = [f"{word}, that is thing {i}." for i in range(9) for word in ("Oh", "Well")]
    (tmp_path / "chat.txt").write_text("\n".join(chat))
    assert gl.load_texts(tmp_path / "chat.txt") == chat
    assert gl.load_texts(tmp_path / "bare.csv") == ["Well, one.", "Well, two."]
    assert gl.load_texts(tmp_path / "labelled.txt", "text") == TEXTS
    assert gl.load_texts(tmp_path / "lines.txt") == ["One, two.", "Three, four."]
    assert gl.load_texts(tmp_path / "prose.txt") == ["One,\ntwo.", "Three."]
    assert gl.load_texts(tmp_path / "only.csv") == ["One, two.", "Three four."]


@pytest.mark.parametrize("place", ["C1100", "XFD3", "XFD20000"])
def test_a_note_in_a_workbooks_margin_is_ignored_wherever_it_lies(tmp_path, place):
    book = openpyxl.Workbook()
    for row in [("text", "label"), *[(f"This is text {i}", "ab"[i % 2]) for i in range(1100)]]:
        book.active.append(row)
    book.active[place] = "check this"
    book.save(tmp_path / "a.xlsx")
    corpus = gl.load_corpus(tmp_path / "a.xlsx")
    assert (len(corpus), corpus.classes, corpus.left_out) == (1100, ["a", "b"], {})


def test_texts_need_no_labels_in_a_workbook_that_has_an_empty_sheet(tmp_path):
    path = tmp_path / "a.xlsx"
    path.write_bytes(excel({"Sheet1": [["text"], *([text] for text in TEXTS)], "Sheet2": []}))
    assert gl.load_texts(path) == list(load_audited(path).frame["text"]) == TEXTS
    with pytest.raises(gl.GrandmaError, match="No label column"):
        gl.load_corpus(path)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (delimited([(a, "good") for a in TEXTS]), {}, "only class is 'good'"),
        (delimited(zip(TEXTS, "abcdef", strict=True)), {}, "a label of their own"),
        (delimited(), {"encoding": "klingon"}, "encoding is 'klingon'"),
        (delimited().encode("cp1252"), {"encoding": "utf-8"}, "not valid utf-8"),
        (delimited().encode("utf-16-le"), {"encoding": "utf-8"}, "name its `encoding`"),
        (delimited(), {"split": "given"}, "not named train, dev or test"),
        (
            delimited([(a, b, b) for a, b in ROWS], ("text", "x", "y")),
            {},
            "'x' or 'y'.*'good' and 'bad'.*label='x'",
        ),
        (delimited(), {"text": "body"}, "no such column"),
        (delimited(), {"text": "label", "label": "label"}, "different columns"),
        (delimited(), {"mapping": "polarity"}, "0-4 or 1-5"),
        (delimited(), {"rows": 0}, "rows is 0"),
        (delimited() + "one, two,good\n", {}, "line 8: 3 cells"),
        (delimited() + '"never closed,good\nmore,bad\n', {}, "line 8: a quote"),
        (delimited([(f"text {i}", i // 2) for i in range(2200)]), {}, "1,100 different labels"),
        ("1\n00:00:01,000 --> 00:00:02,500\nWell, go!\n", {}, "holds subtitles"),
        ("WEBVTT\n\n00:01.000 --> 00:02.500\nWell, go!\n", {}, "holds subtitles"),
        (delimited(header=("text", "$")), {"label": "%"}, "no such column"),
        (delimited([*ROWS, ("x" * 1_000_001, "bad")]), {}, "the limit is 1,000,000"),
        ('"A 12" record",pos\n"It is bad",neg\n', {}, "line 1: a quote"),
        (delimited([(a, b, b) for a, b in ROWS], ("text", "mood", "category")), {}, "'mood' or"),
        ("", {}, "empty"),
        ("text,label\n", {}, "No row"),
        ("<!DOCTYPE html><p>404", {}, "reviews.csv.*web page"),
        (gzip.compress(delimited().encode())[:-20], {}, "reviews.csv.*cut short"),
        (b"PK\x03\x04half", {}, "not a whole"),
        (bytes(range(256)), {}, "is not (text|valid)"),
        ('{"text": "a", "label": 1}\n{"text":', {}, "line 2"),
        ("__label__a __label__b both\n", {}, "1 row with several labels"),
        (
            excel({"A": [["text", "label"], *ROWS], "B": [["text", "label"], *ROWS]}),
            {},
            r"\['A', 'B'\]",
        ),
    ],
    ids=lambda value: value[:25] if isinstance(value, str) else "",
)
def test_refusals_name_the_cause(load, content, options, message):
    with pytest.raises(gl.GrandmaError, match=message):
        load(content, **options)


def test_bombs_are_refused(load, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
    monkeypatch.setattr(files, "MAX_WHOLE", 100_000)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("train.csv", "a" * 200_000)
    big = {"a.csv": b"a" * 200_000, "a.csv.gz": gzip.compress(b"a" * 200_000)}
    for name, content in (big | dict.fromkeys(["a.zip", "a.xlsx"], packed.getvalue())).items():
        with pytest.raises(gl.GrandmaError, match="the limit"):
            load(content, name)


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
