"""Trees with their structure taken away, as controls. The words stay, in order."""

import random

from grandma_lib.trees.tree import ROOT, Tree


def flatten(tree: Tree) -> Tree:
    """Every tagged token directly under the root."""
    return Tree(ROOT, tuple(tree.leaves()))


def shuffle(tree: Tree) -> Tree:
    """The same phrase labels around random runs of tokens. The text itself is the seed."""
    generator = random.Random(" ".join(tree.tokens()))
    labels = [span.node.label for span in tree.spans() if span.parent and span.node.children]
    generator.shuffle(labels)
    nodes = tree.leaves()
    for label in labels:
        width = min(generator.randint(1, 3), len(nodes))
        start = generator.randint(0, len(nodes) - width)
        nodes[start : start + width] = [Tree(label, tuple(nodes[start : start + width]))]
    return Tree(ROOT, tuple(nodes))


RESHAPES = {"prune": Tree.pruned, "flatten": flatten, "shuffle": shuffle}
