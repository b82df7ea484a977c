"""Random prose, and a helper, for the tests of tokens and marks."""

from hypothesis import settings
from hypothesis import strategies as st

import grandma_lib as gl
from grandma_lib.text.tokens import tokenize

WORDS = ["Let's", "eat", "well-made", "U.S.", "3.5", "don't", "café", "50%", "$5", "NOT", "😀"]
MARKS = [",", "!", "?", "...", "—", '"', "(", ")", "“", "”", " -- ", " . ", " ; ", " -LRB- "]
pieces = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from([" ", "\n\n", *MARKS])))
prose = pieces.map(lambda pairs: "".join(word + mark for word, mark in pairs))
few_examples = settings(max_examples=60)


def words(text):
    return [token.text for token in tokenize(text) if not gl.is_mark(token.text)]
