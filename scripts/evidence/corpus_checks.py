"""Two facts about the study's corpora that its report quotes. Writes figures/corpus_checks.csv.

python scripts/evidence/corpus_checks.py DATA

DATA is the data folder of reproduce.py.
"""

import argparse
import string
import sys
from pathlib import Path

import pandas as pd

import grandma_lib as gl

sys.path.append(str(Path(__file__).parents[1]))
from study_plans.corpora import load  # noqa: E402


def surviving_marks(texts: pd.Series) -> float:
    """The share of . , ! ? that is left if only marks that stand between spaces are removed."""
    words = texts.str.split(" ").explode()
    marks = words.str.count("[.,!?]")
    stands_alone = words.isin(list(string.punctuation))
    return marks[~stands_alone].sum() / marks.sum()


def questions_with_a_mark(corpus: gl.Corpus) -> float:
    """The share of the lines labelled as questions that contain a question mark."""
    questions = corpus.frame.query("label == 'question'")["text"]
    return questions.str.contains("[?？]").mean()


if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("data", type=Path)
    data = options.parse_args().data
    imdb = load("imdb", data)
    rows = [("surviving marks", imdb.name, surviving_marks(imdb.frame["text"]))]
    for key in ("acts_en", "acts_de", "acts_it", "acts_zh"):
        acts = load(key, data)
        rows.append(("questions with a mark", acts.name, questions_with_a_mark(acts)))
    table = pd.DataFrame(rows, columns=["measure", "corpus", "share"]).round(4)
    gl.export(table, Path(__file__).resolve().parents[2] / "figures/corpus_checks.csv")
