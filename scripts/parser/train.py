"""Train the package's parser on MASC. Run it again with the same arguments to resume.

docs/parser.md gives the commands that made the weights in the package.
"""

import argparse
import json
import os
import random
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import augment
import masc
import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from grandma_lib.core.devices import training_device
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.hub import MINILM, pinned
from grandma_lib.parsing import adapter
from grandma_lib.parsing.chart import CHAIN, Chart, label_chains
from grandma_lib.trees.brackets import read_trees
from grandma_lib.trees.scoring import score_trees
from grandma_lib.trees.tree import Tree
from grandma_lib.trees.treebank import without_roles

SIZES = {"d_model": 384, "d_label_hidden": 256, "d_tag_hidden": 128}
RAREST_LABEL = 15
BATCH_TOKENS = 900
MASKED_SUBWORDS = 0.02
IGNORED = -100


class LowRank(nn.Module):
    """A frozen linear layer plus a trained low-rank change (LoRA, Hu et al. 2021)."""

    def __init__(self, layer: nn.Linear, rank: int, precision: torch.dtype) -> None:
        super().__init__()
        self.weight = nn.Parameter(layer.weight.to(precision), requires_grad=False)
        self.bias = layer.bias.requires_grad_()
        self.down = nn.Parameter(torch.randn(rank, layer.in_features) / layer.in_features**0.5 / 2)
        self.up = nn.Parameter(torch.zeros(layer.out_features, rank))

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        precision = self.weight.dtype
        flat = inputs.flatten(0, 1).to(precision)
        outputs = torch.addmm(self.bias.to(precision), flat, self.weight.T)
        outputs.addmm_(flat @ self.down.to(precision).T, self.up.to(precision).T)
        return outputs.to(inputs.dtype).unflatten(0, inputs.shape[:2])


def chains(tree: Tree) -> dict[tuple[int, int], str]:
    """The label of each span, with phrases over the same words joined as benepar joins them."""
    chains = label_chains(without_roles(tree))
    return {span: CHAIN.join(dict.fromkeys(chain)) for span, chain in chains.items()}


def roles(tree: Tree) -> dict[tuple[int, int], list[str]]:
    """The roles of the phrases over each span. Most have none."""
    by_span: dict[tuple[int, int], list[str]] = {}
    for span in tree.spans():
        if span.is_phrase:
            by_span.setdefault((span.start, span.end), []).extend(masc.roles_of(span.node))
    return by_span


def make_model(files: list[list[Tree]], args: argparse.Namespace) -> tuple[Any, dict[str, Any]]:
    """The parser with only its heads, biases, layer norms and low-rank changes trainable."""
    trees = augment.one_pass(files, random.Random(0))
    labels = Counter(label for tree in trees for label in chains(tree).values())
    tags = Counter(leaf.label for tree in trees for leaf in tree.leaves())
    config = {
        "encoder": pinned(args.encoder),
        "sizes": SIZES,
        "labels": ["", *sorted(name for name, n in labels.items() if n >= RAREST_LABEL)],
        "tags": sorted(name for name, n in tags.items() if n >= RAREST_LABEL),
    }
    if args.layers:
        config["layers"] = args.layers
    if args.roles:
        seen = Counter(name for tree in trees for names in roles(tree).values() for name in names)
        config["roles"] = sorted(name for name, n in seen.items() if n >= RAREST_LABEL)
    model = adapter.build(config)
    precision = torch.bfloat16 if args.bfloat16 else torch.float32
    model.pretrained_model.requires_grad_(False)
    for module in list(model.pretrained_model.encoder.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Linear):
                setattr(module, name, LowRank(child, args.rank, precision))
            elif isinstance(child, nn.LayerNorm):
                child.requires_grad_()
    for layer in model.pretrained_model.encoder.layer:
        layer.attention.self.dropout.p = 0.0  # it would turn off the fused attention kernel
    nn.init.constant_(model.f_label[-1].bias, -6.0)  # most spans are not phrases
    if args.roles:
        nn.init.constant_(model.f_role[-1].bias, -5.0)  # and most phrases have no role
    return model, config


def batches(trees: list[Tree], rng: random.Random) -> list[list[Tree]]:
    """Batches of trees of similar length, in a random order."""
    groups: list[list[Tree]] = [[]]
    for tree in sorted(trees, key=lambda tree: len(tree.leaves()) + rng.random()):
        if (len(groups[-1]) + 1) * (len(tree.leaves()) + 2) > BATCH_TOKENS:
            groups.append([])
        groups[-1].append(tree)
    rng.shuffle(groups)
    return groups


