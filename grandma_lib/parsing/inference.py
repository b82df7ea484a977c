"""Prepare a pretrained network for inference, with oneDNN, torch's library of matrix products."""

from typing import Any

import torch

from grandma_lib.core.devices import best_device

# Models whose linear layers all have a bias, and which call them without reading their weights.
_BERT_LIKE = ("bert", "roberta", "xlm-roberta", "distilbert")


class _Packed(torch.nn.Module):
    """A linear layer whose weights are laid out once, in the order in which oneDNN reads them."""

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        # These two operations are the ones that `torch.compile` uses, without its need for a C++
        # compiler. The numbers stay in float32: bfloat16 is quicker still, but changes trees.
        self.weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach())
        self.bias = layer.bias.detach()

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self.weight, self.bias, "none", [], "")


def for_inference(network: Any) -> Any:
    """Move a network to the best device, and make it as quick as we can. It cannot then be trained.

    On a CPU, the linear layers of any BERT-like model inside it are replaced by packed ones.
    """
    if best_device() == "cpu" and torch.backends.mkldnn.is_available():
        for part in list(network.modules()):
            if getattr(getattr(part, "config", None), "model_type", None) in _BERT_LIKE:
                _pack_layers(part)
    return network.eval().to(best_device())


def _pack_layers(model: torch.nn.Module) -> None:
    for module in list(model.modules()):
        for name, child in module.named_children():
            if isinstance(child, torch.nn.Linear):
                setattr(module, name, _Packed(child))
