"""Tree encoders of a user's own."""

import pytest
import torch

import grandma_lib as gl
from grandma_lib.core.settings import settings_for
from grandma_lib.study.planning import Study
from tests.learn.support import CHILD_SUM, SMALL, child_sum, with_trees

pytestmark = pytest.mark.usefixtures("forget_additions")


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
