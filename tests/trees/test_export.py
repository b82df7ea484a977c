"""Exporting trees as pictures, LaTeX and text."""

from xml.etree import ElementTree

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.show.fonts import latex_text
from grandma_lib.trees.arcs import Dependent, picture_of_arcs
from grandma_lib.trees.export import as_bytes
from grandma_lib.trees.pictures import picture_of_trees
from tests.support import compiled
from tests.trees.support import RISKY

NO_FONT_HAS = "\U0010fffc"
ODD = ["👍🏽", "⭐", "好", "«é»", "5%_&#{}", "]", "a\\b", "“x”—"]
TREE = gl.Tree("S", (gl.Tree("NP", tuple(gl.Tree("X", word=word) for word in ODD)),))
ARCS = picture_of_arcs([Dependent(word, "X", 0, "dep") for word in [*ODD, "&"]])


def test_forced_trees_readings_hits_and_lists_export(tmp_path):
    trees = gl.parse_all(["Let's eat, grandma!", "The dog saw the cat."])
    hits = gl.search(trees, "NP < DT")
    items = [gl.force("The dog barks.", "dog barks"), gl.readings("The dog barks.", 2), trees, hits]
    for ending, start in {"png": b"\x89PNG", "pdf": b"%PDF"}.items():
        gl.export(items, tmp_path / f"a.{ending}")
        assert (tmp_path / f"a.{ending}").read_bytes().startswith(start)
    for item in items:
        assert as_bytes(item, ".svg").startswith(b"<svg")
        gl.export(item, tmp_path / "a.mrg")
        assert len(gl.read_mrg(tmp_path / "a.mrg")) == 2
    last = hits.sort_values("match", ascending=False).reset_index(drop=True).head(1)
    assert last.locations()[0].tree.spans()[last.locations()[0].position].node.tokens() == [
        "the",
        "cat",
    ]
    assert as_bytes(last, ".svg").count(b'class="differs"') == 1
    gl.export(hits, tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv")["match"].tolist() == ["The dog", "the cat"]
    for bad, message in [("text", "cannot be exported"), ([], "empty"), (hits[["text"]], "lost")]:
        with pytest.raises(gl.GrandmaError, match=message):
            gl.export(bad, tmp_path / "b.svg")


@pytest.mark.parametrize("ending", [".png", ".pdf", ".tex"])
def test_a_character_that_a_format_cannot_draw_gets_a_notice(ending):
    with pytest.warns(gl.GrandmaWarning, match=NO_FONT_HAS) as caught:
        as_bytes(gl.Tree("S", (gl.Tree("X", word=NO_FONT_HAS),)), ending)
    assert not [one for one in caught if "missing from font" in str(one.message)]


def test_svg_keeps_every_character():
    texts = {node.text for node in ElementTree.fromstring(as_bytes(TREE, ".svg")).iter()}
    assert set(ODD) <= texts


def test_conllu_starts_again_at_each_root():
    tokens = [("I", 1), ("ran", 1), ("Go", 2), ("!", 2)]
    picture = picture_of_arcs([Dependent(word, "X", head, "r") for word, head in tokens])
    assert picture.file(".conllu").decode().replace("\t", " ").split("\n\n") == [
        "# sent_id = 1\n# text = I ran\n1 I _ X X _ 2 r _ _\n2 ran _ X X _ 0 root _ _",
        "# sent_id = 2\n# text = Go !\n1 Go _ X X _ 0 root _ _\n2 ! _ X X _ 1 r _ _",
        "",
    ]


@pytest.mark.filterwarnings("ignore:LaTeX will print")
def test_exported_latex_compiles_and_a_wide_tree_fits_the_line(tmp_path):
    pair = gl.diff(TREE, gl.Tree("S", TREE.children[0].children), ("50% & more", "b_1"))
    folded = picture_of_trees([TREE], folded={"NP 0 7"}, numbered=True)
    parts = [as_bytes(item, ".tex").decode() for item in (pair, folded, ARCS)]
    assert r"\textbf{50\% \& more}" in parts[0] and parts[0].count("draw=orange") == 1
    assert "--cycle" in parts[1]
    letters = " ".join(map(chr, [*range(33, 127), *range(0xA1, 0x250), *range(0x2010, 0x2030)]))
    words = "The remarkably patient grandmother of my youngest neighbour baked cakes".split()
    wide_tree = gl.Tree("S", tuple(gl.Tree("X", word=word) for word in words))
    wide_arcs = picture_of_arcs([Dependent(word, "X", 0, "dep") for word in words])
    parts += [as_bytes(item, ".tex").decode() for item in (wide_tree, wide_arcs)]
    log = compiled(tmp_path, *parts, rf"\raggedright {latex_text(letters)}")
    assert "Output written" in log and "Overfull" not in log


@pytest.mark.filterwarnings("error:Glyph")
def test_a_bold_title_gets_its_glyphs_too(tmp_path):
    tree = gl.Tree("S", (gl.Tree("X", word="⭐"),))
    gl.export(gl.diff(tree, tree, ("five ⭐", "none")), tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_exports_keep_text_as_text(tmp_path):
    for ending in ("svg", "png", "tex", "mrg"):
        gl.export(RISKY, tmp_path / f"tree.{ending}")
    texts = [node.text for node in ElementTree.parse(tmp_path / "tree.svg").iter()]
    assert set(RISKY.tokens()) <= set(texts)
    assert (tmp_path / "tree.png").read_bytes().startswith(b"\x89PNG")
    latex = (tmp_path / "tree.tex").read_text()
    assert all(x in latex for x in (r"\textless{}b", r"{\&}", r"\$5\_or\$", "{,}", "{]}"))
    assert gl.read_mrg(tmp_path / "tree.mrg") == [RISKY]
    with pytest.raises(gl.GrandmaError, match="'.doc'"):
        as_bytes(RISKY, ".doc")


def test_latex_turns_no_marks_into_others():
    assert latex_text("well-made, no?") == "well-made, no?"
    assert latex_text("a---b") == r"a-\kern0pt{}-\kern0pt{}-b"
    assert latex_text('"Oh!`') == r"\texttt{\char34}Oh!\textasciigrave{}"
