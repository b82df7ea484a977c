"""The notebooks on a German corpus. Its sentence is model-written."""

import pandas as pd
import pytest

from grandma_lib.core.hub import MULTILINGUAL

GERMAN = "„Wir kommen am 4. August zurück“, sagte er, z.B. mit Dr. Roth. Dann gehen wir!"


@pytest.mark.slow
def test_the_notebooks_use_multilingual_networks_and_leave_the_trees_out(run_notebook, tmp_path):
    rows = [(f"{i} {GERMAN}{' ¶' * (i % 2)}", "ab"[i % 2]) for i in range(60)]
    pd.DataFrame(rows, columns=["text", "label"]).to_csv(tmp_path / "de.csv", index=False)
    given = {"corpus": str(tmp_path / "de.csv"), "language": "de", "report": True}
    models = "bigru_attn,bert,bigru_attn+tree"
    variables, output = run_notebook("04_ablation", "counted =", models=models, workers=1, **given)
    runs = variables["networks"].set_index("model")
    assert "Left out: bigru_attn+tree" in output and set(runs.index) == {"bigru_attn", "bert"}
    assert runs["vectors"]["bigru_attn"].str.startswith("multilingual@").all()
    assert runs["encoder"]["bert"].str.startswith(MULTILINGUAL.split("/")[1]).all()
    assert "in place of your texts" in run_notebook("02_trees", "nb.texts()", **given)[1]
    assert "library agree on" in run_notebook("01_data", **given | {"report": False})[1]
