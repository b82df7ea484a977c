"""The code on the manual's page on extending runs as it stands."""

import re

import nbformat
import pytest

from tests.learn.support import BLOCKS
from tests.support import grandma


@pytest.mark.slow
def test_the_whole_page_runs_in_a_fresh_notebook_with_no_private_name(tmp_path):
    blocks = [block.replace("rows=1000", "rows=80").replace('s": 3', 's": 2') for block in BLOCKS]
    assert blocks != BLOCKS and not re.search(r"\._[a-z]|grandma_lib\.", "".join(blocks))
    cells = list(map(nbformat.v4.new_code_cell, blocks))
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "mine.ipynb")
    done = grandma("run", "mine.ipynb", cwd=tmp_path)
    assert done.returncode == 0 and "failed" not in done.stderr, done.stderr
    printed = (tmp_path / "out/mine.ipynb").read_text("utf-8")
    assert "the condition no_bang" in printed and printed.count("(95% interval") == 2
    assert "bigru\\_attn+childsum" in (tmp_path / "results.tex").read_text("utf-8")
    assert (tmp_path / "forest.pdf").read_bytes().startswith(b"%PDF")