def split_batch(model: Any, trees: list[Tree]) -> list[list[Tree]]:
    """Halve a batch where a few rows of many subwords would pad all the others."""
    sized = [(sum(adapter.spell(model, t)[1] for t in tree.tokens()), tree) for tree in trees]
    sized = sorted((pair for pair in sized if pair[0] <= 200), key=lambda pair: pair[0])
    sizes = [size for size, _ in sized]
    ordered = [tree for _, tree in sized]
    costs = [(i + 1) * size + (len(sizes) - i - 1) * sizes[-1] for i, size in enumerate(sizes)]
    cut = int(np.argmin(costs)) + 1 if costs else 0
    return [part for part in (ordered[:cut], ordered[cut:]) if part]


@cache
def word_pieces(model: Any) -> torch.Tensor:
    """For each of the encoder's subwords, whether it is part of a word: no mark, and no [CLS]."""
    tokenizer = model.retokenizer.tokenizer
    pieces = [tokenizer.decode([i], skip_special_tokens=True) for i in range(len(tokenizer))]
    return torch.tensor([any(map(str.isalnum, piece)) for piece in pieces], device=model.device)


def role_scores(
    model: Any, words: torch.Tensor, trees: list[Tree]
) -> tuple[torch.Tensor, torch.Tensor]:
    """The log-odds of each role for each gold phrase, and the truth: both [phrases, roles]."""
    spans = []
    truth = []
    for row, tree in enumerate(trees):
        for (start, end), names in roles(tree).items():
            spans.append((row, start, end))
            truth.append([name in names for name in model.role_vocab])
    indices = torch.tensor(spans, dtype=torch.long, device=model.device).reshape(-1, 3)
    scores = adapter.score_roles(model, words, indices)
    return scores, torch.tensor(truth).to(scores).reshape(scores.shape)


def compute_loss(model: Any, trees: list[Tree]) -> torch.Tensor:
    """Cross-entropy over every span's label, every token's tag and every phrase's roles."""
    batch = adapter.encode(model, [tree.tokens() for tree in trees])
    masked = torch.rand(batch["input_ids"].shape, device=model.device) < MASKED_SUBWORDS
    masked &= word_pieces(model)[batch["input_ids"]]
    batch["input_ids"][masked] = model.retokenizer.tokenizer.mask_token_id
    labels = []
    tags = []
    for tree in trees:
        leaves = tree.leaves()
        chart = np.zeros((len(leaves), len(leaves)), dtype=np.int64)
        for (start, end), label in chains(tree).items():
            chart[start, end - 1] = model.label_vocab.get(label, IGNORED)
        labels.append(chart[np.triu_indices(len(leaves))])
        tags += [model.tag_vocab.get(leaf.label, IGNORED) for leaf in leaves]
    words = adapter.word_states(model, batch)
    span_scores, tag_scores = adapter.score_words(model, batch, words)
    assert tag_scores is not None
    gold = torch.from_numpy(np.concatenate(labels)).to(model.device)
    gold_tags = torch.tensor(tags, device=model.device)
    loss = cross_entropy(span_scores, gold, reduction="sum")
    loss += 0.5 * cross_entropy(tag_scores, gold_tags, reduction="sum")
    if hasattr(model, "f_role"):
        scores, truth = role_scores(model, words, trees)
        loss += 0.5 * binary_cross_entropy_with_logits(scores, truth, reduction="sum")
    return loss / BATCH_TOKENS


