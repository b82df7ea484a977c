"""Rival readings, and the search that ranks them."""

import itertools

import numpy as np
import pytest

import grandma_lib as gl
from grandma_lib.parsing.chart import Chart
from grandma_lib.parsing.grammar import SENTENCES, analyse
from grandma_lib.parsing.lexicon import word_classes
from grandma_lib.parsing.ranking import Ranking
from grandma_lib.parsing.readings import chart_readings
from grandma_lib.probe.pairs import has_phrase
from grandma_lib.trees.diff import phrases

LABELS = ["", "NP", "PP", "S", "VP"]


def every_phrase(chart, start, end):
    """Each grammatical way to make one node of some tokens: category, head, links and score."""
    found = []
    rows = [[one] for one in every_word(chart, start)] if end - start == 1 else []
    found += [row[0] for row in rows]
    for cuts in range(1, end - start):
        for inner in itertools.combinations(range(start + 1, end), cuts):
            spans = itertools.pairwise([start, *inner, end])
            rows += itertools.product(*(every_phrase(chart, *span) for span in spans))
    for row, (column, label) in itertools.product(rows, list(enumerate(LABELS))[1:]):
        if analysis := analyse(label, tuple(node[0] for node in row)):
            head = row[analysis.head][1]
            links = {(node[1], head) for node in row if node[1] != head}
            links = frozenset(links.union(*(node[2] for node in row)))
            score = sum(node[3] for node in row) + chart.scores[chart.rows[start, end], column]
            found.append((analysis.category, head, links, score))
    return found


def every_word(chart, place):
    leaf = chart.leaves[place]
    return [(name, place, frozenset(), 0) for name in word_classes(leaf.label, leaf.word)]


@pytest.mark.parametrize("seed", range(4))
def test_the_ranking_is_that_of_brute_force(seed):
    tags = "PRP VBD NNS IN NNS IN NNS".split()
    leaves = [gl.Tree(tag, word=f"w{place}") for place, tag in enumerate(tags)]
    scores = np.random.default_rng(seed).normal(size=(28, 5)) * [0, 1, 1, 1, 1]
    by_tag = {tag: np.where(np.array(tags) == tag, 0, -99.0) for tag in [*tags, "VBZ"]}
    chart = Chart(leaves, scores, LABELS, tags=by_tag)
    _, top = chart.best()
    costs = {}
    for category, _, links, score in every_phrase(chart, 0, len(leaves)):
        if category in SENTENCES:
            costs[links] = min(top - score, costs.get(links, np.inf))
    unrelated = gl.Tree("ROOT", (gl.Tree("X", tuple(leaves)),))  # lends the grammar no exception
    found = [cost for _, cost in Ranking(chart, unrelated, 100)]
    assert len(costs) >= 5 and found == pytest.approx(sorted(costs.values()))


@pytest.mark.parametrize(
    "text",
    ["", "...", "Hi", "I cried all day. Tom laughed, loudly.", "i cried tom laughed at the end"],
)
def test_the_best_reading_is_the_parse_and_the_rest_differ(text):
    found = gl.readings(text, 6)
    assert (found[0].tree, found[0].cost) == (gl.parse(text), 0)
    assert len({frozenset(phrases(reading.tree)) for reading in found}) == len(found)
    assert len(found) == (6 if len(text) > 5 else 1)
    assert [one.cost for one in found] == sorted(one.cost for one in found)
    assert found._repr_svg_().count("cost") == len(found) - 1


@pytest.mark.parametrize("parser", ["masc", "base"])
@pytest.mark.parametrize(
    ("text", "meanings"),
    [
        ("Flying planes can be dangerous.", ["(NP (VBG Flying) (NNS", "(VP (VBG Flying) (NP (NNS"]),
        ("I saw her duck.", ["(NP (PRP$ her) (NN duck))", "(NP (PRP her)) (VP (VB duck))"]),
        ("Let's eat grandma!", ["(VB eat) (NP ", "(NP-VOC "]),
    ],
)
def test_the_second_reading_is_the_second_meaning(text, meanings, parser):
    trees = [str(reading.tree) for reading in gl.readings(text, 2, parser)]
    assert sorted([one in tree for one in meanings] for tree in trees) == [[0, 1], [1, 0]]


def test_a_tree_that_only_drops_a_bracket_or_has_no_verb_is_no_reading():
    best, *rivals = (reading.tree for reading in gl.readings("The old dog chased the cats.", 20))
    assert rivals and all(phrases(rival) - phrases(best) for rival in rivals)
    assert not len(gl.search(rivals, "VP !< /^V|MD|TO/"))


def test_a_very_long_sentence_has_rivals():
    text = "We saw a dog, and " * 20 + "we saw the man with the telescope."
    assert len(gl.readings(text, 5)) == 5


def test_a_parser_with_other_labels_has_rivals_too():
    leaves = [gl.Tree("T", word=word) for word in "abcd"]
    scores = np.random.default_rng(0).normal(size=(10, 2)) * [0, 1]
    chart = Chart(leaves, scores, ["", "A"], tags={"T": np.zeros(4)})
    assert len({reading.tree for reading in chart_readings(chart, 5, known=True)}) == 5


def test_the_telescope_has_both_owners_at_the_cost_of_forcing():
    text = "I saw the man with the telescope."
    first, second = gl.readings(text, 2)
    words = "the man with the telescope"
    assert has_phrase(first.tree, f"NP: {words}") != has_phrase(second.tree, f"NP: {words}")
    forced = max(gl.force(text, words, label).cost for label in ("NP", "none"))
    assert second.cost == pytest.approx(forced, abs=1e-3)


@pytest.mark.parametrize("n", [0, 2.5, "5", 10**6])
def test_a_bad_count_is_named(n):
    with pytest.raises(gl.GrandmaError, match="n is"):
        gl.readings("Hi there.", n)


def test_a_list_of_tokens_is_one_sentence():
    tokens = ["Do", "n't", "go", ".", "Stay", "-LRB-", "here"]
    tree = gl.parse(tokens)
    assert tree.tokens() == [*tokens[:5], "(", "here"] and len(tree.children) == 1
    assert gl.parse(tokens, strip=True).tokens() == ["Do", "n't", "go", "Stay", "here"]
    with pytest.raises(gl.GrandmaError, match="parse_all"):
        gl.parse(["One text.", "Another text."])
