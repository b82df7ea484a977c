import unicodedata

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import grandma_lib as gl
from grandma_lib.audit.changes import changes_to
from grandma_lib.text.marks import KINDS, kind_of, plain, unescape
from grandma_lib.text.repair import repair
from grandma_lib.text.stripping import without_marks
from grandma_lib.text.tokens import as_written, sentences, tokenize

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


@given(prose)
def test_stripping_keeps_the_words_and_leaves_no_mark(text):
    def bare(tokens):  # read again, the dot of a final U.S. is a stop
        return [token.removesuffix(".") for token in tokens if token != "."]

    stripped = [token.text for token in without_marks(tokenize(text), KINDS)]
    assert stripped == words(text)
    assert bare(token.text for token in tokenize(gl.strip(text))) == bare(stripped)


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


@given(st.text())
def test_no_visible_character_is_lost(text):
    def visible(text):
        return [c for c in text if unicodedata.category(c)[0] in "LNPS"]

    assert visible("".join(token.text for token in tokenize(text))) == visible(
        unescape(repair(text))
    )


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


def test_a_stripped_text_has_no_sentence_breaks():
    assert len(sentences(without_marks(tokenize("One.\n\nTwo! Three"), KINDS))) == 1


def test_invisible_characters_change_no_word():
    assert tokenize("\ufeffgo\u200bod\tfi\u00adlm \ufe0f") == tokenize("good film")


def test_a_text_must_be_a_string():
    with pytest.raises(gl.GrandmaError, match="NoneType"):
        gl.strip(None)


def test_other_scripts_marks_have_their_kinds():
    kinds = "stop stop stop comma question semicolon dash bracket quote".split()
    assert list(map(kind_of, "．۔।،؟؛〜【「")) == kinds


@pytest.mark.parametrize("apostrophe", "’‘`´ʼ")
def test_any_apostrophe_reads_as_the_plain_one(apostrophe):
    typed = "I don't think it's bad".replace("'", apostrophe)
    assert [plain(token.text) for token in tokenize(typed)] == "I do n't think it 's bad".split()


def test_a_tag_is_a_token_of_its_own():
    assert words("it's <b>amazing</b>") == ["it", "'s", "<b>", "amazing", "</b>"]


def test_a_long_run_is_not_given_to_spacy_to_split():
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


def test_one_kind_can_be_stripped():
    assert gl.strip("Well, no! Why?", kind="comma") == "Well no! Why?"
    assert gl.strip("Well, no! Why?", kind=["exclamation", "question"]) == "Well, no Why"
    with pytest.raises(gl.GrandmaError, match="Did you mean 'comma'"):
        gl.strip("Well, no", kind="commas")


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


@given(st.text() | prose)
def test_a_stripped_text_has_no_marks(text):
    assert not list(filter(gl.is_mark, gl.tokens_of(gl.strip(text))))


def test_scripts_with_no_spaces_are_cut_into_characters_or_syllables():
    assert gl.tokens_of("你会用筷子吗？") == list("你会用筷子吗？")
    assert gl.strip("你好，我来了。") == "你好我来了"
    assert gl.strip("བོད་ཡིག །") == "བོད་ཡིག" and words("བོད་ཡིག །") == ["བོད་", "ཡིག"]


def test_the_greek_question_mark_is_one():
    assert list(map(kind_of, gl.tokens_of("Τι κάνεις\u037e"))) == [None, None, "question"]


def test_a_quotation_that_has_its_speaker_takes_no_second_one():
    tokens = tokenize('He asked: "Where did you get it?" I told him.')
    assert [len(sentence) for sentence in sentences(tokens)] == [11, 4]
    assert len(sentences(tokens, rules=1)) == 1  # stored models read as they did
    assert len(sentences(tokenize('At last, "Where is it?" I asked.'))) == 1