@torch.no_grad()
def development_f1(model: Any, trees: list[Tree]) -> float:
    """F1 of the model as it stands."""
    model.eval()
    gold = []
    predicted = []
    for group in batches(trees, random.Random(0)):
        scores, _ = adapter.score(model, adapter.encode(model, [t.tokens() for t in group]))
        leaves = [tree.leaves() for tree in group]
        blocks = scores.cpu().split([len(row) * (len(row) + 1) // 2 for row in leaves])
        rows = zip(leaves, blocks, strict=True)
        charts = [Chart(row, block.numpy(), list(model.label_vocab)) for row, block in rows]
        gold += group
        predicted += [chart.best()[0] for chart in charts]
    return 100 * score_trees(gold, predicted).f1


def save(tensors: dict[str, torch.Tensor], path: Path, **metadata: str) -> None:
    """Write a whole file or none."""
    save_file(tensors, path.with_suffix(".part"), metadata)
    path.with_suffix(".part").chmod(0o644)
    os.replace(path.with_suffix(".part"), path)


def train(args: argparse.Namespace) -> None:
    """Train, checkpoint, and leave `parser.safetensors` in the work folder after each pass."""
    torch.manual_seed(0)
    files = masc.read_part(args.masc, "train", parentheses=True, roles=args.roles)
    dev = masc.scored(masc.read_part(args.masc, "dev"))[::3]
    model, config = make_model(files, args)
    files += [list(read_trees(path.read_text(encoding="utf-8"))) for path in args.also]
    model.to(training_device())
    weights = {name: p for name, p in model.named_parameters() if p.requires_grad}
    if args.start_from:
        for name, value in load_file(args.start_from).items():
            weights[name].data.copy_(value)
    groups = [
        {"params": [p for p in weights.values() if p.ndim == 2], "weight_decay": 0.05},
        {"params": [p for p in weights.values() if p.ndim == 1], "weight_decay": 0.0},
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    args.work.mkdir(parents=True, exist_ok=True)
    checkpoint = args.work / "checkpoint.safetensors"
    done = (0, 0)
    options = [args.passes, args.rank, args.lr, args.swaps, args.lower, args.earlier_passes]
    plan = torch.tensor(options, dtype=torch.float64)
    if checkpoint.exists():
        stored = load_file(checkpoint, device=str(model.device))
        if not stored["plan"].cpu().equal(plan):
            raise GrandmaError(
                f"{checkpoint} was made with passes, rank, lr, swaps, lower and earlier passes "
                f"{stored['plan'].tolist()}; repeat those, or choose another --work folder."
            )
        done = tuple(stored["done"].tolist())
        for name, weight in weights.items():
            weight.data.copy_(stored[name])
            keys = ("step", "exp_avg", "exp_avg_sq")
            optimiser.state[weight] = {key: stored[f"{name}/{key}"] for key in keys}
        print(f"resuming pass {done[0] + 1} after step {done[1]}", flush=True)

    for number in range(done[0], args.passes):
        seed = args.earlier_passes + number
        rng = random.Random(seed)
        started = time.monotonic()
        losses = []
        schedule = batches(augment.one_pass(files, rng, args.swaps, args.lower), rng)
        model.train()
        for step, trees in enumerate(schedule, 1):
            if (number, step) <= done:
                continue
            torch.manual_seed(seed * 100_000 + step)  # so that a resumed run repeats exactly
            progress = (number + (step - 0.5) / len(schedule)) / args.passes
            for group in optimiser.param_groups:
                group["lr"] = args.lr * min(progress / 0.02, 1.0, (1 - progress) / 0.8)
            optimiser.zero_grad()
            for part in split_batch(model, trees):
                loss = compute_loss(model, part)
                loss.backward()
                losses.append(loss.item())
            nn.utils.clip_grad_norm_(weights.values(), 1.0)
            optimiser.step()
            if step % args.save_every == 0 or step == len(schedule):
                state = {"plan": plan, "done": torch.tensor([number, step])}
                for name, weight in weights.items():
                    state[name] = weight.detach()
                    state |= {f"{name}/{k}": v for k, v in optimiser.state[weight].items()}
                save(state, checkpoint)
                seconds = time.monotonic() - started
                mean = np.mean(losses[-50:])
                print(
                    f"pass {number + 1} step {step}/{len(schedule)} loss {mean:.3f} {seconds:.0f}s"
                )
        half = {name: weight.detach().half() for name, weight in weights.items()}
        metadata = {"format": str(adapter.WEIGHTS_FORMAT), "config": json.dumps(config)}
        save(half, args.work / "parser.safetensors", **metadata)
        marked = development_f1(model, dev)
        bare = development_f1(model, [tree.pruned() for tree in dev])
        print(f"pass {number + 1}: development F1 {marked:.2f} with marks, {bare:.2f} without")


def arguments(typed: list[str]) -> argparse.Namespace:
    """What the command line asks for."""
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("masc", type=Path, help="MASC's .mrg files: a folder or a .tar.gz")
    options.add_argument("--work", type=Path, default=Path("out/parser"))
    options.add_argument("--passes", type=int, default=8)
    options.add_argument("--rank", type=int, default=48)
    options.add_argument("--lr", type=float, default=2.5e-3)
    options.add_argument("--swaps", type=float, default=0.0, help="see augment.one_pass")
    options.add_argument("--lower", type=float, default=0.0, help="see augment.one_pass")
    options.add_argument("--encoder", default=MINILM, help="a BERT-style encoder on the hub")
    options.add_argument("--layers", type=int, help="use only the encoder's lowest layers")
    options.add_argument("--roles", action="store_true", help="also learn function tags")
    options.add_argument("--bfloat16", action="store_true", help="quick only with avx512_bf16")
    options.add_argument(
        "--earlier-passes", type=int, default=0, help="so that a later stage gets new variations"
    )
    options.add_argument("--start-from", type=Path, metavar="WEIGHTS", help="of the same rank")
    options.add_argument(
        "--also", type=Path, nargs="+", default=[], metavar="TREES", help="from pseudo_label.py"
    )
    options.add_argument("--save-every", type=int, default=50, metavar="STEPS")
    return options.parse_args(typed)


if __name__ == "__main__":
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    try:
        train(arguments(sys.argv[1:]))
    except GrandmaError as error:
        sys.exit(f"error: {error}")
