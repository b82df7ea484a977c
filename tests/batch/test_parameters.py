"""Parameters on the command line and in YAML."""

from pathlib import Path

import pytest

from grandma_lib.batch.values import parse_value, read_yaml
from tests.batch.support import run


def test_parameters_are_read_as_they_were_typed():
    lines = ["mapping: {yes: good, no: 010}", "seed: 010", "finetune: no", "language: no"]
    Path("s.yaml").write_text("\n".join(lines))
    assert read_yaml("s.yaml") == {
        "mapping": {"yes": "good", "no": "010"},
        "seed": 10,
        "finetune": False,
        "language": "no",
    }
    assert parse_value("sizes", "{{1}}") == "{{1}}" and parse_value("label", "1") == "1"


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("epoch: 3", [], "Did you mean 'epochs'"),
        ("- a\n- b", [], "no names with values"),
        ("a: [", [], "is not YAML"),
        ("epochs: 1\nepochs: 2", [], "'epochs' is given twice"),
        ("", ["-p", "epochs", "1,000"], "one number or a list"),
        ("", ["--each", "corpus"], "a name and its values"),
        ("", ["--each", "corpos", "x"], "Did you mean 'corpus'"),
    ],
)
def test_a_mistake_is_named_before_anything_runs(capsys, text, arguments, message):
    Path("s.yaml").write_text(text)
    assert run("a.ipynb", "-f", "s.yaml", *arguments) == 1
    assert message in capsys.readouterr().err and not Path("log").exists()
