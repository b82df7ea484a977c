"""A run's key must change when its arithmetic does.

If this test fails after a change to tokens, trees, models or training, raise ARITHMETIC in
core/settings.py, and add the new losses under the new number. Never edit those of an old number.
"""

import numpy as np
import pandas as pd
import pytest

import grandma_lib as gl
from grandma_lib.core.settings import ARITHMETIC
from tests.support import needs_spacy_model

LOSSES = {
    2: {
        "bigru stripped plain": [0.70434, 0.69853],
        "bigru_attn+tree kept steady": [0.40682, 0.49233],
        "bigru+tree mixed plain": [0.67747, 0.67664],
        "bert kept steady": [0.56328, 0.84725],
        "sedt_lstm no_comma steady": [0.38584, 0.39025],
    }
}
SHAPES = [
    "It isn't {}, I think. Table {}!",
    '"Too {}!" I said (No. {}), etc. The end \x96 truly.',
    "Was it {}... or $.99 for {} oz. of tea?",
]


@pytest.mark.parametrize("arm", LOSSES[ARITHMETIC])
def test_a_tiny_run_gives_what_it_gave(arm, tmp_path):
    model, condition, recipe = arm.split()
    needs_spacy_model(model)
    rows = [(shape.format(w, i), w) for shape in SHAPES for i in range(8) for w in ("good", "bad")]
    corpus = gl.load_corpus(pd.DataFrame(rows, columns=["text", "label"]))
    (tmp_path / "vectors.txt").write_text("good 1 0 2\nbad 0 1 -2\n, 1 1 1\n")
    settings = {"vectors": tmp_path / "vectors.txt", "recipe": recipe, "dropout": 0, "lr": 0.002}
    runs = gl.sweep(
        corpus,
        model,
        condition,
        1,
        "smoke",
        workers=1,
        batch_size=2,
        epochs=4,
        patience=4,
        **settings,
    )
    last = gl.histories(runs).iloc[-1]
    losses = np.round([last["training_loss"], last["validation_loss"]], 5).tolist()
    assert losses == pytest.approx(LOSSES[ARITHMETIC][arm], abs=3e-4)
