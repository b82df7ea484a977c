"""A folder of prose as a corpus of paragraphs."""

import shutil

import pytest

import grandma_lib as gl
from grandma_lib.data.loading import load_prose
from grandma_lib.text.prose import paragraphs_in

BOOK = """The Project Gutenberg EBook of Tea, by Nobody

*** START OF THIS PROJECT GUTENBERG EBOOK TEA,
AND MORE TEA ***

Produced by Some Volunteers and
their friends

“I am _not_ going,” said
Mr. Grey;  “it is _much too
late_.”

   *   *   *

He stayed.

End of the Project Gutenberg EBook of Tea

*** END OF THIS PROJECT GUTENBERG EBOOK TEA ***

The licence, in full.
"""
PARAGRAPHS = ["“I am not going,” said Mr. Grey; “it is much too late.”", "He stayed."]


@pytest.fixture
def write(tmp_path):
    def write(*names, content=BOOK):
        for name in names:
            path = tmp_path / "novels" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, "utf-8-sig", newline="\r\n")
        return tmp_path / "novels"

    return write


@pytest.mark.parametrize("names", [["Grey.txt", "wood.txt"], ["grey/a/tea.txt", "wood.txt"]])
def test_paragraphs_are_labelled_by_their_subfolder_or_file(write, tmp_path, names):
    folder = write(*names, "README.txt")
    archive = shutil.make_archive(tmp_path / "novels", "zip", tmp_path, "novels")
    for source in (folder, archive, [folder / name for name in names]):
        corpus = gl.load_corpus(source, unit="paragraph")
        assert list(corpus.frame["text"]) == PARAGRAPHS * 2
        assert list(corpus.frame["label"]) == ["grey", "grey", "wood", "wood"]
        assert list(corpus.source_rows["source_row"]) == [0, 1, 0, 1]
        assert corpus.source_rows["source_file"][3].endswith("wood.txt")
        assert gl.load_texts(source, unit="paragraph") == PARAGRAPHS * 2


@pytest.mark.parametrize(
    ("document", "paragraphs"),
    [
        ("Good, I think.\nbad, I fear.\n", ["Good, I think.", "bad, I fear."]),
        ("no marks here\nnor here\nor here", ["no marks here", "nor here", "or here"]),
        ("It went on\nand on,\nand ended.", ["It went on and on, and ended."]),
        ("  It went\non.\n  Then it\nhad to\nend.", ["It went on.", "Then it had to end."]),
        ("_Any_body, gentle_men!_", ["Anybody, gentlemen!"]),
        ("Mr. ____ set my_own_name to x_1.", ["Mr. ____ set my_own_name to x_1."]),
    ],
)
def test_lines_and_underscores(document, paragraphs):
    assert paragraphs_in(document) == paragraphs


def test_long_prose_is_opened_unasked_even_from_one_file(write):
    folder = write("grey.txt", content="It was late,\nand dark.\n\n" * 200)
    write("corrections.mrg", content="(S (NN Dogs) (VB bark))")
    for source in (folder, folder / "grey.txt"):
        corpus = load_prose(source)
        assert (len(corpus), corpus.classes) == (200, ["grey"])


@pytest.mark.parametrize(
    "content", ["Short.\n\nNote.", "It was late\t1\n" * 400, "(S (NN Dogs) (VB bark))\n" * 400]
)
def test_other_files_are_not_opened_as_prose(write, content):
    assert load_prose(write("a.txt", "b.txt", content=content)) is None


def test_what_cannot_be_cut_is_refused(write):
    folder = write("a.csv")
    for source in (folder, folder / "a.csv", "rt_sentences"):
        with pytest.raises(gl.GrandmaError, match="unit.*paragraph"):
            gl.load_corpus(source, unit="paragraph")
    with pytest.raises(gl.GrandmaError, match="Did you mean 'paragraph'"):
        gl.load_texts(folder, unit="paragraphs")
