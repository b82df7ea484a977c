"""Scoring trees against gold trees."""

import pytest

import grandma_lib as gl
from tests.trees.support import GOLD


def counts(gold, predicted):
    score = gl.score_trees([gl.read_tree(gold)], [gl.read_tree(predicted)])
    return score.by_tree.loc[0, ["gold", "predicted", "matched"]].tolist()


@pytest.mark.parametrize(
    ("predicted", "expected"),
    [
        (GOLD, [7, 7, 7]),
        # Another root, no trace, no function tags, ADVP for PRT, and marks that hang elsewhere.
        (
            "(TOP (S (NP (X Dogs)) (VP (X run) (ADVP (X up) (X ,)) "
            "(PP (X at) (NP (NP (X night) (X .)))))))",
            [7, 7, 7],
        ),
        # A doubled phrase must be found twice, and one over a mark alone is no phrase.
        (
            "(S (NP (X Dogs)) (VP (X run) (PRT (X up)) (X (, ,)) (PP (X at) (NP (X night)))))",
            [7, 6, 6],
        ),
        ("(S (NP (X Dogs) (X run)) (X up) (ADVP (X at) (NP (X night))))", [7, 4, 2]),
    ],
)
def test_evalbs_conventions(predicted, expected):
    assert counts(GOLD, predicted) == expected


def test_brackets_count_as_words():
    gold = "(S (NP (NN a)) (PRN (-LRB- -LRB-) (NN b) (-RRB- -RRB-)))"
    assert counts(gold, "(S (NP (NN a)) (X -LRB-) (PRN (NN b)) (X -RRB-))") == [3, 3, 2]


@pytest.mark.parametrize("tag", ['"', "``"])
def test_quotes_do_not_count_in_f1(tag):
    gold = f'(S (NP (PRP I)) (VP (VBD saw) (NP ({tag} ") (NNP Jaws) ({tag} "))))'
    predicted = '(S (NP (PRP I)) (VP (VBD saw) (" ") (NP (NNP Jaws))) (" "))'
    gold, predicted = gl.read_tree(gold), gl.read_tree(predicted)
    assert gl.score_trees([gold], [predicted]).f1 == 1
    assert gl.score_trees([gold], [predicted.pruned()]).f1 == 1


def test_scores_are_sums_over_trees_and_by_label():
    gold = [gl.read_tree(GOLD), gl.read_tree("(S (NP (X a)) (VP (X b)))")]
    score = gl.score_trees(gold, [gold[0], gl.read_tree("(NP (X a) (X b))")])
    assert (score.precision, score.recall, score.f1) == pytest.approx((7 / 8, 7 / 10, 14 / 18))
    nouns = score.by_label.iloc[0]
    assert (nouns.label, nouns.gold, nouns.predicted, nouns.matched) == ("NP", 4, 4, 3)
    assert score.by_tree["f1"].tolist() == [1, 0]


def test_trees_that_do_not_pair_up_are_refused():
    tree = gl.read_tree(GOLD)
    for predicted, message in [
        ([], "1 gold trees and 0 predicted"),
        ([gl.read_tree("(S (X Cats) (X run))")], "Tree 1 .* 'cats run'"),
        (["Dogs run"], "list of trees"),
    ]:
        with pytest.raises(gl.GrandmaError, match=message):
            gl.score_trees([tree], predicted)


def test_a_tree_with_other_words_is_left_out_and_named():
    words = "a long run of words that are all just the same up to here and then it is".split()
    tree = gl.read_tree(f"(S (NP {' '.join(f'(NN {word})' for word in words)} (NN odd)))")
    other = gl.read_tree(str(tree).replace("odd", "even"))
    with pytest.warns(gl.GrandmaWarning, match="Tree 2 .* 'odd' from word 19 in gold, but 'even'"):
        score = gl.score_trees([tree] * 3, [tree, other, tree])
    assert repr(score).endswith("F1 100.00, on 2 trees, with 1 left out")
    assert score.by_tree["gold"].tolist() == [2, 0, 2]
    with pytest.raises(gl.GrandmaError, match="differ in 2 of 3 trees"):
        gl.score_trees([tree] * 3, [other, other, tree])
