import itertools
import pickle
import shutil
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from benepar import ptb_unescape
from t5_checkpoint import save_checkpoint

import grandma_lib as gl
from grandma_lib.cli import main
from grandma_lib.core.downloads import DOWNLOADS, Download
from grandma_lib.parsing import adapter
from grandma_lib.parsing.chart import Bracket, Chart
from grandma_lib.parsing.parser import get_parser, sentences_of
from grandma_lib.probe.pairs import has_phrase


def test_the_comma_saves_grandma():
    kept, stripped = (gl.parse("Let's eat, grandma!", strip) for strip in (False, True))
    assert gl.diff(stripped, kept).summary == "grandma: object of eat -> vocative"
    assert all(0 < s.node.confidence <= 1 for s in kept.spans() if s.parent and s.node.children)


@pytest.mark.parametrize(
    "text",
    [
        "The plot is thin",
        "the plot is thin .",
        "The plot is thin!!!",
        "The plot is thin 😀",
        "The plot is “thin”.",
        "The plot is at https://example.org/a?b=c.",
    ],
)
def test_what_reviewers_type(text):
    [sentence] = gl.parse(text).children
    assert [sentence.label, *(child.label for child in sentence.children[:2])] == ["S", "NP", "VP"]


def test_letter_case_and_pre_splitting_change_nothing():
    typed, split = "Mr. Li's film isn't bad, I think.", "mr . li 's film is n't bad , i think ."
    assert str(gl.parse(typed)).lower() == str(gl.parse(split)).lower()


@pytest.mark.parametrize("text", ["f(x) is (mostly) fine :)", "", "...", "a \ufffd b ❤️", "<b> & c"])
def test_awkward_texts_give_trees_that_read_back(text):
    for strip in (False, True):
        tree = gl.parse(text, strip)
        assert tree.tokens() == sum(sentences_of(text, strip), [])
        assert gl.read_tree(str(tree)) == tree
        assert tree._repr_svg_().startswith("<svg")


def test_tokens_with_no_subwords():
    tokens = ["a", "\ufe0f", "\u00ad", "b", "\u200b"]
    assert get_parser().trees([[tokens]])[0].tokens() == tokens


def test_sentences_share_a_root():
    tree = gl.parse('He said, "Go." She left.\n\n\t"Why?"')
    assert [top.tokens().count('"') for top in tree.children] == [2, 0, 2]


@pytest.mark.parametrize(
    "text", ["the film was good and " * 100 + "long.", "zqxj" * 10 + (" " + "zqxj" * 10) * 40 + "."]
)
def test_a_long_sentence_goes_in_pieces_with_a_note(text):
    with pytest.warns(gl.GrandmaWarning, match="pieces"):
        tree = gl.parse(text)
    assert tree.tokens() == sentences_of(text)[0]


def test_run_on_text_goes_in_even_pieces():
    assert list(map(len, get_parser().pieces(["word"] * 128))) == [42, 43, 43]


def test_fast_scores_and_trees_are_benepars_own():
    parser, rows = get_parser(), [["Go", "home", ",", "Al", "."], "It works well".split()]
    batch = adapter.encode(parser.model, rows)
    with torch.no_grad():
        theirs, ours = parser.model(batch)[0], adapter.score(parser.model, batch)[0]
    blocks = [theirs[i][np.triu_indices(len(row))] for i, row in enumerate(rows)]
    assert torch.allclose(ours, torch.cat(blocks), atol=1e-3)
    tree = parser.trees([rows[:1]])[0]
    leaves = [(leaf.word, leaf.label) for leaf in tree.leaves()]
    oracle = parser.model.decoder.tree_from_scores(theirs[0].numpy(), leaves)
    assert gl.Tree.from_nltk(oracle).children == tree.children


