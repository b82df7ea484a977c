"""The manual's Tree-LSTM, and a corpus whose classes show only in its trees."""

import re

import pandas as pd
import torch

import grandma_lib as gl
from tests.support import ROOT

BLOCKS = re.findall(r"```python\n(.*?)```", (ROOT / "docs/extending.md").read_text("utf-8"), re.S)
[CHILD_SUM] = [block.partition("gl.add_")[0] for block in BLOCKS if "class ChildSum" in block]
SMALL = {"splits": 2, "profile": "smoke", "workers": 1}


def child_sum(code=CHILD_SUM):
    namespace = {"torch": torch, "nn": torch.nn, "__name__": "__main__"}
    exec(code, namespace)
    return namespace["ChildSum"]


def with_trees(root=lambda label: "S", word="(NN {})", **options):
    """The class is the side on which the tree branches, and the texts do not show it."""
    shapes = {"left": "(NP (DT the) {0}) (VB ran)", "right": "(DT the) (VP {0} (VB ran))"}
    rows = [
        (f"The w{i} ran!", label, f"({root(label)} {shape.format(word.format(f'w{i}'))} (. !))")
        for i in range(40)
        for label, shape in shapes.items()
    ]
    frame = pd.DataFrame(rows, columns=["text", "label", "parse"])
    return gl.load_corpus(frame, trees="parse", **options)
