"""An encoder's flips are those of a plain search in which a text cannot find itself."""

import json
import random

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from tokenizers import Tokenizer, models, pre_tokenizers

import grandma_lib as gl
from grandma_lib.core.hub import MINILM, encoder_folder
from tests.audit.support import WORDS

MARKS = ["", "", ",", "!", "?"]
_draw = random.Random(4)
TEXTS = [" ".join(_draw.choice(WORDS) + _draw.choice(MARKS) for _ in range(8)) for _ in range(58)]


def cosines(queries, documents):
    queries, documents = (x / np.linalg.norm(x, axis=1)[:, None] for x in (queries, documents))
    return queries @ documents.T


def expected_flips(encode_query, encode_document=None, similarity=cosines, texts=TEXTS):
    documents = (encode_document or encode_query)(texts)

    def neighbours(queries):
        scores = np.array(similarity(encode_query(queries), documents).tolist())
        np.fill_diagonal(scores, -np.inf)
        return scores.argmax(1)

    return set(np.array(texts)[neighbours(texts) != neighbours(list(map(gl.strip, texts)))])


def found_flips(model, texts=TEXTS, **options):
    return set(gl.audit(model, texts, **options).flips.query("change == 'stripped'")["text"])


@pytest.fixture(scope="module")
def vectoriser():
    return TfidfVectorizer(analyzer="char_wb", ngram_range=(1, 3)).fit(TEXTS)


def static_encoder(**options):
    """Random word vectors, in which marks have vectors too."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding

    tokens = ["[UNK]", ",", "!", "?", "query", "passage", *WORDS]
    tokenizer = Tokenizer(models.WordLevel({x: i for i, x in enumerate(tokens)}, "[UNK]"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    weights = np.random.default_rng(0).normal(size=(len(tokens), 16)).astype(np.float32)
    return SentenceTransformer(modules=[StaticEmbedding(tokenizer, weights)], **options)


def test_an_encoder_flips_when_its_nearest_neighbour_changes(vectoriser):
    def encode(texts):
        return vectoriser.transform(texts).toarray()

    expected = expected_flips(encode)
    assert found_flips(encode, answers="vector") == found_flips(vectoriser) == expected != set()
    report = gl.audit(vectoriser, TEXTS)
    assert "nearest neighbour" in repr(report) and set(report.flips["after"]) <= set(TEXTS)


@pytest.mark.parametrize("copy", [str.upper, "{} ".format, lambda text: text.replace(" ", "\xa0 ")])
def test_a_copy_of_a_text_is_not_its_neighbour(vectoriser, copy):
    alone = found_flips(vectoriser)
    with_copies = found_flips(vectoriser, [*TEXTS, *map(copy, TEXTS)])
    assert with_copies == alone | set(map(copy, alone)) != set()


def test_a_copy_with_other_punctuation_hides_no_flip(vectoriser):
    with_copies = found_flips(vectoriser, [*TEXTS, *map(gl.strip, TEXTS)])
    assert with_copies == found_flips(vectoriser)


def test_a_text_that_loses_its_whole_vector_flips():
    def marks_only(texts):
        return [[text.count(mark) for mark in ",!?"] for text in texts]

    assert found_flips(marks_only, answers="vector") == {x for x in TEXTS if gl.strip(x) != x}


def test_copies_alone_are_too_few_to_search(vectoriser):
    with pytest.raises(gl.GrandmaError, match="at least three"):
        gl.audit(vectoriser, ["good film!", "Good film", "bad plot"])


@pytest.mark.parametrize(
    "options",
    [
        {"similarity_fn_name": "dot"},
        {"similarity_fn_name": "euclidean"},
        {"prompts": {"query": "query query query ", "document": "passage passage passage "}},
    ],
)
def test_a_static_encoder_is_searched_with_its_own_similarity_and_prompts(options, tmp_path):
    encoder = static_encoder(**options)
    encoder.save(str(tmp_path), create_model_card=False)
    assert not (tmp_path / "config.json").exists()
    expected = expected_flips(encoder.encode_query, encoder.encode_document, encoder.similarity)
    assert expected != expected_flips(encoder.encode)
    assert found_flips(encoder) == found_flips(tmp_path) == expected


def test_a_folder_saved_by_model2vec_loads(tmp_path):
    encoder = static_encoder()
    encoder.save(str(tmp_path), create_model_card=False)
    (tmp_path / "config.json").write_text('{"model_type": "model2vec"}')
    assert found_flips(tmp_path) == expected_flips(encoder.encode)


@pytest.mark.parametrize("head", ["model_head.pkl", "pipeline.skops"])
def test_a_classifiers_folder_is_not_taken_for_its_encoder(head, tmp_path):
    encoder = static_encoder()
    encoder.save(str(tmp_path), create_model_card=False)
    (tmp_path / head).touch()
    with pytest.raises(gl.GrandmaError, match=f"{head}.*module:name"):
        gl.audit(tmp_path, TEXTS)
    assert found_flips(tmp_path, answers="vector") == expected_flips(encoder.encode)


def test_a_sparse_encoders_folder_is_not_mean_pooled(tmp_path):
    (tmp_path / "modules.json").write_text("[]")
    settings = json.dumps({"model_type": "SparseEncoder"})
    (tmp_path / "config_sentence_transformers.json").write_text(settings)
    with pytest.raises(gl.GrandmaError, match="SparseEncoder"):
        gl.audit(tmp_path, TEXTS)


@pytest.mark.slow
def test_a_sentence_encoder_gives_its_own_vectors_to_the_audit_and_the_probe(tmp_path):
    from sentence_transformers import SentenceTransformer

    encoder = SentenceTransformer(str(encoder_folder(MINILM)))
    encoder.save(str(tmp_path))
    pooling = tmp_path / "1_Pooling/config.json"
    pooling.write_text('{"word_embedding_dimension": 384, "pooling_mode": "cls"}')
    own = SentenceTransformer(str(tmp_path))
    pair = ["Let's eat, Al!", "Let's eat Al!"]
    distances = [1 - float(one.similarity(*one.encode(pair))) for one in (own, encoder)]
    assert gl.probe(*pair, tmp_path)["text"][0] == pytest.approx(distances[0], abs=1e-5)
    assert abs(distances[0] - distances[1]) > 1e-3
    few = TEXTS[:8]
    assert found_flips(tmp_path, few) == expected_flips(own.encode, texts=few)


@pytest.mark.slow
def test_a_hub_encoder_is_not_loaded_once_its_embeddings_are_cached(monkeypatch):
    first = gl.audit(MINILM, TEXTS[:4])
    monkeypatch.setattr("sentence_transformers.SentenceTransformer", None)
    assert gl.audit(MINILM, TEXTS[:4]).table.equals(first.table)