@pytest.mark.parametrize("name", ["masc", "base"])
def test_packed_layers_give_the_plain_layers_scores(name):
    parser, rows = get_parser(name), [["Go", "home", ",", "Al", "."], "It works well".split()]
    batch = adapter.encode(parser.model, rows)
    with torch.no_grad():
        plain = adapter.score(adapter.load_weights(parser.path).eval(), batch)[0]
        assert torch.allclose(adapter.score(parser.model, batch)[0], plain, atol=1e-3)


def test_a_parser_in_use_can_be_sent_to_another_process():
    parser, texts = get_parser(), [[["It", "works", "—", "well", "."]]]
    trees, sent = parser.trees(texts), pickle.dumps(parser)
    assert len(sent) < 1000 and pickle.loads(sent).trees(texts) == trees


def bracketings(start, end):
    if end - start == 1:
        return [{(start, end)}]
    halves = (
        itertools.product(bracketings(start, k), bracketings(k, end)) for k in range(start + 1, end)
    )
    return [{(start, end)} | left | right for left, right in itertools.chain(*halves)]


@pytest.mark.parametrize("seed", range(5))
def test_forced_search_matches_brute_force(seed):
    spans = [(i, j + 1) for i, j in zip(*np.triu_indices(6), strict=True)]
    scores = np.random.default_rng(seed).normal(size=(len(spans), 3)) * [0, 1, 1]
    gains = dict(zip(spans, scores.max(1), strict=True)) | {(1, 4): scores[spans.index((1, 4)), 2]}
    best = max(sum(map(gains.get, tree)) for tree in bracketings(0, 6) if (1, 4) in tree)
    chart = Chart([gl.Tree("T", word=word) for word in "abcdef"], scores, ["", "A", "B"])
    tree, score = chart.best(one_sentence=False, force=Bracket(1, 4, "B"))
    assert score == pytest.approx(best)
    assert has_phrase(tree, "B: b c d")


def test_forcing_costs_nothing_only_for_the_best_reading():
    assert gl.force("Hi. The dog saw the cat.", "the cat").cost == pytest.approx(0)
    assert not has_phrase(gl.force("The dog saw the cat.", "the cat", "none").forced, "NP: the cat")
    odd = gl.force("Hi. The dog saw the cat.", "dog saw", "NP")
    assert odd.cost > 2
    assert has_phrase(odd.forced, "NP: dog saw")
    for words, label, message in [
        (". The", None, "one sentence"),
        ("cow", None, "not in"),
        ("dog", "NQ", "NP"),
    ]:
        with pytest.raises(gl.GrandmaError, match=message):
            gl.force("Hi. The dog saw the cat.", words, label)


def test_batches_and_the_cache_change_no_tree(reviews, empty_cache):
    texts = list(reviews.frame["text"][:12])
    singly = [gl.parse(text) for text in texts]
    assert gl.parse_all(texts) == singly
    for entry in list(empty_cache.glob("trees/*/*"))[:3]:
        entry.write_bytes(entry.read_bytes()[:-5])
    assert gl.parse_all(texts) == singly


def test_spacy_component():
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("sentencizer")
    nlp.add_pipe("grandma_parser")
    first, second = nlp("The dog barks.\n\nLet's eat, grandma!").sents
    assert first._.parse_string.startswith("(S (NP (DT The) (NN dog)) (VP")
    assert [child._.labels for child in first._.children][:2] == [("NP",), ("VP",)]
    assert [c.text for c in second._.constituents if "NP-VOC" in c._.labels] == ["grandma"]


@pytest.fixture(scope="module")
def t5_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("t5") / "benepar_en3"
    save_checkpoint(folder, ["", "NP", "S::VP"], ["NN", "VB"], tiny=True)
    state = torch.load(folder / "benepar_model.bin")
    state["pretrained_model.embeddings.position_ids"] = torch.arange(4)  # as old checkpoints have
    torch.save(state, folder / "benepar_model.bin")
    return folder


