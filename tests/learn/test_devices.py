"""Training and inference on other kinds of device."""

from types import SimpleNamespace

import torch

import grandma_lib as gl
from grandma_lib.parsing.inference import for_inference


def test_training_works_with_torchs_newer_switch_for_tf32(reviews, monkeypatch):
    monkeypatch.setattr(torch.backends, "fp32_precision", "tf32")
    assert gl.train(reviews, "bigru", profile="smoke", seed=32).run["accuracy"] > 0
    assert torch.backends.fp32_precision == "tf32"


def test_a_mac_packs_no_layer_and_shares_the_cpus_runs(reviews, monkeypatch):
    def key():
        return gl.sweep(reviews, "bigru", "kept", 1, "smoke", workers=1)["run"][0]

    class Staying(torch.nn.Sequential):
        config = SimpleNamespace(model_type="bert")

        def to(self, device):
            return self

    on_linux = key()
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    [layer] = for_inference(Staying(torch.nn.Linear(3, 4)))
    assert isinstance(layer, torch.nn.Linear) and key() == on_linux
