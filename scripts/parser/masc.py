"""MASC's gold trees: reading them, and their fixed split."""

import re
import zlib
from dataclasses import replace
from pathlib import Path

from grandma_lib.core.errors import GrandmaError
from grandma_lib.trees.glossary import ROLES
from grandma_lib.trees.tree import ROOT, Tree
from grandma_lib.trees.treebank import UNSPOKEN, trees_by_file, under_root

LONGEST_SCORED = 60
PASSAGE_WORDS = 60


def read_files(
    source: Path, part: str | None = None, parentheses: bool = False, roles: bool = False
) -> dict[str, list[Tree]]:
    """The trees of each file, by its name. `part` keeps only "train", "dev" or "test".

    MASC tags most parentheses as CODE, outside the syntax. They are dropped unless asked for.
    With `roles`, labels keep the function tags of `ROLES`, as in NP-SBJ.
    """

    def is_noise(node: Tree) -> bool:
        is_kept = parentheses and node.label == "CODE" and node.word in ("(", ")")
        return node.label in UNSPOKEN and not is_kept

    by_path = trees_by_file(source, "utf-8", skip_malformed=True)
    by_name = {Path(path).name: trees for path, trees in by_path.items()}
    files = {}
    for name in sorted(by_name):
        if part in (None, _part_of(name)):
            trees = [_simplify_labels(tree.without(is_noise), roles) for tree in by_name[name]]
            files[name] = [under_root(tree) for tree in trees if tree.pruned().children]
    if not files:
        raise GrandmaError(f"No {part or 'MASC'} files in {str(source)!r}; give MASC's .mrg files.")
    return files


def read_part(
    source: Path, part: str, parentheses: bool = False, roles: bool = False
) -> list[list[Tree]]:
    """`read_files`, as a list of trees for each file."""
    return list(read_files(source, part, parentheses, roles).values())


def _part_of(name: str) -> str:
    return {0: "test", 1: "dev"}.get(zlib.crc32(name.encode()) % 10, "train")


def _simplify_labels(node: Tree, roles: bool) -> Tree:
    """Drop indices, and every function tag but the vocative's and, if wanted, the roles."""
    if node.word is not None:
        return node
    label, *functions = re.split("[-=]", node.label)
    if label == "NP" and "VOC" in functions:
        label = "NP-VOC"
    kept = [role for role in ROLES if roles and role in functions]
    children = tuple(_simplify_labels(child, roles) for child in node.children)
    return replace(node, label="-".join([label or "X", *kept]), children=children)


def phrase_of(node: Tree) -> str:
    """A node's label without its roles."""
    return "-".join(part for part in node.label.split("-") if part not in ROLES)


def roles_of(node: Tree) -> list[str]:
    """A phrase's label once for each role: PP-PRD and PP-LOC for PP-PRD-LOC."""
    return [f"{phrase_of(node)}-{part}" for part in node.label.split("-")[1:] if part in ROLES]


def scored(files: list[list[Tree]]) -> list[Tree]:
    """The sentences that count towards F1."""
    return [tree for file in files for tree in file if len(tree.leaves()) <= LONGEST_SCORED]


def passages(files: list[list[Tree]]) -> list[Tree]:
    """Runs of two or more neighbouring sentences with no marks, up to 60 words each."""
    runs: list[list[Tree]] = []
    for file in files:
        runs.append([])
        for tree in map(Tree.pruned, file):
            if sum(len(part.leaves()) for part in [*runs[-1], tree]) > PASSAGE_WORDS:
                runs.append([])
            runs[-1].append(tree)
    return [Tree(ROOT, sum((t.children for t in run), ())) for run in runs if len(run) > 1]
