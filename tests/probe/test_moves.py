"""How far a model's embeddings move between two texts."""

import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.core.hub import MINILM
from grandma_lib.probe.task import addressee_task
from tests.support import needs_spacy_model


@pytest.mark.parametrize("model", gl.MODELS)
def test_a_stripped_model_does_not_move_and_a_kept_one_does(model):
    needs_spacy_model(model)
    models = [
        gl.train(addressee_task(1), model, condition, profile="smoke", epochs=1)
        for condition in ("kept", "stripped")
    ]
    table = pd.concat(gl.probe(row.a, row.b, models) for row in gl.load_pairs()[::100].itertuples())
    for vector in ("text", "tree", "fused") if "+" in model else ("text",):
        assert (table[vector] > 0).equals(table["condition"] == "kept")
    assert table["tree"].notna().all() == ("+" in model)


def test_a_hub_encoder_and_a_function_can_be_probed():
    def commas(texts):
        return [[1, text.count(",")] for text in texts]

    table = gl.probe("Let's eat, Al", "Let's eat Al", [MINILM, commas])
    assert table["model"].tolist() == ["all-MiniLM-L6-v2", "commas"]
    assert 0 < table["text"][0] < 0.2 and table["text"][1] == pytest.approx(1 - 0.5**0.5)
    with pytest.raises(gl.GrandmaError, match="one vector of numbers for each"):
        gl.probe("a", "b", lambda texts: [1, 2])
