"""MASC's gold trees: reading them, and their fixed split."""

import re
import sys
import tarfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from grandma_lib.core.errors import GrandmaError
from grandma_lib.trees.brackets import read_trees
from grandma_lib.trees.glossary import ROLES
from grandma_lib.trees.tree import ROOT, Tree

LONGEST_SCORED = 60
PASSAGE_WORDS = 60


def read_files(
    source: Path, part: str | None = None, parentheses: bool = False, roles: bool = False
) -> dict[str, list[Tree]]:
    """The trees of each file, by its name. `part` keeps only "train", "dev" or "test".

    MASC tags most parentheses as CODE, outside the syntax. They are dropped unless asked for.
    With `roles`, labels keep the function tags of `ROLES`, as in NP-SBJ.
    """

    def noise(node: Tree) -> bool:
        wanted = parentheses and node.label == "CODE" and node.word in ("(", ")")
        return node.label in ("CODE", "SU", "-NONE-") and not wanted

    files = {}
    for name, text in sorted(_files(source)):
        if part in (None, _part_of(name)):
            trees = [_tidied(tree.without(noise), roles) for tree in _trees(name, text)]
            files[name] = [Tree(ROOT, _top(tree)) for tree in trees if tree.pruned().children]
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


def _files(source: Path) -> Iterator[tuple[str, str]]:
    if source.is_dir():
        for path in source.rglob("*.mrg"):
            yield path.name, path.read_text(encoding="utf-8")
    elif source.is_file():
        with tarfile.open(source) as archive:
            for member in archive:
                if member.name.endswith(".mrg") and (file := archive.extractfile(member)):
                    yield Path(member.name).name, file.read().decode("utf-8")


def _trees(name: str, text: str) -> Iterator[Tree]:
    for entry in re.split(r"\n(?=\()", text):
        try:
            yield from read_trees(entry)
        except GrandmaError:
            print(f"left out a malformed tree in {name}", file=sys.stderr)


def _top(tree: Tree) -> tuple[Tree, ...]:
    return tree.children if tree.label == ROOT else (tree,)


def _tidied(node: Tree, roles: bool) -> Tree:
    """Drop indices, and every function tag but the vocative's and, if wanted, the roles."""
    if node.word is not None:
        return node
    label, *functions = re.split("[-=]", node.label)
    label = "NP-VOC" if label == "NP" and "VOC" in functions else label or "X"
    kept = [role for role in ROLES if roles and role in functions]
    children = tuple(_tidied(child, roles) for child in node.children)
    return replace(node, label="-".join([label, *kept]), children=children)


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
