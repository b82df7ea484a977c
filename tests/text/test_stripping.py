"""Removing marks, and nothing else."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import grandma_lib as gl
from grandma_lib.audit.changes import changes_to
from grandma_lib.text.marks import KINDS, kind_of
from grandma_lib.text.stripping import without_marks
from grandma_lib.text.tokens import tokenize
from tests.text.support import few_examples, prose, words


@pytest.mark.parametrize(
    ("text", "stripped"),
    [
        ("Let's eat, grandma!", "Let's eat grandma"),
        ("A well-made U.S. film: 3.5/5, 1,000 times.", "A well-made U.S. film 3.5/5 1,000 times"),
        ("great!Loved it good(not", "great Loved it good not"),
        ('"Stop"—he said', "Stop he said"),
        ("100% R&B #1 @you $5 :) ;-(", "100% R&B #1 @you $5 :) ;-("),
        ("`` Fine '' -LRB- really -RRB- .", "Fine really"),
        ("it 's fine , is n't it ?", "it 's fine is n't it"),
        ("the dogs' bowls, 'yes' he said", "the dogs' bowls yes he said"),
        ("See https://a.org/b?c=1, ok", "See https://a.org/b?c=1 ok"),
        ("it is \x96 a nice film\x85", "it is a nice film"),
        ("I don\x92t!", "I don\x92t"),
        (r"caf\u00e9 \ud83d\ude00 it\'s\nfine!", r"caf\u00e9 \ud83d\ude00 it\'s\nfine"),
        (r"in C:\new", "in C new"),
        ("It is my No. 1 cafe.", "It is my No. 1 cafe"),
        ("tea, cake, etc. The staff are kind.", "tea cake etc The staff are kind"),
        ("I give it an A. Great film.", "I give it an A Great film"),
        ("See example.co.uk or bbc.com/news.", "See example.co.uk or bbc.com/news"),
        ("I don‘t, can`t or won´t.", "I don‘t can`t or won´t"),
        ("It cost $.99, (-5) or “-.5”.", "It cost $.99 -5 or -.5"),
        ("Great :o :-S >:( :3, rating:3", "Great :o :-S >:( :3 rating 3"),
        ("it's <b>amazing</b>!", "it's <b>amazing</b>"),
        ("I said no. 5 left. Note:Do go", "I said no 5 left Note Do go"),
        ("'$5 deals' &amp;quot;hi&amp;quot; \\o/", "$5 deals hi \\o/"),
        ("Thanks, Dr. The youtu.be/abc clip", "Thanks Dr The youtu.be/abc clip"),
        ("At 5 p.m. Monday, Rs. 500", "At 5 p.m. Monday Rs. 500"),
        (r"caf\xc3\xa9 \x96 &ndash;", r"caf\xc3\xa9"),
        ("U.S.(U.K.) dogs'(x)", "U.S. U.K. dogs' x"),
        ("...", ""),
        ("", ""),
    ],
)
def test_strip(text, stripped):
    assert gl.strip(text) == stripped


@few_examples
@given(prose)
def test_stripping_keeps_the_words_and_leaves_no_mark(text):
    def bare(tokens):  # read again, the dot of a final U.S. is a stop
        return [token.removesuffix(".") for token in tokens if token != "."]

    stripped = [token.text for token in without_marks(tokenize(text), KINDS)]
    assert stripped == words(text)
    assert bare(token.text for token in tokenize(gl.strip(text))) == bare(stripped)


@few_examples
@given(st.text() | prose)
def test_a_stripped_text_has_no_marks(text):
    assert not list(filter(gl.is_mark, gl.tokens_of(gl.strip(text))))


@few_examples
@given(prose, st.integers(1, 10))
def test_every_condition_sees_the_same_words(text, limit):
    tokens = tokenize(text, limit)
    for condition in gl.CONDITIONS.values():
        for drops in (condition.text_drops, condition.tree_drops):
            seen = [token.text for token in without_marks(tokens, drops)]
            assert [token for token in seen if not gl.is_mark(token)] == words(text)[:limit]
            assert not {kind_of(token) for token in seen} & set(drops)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("They wed in May.", "They wed in May"),
        ("Enter your user id.", "Enter your user id"),
        ("Er ist im Haus.", "Er ist im Haus"),
        ("Nice :thumbsup: Sam!", "Nice :thumbsup: Sam"),
        ("We use .NET here!", "We use .NET here"),
        ("Sex, Violence, etc. - Also Available", "Sex Violence etc Also Available"),
        ("ד״ר לוי הגיע.", "ד״ר לוי הגיע"),
        ("Quina pel·lícula!", "Quina pel·lícula"),
        ("Hon är USA:s kund.", "Hon är USA:s kund"),
        ("Ինչո՞ւ եկար։", "Ինչու եկար"),
        ("می\u200cخواهم بروم.", "می\u200cخواهم بروم"),
        ("ශ්\u200dරී ලංකා.", "ශ්\u200dරී ලංකා"),
    ],
)
def test_only_marks_go_and_every_word_stays_whole(text, expected):
    assert gl.strip(text) == changes_to(text)["stripped"] == expected
    assert gl.tokens_of(expected) == expected.split()
    assert [word.removesuffix(".") for word in words(text)] == expected.split()


def test_one_kind_can_be_stripped():
    assert gl.strip("Well, no! Why?", kind="comma") == "Well no! Why?"
    assert gl.strip("Well, no! Why?", kind=["exclamation", "question"]) == "Well, no Why"
    with pytest.raises(gl.GrandmaError, match="Did you mean 'comma'"):
        gl.strip("Well, no", kind="commas")


def test_a_text_must_be_a_string():
    with pytest.raises(gl.GrandmaError, match="NoneType"):
        gl.strip(None)
