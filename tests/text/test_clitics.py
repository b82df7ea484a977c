"""Our splitting of English words, with spaCy's tokenizer as the oracle."""

from itertools import product

import pytest
import regex
from spacy.lang.en.tokenizer_exceptions import TOKENIZER_EXCEPTIONS
from spacy.tokenizer import Tokenizer
from spacy.vocab import Vocab

from grandma_lib.text.clitics import split_word

# Which of spaCy's exceptions each version of the rules follows.
FOLLOWED = {1: r"\w[\w']*\w", 2: r"\w+'[\w']*\w|(?i:cannot|gonna|gotta)|\d\w+"}


@pytest.mark.parametrize("rules", FOLLOWED)
def test_words_are_split_as_spacy_splits_them(rules):
    oracle = Tokenizer(
        Vocab(),
        rules={
            word: parts
            for word, parts in TOKENIZER_EXCEPTIONS.items()
            if regex.fullmatch(FOLLOWED[rules], word)
        },
        prefix_search=regex.compile(r"^\p{Sc}(?=[-.]?\d)").search,
        suffix_search=regex.compile(r"(?i)(?<=\w)(?:'(?:s|re|ve|ll|d|m)|n't|%)$").search,
    )
    stems = [word for word in TOKENIZER_EXCEPTIONS if regex.fullmatch(r"[\w']+", word)]
    stems += ["$5", "£.99", "$10am", "$", "13am", "n't", "CANNOT", "DON'T", "Y'all", "café"]
    for word in map("".join, product(stems, ["", "'s", "n't'VE", "%"])):
        assert split_word(word, rules) == [token.text for token in oracle(word)]
