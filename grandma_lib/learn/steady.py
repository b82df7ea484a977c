"""What the steady recipe adds to the paper's plain training. docs/models.md gives the reasons."""

from copy import deepcopy

import torch
from torch import nn

from grandma_lib.learn.network import Network

MIN_STEPS = 400  # before which training is never stopped early
_HIGH_RATE = 6e-3  # far above this, small layers die
_MEMORY_BIAS = 3.0  # a gate that starts here keeps 95% of its state at each step


def layer_lr(lr: float) -> float:
    """The layers learn three times as fast as the word vectors, unless that rate is too high."""
    return max(lr, min(3 * lr, _HIGH_RATE))


@torch.no_grad()
def set_starting_weights(network: Network) -> None:
    """Let recurrent layers start by remembering, and the fusion layer by ignoring the tree."""
    for layer in network.modules():
        if isinstance(layer, nn.GRU | nn.LSTM) and layer.bias:
            # In torch's order, a GRU's update gate and an LSTM's forget gate both come second.
            gate = layer.get_parameter("bias_hh_l0").split(layer.hidden_size)[1]
            gate.copy_(torch.linspace(0, _MEMORY_BIAS, layer.hidden_size))
    if network.model.with_tree:
        text_columns = network.fuse.weight[:, : network.encoder.size]
        network.fuse.weight.zero_()
        network.fuse.bias.zero_()
        text_columns.copy_(nn.init.orthogonal_(torch.empty(text_columns.shape)))


class Average:
    """A copy of a network, whose weights are the mean of the original's over about `span` steps."""

    _EVERY = 4  # steps between updates: the table of word vectors is large

    def __init__(self, network: Network, span: int) -> None:
        self.original = network
        self.network = deepcopy(network)
        self.span = span
        self.steps = 0

    @torch.no_grad()
    def step(self) -> None:
        """Call after each step of training."""
        self.steps += 1
        if self.steps % self._EVERY and self.steps > self._EVERY * 4:
            return
        # Early on the span is a quarter of the steps so far, so the random start is soon forgotten.
        share = min(1.0, self._EVERY / min(self.span, self.steps / 4))
        pairs = zip(self.network.parameters(), self.original.parameters(), strict=True)
        for mean, weight in pairs:
            mean.lerp_(weight, share)
        for copy, buffer in zip(self.network.buffers(), self.original.buffers(), strict=True):
            copy.copy_(buffer)
