"""The manual's page on extending, and what it promises: tree encoders, given trees and print."""

import re

import matplotlib as mpl
import nbformat
import numpy as np
import pandas as pd
import pytest
import torch
from matplotlib.text import Text

import grandma_lib as gl
from grandma_lib.core.settings import settings_for
from grandma_lib.study.planning import Study
from tests.support import ROOT, compiled, grandma

pytestmark = pytest.mark.usefixtures("forget_additions")

BLOCKS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text("utf-8"), re.S)
[CHILD_SUM] = [block.partition("gl.add_")[0] for block in BLOCKS if "class ChildSum" in block]
SMALL = {"splits": 2, "profile": "smoke", "workers": 1}


def child_sum(code=CHILD_SUM):
    namespace = {"torch": torch, "nn": torch.nn, "__name__": "__main__"}
    exec(code, namespace)
    return namespace["ChildSum"]


@pytest.mark.slow
def test_the_whole_page_runs_in_a_fresh_notebook_with_no_private_name(tmp_path):
    blocks = [block.replace("rows=1000", "rows=80").replace('s": 3', 's": 2') for block in BLOCKS]
    assert blocks != BLOCKS and not re.search(r"\._[a-z]|grandma_lib\.", "".join(blocks))
    cells = list(map(nbformat.v4.new_code_cell, blocks))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "mine.ipynb")
    done = grandma("run", "mine.ipynb", cwd=tmp_path)
    assert done.returncode == 0 and "failed" not in done.stderr, done.stderr
    printed = (tmp_path / "out/mine.ipynb").read_text("utf-8")
    assert "the condition no_bang" in printed and printed.count("(95% interval") == 2
    assert "bigru\\_attn+childsum" in (tmp_path / "results.tex").read_text("utf-8")
    assert (tmp_path / "forest.pdf").read_bytes().startswith(b"%PDF")


def test_the_manuals_tree_lstm_is_tais():
    layer = child_sum()(3, settings_for("smoke"))
    parents = torch.tensor([[-1, 0, 1, 1, 0, 4, 5], [-1, 0, 0, -1, -1, -1, -1]])
    nodes = torch.randn(2, 7, 3)

    def by_recursion(text, node):
        below = [by_recursion(text, i) for i in range(7) if parents[text, i] == node]
        gates, forget = layer.from_node(nodes[text, node]).split(3 * layer.size)
        summed = sum((h for h, _ in below), torch.zeros(layer.size))
        i, o, u = (gates + layer.from_children(summed)).chunk(3)
        kept = sum((forget + layer.from_child(h)).sigmoid() * c for h, c in below)
        c = i.sigmoid() * u.tanh() + kept
        return o.sigmoid() * c.tanh(), c

    expected = torch.stack([by_recursion(text, 0)[0] for text in range(2)])
    assert torch.allclose(layer(nodes, parents, torch.tensor([7, 3])), expected, atol=1e-6)


def test_a_tree_encoder_gets_each_nodes_parent():
    seen = []

    class Spy(child_sum()):
        def forward(self, nodes, parents, lengths):
            seen.append((parents.tolist(), lengths.tolist(), nodes[0, lengths[0] :].any().item()))
            return super().forward(nodes, parents, lengths)

    gl.add_tree_encoder("spy", Spy)
    model = gl.train(with_trees(), "bigru+spy", profile="smoke", parser="given")
    model.predict([gl.read_tree("(S (V Go))"), gl.read_tree("(S (NP (N Al)) (V left))")])
    assert seen[-1] == ([[-1, 0, 1, -1, -1, -1], [-1, 0, 1, 2, 0, 4]], [3, 6], False)
    assert gl.read_tree("(S (V Go))").parents(closing=True) == [-1, 0, 1, 0]


def test_a_tree_encoder_is_compared_saved_probed_and_known_by_its_version(reviews, tmp_path):
    def key(version):
        gl.add_tree_encoder("childsum", child_sum(), version)
        return Study(reviews, "smoke", {}).plans("bert+childsum", "kept", [0], "cpu")[0].run

    assert key(None) != key(None) != key(2) != key(1) == key(1)
    runs = gl.sweep(reviews, ["bigru", "bigru+childsum"], **SMALL)
    assert "the tree" in set(gl.contrasts(runs).query("model == 'bigru+childsum'")["adding"])
    model = gl.train(reviews, "bigru+childsum", profile="smoke")
    assert gl.probe("Let's eat, Al.", "Let's eat Al.", model)["tree"][0] > 0
    model.save(tmp_path / "model")
    assert gl.load_model(tmp_path / "model").predict("Go.").equals(model.predict("Go."))
    gl.add_tree_encoder("childsum", child_sum(CHILD_SUM.replace("c.tanh()", "c")), 1)
    with pytest.raises(gl.GrandmaError, match="Your tree encoder is not as it was"):
        gl.load_model(tmp_path / "model")
    with pytest.raises(gl.GrandmaError, match="package's own"):
        gl.add_tree_encoder("tree", child_sum())


def with_trees(root=lambda label: "S", word="(NN {})", **options):
    """The class is the side on which the tree branches, and the texts do not show it."""
    shapes = {"left": "(NP (DT the) {0}) (VB ran)", "right": "(DT the) (VP {0} (VB ran))"}
    rows = [
        (f"The w{i} ran!", label, f"({root(label)} {shape.format(word.format(f'w{i}'))} (. !))")
        for i in range(40)
        for label, shape in shapes.items()
    ]
    frame = pd.DataFrame(rows, columns=["text", "label", "parse"])
    return gl.load_corpus(frame, trees="parse", **options)


