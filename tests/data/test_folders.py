"""Folders, archives, lists of files and patterns."""

import tarfile

import pytest

import grandma_lib as gl
from grandma_lib.data import sources
from tests.data.support import CLEAN, ROWS, TEXTS, delimited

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


@pytest.mark.parametrize(
    "names", [["train", "train_2", "train_3", "test"], [f"part{i}" for i in range(101)]]
)
def test_every_file_of_a_folder_is_read(tmp_path, names):
    for name in names:
        (tmp_path / f"{name}.csv").write_text(delimited(), "utf-8")
    assert len(gl.load_corpus(tmp_path)) == len(names) * len(ROWS)


def test_a_table_called_desktop_is_data_and_the_systems_own_file_is_not(tmp_path):
    for name in ("desktop.csv", "mobile.csv", "desktop.ini"):
        (tmp_path / name).write_text(delimited(), "utf-8")
    for source in (tmp_path, f"{tmp_path}/*.csv"):
        assert len(gl.load_corpus(source)) == 2 * len(ROWS)


def test_each_file_beside_the_parts_is_read_once_and_refused_if_it_may_be_a_copy(
    tmp_path, monkeypatch
):
    for name in ("train", "test"):
        (tmp_path / f"{name}.csv").write_text(delimited(), "utf-8")
    for name in ("authors", "films"):
        (tmp_path / f"{name}.csv").write_text("name,score\nAnn,1\nBob,2\n")
    names = []
    read_file = sources.read_file

    def recording(file, request):
        names.append(file.name)
        return read_file(file, request)

    monkeypatch.setattr(sources, "read_file", recording)
    assert len(gl.load_corpus(tmp_path)) == 2 * len(ROWS)
    assert sorted(names) == ["authors.csv", "films.csv", "test.csv", "train.csv"]
    (tmp_path / "all.csv").write_text(delimited(), "utf-8")
    with pytest.raises(gl.GrandmaError, match="'all.csv' has the columns of"):
        gl.load_corpus(tmp_path)
