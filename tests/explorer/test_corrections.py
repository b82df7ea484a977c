"""Correcting trees in the explorer, and the file that keeps the corrections."""

import os
from concurrent.futures import ThreadPoolExecutor

import nltk
import pytest

import grandma_lib as gl
from grandma_lib.explorer.corrections import Corrections
from tests.explorer.support import ask, explore

TELESCOPE = "I saw the man with the telescope."
DOGS = "(ROOT (S (MINE (NNS Dogs)) (VP (VBP bark)) (. .)))"
CATS = "(ROOT (S (OURS (NNS Cats)) (VP (VBP purr)) (. .)))"


@pytest.fixture
def file(tmp_path):
    return tmp_path / "mine.mrg"


def opened(text, file=None, corpus=None):
    return explore(text, corpus, file)


def view_of(explorer, name):
    explorer.view.value = name
    return explorer.views[name]


def type_in(explorer, brackets):
    view_of(explorer, "Brackets").brackets.value = brackets


def search(explorer, pattern):
    ask(explorer, "Search (tgrep)", pattern)
    return list(explorer.hits["text"])


def test_an_accepted_reading_is_saved_at_once_and_reopens(file):
    explorer = opened(TELESCOPE, file)
    view_of(explorer, "Readings").offers.click("accept 1")
    rival = gl.readings(TELESCOPE, 2)[1].tree
    assert nltk.Tree.fromstring(file.read_text("utf-8")) == rival.to_nltk()
    assert opened(TELESCOPE, file).shown == rival
    longer = opened(f"It rained all day and all night long. {TELESCOPE}", file)
    assert longer.document.pages()[1].typed.tree == rival


def test_a_correction_is_used_in_every_view_search_and_export():
    explorer = opened("Dogs bark.", corpus=["Cats purr.", "It rains. Dogs bark."])
    assert search(explorer, "MINE") == []
    type_in(explorer, DOGS)
    assert "again" in explorer.browser.results.value
    for name in ("Trees", "Readings", "Force a bracket", "Traversal", "Brackets"):
        explorer.view.value = name
        assert "MINE" in explorer.picture.value
        assert DOGS in explorer._drawn.picture.file(".mrg").decode()
    explorer.view.value = "Trees"
    explorer.switches.click(2)
    assert str(explorer.shown.a) == DOGS and "MINE" not in str(explorer.shown.b)
    explorer.browser.results.click("again")
    assert list(explorer.hits["match"]) == ["Dogs"] and search(explorer, "NP < NNS") == [0]


def test_forced_brackets_add_up_and_keep_the_users_labels(file):
    explorer = opened("The old dog saw a big cat.", file)
    box = view_of(explorer, "Brackets").brackets
    box.value = box.value.replace("(VP", "(MINE")
    view = view_of(explorer, "Force a bracket")
    for first, last in ((1, 2), (5, 6)):
        view.last.value, view.first.value = last, first
        view.label.value = "NML"
        view.offers.click("accept 0")
    [tree] = gl.read_mrg(file)
    assert list(gl.search([tree], "NML|MINE")["match"]) == ["old dog", "saw a big cat", "big cat"]


def test_a_forced_bracket_corrects_only_its_own_sentence(file):
    explorer = opened("Cats purr. The old dog barks.", file)
    view = view_of(explorer, "Force a bracket")
    view.last.value, view.first.value = 4, 3
    view.offers.click("accept 0")
    assert gl.read_mrg(file) == [gl.force("The old dog barks.", "old dog").forced]


def test_a_reading_leaves_the_correction_of_another_sentence_alone(file):
    file.write_text(DOGS)
    explorer = opened(f"Dogs bark. {TELESCOPE}", file)
    view_of(explorer, "Readings").offers.click("accept 1")
    assert gl.read_mrg(file) == [gl.read_tree(DOGS), gl.readings(TELESCOPE, 2)[1].tree]


@pytest.mark.parametrize(
    "typed",
    [DOGS.replace("Dogs", "dogs"), DOGS.replace(" (. .)", ""), DOGS[:-1], DOGS + DOGS, "", "(X a)"],
)
def test_an_invalid_edit_is_refused_and_what_was_typed_is_kept(file, typed):
    explorer = opened("Dogs bark.", file)
    assert view_of(explorer, "Brackets").brackets.value.startswith("(ROOT\n  (S\n    (NP (")
    type_in(explorer, typed)
    assert not file.exists() and explorer.export.disabled
    explorer.view.value = "Trees"
    assert explorer.shown == gl.parse("Dogs bark.")
    explorer.text.value = "Cats purr."
    explorer.text.value = "Dogs bark."
    assert view_of(explorer, "Brackets").brackets.value == typed


def test_corrections_are_listed_undone_and_restored(file):
    file.write_text(f"{CATS}\n")
    explorer = opened("Dogs bark.", file)
    type_in(explorer, DOGS.replace("MINE", "MIN"))
    type_in(explorer, DOGS)
    explorer.corrections_toggle.value = True
    assert (
        "Cats purr" in explorer.correction_list.value
        and "Dogs bark" in explorer.correction_list.value
    )
    explorer.correction_list.click("undo 1")
    assert file.read_text() == f"{CATS}\n" and explorer.shown == gl.parse("Dogs bark.")
    explorer.correction_list.click("restore 1")
    assert file.read_text() == f"{CATS}\n{DOGS}\n" and str(explorer.shown) == DOGS
    explorer.correction_list.click("show 0")
    assert str(explorer.shown) == CATS


