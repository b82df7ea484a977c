"""Where a network runs, and how many rows a transformer is given at once."""

from collections.abc import Sequence

import numpy as np
import torch

_BATCH_SUBWORDS = 1500


def best_device() -> torch.device:
    """CUDA where there is one."""
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def batches_of(sizes: Sequence[int]) -> list[list[int]]:
    """The places of rows with these numbers of subwords, shortest first, so padding is scarce."""
    batches: list[list[int]] = []
    for i in np.argsort(sizes, kind="stable").tolist():
        if not batches or (len(batches[-1]) + 1) * sizes[i] > _BATCH_SUBWORDS:
            batches.append([])
        batches[-1].append(i)
    return batches
