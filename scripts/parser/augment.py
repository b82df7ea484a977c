"""Data augmentation: vary the training trees to resemble reviews and stripped texts."""

import random
from dataclasses import replace

from masc import PASSAGE_WORDS, phrase_of

from grandma_lib.text.marks import kind_of
from grandma_lib.trees.tree import ROOT, Tree

LONGEST = 90
_COMMA = Tree(",", word=",")


def one_pass(
    files: list[list[Tree]], rng: random.Random, swaps: float = 0.0, lower: float = 0.0
) -> list[Tree]:
    """Each sentence once: about 57% with marks, 28% without, and 15% inside a passage.

    A share `swaps` of short objects are replaced by phrases that are vocatives elsewhere.
    A share `lower` of the trees are put in lower case.
    """
    vocatives = [
        span.node
        for file in files
        for tree in file
        for span in tree.pruned().spans()
        if span.node.label == "NP-VOC" and span.end - span.start <= 3
    ]
    vocatives = list(dict.fromkeys(vocatives))
    trees = []
    for file in files:
        queue = [_vary_tokens(tree, rng) for tree in reversed(file)]
        if swaps:
            queue = [_swap_objects(tree, vocatives, swaps, rng) for tree in queue]
        while queue:
            draw = rng.random()
            if draw < 0.05:
                trees.append(_passage(queue, rng))
            elif draw < 0.365:
                trees.append(queue.pop().pruned())
            else:
                trees.append(_vary_marks(queue.pop(), vocatives, rng))
    if lower:
        trees = [in_lower_case(tree) if rng.random() < lower else tree for tree in trees]
    return [tree for tree in trees if 0 < len(tree.leaves()) <= LONGEST]


def in_lower_case(node: Tree) -> Tree:
    """The same tree, over words with no capitals."""
    if node.word is not None:
        return replace(node, word=node.word.lower())
    return replace(node, children=tuple(map(in_lower_case, node.children)))


def _passage(queue: list[Tree], rng: random.Random) -> Tree:
    """Neighbouring sentences with no marks, often cut mid-sentence as a long review is."""
    passage = Tree(ROOT)
    size = rng.randint(15, PASSAGE_WORDS)
    while queue and len(passage.leaves()) < size:
        passage = Tree(ROOT, passage.children + queue.pop().pruned().children)
    leaves = passage.leaves()
    start = rng.randint(0, len(leaves) // 4) if rng.random() < 0.25 else 0
    window = {id(leaf) for leaf in leaves[start : start + PASSAGE_WORDS]}
    return passage.without(lambda node: node.word is not None and id(node) not in window)


def _swap_objects(node: Tree, vocatives: list[Tree], share: float, rng: random.Random) -> Tree:
    """Without this, the parser knows a vocative by its word rather than by its comma."""
    children = [_swap_objects(child, vocatives, share, rng) for child in node.children]
    if phrase_of(node) == "VP" and [child.label[:2] for child in children] == ["VB", "NP"]:
        short = phrase_of(children[1]) == "NP" and len(children[1].leaves()) <= 2
        if short and rng.random() < share:
            children[1] = replace(rng.choice(vocatives), label=children[1].label)
    return replace(node, children=tuple(children))


def _vary_tokens(tree: Tree, rng: random.Random) -> Tree:
    tree = _place_parentheses(tree)
    return _join_words(tree) if rng.random() < 0.5 else tree


def _place_parentheses(tree: Tree) -> Tree:
    """MASC attaches CODE parentheses anywhere. Put each pair around its phrases, or drop it."""
    pairs = []
    opened = []
    position = 0
    for leaf in tree.leaves():
        if leaf.label != "CODE":
            position += 1
        elif leaf.word == "(":
            opened.append(position)
        elif opened:
            pairs.append((opened.pop(), position))
    tree = tree.without(lambda node: node.label == "CODE")

    def visit(node: Tree, start: int) -> Tree:
        edges = [start]
        for child in node.children:
            edges.append(edges[-1] + len(child.leaves()))
        whole = (start, edges[-1]) if node.label == ROOT else None
        here = [p for p in pairs if p[0] < p[1] and set(p) <= set(edges) and p != whole]
        pairs[:] = [pair for pair in pairs if pair not in here]
        children = []
        for child, left, right in zip(node.children, edges, edges[1:], strict=False):
            children += [Tree("-LRB-", word="(") for pair in here if pair[0] == left]
            children.append(visit(child, left))
            children += [Tree("-RRB-", word=")") for pair in here if pair[1] == right]
        return replace(node, children=tuple(children))

    return visit(tree, 0) if pairs else tree


def _join_words(node: Tree) -> Tree:
    """MASC splits `well-made` and `dogs'`; our tokeniser keeps them whole."""
    parts: list[Tree] = []
    for child in map(_join_words, node.children):
        only = child.children[0] if len(child.children) == 1 else child
        if phrase_of(node) == "NP" and child.label in ("NML", "ADJP") and "-" in (only.word or ""):
            child = replace(only, label="JJ")
        if child.word and len(parts) > 1 and parts[-1].label == "HYPH" and parts[-2].word:
            tag = "JJ" if phrase_of(node) == "ADJP" else child.label
            parts[-2:] = [Tree(tag, word=f"{parts[-2].word}{parts[-1].word}{child.word}")]
        elif (child.label, child.word) == ("POS", "'") and parts and parts[-1].word:
            parts[-1] = replace(parts[-1], word=f"{parts[-1].word}'")
        else:
            parts.append(child)
    return replace(node, children=tuple(parts))


def _vary_marks(tree: Tree, vocatives: list[Tree], rng: random.Random) -> Tree:
    """Drop or repeat the last mark, add an emoji, lose the commas, or address someone."""
    if len(tree.children) != 1 or not tree.children[0].children:
        return tree
    sentence = tree.children[0]
    draw = rng.random()
    body = sentence.children
    end: tuple[Tree, ...] = ()
    if len(body) > 1 and body[-1].label == ".":
        end = body[-1:]
        body = body[:-1]
    short = len(tree.leaves()) <= 14 and phrase_of(sentence) in ("S", "SQ", "SBARQ")
    parts = body + end
    if draw < 0.08:
        parts = body
    elif draw < 0.11:
        parts = body + (Tree(".", word=rng.choice("!!?")),) * rng.randint(1, 4)
    elif draw < 0.14:
        face = Tree("NFP", word=rng.choice(["😀", "😀", ":)", ":(", ";)", ":-)", ":D", "<3"]))
        parts = body + rng.choice([(face,), (*end, face), (face, *end)])
    elif draw < 0.16:
        return tree.without(lambda node: kind_of(node.word or "") == "comma")
    elif draw < 0.24 and short and vocatives and "NP-VOC" not in str(tree):
        name = rng.choice(vocatives)
        parts = (name, _COMMA, *parts) if rng.random() < 0.3 else (*body, _COMMA, name, *end)
    return Tree(ROOT, (replace(sentence, children=parts),))
