"""Minimal pairs, and the parser's score on them."""

import pytest

import grandma_lib as gl
from grandma_lib.probe.pairs import PAIRS, parse_pairs

HEADER = "kind\ta\tb\tsame\texpect_a\n"


def test_the_pairs():
    pairs = gl.load_pairs()
    assert pairs["a"].nunique() == len(pairs) >= 200
    assert pairs["kind"].nunique() == 10
    assert (pairs["reading_a"] != pairs["reading_b"]).all() and (pairs["b"] != pairs["same"]).all()
    assert "model-labelled" in PAIRS.read_text("utf-8")


def test_a_users_own_pairs(tmp_path):
    path = tmp_path / "pairs.tsv"
    rows = [f"k\tLet's eat, Al.\tLet's eat Al.\tLet's eat, Al\t{x}: Al\n" for x in ("NP-VOC", "PP")]
    path.write_text(HEADER + "".join(rows))
    assert parse_pairs(gl.load_pairs(path))["right"].tolist() == [True, False]
    for content, message in [
        (HEADER + "k\tGo, Al.\tGo Bo.\tGo, Al\t\n", "same words"),
        (HEADER + "k\tGo, Al.\tGo Al.\tGo, Al\tNP: Bo\n", "LABEL: words"),
        ("kind\ta\tsame\nk\tGo, Al.\tGo Al.\n", "'b'"),
    ]:
        path.write_text(content)
        with pytest.raises(gl.GrandmaError, match=message):
            gl.load_pairs(path)
