"""Other families of encoder in the BERT slot: their real tokenizers, on tiny untrained bodies."""

import numpy as np
import pytest
import torch
import transformers

import grandma_lib as gl
from grandma_lib.core import hub
from grandma_lib.learn import bert

pytestmark = pytest.mark.slow

BERT_LIKE = {"hidden_size": 24, "num_hidden_layers": 1, "intermediate_size": 8}
FAMILIES = {
    "FacebookAI/roberta-base": BERT_LIKE,
    "sentence-transformers/all-mpnet-base-v2": BERT_LIKE,
    "openai-community/gpt2": {"n_embd": 24, "n_layer": 1},
    "google-t5/t5-small": {"d_model": 24, "d_ff": 8, "num_layers": 1, "num_decoder_layers": 1},
}
TEXTS = ["It isn't bad, I think.", "", "word " * 900]


def tiny(name, folder):
    config = transformers.AutoConfig.from_pretrained(name, **FAMILIES[name])
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(name).save_pretrained(folder)
    return str(folder)


@pytest.mark.parametrize("name", FAMILIES)
def test_each_family_gives_its_own_means_and_can_be_fine_tuned(name, tmp_path, reviews):
    folder = tiny(name, tmp_path)
    features = bert.frozen_features(folder, TEXTS)
    ids = transformers.AutoTokenizer.from_pretrained(folder)(
        TEXTS[0], return_tensors="pt"
    ).input_ids
    alone = bert.load_encoder(folder).eval()(ids).last_hidden_state.mean(1).detach()
    assert np.allclose(features[0], alone, atol=1e-5) and np.isfinite(features).all()
    model = gl.train(reviews, "bert", profile="smoke", encoder=folder, finetune=True, epochs=1)
    assert model.read(TEXTS[:1])[0].vectors["text"].shape == (24,)


def test_a_frozen_bert_is_packed_and_gives_the_plain_layers_means():
    features = bert.frozen_features(hub.MINILM, TEXTS)
    plain = bert.load_encoder(hub.MINILM).eval()
    for found, ids in zip(features, bert.subwords(hub.MINILM, TEXTS), strict=True):
        alone = plain(torch.tensor(ids)[None]).last_hidden_state.mean(1).detach()
        assert np.allclose(found, alone, atol=1e-5)
    frozen = bert._frozen(hub.MINILM, bert.encoder_identity(hub.MINILM))
    has_plain_layers = any(isinstance(layer, torch.nn.Linear) for layer in frozen.modules())
    assert has_plain_layers != (
        frozen.device.type == "cpu" and torch.backends.mkldnn.is_available()
    )


def test_the_encoder_reads_text_as_people_write_it(reviews):
    model = gl.train(reviews, "bert", profile="smoke")
    [expected] = bert.frozen_features(hub.MINILM, TEXTS[:1])
    for reading in model.read([TEXTS[0], "It is n't bad , I think ."]):
        assert np.array_equal(reading.vectors["text"], expected)


def test_a_row_and_a_saved_model_name_the_revision(reviews, tmp_path):
    gl.train(reviews, "bert", profile="smoke").save(tmp_path / "model")
    model = gl.load_model(tmp_path / "model")
    assert model.settings.encoder == f"{hub.MINILM}@{hub.REVISIONS[hub.MINILM]}"
    assert hub.REVISIONS[hub.MINILM] in model.run["encoder"]


def test_older_kinds_of_file_load_and_a_missing_one_is_named(tmp_path):
    name = "sentence-transformers/all-mpnet-base-v2"
    folder = tiny(name, tmp_path)
    expected = bert.frozen_features(folder, TEXTS[:1])
    model = transformers.AutoModel.from_pretrained(folder)
    vocabulary = transformers.AutoTokenizer.from_pretrained(folder).get_vocab()
    for file in ("model.safetensors", "tokenizer.json"):
        (tmp_path / file).unlink()
    torch.save(model.state_dict(), tmp_path / "pytorch_model.bin")
    with pytest.raises(gl.GrandmaError, match="has no tokenizer"):
        bert.frozen_features(folder, TEXTS[:1])
    (tmp_path / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)), "utf-8")
    assert np.allclose(bert.frozen_features(folder, TEXTS[:1]), expected, atol=1e-6)
    (tmp_path / "pytorch_model.bin").unlink()
    with pytest.raises(gl.GrandmaError, match="no file named"):
        bert.frozen_features(folder, TEXTS[:1])
