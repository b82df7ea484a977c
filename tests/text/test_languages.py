"""Other languages. The sentences, and what is right for them, are model-written."""

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.text.languages import is_plainly_foreign
from grandma_lib.text.tokens import sentences, tokenize

STRIPPED = {
    "de": (
        "„Wir kommen am 4. August zurück“, sagte er, z.B. mit Dr. Roth. Dann gehen wir!",
        "Wir kommen am 4. August zurück sagte er z.B. mit Dr. Roth Dann gehen wir",
    ),
    "es": (
        "¿Qué dijo el Sr. Ruiz? ¡Que no viene, porque está en la casa!",
        "Qué dijo el Sr. Ruiz Que no viene porque está en la casa",
    ),
    "fr": (
        "«\u202fL'homme est-il là\u202f?\u202f» Oui\xa0: M. Roy, aujourd'hui, dans la rue !",
        "L'homme est-il là Oui M. Roy aujourd'hui dans la rue",
    ),
    "zh": ("你会用筷子吗？“会，当然！”我有iPhone。", "你会用筷子吗会当然我有iPhone"),
    "ar": ("هل أنت بخير؟ نعم، شكراً؛ «جداً».", "هل أنت بخير نعم شكراً جداً"),
    "hi": ("क्या आप ठीक हैं? हाँ, मैं ठीक हूँ।", "क्या आप ठीक हैं हाँ मैं ठीक हूँ"),
}


def corpus_in(code, **options):
    rows = [(f"{i} {STRIPPED[code][0]}{' ¶' * (i % 2)}", "ab"[i % 2]) for i in range(60)]
    return gl.load_corpus(pd.DataFrame(rows, columns=["Inhalt", "Klasse"]), **options)


@pytest.mark.parametrize("code", STRIPPED)
def test_stripping_removes_every_mark_and_changes_no_word(code):
    text, expected = STRIPPED[code]
    assert gl.strip(text, language=code) == expected
    words = [token for token in gl.tokens_of(text, code) if not gl.is_mark(token)]
    assert words == gl.tokens_of(expected, code) and "".join(words) == expected.replace(" ", "")
    asked = []
    gl.audit(lambda texts: asked.extend(texts) or ["a"] * len(texts), [text], language=code)
    assert expected in asked


def test_a_language_has_its_own_words_and_its_ordinals_end_no_sentence():
    assert gl.tokens_of("l'homme", "fr") == ["l'", "homme"]
    assert gl.tokens_of("un po' di", "it")[1] == "po'"
    text = "Wir kommen am 4. August zurück. Es waren 4. Dann gingen wir."
    assert list(map(len, sentences(tokenize(text, language="de")))) == [7, 4, 4]
    for wrong, message in [("German", "such as 'de'"), ("ja", "further package.*'xx'")]:
        with pytest.raises(gl.GrandmaError, match=message):
            gl.strip("Ja!", language=wrong)


@pytest.mark.parametrize("code", STRIPPED)
def test_another_language_gets_an_answer_but_no_english_trees(code):
    corpus = corpus_in(code, language=code)
    runs = gl.sweep(corpus, "bag_of_words", splits=2, workers=1)
    assert gl.contrasts(runs)["difference"][0] > 0.3
    assert f'"language": "{code}"' in runs["settings"][0]
    unnamed = corpus_in(code)
    for call in (
        lambda: gl.parse("Wir essen, Opa!", language=code),
        lambda: gl.parse_all(corpus.frame["text"]),
        lambda: gl.sweep(unnamed, "bigru+tree", profile="smoke"),
        lambda: gl.sweep(unnamed, "sedt_lstm", profile="smoke"),
    ):
        with pytest.raises(gl.GrandmaError, match="only English.*benepar_de2"):
            call()


def test_terse_english_is_not_taken_for_another_language(reviews):
    for texts in (reviews.frame["text"], ["great phone, fast delivery"] * 50, ["Go on, Al!"] * 99):
        assert not is_plainly_foreign(list(texts))


def test_the_language_is_part_of_a_runs_key_unless_it_is_english(reviews):
    def run(**settings):
        return gl.sweep(reviews, "majority", "kept", splits=1, workers=1, **settings).iloc[0]

    assert run()["run"] == run(language="en")["run"] != run(language="de")["run"]
    assert "language" not in run()["settings"]
