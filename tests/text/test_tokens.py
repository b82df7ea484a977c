"""Cutting a text into words and marks, and the kinds of mark."""

import unicodedata

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grandma_lib as gl
from grandma_lib.text.marks import kind_of, plain, unescape
from grandma_lib.text.repair import repair
from grandma_lib.text.tokens import as_written, tokenize
from tests.text.support import few_examples, words

# Each mark as a reader sees it, and some of the ways in which files hold it.
SEEN = {
    **{mark: [mark] for mark in ',.!?;:()[]"/．，！؟।「'},
    "–": ["–", "\x96", "&ndash;", "&#150;", "\\u2013", "â€“"],
    "—": ["—", "\x97", "&mdash;", "\\x97", "â€”"],
    "…": ["…", "\x85", "&hellip;", "â€¦"],
    "“": ["“", "\x93", "&ldquo;", "â€œ"],
    "”": ["”", "\x94", "\\u201d"],
}
stored_marks = st.sampled_from([(seen, way) for seen, ways in SEEN.items() for way in ways])
plain_words = st.from_regex(r"[A-Za-z]{2}qz[a-zé]{1,4}|[1-9][0-9]{2}", fullmatch=True)


@settings(max_examples=30)
@given(st.lists(st.tuples(plain_words, st.sampled_from(["", " "]), stored_marks), min_size=1))
def test_every_mark_that_a_reader_sees_is_a_token_of_kept(parts):
    misread = any("â" in way for _, _, (_, way) in parts)  # then the whole file was
    text = "".join(
        f"{word}{gap}{seen if misread and not way.isascii() else way} "
        for word, gap, (seen, way) in parts
    )
    text = text.encode().decode("sloppy-windows-1252") if misread else text
    expected = [token for word, _, (seen, _) in parts for token in (word, seen)]
    frame = pd.DataFrame({"text": [text] * 4, "label": list("aabb")})
    loaded = gl.load_corpus(frame).frame["text"][0]
    assert gl.tokens_of(text) == gl.tokens_of(loaded) == expected
    assert gl.strip(loaded).split() == expected[::2]
    assert misread or gl.strip(text).split() == expected[::2]


@few_examples
@given(st.text())
def test_no_visible_character_is_lost(text):
    def visible(text):
        return [c for c in text if unicodedata.category(c)[0] in "LNPS"]

    assert visible("".join(token.text for token in tokenize(text))) == visible(
        unescape(repair(text))
    )


def test_invisible_characters_change_no_word():
    assert tokenize("\ufeffgo\u200bod\tfi\u00adlm \ufe0f") == tokenize("good film")


def test_other_scripts_marks_have_their_kinds():
    kinds = "stop stop stop comma question semicolon dash bracket quote".split()
    assert list(map(kind_of, "．۔।،؟؛〜【「")) == kinds


@pytest.mark.parametrize("apostrophe", "’‘`´ʼ")
def test_any_apostrophe_reads_as_the_plain_one(apostrophe):
    typed = "I don't think it's bad".replace("'", apostrophe)
    assert [plain(token.text) for token in tokenize(typed)] == "I do n't think it 's bad".split()


def test_a_tag_is_a_token_of_its_own():
    assert words("it's <b>amazing</b>") == ["it", "'s", "<b>", "amazing", "</b>"]


def test_a_long_run_of_clitics_is_not_split():
    assert words("a" + "'s" * 25_000) == ["a" + "'s" * 25_000]


@pytest.mark.parametrize(
    ("text", "written"),
    [
        (
            "`` It is n't bad , '' he said -LRB- for $ 5 -RRB- .",
            '"It isn\'t bad," he said (for $5).',
        ),
        ('the " best " film \'s end ? no .', 'the "best" film\'s end? no.'),
        ("It isn't, I think , that “bad” !", "It isn't, I think , that “bad” !"),
    ],
)
def test_split_text_is_closed_up_and_typed_text_is_left_alone(text, written):
    assert as_written(tokenize(text)) == written


def test_scripts_with_no_spaces_are_cut_into_characters_or_syllables():
    assert gl.tokens_of("你会用筷子吗？") == list("你会用筷子吗？")
    assert gl.strip("你好，我来了。") == "你好我来了"
    assert gl.strip("བོད་ཡིག །") == "བོད་ཡིག" and words("བོད་ཡིག །") == ["བོད་", "ཡིག"]


def test_the_greek_question_mark_is_one():
    assert list(map(kind_of, gl.tokens_of("Τι κάνεις\u037e"))) == [None, None, "question"]
