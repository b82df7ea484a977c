"""Two GRUs stepped together, with a hand-written backward pass.

On a CPU, `nn.GRU` spends most of its time on autograd's bookkeeping for each small step. This
computes the same numbers from the same weights; a test holds it to `nn.GRU`, gradients included.
"""

from typing import Any

import torch
from torch import Tensor, nn


def run_together(cells: tuple[nn.GRU, nn.GRU], inputs: tuple[Tensor, Tensor]) -> tuple[Tensor, ...]:
    """Each cell's states [B, T, H] over its own input [B, T, D]."""
    w_in, w_state, b_in, b_state = (
        torch.stack([getattr(cell, f"{name}_l0") for cell in cells])
        for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
    )
    x = torch.stack([x.transpose(0, 1) for x in inputs])  # [2, T, B, D]
    driven = torch.baddbmm(b_in[:, None], x.flatten(1, 2), w_in.mT).unflatten(1, x.shape[1:3])
    return _Steps.apply(driven, w_state, b_state[:, None]).transpose(1, 2).unbind()


class _Steps(torch.autograd.Function):
    """r, z = sigmoid(x_rz + h_rz); n = tanh(x_n + r * h_n); h = (1 - z) * n + z * h."""

    @staticmethod
    def forward(ctx: Any, driven: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
        size, turned = weight.shape[-1], weight.mT.contiguous()
        h, steps = driven.new_zeros(2, driven.shape[2], size), []
        for x_rz, x_n in zip(*(part.unbind(1) for part in driven.split(2 * size, -1)), strict=True):
            h_rz, h_n = torch.baddbmm(bias, h, turned).split(2 * size, -1)
            r, z = (x_rz + h_rz).sigmoid_().split(size, -1)
            n = torch.addcmul(x_n, r, h_n).tanh_()
            before, h = h, torch.lerp(n, h, z)
            steps.append((before, r, z, n, h_n))
        ctx.steps, ctx.weight = steps, weight
        return torch.stack([*(step[0] for step in steps[1:]), h], 1)  # [2, T, B, H]

    @staticmethod
    def backward(ctx: Any, outer: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        sigmoid, tanh = (
            torch.ops.aten.sigmoid_backward.default,
            torch.ops.aten.tanh_backward.default,
        )
        carried, d_gates, d_new = torch.zeros_like(outer[:, 0]), [], []
        for (before, r, z, n, h_n), d_out in zip(
            ctx.steps[::-1], outer.unbind(1)[::-1], strict=True
        ):
            d_h = d_out + carried
            kept = d_h * z
            d_new.append(d_n := tanh(d_h - kept, n))
            parts = [sigmoid(d_n * h_n, r), sigmoid(d_h * (before - n), z), d_n * r]
            d_gates.append(torch.cat(parts, -1))
            carried = kept.baddbmm_(d_gates[-1], ctx.weight)
        d_driven = torch.stack(d_gates[::-1], 1)  # [2, T, B, 3H]
        flat, states = d_driven.flatten(1, 2), torch.cat([step[0] for step in ctx.steps], 1)
        d_weight, d_bias = flat.mT @ states, flat.sum(1, keepdim=True)  # once, not at every step
        d_driven[..., -outer.shape[-1] :] = torch.stack(d_new[::-1], 1)
        return d_driven, d_weight, d_bias
