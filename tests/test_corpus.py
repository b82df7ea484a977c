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

TEXTS = [
    'It\'s "fine", I think; café',
    "None",
    "N/A",
    "null",
    "The <b>best</b> for $5 or $6",
    "=1+1 is it",
]
ROWS = list(zip(TEXTS, ["good", "bad"] * 3, strict=True))
CLEAN = pd.DataFrame(ROWS, columns=["text", "label"])


def delimited(rows=ROWS, header=("text", "label"), above=(), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([*above, *[header] * bool(header), *rows])
    return file.getvalue()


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
    "sep.csv": "sep=|\r\n" + delimited(delimiter="|"),
    "headless.csv": delimited(header=()),
    "other names.csv": delimited(
        [(i, b, a) for i, (a, b) in enumerate(ROWS)], ("", "SENTIMENT ", "Review")
    ),
    "unknown names.csv": delimited(header=("Avis", "Note")),
    "spelling.csv": delimited([(a, b.upper() + " " * i) for i, (a, b) in enumerate(ROWS)]),
    "gaps.csv": delimited([ROWS[0], [], ["", ""], ["text", "label"], *ROWS[1:], []]),
    "unquoted.tsv": "text\tlabel\n" + "".join(f"{a}\t{b}\n" for a, b in ROWS),
    "padded.csv": delimited([(a.replace(" ", "\xa0") + "\0", b) for a, b in ROWS]),
    "joined.csv": delimited(ROWS[:2]) + "\ufeff" + delimited(ROWS[2:], ("Text", "Label")),
    "two-cell title.csv": "Reviews, exported 2024\r\n" + delimited(),
    "survey.csv": delimited(header=("What did you think of the film?", "Verdict")),
    "backslashes.csv": delimited(doublequote=False, escapechar="\\", quoting=csv.QUOTE_ALL),
    "pandas.json": CLEAN.to_json(),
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
    assert corpus.notes[:2] == ["Left out 1 rows with no text.", "Left out 1 rows with no label."]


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


def labelled(*labels):
    return pd.DataFrame(
        {"text": [f"this is text {i}" for i in range(len(labels))], "label": labels}
    )


def test_numbers_as_spreadsheets_spell_them():
    corpus = gl.load_corpus(labelled("5", "5,0", "5.00E+00", "1.5", "1,50", "#DIV/0!"))
    assert list(corpus.frame["label"]) == ["5", "5", "5", "1.5", "1.5"]


def test_minus_one():
    assert gl.load_corpus(labelled(*[-1, 0, 1] * 2)).classes == ["0", "1"]
    assert gl.load_corpus(labelled(*[-1, 1] * 2)).classes == ["-1", "1"]
    assert len(gl.load_corpus(labelled(*[-1, 0, 1] * 2), mapping="-1=a,0=b,1=c").classes) == 3


@pytest.mark.parametrize("points", [range(5), range(1, 6), [f"{n}.0 stars" for n in range(1, 6)]])
def test_five_points_become_two_classes(points):
    corpus = gl.load_corpus(labelled(*points), mapping="polarity")
    assert list(corpus.frame["label"]) == ["negative"] * 2 + ["positive"] * 2
    assert "Left out 1 rows" in corpus.notes[0]


def test_rows_is_a_stratified_seeded_sample():
    frame = labelled(*["a"] * 900, *["b"] * 300)
    first, again, other = (gl.load_corpus(frame, rows=100, seed=seed) for seed in (0, 0, 1))
    assert len(first) == 100
    assert abs((first.frame["label"] == "b").sum() - 25) <= 2
    assert first.data_hash == again.data_hash != other.data_hash
    assert "100 of the 1,200" in first.notes[-1]


def test_notes_warn():
    texts = ["das ist wirklich kein guter Film gewesen", "cafÃ© olé", "cafÃ© olé", "sehr gut"]
    notes = " ".join(gl.load_corpus(pd.DataFrame({"text": texts, "label": [0, 0, 1, 1]})).notes)
    assert all(word in notes for word in ("repeat", "tiny", "wrongly decoded", "not to be English"))
    assert gl.load_corpus().notes == []


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (delimited([(a, "good") for a in TEXTS]), {}, r"'good' \(6 rows\)"),
        (delimited([*ROWS, ("so so", "mixed")]), {}, r"'mixed' \(1 row\) is too small"),
        (
            delimited([(a, b, b) for a, b in ROWS], ("text", "x", "y")),
            {},
            r"'x' or 'y'.*\['text', 'x', 'y'\]",
        ),
        (delimited(), {"text": "body"}, "no such column"),
        (delimited(), {"text": "label", "label": "label"}, "different columns"),
        (delimited(), {"mapping": "polarity"}, "0-4 or 1-5"),
        (delimited(), {"rows": 0}, "rows is 0"),
        (delimited() + "one, two,good\n", {}, "line 8: 3 cells"),
        (delimited() + '"never closed,good\nmore,bad\n', {}, "line 8: a quote"),
        (delimited([(f"text {i}", i // 2) for i in range(300)]), {}, "150 different labels"),
        (delimited([*ROWS, ("x" * 1_000_001, "bad")]), {}, "the limit is 1,000,000"),
        ('"A 12" record",pos\n"It is bad",neg\n', {}, "line 1: a quote"),
        ("label,text,\npos,Well, it is\nneg,It is bad,\nneg,Bad film,\n", {}, "line 2: 3 cells"),
        (delimited([(a, b, b) for a, b in ROWS], ("text", "mood", "category")), {}, "'mood' or"),
        ("", {}, "empty"),
        ("text,label\n", {}, "No row"),
        ("<!DOCTYPE html><p>404", {}, "reviews.csv.*web page"),
        (gzip.compress(delimited().encode())[:-20], {}, "reviews.csv.*cut short"),
        (b"PK\x03\x04half", {}, "not a whole"),
        (bytes(range(256)), {}, "not text"),
        ('{"text": "a", "label": 1}\n{"text":', {}, "line 2"),
        ("__label__a __label__b both\n", {}, "one a line"),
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
    with pytest.raises(gl.GrandmaError, match=r"for each class \({}.txt, {}.txt\)".format(*files)):
        gl.load_corpus(tmp_path)
    assert len(gl.load_texts(tmp_path)) == 2


@pytest.mark.parametrize(("names", "warned"), [(["films", "books"], 1), (["train", "test"], 0)])
def test_text_files_that_are_tables_are_pooled(tmp_path, names, warned):
    for name in names:
        (tmp_path / f"{name}.txt").write_text(f"Such dull {name}\t0\nSuch wise {name}\t1\n")
    corpus = gl.load_corpus(tmp_path)
    assert (len(corpus), corpus.classes) == (4, ["0", "1"])
    assert sum("never read as a label" in note for note in corpus.notes) == warned


def test_bombs_are_refused(load, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 100_000)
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
    assert gl.load_texts(tmp_path / "bare.csv") == ["Well, one.", "Well, two."]
    assert gl.load_texts(tmp_path / "labelled.txt") == TEXTS
    assert gl.load_texts(tmp_path / "lines.txt") == ["One, two.", "Three, four."]
    assert gl.load_texts(tmp_path / "prose.txt") == ["One,\ntwo.", "Three."]
    assert gl.load_texts(tmp_path / "only.csv") == ["One, two.", "Three four."]
