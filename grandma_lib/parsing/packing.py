"""Linear layers laid out for oneDNN, torch's library of quick matrix products on a CPU."""

import torch

from grandma_lib.core.devices import best_device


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


def pack_layers(network: torch.nn.Module) -> None:
    """Replace a network's linear layers, if it is to run on a CPU that has oneDNN.

    It can then no longer be trained. This suits only a network like BERT, whose layers all have a
    bias, and which calls them without reading their weights itself.
    """
    if best_device() == "cpu" and torch.backends.mkldnn.is_available():
        for module in list(network.modules()):
            for name, child in module.named_children():
                if isinstance(child, torch.nn.Linear):
                    setattr(module, name, _Packed(child))
