import zlib

import masc
import pytest
import surest
import train

import grandma_lib as gl
from grandma_lib.parsing.parser import get_parser

pytestmark = pytest.mark.slow

TREE = (
    "( (S (CODE <x>) (NP-SBJ-1 (NNS Dogs)) (VP (VBP run) (PRT (RP up)) (NP (-NONE- *))) (. .)))\n"
)


@pytest.fixture
def treebank(tmp_path):
    for remainder in (0, 1, 2):
        names = (f"{i}.mrg" for i in range(99))
        name = next(n for n in names if zlib.crc32(n.encode()) % 10 == remainder)
        (tmp_path / name).write_text(
            TREE.replace("Dogs", f"Dogs{remainder}") * (600 if remainder == 2 else 3)
        )
    return tmp_path


def test_parts(treebank):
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


def test_interrupted_training_resumes_to_the_same_weights(treebank, monkeypatch):
    def run(work):
        options = "--passes 1 --rank 2 --save-every 1 --swaps 0.2 --lower 0.2 --roles".split()
        train.train(train.arguments([str(treebank), "--work", str(treebank / work), *options]))
        return train.load_file(treebank / work / "parser.safetensors")

    whole, save = run("whole"), train.save

    def save_and_stop(*arguments):
        save(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(train, "save", save_and_stop)
        run("resumed")
    resumed = run("resumed")
    assert all(resumed[name].equal(value) for name, value in whole.items())
    assert gl.parse("Dogs run.", parser=treebank / "resumed/parser.safetensors").children


def test_self_training_learns_from_the_surer_tree_of_each_length(treebank):
    sentences = ["of ran the , if", "The dog barked loudly .", "She left .", "whom of and"]
    trees = surest.surest(get_parser(roles=True), [text.split() for text in sentences])
    assert [" ".join(tree.tokens()) for tree in trees] == sentences[1:3]
    (treebank / "surest.txt").write_text("".join(f"{tree}\n" for tree in trees))

    def run(work, *also):
        options = ["--work", str(treebank / work), *"--passes 1 --rank 2 --roles".split(), *also]
        train.train(train.arguments([str(treebank), *options]))
        return train.load_file(treebank / work / "parser.safetensors")["f_label.0.weight"]

    assert not run("alone").equal(run("also", "--also", str(treebank / "surest.txt")))
