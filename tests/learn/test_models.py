from dataclasses import replace

import numpy as np
import pytest
import torch

import grandma_lib as gl
from grandma_lib.core.settings import settings_for
from grandma_lib.learn import trainer
from grandma_lib.learn.batches import Batcher, hashed
from grandma_lib.learn.gru import run_together
from grandma_lib.learn.inputs import prepare
from grandma_lib.learn.layers import Bidirectional, DependencyPaths
from grandma_lib.learn.models import model_named
from grandma_lib.parsing import dependencies
from grandma_lib.study.splits import make_splits
from grandma_lib.text.tokens import tokenize
from tests.support import needs_spacy_model

TEXTS = ["Good.", "Let's eat, grandma!", "", "...", "It was long, slow and dull; I left. Why not?"]
ROWS = np.arange(len(TEXTS))
EVERY = [*((model, False) for model in gl.MODELS), ("bert+tree", True)]


def new_network(model, finetune=False, condition="kept", recipe="plain", **changes):
    needs_spacy_model(model)
    settings = settings_for("smoke", finetune=finetune, dropout=0, recipe=recipe, **changes)
    model = model_named(model)
    [inputs] = prepare(list(map(tokenize, TEXTS)), model, [gl.CONDITIONS[condition]], settings)
    with trainer.repeatable(0):
        network, _, vocabulary, _ = trainer.untrained(model, inputs, ROWS, 3, settings)
    return network.eval(), Batcher(inputs, vocabulary)


@pytest.mark.parametrize(("model", "finetune"), EVERY)
def test_a_row_does_not_depend_on_its_batch_or_padding(model, finetune):
    network, batcher = new_network(model, finetune)
    together = network(batcher(ROWS)).fused
    alone = torch.cat([network(batcher(ROWS[i : i + 1])).fused for i in ROWS])
    assert torch.allclose(together, alone, atol=1e-5)
    assert not torch.allclose(together[0], together[1], atol=1e-3)


@pytest.mark.parametrize(("model", "finetune"), EVERY)
def test_every_weight_gets_a_gradient(model, finetune):
    network, batcher = new_network(model, finetune)
    network.train()(batcher(ROWS)).logits.square().sum().backward()
    idle = [
        n for n, w in network.named_parameters() if w.grad is None or not w.grad.to_dense().any()
    ]
    assert idle == []


@pytest.mark.parametrize("model", [model for model in gl.MODELS if "+" in model])
def test_the_output_changes_when_only_the_tree_does(model):
    network, batcher = new_network(model)
    before = network(batcher(ROWS[1:2]))
    tree, labels = batcher.inputs.sequences["tree"][1], batcher.inputs.table.symbols
    tree[tree == labels.index("<NP-VOC>")] = labels.index("<NP>")
    after = network(batcher(ROWS[1:2]))
    assert before.text.equal(after.text)
    assert not before.logits.equal(after.logits)


def test_in_the_steady_recipe_the_tree_starts_with_no_say_and_learns_from_the_second_step():
    network, batcher = new_network("bigru+tree", recipe="steady")
    optimisers = trainer.optimisers_for(network, settings_for("smoke"))
    has_gradient = []
    for _ in range(2):
        trainer.train_epoch(network, optimisers, [(batcher(ROWS), torch.tensor(ROWS % 3))])
        has_gradient.append({bool(w.grad.any()) for w in network.tree_rnn.parameters()})
    assert has_gradient == [{False}, {True}]


def test_our_bigru_is_torchs():
    ours, theirs = Bidirectional(torch.nn.GRU, 3, 4), torch.nn.GRU(3, 4, bidirectional=True)
    backward = {f"{name}_reverse": w for name, w in ours.leftward.state_dict().items()}
    theirs.load_state_dict(ours.rightward.state_dict() | backward)
    x, lengths = torch.randn(3, 7, 3), torch.tensor([5, 1, 7])
    states, last = ours.states(x, lengths), ours.last(x, lengths)
    for row, length in enumerate(lengths):
        expected, ends = theirs(x[row, :length])
        assert torch.allclose(states[row, :length], expected, atol=1e-6)
        assert torch.allclose(last[row], ends.flatten(), atol=1e-6)


@pytest.mark.parametrize("steps", [1, 6])
def test_our_gru_gradients_are_torchs(steps):
    layer = Bidirectional(torch.nn.GRU, 3, 4).double()
    cells = layer.rightward, layer.leftward
    x, pull = (torch.randn(2, steps, 5, n, dtype=torch.double, requires_grad=True) for n in (3, 4))
    usual = torch.stack([cell(side)[0] for cell, side in zip(cells, x, strict=True)])
    ours, theirs = (
        torch.autograd.grad((states * pull).sum(), [x, pull, *layer.parameters()])
        for states in (run_together(cells, x), usual)
    )
    assert all(map(torch.allclose, ours, theirs))


