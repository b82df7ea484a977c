"""Training on a corpus's own trees."""

import pandas as pd
import pytest

import grandma_lib as gl
from tests.learn.support import SMALL, with_trees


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
        (lambda: with_trees(word="(NN {}"), "Row 1 .*no valid tree"),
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
