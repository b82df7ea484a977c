"""Without the cells that only teach, notebooks 05 and 07 still run and answer for a user's data."""

import nbformat
import pandas as pd
import pytest

from tests.support import ROOT

TEACHING = {"lesson", "exercise", "solution", "open"}


@pytest.fixture
def run_report(run_cell, tmp_path):
    """Run the cells of a report on a small file. Gives its variables, and what the answer shows."""
    texts = [f"Well, table {i // 2} was {'great!' if i % 2 else 'great.'}" for i in range(60)]
    frame = pd.DataFrame({"review": texts, "label": ["calm", "loud"] * 30})
    frame.to_csv(tmp_path / "mine.csv", index=False)

    def run_report(name, **parameters):
        run_cell("%reset -f")
        answers = []
        for cell in nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4).cells:
            tags = set(cell.metadata.get("tags", []))
            if cell.cell_type != "code" or tags & TEACHING:
                continue
            shown = run_cell(cell.source)
            assert run_cell.error is None, shown
            if "parameters" in tags:
                own = {"profile": "smoke", "corpus": str(tmp_path / "mine.csv")}
                run_cell.variables.update(own | parameters)
            if "answer" in tags:
                answers.append(shown)
        [answer] = answers
        return run_cell.variables, answer

    return run_report


@pytest.mark.slow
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


@pytest.mark.slow
def test_07_answers_for_the_users_model(run_report):
    def tone(texts):
        return ["loud" if "!" in text else "calm" for text in texts]

    variables, answer = run_report("07_audit", model=tone, rows="all")
    assert answer.index("'review'") < answer.index("30 of 60") and variables["report"].accuracy == 1