def test_a_path_runs_from_the_word_to_the_root():
    layer, x, state = DependencyPaths(3, 4), torch.randn(1, 4, 3), None
    for place in (0, 3, 1):
        state = layer.cell(x[:, place], state)
    paths = layer(x, torch.tensor([[3, 1, 1, 1]]), torch.tensor([4]))
    assert torch.allclose(paths[0, 0, 3:], state[0][0], atol=1e-6)


def test_the_paper_profile_has_the_papers_sizes():
    sizes = {"text_size": 256, "tree_size": 128, "fusion_size": 512, "hidden_size": 128}
    assert sizes.items() <= vars(settings_for("paper")).items()
    network, _ = new_network("bigru_attn+tree", **sizes)
    assert network.fuse.weight.shape == (512, 2 * 256 + 2 * 128)
    assert [layer.out_features for layer in network.classify[1::2]] == [512, 128, 3]


@pytest.mark.parametrize(("profile", "learns"), [("class", True), ("paper", False)])
def test_a_gradient_passes_a_layer_with_no_active_unit_at_the_class_profile(profile, learns):
    network, batcher = new_network("bigru", negative_slope=settings_for(profile).negative_slope)
    torch.nn.init.constant_(network.classify[3].bias, -100)
    network(batcher(ROWS)).logits[:, 0].sum().backward()
    assert any(weight.grad.any() for weight in network.encoder.parameters()) == learns


def test_encoders_see_the_same_words_and_controls_have_as_many_weights():
    weights, words = {}, set()
    for condition in ("kept", "stripped", "pruned", "flat", "shuffled", "text_only", "no_comma"):
        network, batcher = new_network("bigru+tree", condition=condition)
        weights[condition], inputs = sum(w.numel() for w in network.parameters()), batcher.inputs
        for rows in inputs.sequences.values():
            symbols = (inputs.table.symbols[i] for i in np.concatenate(rows) if i)
            words.add(
                tuple(s for s in symbols if s not in inputs.table.tree_labels and not gl.is_mark(s))
            )
    assert len(words) == 1
    assert weights["kept"] == weights["flat"] == weights["shuffled"]


def tree_read_under(condition):
    _, batcher = new_network("bigru+tree", condition=condition, closing=True)
    symbols = batcher.inputs.table.symbols
    return [symbols[i] for i in batcher.inputs.sequences["tree"][1]]


def test_the_tree_encoder_reads_each_reshaping_of_a_real_tree():
    names = ("kept", "stripped", "pruned", "flat", "shuffled")
    kept, stripped, pruned, flat, shuffled = map(tree_read_under, names)
    assert {"<NP-VOC>", ",", "!"} <= set(kept)
    assert "<NP-VOC>" not in stripped
    assert pruned == [s for s in kept if s not in ("<,>", ",", "<.>", "!")]
    assert flat == "<ROOT> <VB> let <PRP> 's <VB> eat <,> , <NNP> grandma <.> ! </>".split()
    assert shuffled != kept and sorted(shuffled) == sorted(kept)
    assert [s for s in shuffled if s[0] != "<"] == [s for s in kept if s[0] != "<"]


def test_frozen_vectors_leave_only_labels_and_unknown_words_to_train():
    network, batcher = new_network("bigru+tree", freeze_vectors=True)
    assert len(network.embed.change.weight) == len(batcher.inputs.table.tree_labels) + 1


def test_no_test_row_reaches_training(reviews, empty_cache, monkeypatch):
    splits = make_splits(reviews, 1, 0)
    monkeypatch.setattr("grandma_lib.study.jobs.make_splits", lambda *_: splits)

    def weights(rows):
        frame = reviews.frame.copy()
        frame.loc[rows, "text"], frame.loc[rows, "label"] = "zebras, truly!", "positive"
        model = gl.train(replace(reviews, frame=frame), "bigru_attn", profile="smoke")
        return torch.cat([w.flatten() for w in model.fit.network.parameters()]).tolist()

    assert weights(splits[0].test) == weights([]) != weights(splits[0].train[:1])


def test_unseen_words_keep_their_own_vectors(reviews):
    model = gl.train(reviews, "bigru", profile="smoke")
    assert {hashed(word) in model.fit.vocabulary for word in ("zebra", "walrus")} == {False}
    assert hashed("the") in model.fit.vocabulary
    assert gl.probe("zebra", "walrus", model)["text"][0] > 1e-3


def test_without_the_spacy_model_the_command_is_given(reviews, monkeypatch):
    monkeypatch.setattr(dependencies, "MODEL", "en_core_web_absent")
    with pytest.raises(gl.GrandmaError, match="spacy download"):
        gl.sweep(reviews, "sedt_lstm", profile="smoke")
