import pytest
from hypothesis import given
from hypothesis import strategies as st

import grandma_lib as gl
from grandma_lib.core.marks import KINDS, kind_of
from grandma_lib.data.tokens import sentences, tokenize, without_marks

WORDS = ["Let's", "eat", "well-made", "U.S.", "3.5", "don't", "café", "50%", "$5", "NOT", "😀"]
MARKS = [",", "!", "?", "...", "—", '"', "(", ")", "“", "”", " -- ", " . ", " ; ", " -LRB- "]
pieces = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", "\n\n", *MARKS])))
prose = pieces.map(lambda pairs: "".join(word + mark for word, mark in pairs))


def words(text):
    return [token.text for token in tokenize(text) if not gl.is_mark(token.text)]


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
        ("...", ""),
        ("", ""),
    ],
)
def test_strip(text, stripped):
    assert gl.strip(text) == stripped


@given(prose)
def test_stripping_keeps_the_words_and_leaves_no_mark(text):
    stripped = gl.strip(text)
    assert [token.text for token in tokenize(stripped)] == words(text)
    assert gl.strip(stripped) == stripped


@given(st.text() | prose)
def test_sentences_hold_every_token_and_no_white_space(text):
    tokens = tokenize(text)
    assert sum(sentences(tokens), []) == [token.text for token in tokens]
    assert all(token.text.split() == [token.text] for token in tokens)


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
        ('He said, "Go." She left. "Why?"', ['He said , " Go . "', "She left .", '" Why ? "']),
        ('"Why?" she asked. Mr. Li knew', ['" Why ? " she asked .', "Mr. Li knew"]),
        ("wow!!! so good :) ok", ["wow ! ! !", "so good :) ok"]),
        ("mr . li is . . . fine . see it", ["mr. li is ... fine .", "see it"]),
        ("Title\n\nIt (why? who knows) works", ["Title", "It ( why ? who knows ) works"]),
    ],
)
def test_sentences(text, expected):
    assert [" ".join(sentence) for sentence in sentences(tokenize(text))] == expected


def test_a_stripped_text_has_no_sentence_breaks():
    assert len(sentences(without_marks(tokenize("One.\n\nTwo! Three"), KINDS))) == 1


def test_invisible_characters_change_no_word():
    assert tokenize("\ufeffgo\u200bod\tfi\u00adlm \ufe0f") == tokenize("good film")


def test_a_text_must_be_a_string():
    with pytest.raises(gl.GrandmaError, match="NoneType"):
        gl.strip(None)
