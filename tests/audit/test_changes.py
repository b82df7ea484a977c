"""The changes that an audit makes to a text."""

import re

from hypothesis import given
from hypothesis import strategies as st

import grandma_lib as gl
from grandma_lib.audit.changes import changes_to
from grandma_lib.text.stripping import find_marks
from grandma_lib.text.tokens import tokenize

PARTS = "Let's eat U.S. No. 1 etc. The dogs' well-made -5 $.99 :) <b> a.co.uk mr 😀 café".split()
PARTS += [*",.!?;:\"'()—…", "...", " . . . ", " ", " ", "  ", "\n\n", "\t", " ", " "]


typed = st.lists(st.sampled_from(PARTS)).map("".join)


@given(typed)
def test_the_marks_found_in_place_are_the_tokenizers(text):
    tokens = [token.text for token in tokenize(text) if gl.is_mark(token.text)]
    assert [mark.text for mark in find_marks(text)] == tokens


@given(typed)
def test_a_change_touches_only_marks(text):
    def rest(text):
        return re.sub(r"""[,.!?;:"'()—…“”‘’ -]""", "", text)

    for change, changed in changes_to(text).items():
        if change not in ("transcript", "one_word_deleted"):
            assert rest(changed) == rest(text)


def test_each_change():
    changed = changes_to('He said,"It\'s fine"  - Al.<br />OK?! ')
    assert changed.pop("one_word_deleted") != changed["stripped"]
    assert re.fullmatch(r".*Al[!?]<br />OK\?! ", changed.pop("mark_swapped"))
    assert changed.pop("mark_doubled").endswith("OK?!! ")
    assert changed == {
        "stripped": "He said It's fine  Al <br />OK ",
        "no_comma": 'He said"It\'s fine"  - Al.<br />OK?! ',
        "no_quote": "He said,It's fine  - Al.<br />OK?! ",
        "no_dash": 'He said,"It\'s fine"  Al.<br />OK?! ',
        "no_stop": 'He said,"It\'s fine"  - Al <br />OK?! ',
        "no_question": 'He said,"It\'s fine"  - Al.<br />OK! ',
        "no_exclamation": 'He said,"It\'s fine"  - Al.<br />OK? ',
        "no_last_mark": 'He said,"It\'s fine"  - Al.<br />OK ',
        "transcript": "he said it's fine  al <br />ok ",
        "curly_quotes": "He said,“It's fine”  - Al.<br />OK?! ",
        "curly_apostrophes": 'He said,"It’s fine"  - Al.<br />OK?! ',
        "spaced_marks": 'He said ,"It\'s fine"  - Al .<br />OK ?! ',
    }
    assert changes_to("Go home\n")["last_mark_added"] == "Go home.\n"
    assert changes_to("Good! :D 👍")["no_last_mark"] == "Good :D 👍"
    escaped = "R&amp;B&mdash;no \x96 don&#39;t -LRB-caf\\u00e9-RRB-\u200b"
    assert changes_to(escaped)["stripped"] == "R&amp;B no don&#39;t caf\\u00e9 \u200b"


def test_the_kinds_of_mark_are_removed_in_the_same_order_every_time():
    changes = list(changes_to('So: "why"; (no), but... how?'))
    assert changes[1:4] == ["no_colon", "no_quote", "no_semicolon"]


def test_escaped_marks_are_changed_in_their_own_places():
    changed = changes_to("&quot;Yes&quot;&#44; or 'no'!")
    assert changed["curly_quotes"] == "“Yes”&#44; or ‘no’!"
    assert changes_to("&quot;Yes&#44; no!")["spaced_marks"] == "&quot;Yes &#44; no !"
