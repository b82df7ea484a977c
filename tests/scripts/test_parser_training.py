"""The scripts that train the parser, on a tiny treebank and one layer of the encoder."""

import zlib

import masc
import pseudo_label
import pytest
import train

import grandma_lib as gl
from grandma_lib.parsing.parser import get_parser

pytestmark = pytest.mark.slow

TREE = (
    "( (S (CODE <x>) (NP-SBJ-1 (NNS Dogs)) (VP (VBP run) (PRT (RP up)) (NP (-NONE- *))) (. .)))\n"
)


@pytest.fixture(scope="module")
def treebank(tmp_path_factory):
    folder = tmp_path_factory.mktemp("treebank")
    for remainder in (0, 1, 2):  # test, development and training
        names = (f"{i}.mrg" for i in range(99))
        name = next(n for n in names if zlib.crc32(n.encode()) % 10 == remainder)
        copies = 60 if remainder == 2 else 3
        (folder / name).write_text(TREE.replace("Dogs", f"Dogs{remainder}") * copies)
    return folder


def run(treebank, work, *more):
    """Train for one pass of several small batches, and return the weights."""
    options = "--passes 1 --rank 2 --layers 1 --save-every 1 --swaps 0.2 --lower 0.2 --roles"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(train, "BATCH_TOKENS", 120)
        train.train(train.arguments([str(treebank), "--work", str(work), *options.split(), *more]))
    return train.load_file(work / "parser.safetensors")


@pytest.fixture(scope="module")
def weights(treebank, tmp_path_factory):
    return run(treebank, tmp_path_factory.mktemp("work"))


def test_files_are_split_by_name_and_their_trees_are_simplified(treebank):
    [[gold, *_]] = masc.read_part(treebank, "test")
    assert str(gold) == "(ROOT (S (NP (NNS Dogs0)) (VP (VBP run) (PRT (RP up))) (. .)))"
    assert {tree.tokens()[0] for tree in masc.read_part(treebank, "train")[0]} == {"Dogs2"}


def test_roles_leave_the_phrase_labels_as_they_are(treebank):
    [[plain, *_]] = masc.read_part(treebank, "test")
    [[tagged, *_]] = masc.read_part(treebank, "test", roles=True)
    assert train.chains(tagged) == train.chains(plain)
    assert {span: names for span, names in train.roles(tagged).items() if names} == {
        (0, 1): ["NP-SBJ"]
    }


def test_interrupted_training_resumes_to_the_same_weights(treebank, weights, tmp_path, monkeypatch):
    save = train.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(train, "save", save_and_stop)
        run(treebank, tmp_path)
    step = train.load_file(tmp_path / "checkpoint.safetensors")["done"][1]
    resumed = run(treebank, tmp_path)
    assert step < train.load_file(tmp_path / "checkpoint.safetensors")["done"][1]
    assert all(resumed[name].equal(value) for name, value in weights.items())
    assert gl.parse("Dogs run.", parser=tmp_path / "parser.safetensors").children


def test_self_training_learns_from_the_most_confident_trees(treebank, weights, tmp_path):
    sentences = ["of ran the , if", "The dog barked loudly .", "She left .", "whom of and"]
    trees = pseudo_label.most_confident(get_parser(roles=True), [s.split() for s in sentences])
    assert [" ".join(tree.tokens()) for tree in trees] == sentences[1:3]
    (tmp_path / "more.txt").write_text("".join(f"{tree}\n" for tree in trees))
    further = run(treebank, tmp_path, "--also", str(tmp_path / "more.txt"))
    assert not further["f_label.0.weight"].equal(weights["f_label.0.weight"])
