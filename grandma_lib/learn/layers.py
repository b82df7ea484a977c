"""The layers that the models are made of. B is the batch, T its longest row, H a hidden size."""

import torch
from torch import Tensor, nn

from grandma_lib.learn.batches import Symbols
from grandma_lib.learn.gru import run_together


def length_mask(lengths: Tensor, width: int) -> Tensor:
    """[B, T]: true where a row has a symbol, false on its padding."""
    return torch.arange(width, device=lengths.device) < lengths[:, None]


def mirror(x: Tensor, lengths: Tensor) -> Tensor:
    """[B, T, D], with each row reversed within its own length. Its padding stays at the end."""
    steps = (lengths[:, None] - 1 - torch.arange(x.shape[1], device=x.device)) % x.shape[1]
    places = steps * len(x) + torch.arange(len(x), device=x.device)[:, None]
    return x.transpose(0, 1).flatten(0, 1).index_select(0, places.flatten()).view(x.shape)


class Embedding(nn.Module):
    """A fixed starting vector plus a trained change, which stays zero for an unseen word."""

    def __init__(self, vocabulary: int, size: int, dropout: float) -> None:
        super().__init__()
        zeros = torch.zeros(vocabulary, size)
        self.change = nn.Embedding.from_pretrained(zeros, False, padding_idx=0, sparse=True)
        self.dropout = nn.Dropout(dropout)

    def forward(self, symbols: Symbols) -> Tensor:
        return self.dropout(symbols.start + self.change(symbols.ids))  # [B, T, D]


class Bidirectional(nn.Module):
    """A GRU or LSTM each way. Each row is reversed within its own length, so padding is read last
    in both directions and never reaches a result. On a CPU this is much faster than packing."""

    def __init__(self, cell: type[nn.GRU] | type[nn.LSTM], inputs: int, size: int) -> None:
        super().__init__()
        self.rightward = cell(inputs, size)
        self.leftward = cell(inputs, size)

    def read(self, x: Tensor, lengths: Tensor) -> Tensor:
        """[2, B, T, H]: each direction's states, in the order that it reached them."""
        both = torch.stack([x.transpose(0, 1), mirror(x, lengths).transpose(0, 1)])
        if isinstance(self.rightward, nn.GRU) and isinstance(self.leftward, nn.GRU) and x.is_cpu:
            return run_together((self.rightward, self.leftward), both).transpose(1, 2)
        return torch.stack([self.rightward(both[0])[0], self.leftward(both[1])[0]]).transpose(1, 2)

    def states(self, x: Tensor, lengths: Tensor) -> Tensor:
        """[B, T, 2H]: both directions' states at each symbol."""
        rightward, leftward = self.read(x, lengths)
        return torch.cat([rightward, mirror(leftward, lengths)], -1)

    def last(self, x: Tensor, lengths: Tensor) -> Tensor:
        """[B, 2H]: each direction's state once it has read the whole row."""
        rows = torch.arange(len(x), device=x.device)
        return torch.cat([*self.read(x, lengths)[:, rows, lengths - 1]], -1)


class Attention(nn.Module):
    """Location-based attention: each state is scored by itself."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.score = nn.Linear(size, 1, bias=False)  # a softmax would cancel a bias

    def forward(self, states: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        scores = self.score(states).squeeze(-1)  # [B, T]
        scores = scores.masked_fill(~length_mask(lengths, states.shape[1]), -torch.inf)
        weights = scores.softmax(-1)
        return (weights[:, None] @ states).squeeze(1), weights


class DependencyPaths(nn.Module):
    """SEDT: an LSTM from each word up through its heads to the root, joined to the word."""

    def __init__(self, inputs: int, size: int) -> None:
        super().__init__()
        self.cell = nn.LSTMCell(inputs, size)

    def forward(self, x: Tensor, heads: Tensor, lengths: Tensor) -> Tensor:
        batch, width, _ = x.shape
        words = x.flatten(0, 1)
        heads = (heads + width * torch.arange(batch, device=x.device)[:, None]).flatten()
        walkers = at = length_mask(lengths, width).flatten().nonzero().squeeze(1)
        paths = words.new_zeros(len(words), self.cell.hidden_size)
        state = None
        while len(walkers):  # every word climbs one step, and stops once it has read the root
            hidden, memory = self.cell(words[at], state)
            done = heads[at] == at
            paths = paths.index_copy(0, walkers[done], hidden[done])
            walkers = walkers[~done]
            at = heads[at[~done]]
            state = (hidden[~done], memory[~done])
        return torch.cat([x, paths.unflatten(0, (batch, width))], -1)
