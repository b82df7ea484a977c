"""A transformers model flips as its own pipeline does, whether it is given by name or loaded."""

import numpy as np
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

import grandma_lib as gl
from grandma_lib.audit import pretrained
from grandma_lib.audit.models import adapter_for
from grandma_lib.core.hub import MINILM, SENTIMENT, encoder_folder
from tests.audit.support import WORDS, audited, looped, some_texts


def tiny_tokenizer(family):
    """As GPT-2's does, a decoder's tokenizer adds no token of its own, and cannot pad."""
    tokens = ["[PAD]", "[UNK]", "[CLS]", ",", "!", "?", *WORDS]
    backend = Tokenizer(models.WordLevel({token: i for i, token in enumerate(tokens)}, "[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    if family == "gpt2":
        return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="[CLS]")
    backend.post_processor = processors.TemplateProcessing(
        "[CLS] $A", special_tokens=[("[CLS]", 2)]
    )
    side = "left" if family == "xlnet" else "right"
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=backend, pad_token="[PAD]", padding_side=side
    )


def tiny_classifier(folder, family="bert", dtype=torch.float32, **head):
    """Random weights, large enough that a mark can change its answer."""
    tokenizer = tiny_tokenizer(family)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(
        family,
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        initializer_range=0.6,
        **(
            {"d_model": 16, "n_layer": 1, "n_head": 2, "d_inner": 8} if family == "xlnet" else sizes
        ),
        **head,
    )
    torch.manual_seed(0)
    network = transformers.AutoModelForSequenceClassification.from_config(config)
    network.to(dtype).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return transformers.pipeline("text-classification", str(folder), dtype=torch.float32)


HEADS = {
    "two classes": {},
    "one logit": {"num_labels": 1},
    "regression": {"num_labels": 1, "problem_type": "regression"},
    "several labels": {"num_labels": 3, "problem_type": "multi_label_classification"},
    "a name twice": {"id2label": {0: "calm", 1: "loud", 2: "calm"}},
    "bfloat16": {"dtype": torch.bfloat16},
    "xlnet": {"family": "xlnet"},
    "a decoder with no pad token": {"family": "gpt2"},
}


@pytest.mark.parametrize("head", HEADS)
def test_each_kind_of_head_flips_as_its_own_pipeline_does(head, tmp_path):
    pipeline = tiny_classifier(tmp_path, **HEADS[head])
    texts = some_texts(2)
    options = {}
    if head in ("one logit", "regression", "several labels"):
        options["threshold"] = float(np.mean([one["score"] for one in pipeline(texts)]))

    def answer(text):
        scores = pipeline(text, top_k=None)
        if not options:
            return scores[0]["label"]
        return {one["label"] for one in scores if one["score"] > options["threshold"]}

    for model in (tmp_path, pipeline):
        report = gl.audit(model, [*texts, "?!"], **options)
        assert audited(report) - {"?!"} == looped(answer, texts) != set()
    shares = adapter_for(tmp_path).answers(texts[:1]).shares
    assert shares.max(axis=None) == pytest.approx(pipeline(texts[0])[0]["score"], abs=1e-4)


def test_a_pipeline_keeps_its_own_length(tmp_path):
    tiny_classifier(tmp_path)
    short = transformers.pipeline(
        "text-classification", str(tmp_path), max_length=5, truncation=True
    )
    texts = some_texts(3)
    assert audited(gl.audit(short, texts)) == looped(lambda x: short(x)[0]["label"], texts)


def test_an_encoder_with_no_trained_classifier_is_refused(tmp_path):
    tiny_classifier(tmp_path / "whole")
    transformers.AutoModel.from_pretrained(tmp_path / "whole").save_pretrained(tmp_path / "bare")
    tiny_tokenizer("bert").save_pretrained(tmp_path / "bare")
    with pytest.raises(gl.GrandmaError, match="no trained classifier"):
        gl.audit(str(tmp_path / "bare"), ["Good!", "Bad."])


def test_a_text_that_is_too_long_is_truncated_and_counted(tmp_path):
    pipeline = tiny_classifier(tmp_path, max_position_embeddings=32)
    for model in (tmp_path, pipeline):
        assert " 1 long text" in gl.audit(model, ["Good!", "it good. " * 30]).notes[0]


@pytest.mark.slow
def test_a_hub_classifier_agrees_with_its_pipeline_and_is_not_loaded_again(monkeypatch):
    texts = ["A warm, wise film!", "Dull. Why bother?"]
    pipeline = transformers.pipeline("text-classification", str(encoder_folder(SENTIMENT)))
    scores = adapter_for(SENTIMENT).answers(texts).shares
    for text, expected in zip(texts, pipeline(texts), strict=True):
        assert scores.at[text, expected["label"]] == pytest.approx(expected["score"], abs=1e-4)
    first = gl.audit(SENTIMENT, texts[:1])
    monkeypatch.setattr(pretrained, "from_pretrained", None)
    assert gl.audit(SENTIMENT, texts[:1]).table.equals(first.table)
    with pytest.raises(gl.GrandmaError, match="gives 'vector'"):
        gl.audit(MINILM, texts, answers="class")