@pytest.mark.parametrize("text", ["A (b) :) c\\ # <i> é.", "# Dogs bark", "“Go,” I said — 8 1/2%!"])
def test_any_token_survives_the_file(file, text):
    explorer = opened(text, file)
    tops = " ".join(map(str, explorer.shown.leaves()))
    type_in(explorer, f"(MINE {tops})")
    assert opened(text, file).shown == gl.read_tree(f"(ROOT (MINE {tops}))")
    assert nltk.Tree.fromstring(file.read_text("utf-8"))[0].label() == "MINE"


def test_sentences_can_be_joined_and_split_and_corrected_again(file):
    text = "The old dog barks at the gate all night. The young cat sleeps by the fire."
    leaves = list(map(str, gl.parse(text).leaves()))
    file.write_text(f"(ROOT (BOTH {' '.join(leaves)}))")
    explorer = opened(text, file)
    assert [top.label for top in explorer.shown.children] == ["BOTH"]
    type_in(explorer, f"(ROOT (A {' '.join(leaves[:3])}) (B {' '.join(leaves[3:])}))")
    assert [top.label for top in opened(text, file).shown.children] == ["A", "B"]


def test_a_correction_takes_the_parsers_roles(file):
    file.write_text(DOGS.replace("MINE", "NP").replace("VP", "MINE"))
    explorer = gl.explore(corpus=["Dogs bark."], corrections=file)
    assert search(explorer, "NP-SBJ $ MINE") == [0]


def test_a_gold_tree_is_corrected_with_its_traces_and_its_file_is_untouched(tmp_path, file):
    gold = "( (S (NP-SBJ (-NONE- *)) (VP (VB Go)) (. !)) )"
    (tmp_path / "bank.mrg").write_text(gold)
    for _ in range(2):  # the second time, the folder holds the corrections too
        explorer = opened("", file, tmp_path)
        assert len(explorer.browser.corpus.items) == 1
        explorer.browser.buttons["Next"].click()
        type_in(explorer, gold.replace("VP", "MINE"))
    assert search(explorer, "MINE $ (NP-SBJ < -NONE-)") == [0]
    explorer.view.value = "Gold"
    assert "MINE" in str(explorer.shown.a) and "MINE" not in str(explorer.shown.b)
    assert (tmp_path / "bank.mrg").read_text() == gold
    with pytest.raises(gl.GrandmaError, match="the corpus itself"):
        opened("", file, file)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_hand_edited_file_keeps_its_comments_and_layout(file, encoding):
    notes = "# checked (twice) :)\n( (S (OURS (NNS Cats))\n     (VP (VBP purr)) (. .)) ) # sure\n"
    file.write_text(f"{notes}{DOGS}\n# the end", encoding)
    explorer = opened("Dogs bark.", file)
    type_in(explorer, DOGS.replace("MINE", "NEW"))
    assert file.read_text("utf-8") == f"{notes}{DOGS.replace('MINE', 'NEW')}\n# the end"
    assert str(opened("Cats purr.", file).shown) == CATS


@pytest.mark.parametrize(
    "damaged", [f"{CATS}\n{DOGS[:-9]}".encode(), b"My novel.", b"\0\1\2\xff" * 9]
)
def test_a_damaged_file_is_refused_and_never_overwritten(file, damaged):
    explorer = opened("Dogs bark.", file)
    view = view_of(explorer, "Brackets")
    file.write_bytes(damaged)
    type_in(explorer, DOGS)
    assert "cannot be read" in explorer.picture.value and view.brackets.value == DOGS
    with pytest.raises(gl.GrandmaError, match="mine.mrg.* cannot be read"):
        opened("", file)
    assert file.read_bytes() == damaged
    file.write_text(CATS)
    view.offers.click("retry")
    assert file.read_text() == f"{CATS}\n{DOGS}\n"


def test_a_failed_write_loses_neither_the_file_nor_the_edit(file, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    file.write_text(CATS)
    explorer = opened("Dogs bark.", file)
    monkeypatch.setattr(os, "fsync", full)
    type_in(explorer, DOGS)
    assert "No space left" in explorer.picture.value and file.read_text() == CATS
    assert explorer.views["Brackets"].brackets.value == DOGS


def test_two_explorers_share_a_file_and_neither_overwrites_the_other(file):
    first, second, third = (
        opened(text, file) for text in ("Dogs bark.", "Cats purr.", "Dogs bark.")
    )
    view_of(third, "Brackets")
    type_in(first, DOGS)
    type_in(second, CATS)
    type_in(third, DOGS.replace("MINE", "LATE"))
    assert file.read_text() == f"{DOGS}\n{CATS}\n"
    assert "another explorer" in third.picture.value


def test_writes_at_the_same_moment_all_arrive(file):
    def correct(number):
        old = gl.read_tree(f"(ROOT (A (CD {number})))")
        Corrections(file).correct(old, old, gl.read_tree(f"(B (CD {number}))"))

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(correct, range(24)))
    assert sorted(int(tree.tokens()[0]) for tree in gl.read_mrg(file)) == list(range(24))
