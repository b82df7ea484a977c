"""A model that fails, or gives an unreadable answer, is named in the error."""

import re

import numpy as np
import pytest

import grandma_lib as gl
from tests.audit.support import TEXTS, bang


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (lambda texts: 1 / 0, "failed on 200 texts.*ZeroDivisionError"),
        (lambda texts: bang(texts)[1:], "199 answers for 200 texts"),
        (lambda texts: "positive", "1 answer for 200"),
        (lambda texts: None, "failed on"),
        (lambda texts: [[np.nan, 1]] * len(texts), "NaN"),
        (lambda texts: [None if "!" in text else "a" for text in texts], "no answer for.*!"),
        (lambda texts: [0.3] * len(texts), "one number for each text"),
        (lambda texts: [[-2, 5]] * len(texts), "softmax"),
        (lambda texts: [[]] * len(texts), "Return labels"),
        (3, "give a function"),
    ],
)
def test_a_faulty_model_is_named(model, message):
    with pytest.raises(gl.GrandmaError, match=message):
        gl.audit(model, TEXTS)


@pytest.mark.parametrize("culprit", [TEXTS[0], TEXTS[137], "Well table 70 was great"])
def test_the_text_that_a_model_fails_on_is_named(culprit):
    def model(texts):
        return [1 / (text != culprit) for text in texts]

    with pytest.raises(gl.GrandmaError, match="ZeroDivisionError") as refusal:
        gl.audit(model, TEXTS)
    assert re.findall("'(Well.*?)'", str(refusal.value)) == [culprit]


def test_no_text_is_blamed_when_only_large_batches_fail():
    def model(texts):
        if len(texts) > 32:
            raise MemoryError
        return bang(texts)

    with pytest.raises(gl.GrandmaError, match="MemoryError.*smaller batches") as refusal:
        gl.audit(model, TEXTS)
    assert "Well" not in str(refusal.value)
