"""Where a network runs, and how many rows a transformer is given at once."""

import os
from collections.abc import Sequence

from grandma_lib.core.errors import GrandmaError, choose

# Subwords in a padded batch. A CPU is already at full speed on a small one, which has less padding.
_CPU_BATCH = 400
_GPU_BATCH = 1500


def best_device() -> str:
    """CUDA, else Apple's MPS, else the CPU. GRANDMA_DEVICE names another of the three."""
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    usable = [name for name in present if present[name]] + ["cpu"]
    wanted = choose(
        "GRANDMA_DEVICE", os.environ.get("GRANDMA_DEVICE") or usable[0], [*present, "cpu"]
    )
    if wanted not in usable:
        raise GrandmaError(f"GRANDMA_DEVICE is {wanted!r}, but torch finds none. Unset it.")
    return wanted


def training_device() -> str:
    """Word vectors learn by sparse gradients, which MPS lacks, so there networks use the CPU."""
    return "cuda" if best_device() == "cuda" else "cpu"


def gpu_count() -> int:
    """How many GPUs training can use."""
    import torch

    return torch.cuda.device_count() if training_device() == "cuda" else 0


def use_gpu(number: int) -> None:
    """Send this process's training to one of the GPUs, if there are any. They are used in turn."""
    import torch

    if count := gpu_count():
        torch.cuda.set_device(number % count)


def batches_of(sizes: Sequence[int]) -> list[list[int]]:
    """Batches of rows with these numbers of subwords, shortest first, to need little padding."""
    limit = _CPU_BATCH if best_device() == "cpu" else _GPU_BATCH
    batches: list[list[int]] = []
    for i in sorted(range(len(sizes)), key=sizes.__getitem__):
        if not batches or (len(batches[-1]) + 1) * sizes[i] > limit:
            batches.append([])
        batches[-1].append(i)
    return batches
