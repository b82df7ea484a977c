"""Plain helpers that tests in several folders share. The fixtures are in conftest.py."""

import contextlib
import functools
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pytest

import grandma_lib as gl

ROOT = Path(__file__).parents[1]


def corpus_of(texts, labels, **columns):
    return gl.load_corpus(pd.DataFrame({"text": texts, "label": labels, **columns}))


def dead_links(folder):
    """The links between a folder's pages that lead to no file."""
    pages = [page for page in folder.rglob("*.html") if "_earlier" not in page.parts]
    assert pages
    return [
        (page.name, link)
        for page in pages
        for link in re.findall(r'<a [^>]*href="(?!#|https:)([^"#]+)', page.read_text("utf-8"))
        if not (page.parent / unquote(link)).is_file()
    ]


def python(*arguments, **options):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", **options)


def grandma(*arguments, **options):
    return python("-m", "grandma_lib.cli", *arguments, **options)


def until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def dask_cluster(*caches):
    """A local cluster with a worker for each cache folder. They start in an empty folder."""
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        command = [sys.executable, "-m", "distributed.cli.dask_worker", cluster.scheduler_address]
        command += ["--no-nanny", "--nthreads", "1", "--host", "127.0.0.1", "--no-dashboard"]
        cluster.processes = []
        try:
            for cache in caches:
                cache.mkdir()
                environment = os.environ | {"GRANDMA_CACHE": str(cache)}
                cluster.processes.append(subprocess.Popen(command, env=environment, cwd=cache))
            until(lambda: len(cluster.scheduler.workers) == len(caches))
            yield cluster
        finally:
            for process in cluster.processes:
                process.kill()


def meld_like():
    """Three files with MELD's columns and habits, in which ! gives joy away. The lines are ours."""
    files = {}
    for part, dialogues in {"train": 30, "dev": 6, "test": 15}.items():
        rows = ["Sr No.,Utterance,Speaker,Emotion,Sentiment,Dialogue_ID"]
        for i in range(4 * dialogues):
            mark, labels = ("!", "joy,positive") if i % 2 else (".", "neutral,neutral")
            rows.append(f'{i + 1},"Well, the {part} line is {i // 2}{mark}",P{i},{labels},{i // 4}')
        files[f"{part}_sent_emo.csv"] = "\n".join(rows)
    return files


def needs_spacy_model(model):
    from grandma_lib.parsing import dependencies

    if model == "sedt_lstm" and not dependencies.model_version():
        pytest.skip(dependencies.MISSING)


def compiled(folder, *parts):
    """What pdflatex says of an article that holds these parts."""
    if not shutil.which("pdflatex"):
        stop = pytest.fail if os.environ.get("GRANDMA_REQUIRE_LATEX") else pytest.skip
        stop("No pdflatex on PATH.")
    preamble = r"\documentclass{article}\usepackage{forest,tikz-dependency}\begin{document}"
    (folder / "a.tex").write_text("\n".join([preamble, *parts, r"\end{document}"]), "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    return done.stdout


@functools.cache
def published_runs():
    """The published study, read once. Do not change the table."""
    return gl.load_runs()