def test_a_benepar_folder_parses_as_benepar_does(t5_folder, tmp_path):
    import benepar

    text = "It doesn't work, sadly."
    tree = gl.parse(text, parser=t5_folder)
    clean = shutil.copytree(t5_folder, tmp_path / "clean")
    torch.save(get_parser(t5_folder).model.state_dict(), clean / "benepar_model.bin")
    theirs = benepar.Parser(str(clean), language_code="en").parse(
        benepar.InputSentence(tree.tokens())
    )
    assert gl.Tree.from_nltk(theirs).children == tree.children
    assert len(gl.parse("a \ufffd 😀 (b)", parser=t5_folder).tokens()) == 6


def test_a_benepar_model_gets_benepars_spelling_and_spacing(t5_folder):
    model = get_parser(t5_folder).model
    tokens = ["He", "—", "(", "a", "cook", ")", "said", '"', "go", '"', "."]
    escaped = ["He", "—", "-LRB-", "a", "cook", "-RRB-", "said", "``", "go", "''", "."]
    words, spaces = ptb_unescape.ptb_unescape(escaped), ptb_unescape.guess_space_after(escaped)
    theirs = model.encode(SimpleNamespace(words=words, space_after=spaces, tree=None))
    assert adapter.encode(model, [tokens])["input_ids"][0].tolist() == theirs["input_ids"]


def test_benepar_en3_is_found_in_nltk_data(t5_folder, tmp_path, empty_cache, monkeypatch):
    shutil.copytree(t5_folder, tmp_path / "nltk_data/models/benepar_en3")
    monkeypatch.setattr("nltk.data.path", [str(tmp_path / "nltk_data")])
    monkeypatch.delitem(DOWNLOADS, "benepar_en3")
    assert gl.parse("Go home.", parser="benepar_en3") == gl.parse("Go home.", parser=t5_folder)


def test_benepar_en3_by_name(t5_folder, server, empty_cache, monkeypatch):
    address, folder = server
    monkeypatch.setattr("nltk.data.path", [])
    monkeypatch.setitem(DOWNLOADS, "benepar_en3", Download(f"{address}/benepar_en3.zip", None))
    (folder / "benepar_en3.zip").write_text("<html>Not found</html>")
    with pytest.raises(gl.GrandmaError, match="benepar_en3.zip"):
        gl.parse("Go.", parser="benepar_en3")
    with zipfile.ZipFile(folder / "benepar_en3.zip", "w") as archive:
        for file in t5_folder.iterdir():
            archive.write(file, f"benepar_en3/{file.name}")
        archive.writestr("../../escaped.txt", "x")
    assert gl.parse("Go home.", parser="benepar_en3") == gl.parse("Go home.", parser=t5_folder)
    [escaped] = empty_cache.parent.rglob("escaped.txt")
    assert escaped.parent.name == "benepar_en3.zip.unzip"


def test_a_wrong_parser_is_named(tmp_path):
    (tmp_path / "junk.safetensors").write_text("junk")
    for name in ("nowhere", tmp_path, tmp_path / "junk.safetensors"):
        with pytest.raises(gl.GrandmaError, match="masc|benepar"):
            gl.parse("Go.", parser=name)


def test_the_parse_command(tmp_path, capsys):
    (tmp_path / "in.txt").write_bytes("Let's eat, grandma!\r\n\r\nA (café).\r\n".encode("utf-16"))
    assert main(["parse", str(tmp_path / "in.txt")]) == 0
    first, blank, last = capsys.readouterr().out.splitlines()
    assert ("NP-VOC" in first, blank, "-LRB-)" in last) == (True, "(ROOT)", True)
    (tmp_path / "in.txt").write_text("It 's -LRB- a.b -RRB- . So , go\n" + "go " * 200)
    assert main(["parse", str(tmp_path / "in.txt"), "--tokens", "--strip"]) == 0
    out, err = capsys.readouterr()
    [sentence] = gl.read_tree(out.splitlines()[0]).children
    assert sentence.tokens() == ["It", "'s", "a.b", "So", "go"]
    assert "Line 2: A sentence of 200 tokens" in err
