"""Without the cells that only teach, notebooks 05 and 07 still run and answer for a user's data."""

import pytest

from tests.notebooks.support import NOTEBOOKS, tags_of, write_corpus

pytestmark = pytest.mark.slow


@pytest.fixture
def run_report(run_notebook, run_cell, tmp_path):
    """Run a report on a small file. Gives its variables, and what its answer shows."""
    texts = [f"Well, table {i // 2} was {'great!' if i % 2 else 'great.'}" for i in range(60)]
    corpus = write_corpus(tmp_path / "mine.csv", texts, ["calm", "loud"] * 30)

    def run_report(name, **parameters):
        variables, _ = run_notebook(name, report=True, corpus=corpus, **parameters)
        [answer] = [cell for cell in NOTEBOOKS[name].cells if "answer" in tags_of(cell)]
        return variables, run_cell(answer.source)

    return run_report


def test_05_scores_only_the_users_models_and_pairs(run_report, tmp_path):
    def lengths(texts):
        return [[len(text), text.count(",")] for text in texts]

    pairs = tmp_path / "pairs.tsv"
    pairs.write_text("kind\ta\tb\texpect_a\nk\tLet's eat, Al.\tLet's eat Al.\tNP-VOC: Al\n")
    variables, answer = run_report(
        "05_grandma", models="bigru", encoders=[lengths], pairs=str(pairs)
    )
    assert list(variables["scores"]["model"]) == ["bigru", "bigru_attn, stripped", "lengths"]
    assert f"{variables['scores']['share'].max():.0%}" in answer
    assert variables["parsed"]["right"].tolist() == [True]


def test_07_answers_for_the_users_model(run_report):
    def tone(texts):
        return ["loud" if "!" in text else "calm" for text in texts]

    variables, answer = run_report("07_audit", model=tone, rows="all")
    assert answer.index("'text'") < answer.index("30 of 60") and variables["report"].accuracy == 1
