import csv
import gzip
import io
import json
import tarfile
import zipfile

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.core import files
from tests.data.support import ROWS, TEXTS, delimited, labelled

CLEAN = pd.DataFrame(ROWS, columns=["text", "label"])


def excel(sheets):
    file = io.BytesIO()
    with pd.ExcelWriter(file, engine="openpyxl") as book:
        for name, rows in sheets.items():
            pd.DataFrame(rows).to_excel(book, sheet_name=name, header=False, index=False)
            for cell in (
                cell for row in book.sheets[name].rows for cell in row if cell.data_type == "f"
            ):
                cell.data_type = "s"
    return file.getvalue()


@pytest.fixture
def load(tmp_path):
    def load(content, name="reviews.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return gl.load_corpus(tmp_path / name, **options)

    return load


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
    assert [top.tokens() for top in gl.parse(corpus.frame["text"][1]).children] == [
        ["good", "."],
        ["Bad"],
    ]


@pytest.mark.parametrize("odd", ["Fresh", "(Spoilers (mild)) here", "Acme™ É"])
def test_an_odd_text_is_no_header_tree_or_mac_file(load, odd):
    texts = [odd, "I don’t like “it” – no", odd + " too", "It’s good, I’d say"]
    content = delimited(zip(texts, "abab", strict=True), header=())
    assert list(load(content.encode("cp1252")).frame["text"]) == texts


def test_quotes_in_a_tsv_swallow_no_rows(load):
    texts = ['"Opens here', "plain one", 'closes here"', "plain two"]
    content = "".join(f"{text}\t{i % 2}\n" for i, text in enumerate(texts))
    assert list(load(content, "a.tsv").frame["text"]) == texts


def test_numbers_as_spreadsheets_spell_them():
    corpus = gl.load_corpus(labelled("5", "5,0", "5.00E+00", "1.5", "1,5", "#DIV/0!"))
    assert list(corpus.frame["label"]) == ["5", "5", "5", "1.5", "1.5"]


@pytest.mark.parametrize("null", [r"\N", "NULL", "#N/A", "<NA>"])
def test_a_null_is_no_class(null):
    assert gl.load_corpus(labelled("a", "b", "a", "b", null, null)).classes == ["a", "b"]


@pytest.mark.parametrize(
    ("single", "several"),
    [
        (["2", "3", "4"], ["2,3,4", "3,4"]),
        (["1", "2"], ["1 2", "2 1"]),
        (["joy", "fear"], ["joy|fear", "fear; joy"]),
        ([[2], [3]], [[2, 3], [3, 2]]),
        (["1", "5"], [[1, 5], [2, 5]]),
        (["joy", "fear"], ["joy|fear", "joy|love"]),
        (["billing", "returns"], ["billing#delivery", "login#returns"]),
        (["a", '{"choices": ["b"]}'], ['{"choices": ["a", "b"]}', {"choices": ["c", "d"]}]),
        (["['a']", "['b, c']"], ["['c', 'd']", "['a' 'b']"]),
    ],
)
def test_rows_with_several_labels_are_left_out_and_counted(single, several):
    corpus = gl.load_corpus(labelled(*single * 3, *several))
    assert (len(corpus), len(corpus.classes)) == (3 * len(single), len(single))
    assert corpus.left_out == {"several labels": 2}


def test_decimal_commas_and_phrases_are_single_labels():
    halves = ["1", "1,5", "2", "2,5", "4,5", "5"]
    assert gl.load_corpus(labelled(*halves * 2)).classes == [x.replace(",", ".") for x in halves]
    assert len(gl.load_corpus(labelled(*["Yes, very", "No, sorry"] * 2)).classes) == 2
    assert len(gl.load_corpus(labelled(*["a", "b", "a,b"] * 2), mapping={"a": 0, "a,b": 1})) == 4


def test_a_class_of_one_row_loads_and_a_sweep_gives_the_number_needed():
    corpus = gl.load_corpus(labelled(*"ab" * 10, "c"))
    assert any("'c' is tiny (1 row)" in note for note in corpus.notes)
    with pytest.raises(gl.GrandmaError, match="'c' is too small.*needs at least 2"):
        gl.sweep(corpus, "majority", "kept")


def test_the_encoding_is_named_and_can_be_given(load):
    rows = [("I don’t like “café” – no", "bad"), ("Plain and good", "good")] * 2
    assert load(delimited(rows)).notes[0] == "Read as utf-8."
    assert load(delimited(rows).encode("cp1252")).notes[0].startswith("Read as windows-1252.")
    for encoding in ("mac-roman", "utf-16-le"):
        corpus = load(delimited(rows).encode(encoding), encoding=encoding)
        assert (corpus.frame["text"][0], corpus.notes[0]) == (rows[0][0], f"Read as {encoding}.")
    misread = load(delimited(rows).encode("mac-roman"), encoding="latin-1")
    assert "Signs of wrong decoding" in " ".join(misread.notes)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late_or_across_a_block(load, monkeypatch, encoding):
    content = delimited([("plain", "a"), ("plain", "b")] * 20 + [("café’s", "a")]).encode(encoding)
    for block in (content.index(b"caf") + 4, 64):
        monkeypatch.setattr("grandma_lib.core.decoding._BLOCK", block)
        assert load(content).frame["text"].iloc[-1] == "café’s"


@pytest.mark.parametrize("points", [range(5), range(1, 6), [f"{n}.0 stars" for n in range(1, 6)]])
def test_five_points_become_two_classes(points):
    corpus = gl.load_corpus(labelled(*points), mapping="polarity")
    assert list(corpus.frame["label"]) == ["negative"] * 2 + ["positive"] * 2
    assert corpus.left_out == {"a label outside the mapping": 1}


def test_rows_is_a_stratified_seeded_sample():
    frame = labelled(*["a"] * 900, *["b"] * 300)
    first, again, other = (gl.load_corpus(frame, rows=100, seed=seed) for seed in (0, 0, 1))
    assert len(first) == 100
    assert abs((first.frame["label"] == "b").sum() - 25) <= 2
    assert first.data_hash == again.data_hash != other.data_hash
    assert "100 of the 1,200" in " ".join(first.notes)
    assert first.data_hash == gl.load_corpus(frame).sample(100).data_hash


def test_notes_warn():
    texts = ["das ist wirklich kein guter Film gewesen, " * 8, "cafÃ© olé", "cafÃ© olé", "sehr gut"]
    notes = " ".join(gl.load_corpus(pd.DataFrame({"text": texts, "label": [0, 0, 1, 1]})).notes)
    assert all(word in notes for word in ("repeat", "tiny", "wrongly decoded", "not to be English"))
    [note] = gl.load_corpus().notes
    assert note.startswith("Repaired 54 texts")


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


def test_a_missing_corpus_lists_the_names():
    with pytest.raises(gl.GrandmaError, match="'imbd'.*imdb"):
        gl.load_corpus("imbd")


def test_sst_trees(load):
    trees = "(1 (2 It) (1 (2 -LRB-) (1 8\xa01\\/2)))\n(4 (4 Good) (2 .))\n" * 2
    assert load(trees, "dev.txt").frame.to_numpy().tolist()[:2] == [
        ["It ( 8 1/2", "1"],
        ["Good .", "4"],
    ]


FOLDER = {
    f"set/{part}/{b}/{i}.txt": a
    for i, (a, b) in enumerate(ROWS)
    for part in ["train" if i else "test"]
}
FOLDER |= {
    "set/README": "about",
    "set/train/urls.txt": "x",
    "set/train/unsup/0.txt": "x",
    "set/train/bad/._0.txt": "\0",
}


def test_a_folder_of_classes_and_its_archives(tmp_path):
    for name, text in FOLDER.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
    with tarfile.open(tmp_path / "set.tar.gz", "w:gz") as archive:
        archive.add(tmp_path / "set", "../set")
        link = tarfile.TarInfo("../set/train/bad/link.txt")
        link.type, link.linkname = tarfile.SYMTYPE, "../urls.txt"
        archive.addfile(link)
    before = set(tmp_path.parent.rglob("*"))
    for source in ("set", "set.tar.gz"):
        assert sorted(gl.load_corpus(tmp_path / source).frame.itertuples(index=False)) == sorted(
            ROWS
        )
    assert set(tmp_path.parent.rglob("*")) == before
    assert set(TEXTS) <= set(gl.load_texts(tmp_path / "set"))
    assert len(gl.load_corpus(tmp_path / "set", rows="all")) == len(ROWS)


def test_a_list_of_files_and_a_pattern_are_read_as_their_folder_is(tmp_path):
    paths = [tmp_path / "spring [1].csv", tmp_path / "summer.csv"]
    for path, rows in zip(paths, (ROWS[:3], ROWS[3:]), strict=True):
        path.write_text(delimited(rows), "utf-8")
    for source in (tmp_path, paths, tuple(map(str, paths)), f"{tmp_path}/*.csv"):
        assert gl.load_corpus(source).frame.to_dict("list") == CLEAN.to_dict("list")
        assert gl.load_texts(source) == TEXTS
    (tmp_path / "README.md").write_text("About, it")
    assert len(gl.load_corpus(f"{tmp_path}/*")) == 6
    assert len(gl.load_corpus([paths[0], tmp_path / ".." / tmp_path.name / paths[0].name])) == 3
    with pytest.raises(gl.GrandmaError, match="No corpus at"):
        gl.load_corpus(f"{tmp_path}/*.tsv")


def test_only_a_name_brings_its_credit(load):
    assert "Pang and Lee" in gl.load_corpus(rows=50)._repr_html_()
    assert "Zhang" not in load(delimited(), "yelp.csv")._repr_html_()


def test_nested_folders_are_ambiguous(tmp_path):
    for name in ("pos/2019", "pos/2020", "neg/2019", "neg/2020"):
        (tmp_path / name).mkdir(parents=True)
        (tmp_path / name / "a.txt").write_text("A text")
    with pytest.raises(gl.GrandmaError, match="'neg/2019' could be either"):
        gl.load_corpus(tmp_path)


@pytest.mark.parametrize(
    "files",
    [
        {"bad": "It is long, loud.\nIt is dull.\n", "good": "It is warm, funny.\nIt is wise.\n"},
        {"bad": "It is long.\nIt is dull.\n", "good": "It is warm.\nIt is wise.\n"},
        {"neg": "Long, loud.\nDull.\n", "pos": "Warm, funny.\nWise.\n"},
        {"neg": "It is long, loud\nIt is dull, 1\n", "pos": "It is warm, fun\nIt is wise, 2\n"},
    ],
)
def test_a_file_for_each_class_is_refused_with_that_cause(tmp_path, files):
    for name, text in files.items():
        (tmp_path / f"{name}.txt").write_text(text)
    with pytest.raises(gl.GrandmaError, match="No label column.*unit='paragraph'"):
        gl.load_corpus(tmp_path)
    assert len(gl.load_texts(tmp_path)) == 2


@pytest.mark.parametrize("names", [["films", "books"], ["train", "test"]])
def test_text_files_that_are_tables_are_pooled(tmp_path, names):
    for name in names:
        (tmp_path / f"{name}.txt").write_text(f"Such dull {name}\t0\nSuch wise {name}\t1\n")
    corpus = gl.load_corpus(tmp_path)
    assert (len(corpus), corpus.classes) == (4, ["0", "1"])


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
