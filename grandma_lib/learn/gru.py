"""Two GRUs stepped together, with a hand-written backward pass.

On a CPU, `nn.GRU` spends much of its time on autograd's bookkeeping and on copies. This computes
the same function from the same weights; a test holds it to `nn.GRU`, gradients included.
"""

from typing import Any

import torch
from torch import Tensor, nn


def run_together(cells: tuple[nn.GRU, nn.GRU], x: Tensor) -> Tensor:
    """Each cell's states [2, T, B, H] over its own input [2, T, B, D]."""
    w_in, w_state, b_in, b_state = (
        torch.stack([getattr(cell, f"{name}_l0") for cell in cells])
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    size = cells[0].hidden_size
    b_rz, b_n = b_state.split(2 * size, 1)
    # Biases ride on a column of ones. The roll turns torch's order of gates, r z n, into n r z.
    bias = b_in + nn.functional.pad(b_rz, (0, size))
    return _Steps.apply(x, torch.cat([w_in.mT, bias[:, None]], 1).roll(size, 2), w_state, b_n)


class _Steps(torch.autograd.Function):
    """r, z = sigmoid(x_rz + h_rz); n = tanh(x_n + r * h_n); h = (1 - z) * n + z * h.

    One buffer holds the columns n, r, z, h_n. The input drives the first three and the state the
    last three, so each is one product. The backward pass turns each into its gradient, in place.
    """

    @staticmethod
    def forward(ctx: Any, x: Tensor, w_in: Tensor, w_state: Tensor, b_n: Tensor) -> Tensor:
        size = w_state.shape[-1]
        turned = w_state.mT.contiguous()
        x = torch.cat([x, x.new_ones(*x.shape[:3], 1)], -1)
        gates = x.new_empty(*x.shape[:3], 4 * size)
        states = x.new_empty(*x.shape[:3], size)
        for side in (0, 1):
            torch.mm(x[side].flatten(0, 1), w_in[side], out=gates[side].flatten(0, 1)[:, :-size])
        h = x.new_zeros(2, x.shape[2], size)
        parts = (gates[..., size:], gates[..., size:-size], *gates.split(size, -1), states)
        for t, (driven, rz, n, r, z, h_n, after) in enumerate(_by_step(*parts)):
            h_n.copy_(b_n[:, None])
            if t:
                driven.baddbmm_(h, turned)
            rz.sigmoid_()
            h = torch.lerp(n.copy_(torch.addcmul(n, r, h_n).tanh_()), h, z, out=after)
        ctx.save_for_backward(x, w_in, w_state, gates, states)
        return states

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor, ...]:
        x, w_in, w_state, gates, states = ctx.saved_tensors
        sigmoid = torch.ops.aten.sigmoid_backward.grad_input
        tanh = torch.ops.aten.tanh_backward.grad_input
        size = w_state.shape[-1]
        d_h = states.new_zeros(states[:, 0].shape)
        previous_states = [torch.zeros_like(d_h), *states.unbind(1)]
        steps = _by_step(gates[..., size:], *gates.split(size, -1), outer)
        for t, (driven, n, r, z, h_n, d_out) in reversed(list(enumerate(steps))):
            kept = d_h.add_(d_out) * z
            sigmoid((previous_states[t] - n).mul_(d_h), z, grad_input=z)
            tanh(d_h.sub_(kept), n, grad_input=n)
            d_r = n * h_n
            torch.mul(n, r, out=h_n)
            sigmoid(d_r, r, grad_input=r)
            d_h = kept.baddbmm_(driven, w_state) if t else kept
        d_in = gates.flatten(1, 2)[..., :-size]  # the weights' gradients: once, not at every step
        d_state = gates[:, 1:].flatten(1, 2)[..., size:].mT @ states[:, :-1].flatten(1, 2)
        d_x = (d_in @ w_in[:, :-1].mT).unflatten(1, x.shape[1:3])
        return d_x, x.flatten(1, 2).mT @ d_in, d_state, gates[..., -size:].sum((1, 2))


def _by_step(*tensors: Tensor) -> list[tuple[Tensor, ...]]:
    return list(zip(*(tensor.unbind(1) for tensor in tensors), strict=True))
