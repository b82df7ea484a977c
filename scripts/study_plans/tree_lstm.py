"""The child-sum Tree-LSTM (Tai et al. 2015) of docs/extending.md, which the third plan tests."""

import torch
from torch import Tensor, nn

from grandma_lib.core.settings import Settings


class ChildSum(nn.Module):
    """Reads each tree from the leaves up, one depth at a time for the whole batch."""

    def __init__(self, width: int, settings: Settings) -> None:
        super().__init__()
        self.size = 2 * settings.tree_size
        self.from_node = nn.Linear(width, 4 * self.size)
        self.from_children = nn.Linear(self.size, 3 * self.size, bias=False)
        self.from_child = nn.Linear(self.size, self.size, bias=False)

    def forward(self, nodes: Tensor, parents: Tensor, lengths: Tensor) -> Tensor:
        places = torch.arange(parents.numel(), device=nodes.device).view_as(parents)
        above = (parents.clamp(min=0) + places[:, :1]).flatten()  # all the trees in one list
        depth = torch.zeros_like(above)
        while not (deeper := (depth[above] + 1) * (parents >= 0).flatten()).equal(depth):
            depth = deeper
        gates, forget = self.from_node(nodes.flatten(0, 1)).split(3 * self.size, 1)
        children = memory = nodes.new_zeros(len(above), self.size)
        for level in range(int(depth.max()), -1, -1):
            at = (depth == level).nonzero()[:, 0]
            i, o, u = (gates[at] + self.from_children(children[at])).chunk(3, 1)
            c = i.sigmoid() * u.tanh() + memory[at]
            h = o.sigmoid() * c.tanh()
            f = (forget[above[at]] + self.from_child(h)).sigmoid()
            children = children.index_add(0, above[at], h)
            memory = memory.index_add(0, above[at], f * c)
        return h[at % parents.shape[1] == 0]  # each tree's root