def test_given_trees_are_what_the_model_reads(tmp_path):
    corpus = with_trees()
    options = SMALL | {"lr": 0.02, "epochs": 15, "batch_size": 8}
    given = gl.sweep(corpus, "bigru+tree", ["kept", "pruned"], parser="given", **options)
    parsed = gl.sweep(corpus, "bigru+tree", "kept", **options)
    assert given["accuracy"].min() > 0.9 and set(parsed["accuracy"]) == {0.5}
    both = pd.concat([given, parsed]).query("condition == 'kept'")
    assert gl.contrast(both, {"parser": "given"}, {"parser": "masc"}).difference > 0.4
    assert corpus.sample(20).trees[0] in corpus.trees and list(corpus.frame) == ["text", "label"]

    del options["splits"], options["workers"]
    gl.train(corpus, "bigru+tree", parser="given", **options).save(tmp_path / "model")
    model = gl.load_model(tmp_path / "model")
    assert list(model.predict(map(gl.read_tree, corpus.trees[:2]))["label"]) == ["left", "right"]
    with pytest.raises(gl.GrandmaError, match="Give it a tree"):
        model.predict("The dog ran!")


def test_given_trees_that_cannot_be_used_are_refused_with_the_cause(reviews):
    for call, message in [
        (lambda: gl.sweep(with_trees(), "bigru+tree", parser="given"), "'stripped'.*Use 'pruned'"),
        (lambda: gl.sweep(reviews, "bigru+tree", "kept", parser="given"), "has no trees"),
        (lambda: with_trees(word="(NN x{})"), "Row 1 .*'the xw0 ran !'"),
        (lambda: with_trees(word="(NN {}"), "Row 1 .*no sound tree"),
        (lambda: with_trees(root=str.upper), "give the class away"),
        (lambda: with_trees(word="(4 (2 {}))"), "SST's sentiments"),
    ]:
        with pytest.raises(gl.GrandmaError, match=message):
            call()


def test_treebank_spellings_and_traces_are_no_difference():
    tree = "( (S (`` ``) (-NONE- *) (VBP do) (RB n't) (-LRB- -LRB-) (CD 1\\/2) (: --) ('' '')))"
    frame = pd.DataFrame({"text": ["“Don’t (1/2—”"] * 4, "label": list("aabb"), "t": tree})
    assert "-NONE-" not in gl.load_corpus(frame, trees="t").trees[0]


def test_ssts_own_trees_come_without_their_sentiments(tmp_path):
    lines = [f"({n} ({n} w{i}) (2 (2 it) (2 .)))" for i, n in enumerate("04" * 30)]
    (tmp_path / "train.txt").write_text("\n".join(lines))
    corpus = gl.load_corpus(tmp_path, mapping="polarity")
    assert corpus.trees[0] == "(X (X w0) (X (X it) (X .)))"
    runs = gl.sweep(corpus, "bigru+tree", "kept", parser="given", lr=0.02, epochs=8, **SMALL)
    assert runs["accuracy"].max() < 0.8


def test_the_results_table_marks_a_cell_that_has_fewer_splits():
    runs = gl.load_runs().query("corpus == 'SST' and model in ['bigru', 'bert']")
    assert "*" not in gl.results_table(runs).to_csv()
    uneven = runs.query("condition == 'kept' and (model == 'bigru' or split < 5)")
    cells = gl.results_table(uneven).set_index("model")["SST"]
    assert cells["bert"].endswith("*") and not cells["bigru"].endswith("*")
    assert cells["(splits of a cell with *)"] == "5"


def test_the_results_table_gives_each_interval_and_the_settings_that_differ(tmp_path):
    runs = gl.load_runs().query("corpus in ['SST', 'RT critics']")
    runs = runs.query("model in ['bigru_attn', 'bert']")
    table = gl.results_table(runs)
    cells = table.set_index(["model", "condition"])
    row = gl.summary(runs).query("corpus == 'SST' and model == 'bert'").iloc[0]
    reach = 100 * (row.high - row.accuracy)
    assert cells.loc["bert", "kept"].tolist() == ["not run", f"85.5 ± {reach:.1f}"]
    assert cells.loc["(text_size)", ""].tolist() == ["64", "256"]
    assert "(seed)" not in set(table["model"])
    gl.export(table, tmp_path / "a.csv")
    assert pd.read_csv(tmp_path / "a.csv", keep_default_na=False).equals(table)
    gl.export(table, tmp_path / "table.tex")
    assert "Overfull" not in compiled(tmp_path, r"\input{table}")


@pytest.mark.parametrize("draw", [gl.answer_figure, gl.forest])
def test_a_figure_follows_the_users_style_and_fits_a_column(draw, tmp_path):
    runs = gl.load_runs().query(
        "corpus in ['MELD', 'Rotten Tomatoes'] and not model.str.contains('bert')"
    )
    results = gl.contrasts(runs, method="corrected")
    with mpl.rc_context({"figure.figsize": (3.3, 3), "font.family": "serif", "axes.grid": True}):
        figure = draw(results)
        for ending, start in {"pdf": b"%PDF", "svg": b"<?xml", "png": b"\x89PNG"}.items():
            gl.export(figure, tmp_path / f"a.{ending}")
            assert (tmp_path / f"a.{ending}").read_bytes().startswith(start)
    texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
    assert {text.get_fontfamily()[0] for text in texts} == {"serif"}
    assert min(text.get_fontsize() for text in texts) >= 7
    assert figure.get_figwidth() == 3.3 and np.ptp(figure.get_tightbbox().intervalx) <= 3.3
