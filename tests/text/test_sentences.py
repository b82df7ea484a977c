"""Where sentences start and end."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grandma_lib.text.marks import KINDS
from grandma_lib.text.stripping import without_marks
from grandma_lib.text.tokens import sentences, tokenize
from tests.text.support import few_examples, prose


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('He said, "Go." She left. "Why?"', ['He said , " Go . "', "She left .", '" Why ? "']),
        ('"Why?" she asked. Mr. Li knew', ['" Why ? " she asked .', "Mr. Li knew"]),
        ("wow!!! so good :) ok", ["wow ! ! !", "so good :) ok"]),
        ("mr . li is . . . fine . see it", ["mr. li is ... fine .", "see it"]),
        ("My No. 1 is a 12 oz. steak.", ["My No. 1 is a 12 oz. steak ."]),
        ("Lee et al. found it on Jan. 5", ["Lee et al. found it on Jan. 5"]),
        ("No. It is 3 ft. tall", ["No .", "It is 3 ft. tall"]),
        ("Tea, etc. Staff are kind", ["Tea , etc .", "Staff are kind"]),
        ("In the U.S. The U.S. Navy", ["In the U.S .", "The U.S. Navy"]),
        ("An A. Great. By J. K. Li", ["An A .", "Great .", "By J. K. Li"]),
        ('"Too hot!" I said. Go', ['" Too hot ! " I said .', "Go"]),
        ('"Go!" Tom cried. "Why?" We left', ['" Go ! " Tom cried .', '" Why ? "', "We left"]),
        ("The cake—wow!—was huge.", ["The cake — wow ! — was huge ."]),
        ("We saw Mamma Mia! last night", ["We saw Mamma Mia ! last night"]),
        ("1. Good food. 2. Bad wine.", ["1 . Good food .", "2 . Bad wine ."]),
        ("Pros: 1. Hot 2. Big. I ate 3. Ok", ["Pros : 1 . Hot", "2 . Big .", "I ate 3 .", "Ok"]),
        ("See example.co.uk today.", ["See example.co.uk today ."]),
        ("Good．Bad．", ["Good ．", "Bad ．"]),
        ("अच्छा। बुरा؟ ok", ["अच्छा ।", "बुरा ؟", "ok"]),
        ("Title\n\nIt (why? who knows) works", ["Title", "It ( why ? who knows ) works"]),
    ],
)
def test_sentences(text, expected):
    assert [" ".join(sentence) for sentence in sentences(tokenize(text))] == expected


@few_examples
@given(st.text() | prose)
def test_sentences_hold_every_token_and_no_white_space(text):
    tokens = tokenize(text)
    assert sum(sentences(tokens), []) == [token.text for token in tokens]
    assert all(token.text.split() == [token.text] for token in tokens)


def test_a_stripped_text_has_no_sentence_breaks():
    assert len(sentences(without_marks(tokenize("One.\n\nTwo! Three"), KINDS))) == 1


def test_a_quotation_that_has_its_speaker_takes_no_second_one():
    tokens = tokenize('He asked: "Where did you get it?" I told him.')
    assert [len(sentence) for sentence in sentences(tokens)] == [11, 4]
    assert len(sentences(tokens, rules=1)) == 1  # stored models read as they did
    assert len(sentences(tokenize('At last, "Where is it?" I asked.'))) == 1
