"""Treebanks: files of trees that people drew, called gold trees."""

import os
import re
import warnings
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path

from grandma_lib.core.decoding import TextFile
from grandma_lib.core.errors import GrandmaError, GrandmaWarning, counted
from grandma_lib.core.files import (
    File,
    check_size,
    existing_path,
    gunzipped_together,
    holds_files,
    members,
)
from grandma_lib.trees.brackets import read_trees, without_remarks
from grandma_lib.trees.glossary import ROLES
from grandma_lib.trees.tree import ROOT, SILENT, Tree

ROOTS = (ROOT, "TOP", "S1", "VROOT")  # what treebanks call the bracket around a sentence
_ENDINGS = (".mrg", ".ptb")
UNSPOKEN = (SILENT, "CODE", "SU")  # traces, and the transcribers' codes for speakers and turns
_ROLE_TAG = re.compile(rf"-(?:{'|'.join(ROLES)})\b")
_FEATURES = re.compile(r"(?<=.)##.*##")
_STARRED = re.compile(r"\*(\w+\*)?(-\d+)?")  # *, *con* and *T*-1
_CAN_BE_ZERO = re.compile(r"C|P|CONJ|W[A-Z]+")  # a missing "that", "which" and the like
_FIRST_TREE = re.compile(r"\s*\(\s*(?:\(|[A-Z][\w-]*\s*\()")


def read_mrg(
    path: str | Path, *, encoding: str | None = None, skip_malformed: bool = False
) -> list[Tree]:
    """Read a treebank in Penn's format.

    Args:
        path: A file of bracketed trees, or a folder or an archive of `.mrg` files.
        encoding: How the bytes are read. By default it is detected.
        skip_malformed: Whether to leave out, with a warning, a tree whose brackets fail.

    Returns:
        The trees, unchanged, with the files in alphabetical order.
    """
    files = trees_by_file(path, encoding, skip_malformed)
    return [tree for trees in files.values() for tree in trees]


def trees_by_file(
    path: str | Path,
    encoding: str | None = None,
    skip_malformed: bool = False,
    ignored: Path | None = None,
) -> dict[str, list[Tree]]:
    """`read_mrg`, by the name of each file. A folder's `ignored` file is left out."""
    location = existing_path(path, "treebank")
    failures: list[str] = []
    trees = {}
    for name, text in sorted(_read_files(location, encoding, ignored).items()):
        try:
            trees[name] = list(read_trees(text))
        except GrandmaError as error:
            if not skip_malformed:
                raise GrandmaError(f"{name}: {error}") from None
            trees[name] = _well_formed_trees(name, text, failures)
    if not any(trees.values()):
        cause = f"holds no well-formed tree. {failures[0]}" if failures else "is empty."
        raise GrandmaError(f"{location.name} {cause} Give a file of bracketed trees.")
    if failures:
        note = f"Left out {counted(len(failures), 'malformed tree')}. The first: {failures[0]}"
        warnings.warn(note, GrandmaWarning, stacklevel=3)
    return trees


def is_treebank(source: str | Path, ignored: Path | None = None) -> bool:
    """Whether this is a file of phrase trees, or a folder or an archive with `.mrg` files."""
    path = Path(os.path.expanduser(source))
    if not str(source) or not os.path.exists(path):
        return False
    if holds_files(path):
        with members(path) as files:
            return bool(_mrg_files(path, files, ignored))
    file = File.at(path).gunzipped()
    if _is_mrg(file):
        return True
    try:
        head = TextFile(file).head()
    except GrandmaError:  # not a text file, but perhaps a spreadsheet
        return False
    return bool(_FIRST_TREE.match(without_remarks(head)))


def without_features(label: str) -> str:
    """A label without the morphology that SPMRL's treebanks add: NC for NC##lem=chien|g=m##."""
    return _FEATURES.sub("", label)


@lru_cache(maxsize=1 << 12)
def plain_label(label: str) -> str:
    """A label without its function tags and indices: NP for NP-SBJ-1."""
    label = without_features(label)
    return label if label.startswith("-") else re.split("[-=]", label)[0]


def without_traces(tree: Tree) -> Tree:
    """A gold tree without its traces, its transcribers' codes and its id."""
    is_historical = any(child.label.startswith(("ID", "IP-", "CP-")) for child in tree.children)
    is_historical |= tree.label.startswith(("IP-", "CP-"))
    return tree.without(
        lambda node: node.label in UNSPOKEN or (is_historical and _is_historical_note(node))
    )


def _is_historical_note(node: Tree) -> bool:
    """Penn's historical treebanks have no -NONE-: they write (NP-SBJ *con*) and (C 0).

    The Chinese Treebank also calls its clauses IP and CP, so its numerals and marks must stay.
    """
    if node.word == "0":
        return bool(_CAN_BE_ZERO.fullmatch(plain_label(node.label)))
    if _STARRED.fullmatch(node.word or ""):
        return node.label != "PU"
    return node.label in ("ID", "METADATA")


def as_parsed(tree: Tree) -> Tree:
    """A gold tree as a parser could give it: with plain labels and no traces, under ROOT."""
    return under_root(_relabel(without_traces(tree), plain_label))


def under_root(tree: Tree) -> Tree:
    """The same sentences under ROOT, whatever their root was called and even if they had none."""
    return Tree(ROOT, tree.children if tree.label in ROOTS else (tree,))


def without_roles(tree: Tree) -> Tree:
    """The same tree with NP for NP-SBJ, and so on. A vocative stays NP-VOC."""
    return _relabel(tree, lambda label: _ROLE_TAG.sub("", label) if "-" in label else label)


def _relabel(node: Tree, change: Callable[[str], str]) -> Tree:
    if node.word is not None:
        return node
    children = tuple(_relabel(child, change) for child in node.children)
    return Tree(change(node.label), children, confidence=node.confidence)


def _is_mrg(file: File) -> bool:
    return file.name.lower().removesuffix(".gz").endswith(_ENDINGS)


def _mrg_files(folder: Path, files: list[File], ignored: Path | None) -> list[File]:
    return [file for file in files if _is_mrg(file) and (folder / file.path).resolve() != ignored]


def _read_files(path: Path, encoding: str | None, ignored: Path | None) -> dict[str, str]:
    if not holds_files(path):
        return {path.name: TextFile(File.at(path).gunzipped(), encoding).read()}
    with members(path) as files:
        mrg_files = _mrg_files(path, files, ignored)
        if not mrg_files:
            raise GrandmaError(f"{path.name!r} holds no .mrg file. Name the file of trees itself.")
        check_size(path.name, sum(file.size for file in mrg_files))
        # Decoding looks at a file twice, and going back in a tar means unpacking it again.
        in_memory = {str(file.path): File.holding(file.read(), file.name) for file in mrg_files}
    unpacked = gunzipped_together(path.name, in_memory.values())
    return {
        name: TextFile(file, encoding).read()
        for name, file in zip(in_memory, unpacked, strict=True)
    }


def _well_formed_trees(name: str, text: str, failures: list[str]) -> list[Tree]:
    """Read each tree separately, taking a bracket in the first column as the start of one."""
    trees = []
    lines_before = 0
    for entry in re.split(r"\n(?=\()", without_remarks(text)):
        try:
            trees += list(read_trees(entry, first_line=lines_before + 1))
        except GrandmaError as error:
            failures.append(f"{name}: {error}")
        lines_before += entry.count("\n") + 1
    return trees
