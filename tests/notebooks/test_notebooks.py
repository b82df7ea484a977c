import os
import re
import subprocess
import sys

import nbformat
import papermill
import pytest
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import grandma_lib as gl
from grandma_lib.batch.notebooks import parameters_of
from grandma_lib.cli import main
from tests.support import ROOT, dead_links, grandma, python

NOTEBOOKS = {path.stem: nbformat.read(path, 4) for path in sorted(ROOT.glob("notebooks/*.ipynb"))}


@pytest.mark.slow
def test_every_notebook_runs_from_a_bundle_with_no_network_and_trains_nothing(
    tmp_path, empty_cache
):
    gl.parse_all(["The lecturer's own private text."])
    made = grandma("bundle", tmp_path, "--profile", "smoke")
    assert made.returncode == 0 and re.search(r"\d+ MB", made.stdout), made.stderr
    files = list((tmp_path / "grandma-bundle").rglob("*"))
    assert all(path.stat().st_mode & 0o004 and not path.is_symlink() for path in files)
    trees = [path for path in files if "trees" in path.parts and path.is_file()]
    assert trees and not any(b"lecturer" in path.read_bytes() for path in trees)

    out = tmp_path / "résultats {v1}"
    student = {"GRANDMA_CACHE": "mine", "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": "no hub"}
    done = grandma(
        "run", "--profile", "smoke", "--out", out, cwd=tmp_path, env=os.environ | student
    )
    assert done.returncode == 0, done.stderr
    assert len(done.stderr.splitlines()) < 30 and "punctuation" in done.stdout
    assert not list(tmp_path.glob("mine/runs/*/*"))
    for name in NOTEBOOKS:
        html = (out / f"{name}.html").read_text("utf-8")
        assert "Settings: profile = smoke" in html and "<script" not in html.split("</head>")[0]
        assert "library differ on" not in html
    assert dead_links(out) == []
    assert len(gl.load_runs(out / "tables/04_runs.csv")) == 12
    assert {"04_forest.png", "05_grandma.png"} <= {path.name for path in out.glob("figures/*")}


def code_cells(name, **parameters):
    """A notebook's code, with these values typed into its cell of parameters."""
    first, *rest = [cell.source for cell in NOTEBOOKS[name].cells if cell.cell_type == "code"]
    for parameter, value in parameters.items():
        first, count = re.subn(rf"(?m)^{parameter} = .*", f"{parameter} = {value!r}", first)
        assert count == 1
    return [new_code_cell(source) for source in [first, *rest]]


@pytest.mark.parametrize("name", NOTEBOOKS)
@pytest.mark.slow
def test_a_notebook_runs_again_in_the_same_kernel_after_a_parameter_is_edited(name, tmp_path):
    edited, before, after = ("margin", 0.01, 0.02) if name == "06_study" else ("rows", 60, 40)
    first = code_cells(name, profile="smoke", **{edited: before})
    second = code_cells(name, profile="smoke", **{edited: after})
    remember = new_code_cell("first_parameters = nb.parameters")
    compare = new_code_cell(
        f"assert nb.parameters == first_parameters | {{{edited!r}: {after}}}, nb.parameters\n"
        f"assert nb.settings.{edited} == {after}"
    )
    notebook = new_notebook(cells=[*first, remember, *second, compare])
    NotebookClient(notebook, kernel_name="python3").execute(cwd=tmp_path)

    def shown(cells):
        return str([output.get("data") for cell in cells for output in cell.outputs])

    assert shown(first[2:]) != shown(second[2:])
    streams = [output.get("text", "") for cell in notebook.cells for output in cell.outputs]
    assert not [text for text in streams if "Warning" in text]


# Stored notebooks keep no notes to standard error, such as that of a first download.
SKIP_NOTES = """def pytest_collectstart(collector):
    if hasattr(collector, "skip_compare"):
        collector.skip_compare += ("stderr",)
"""


def nbval(path):
    (path.parent / "conftest.py").write_text(SKIP_NOTES)
    options = ["--nbval", "--nbval-current-env", "-q", "-p", "no:cacheprovider"]
    return python("-m", "pytest", *options, path)


@pytest.mark.parametrize("name", NOTEBOOKS)
@pytest.mark.slow
def test_stored_outputs_are_todays(name, tmp_path):
    """Training rounds differently on each machine, so the cells that rest on it are left out."""
    notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4)
    notebook.cells = [c for c in notebook.cells if "trains" not in c.metadata.get("tags", [])]
    nbformat.write(notebook, tmp_path / "stored.ipynb")
    done = nbval(tmp_path / "stored.ipynb")
    assert done.returncode == 0, done.stdout[-4000:]


@pytest.mark.slow
def test_nbval_fails_on_a_changed_number(tmp_path):
    stored = (ROOT / "notebooks/01_data.ipynb").read_text("utf-8")
    (tmp_path / "changed.ipynb").write_text(stored.replace("4,000 texts", "4,001 texts"), "utf-8")
    assert "1 failed" in nbval(tmp_path / "changed.ipynb").stdout


@pytest.mark.parametrize("name", [x for x in NOTEBOOKS if x not in ("00_ask", "08_style")])
def test_a_stored_notebook_is_a_whole_executed_lesson(name):
    cells = NOTEBOOKS[name].cells
    code = [cell for cell in cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    kinds = {kind for cell in code for output in cell.outputs for kind in output["data"]}
    texts = [output["data"].get("text/plain") for cell in code for output in cell.outputs]
    assert "%|" not in str(texts)  # a progress bar
    assert "image/png" in kinds and "profile = class" in str(code[1].outputs)
    prose = " ".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert all(part in prose for part in ("You will learn", "Predict", "## The answer"))
    assert cells[0].source.splitlines()[0].endswith("?") and "punctuation" in prose
    tags = [tag for cell in cells for tag in cell.metadata.get("tags", [])]
    assert (tags.count("exercise"), tags.count("solution"), tags.count("open")) == (2, 2, 1)
    assert "library agree on" in str([cell.outputs for cell in code])
    assert all("slide_type" in cell.metadata.slideshow for cell in cells)
    assert prose.count("## Going further") == 1
    assert prose.index("## The answer") < prose.index("## Going further")
    assert all(cell.metadata.jupyter.source_hidden for cell in code[:2])


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_notebook_imports_only_what_is_documented(name):
    code = "\n".join(cell.source for cell in NOTEBOOKS[name].cells if cell.cell_type == "code")
    imported = set(re.findall(r"(?m)^ *(?:from|import) .*grandma_lib.*", code))
    assert imported == {"import grandma_lib as gl"}
    assert "docs/" not in "".join(cell.source for cell in NOTEBOOKS[name].cells)
    assert not re.search(r"\._(?!_)", code)


@pytest.mark.slow
def test_nbconvert_makes_slides_without_the_solutions(tmp_path):
    notebook = ROOT / "notebooks/04_ablation.ipynb"
    done = python("-m", "nbconvert", "--to", "slides", notebook, "--output-dir", tmp_path)
    deck = (tmp_path / "04_ablation.slides.html").read_text("utf-8")
    assert done.returncode == 0 and deck.count("<section") > 10 and "Going further" not in deck


@pytest.mark.slow
def test_the_site_links_only_to_itself(tmp_path):
    assert python(ROOT / "scripts/publishing/build_site.py", tmp_path).returncode == 0
    for name in ["index", *NOTEBOOKS]:
        html = (tmp_path / f"{name}.html").read_text("utf-8")
        assert all(source.startswith("data:") for source in re.findall(r'\bsrc="([^"]*)', html))
        links = set(re.findall(r'<a href="(?!#|https:)([^"]+)', html))
        assert links == {f"{other}.html" for other in ["index", *NOTEBOOKS]}
        assert "$" not in re.sub(r"(?s)<pre>.*?</pre>|\$[0-9]", "", html.split("</head>")[1])
        assert name not in re.search("<title>(.*)</title>", html)[1]
    assert dead_links(tmp_path) == []
    playground = (tmp_path / "05_grandma.html").read_text("utf-8").partition("The playground")[2]
    assert "<svg" in playground.partition("what the comma means")[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["04_ablation", "-p", "epoch", "3"], "Did you mean 'epochs'"),
        (["04_ablatoin"], "Did you mean '04_ablation'"),
        (["--profile", "smoek"], "Did you mean 'smoke'"),
        (["-p", "finetune", "perhaps"], "true or false"),
        (["01_data", "-p", "corpus", "absent.csv"], "No corpus at 'absent.csv'"),
    ],
)
@pytest.mark.slow
def test_a_mistake_gives_one_message(arguments, message, tmp_path):
    done = grandma("run", *arguments, cwd=tmp_path)
    [line] = [line for line in done.stderr.splitlines() if not line.startswith("Running")]
    assert done.returncode == 1 and message in line


@pytest.mark.slow
def test_plain_papermill_checks_and_converts_parameters(tmp_path):
    def papermill(*parameters):
        paths = ROOT / "notebooks/06_study.ipynb", tmp_path / "out.ipynb"
        return python("-m", "papermill", *paths, "-p", *parameters)

    failed = papermill("margn", "0.1")
    assert failed.returncode and "Did you mean 'margin'" in failed.stderr
    assert papermill("margin", "1e-4").returncode == 0
    assert "margin = 0.0001" in (tmp_path / "out.ipynb").read_text("utf-8")


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_papermills_help_lists_every_parameter(name):
    listed = papermill.inspect_notebook(str(ROOT / "notebooks" / f"{name}.ipynb"))
    assert list(listed) == list(parameters_of(NOTEBOOKS[name]))


def own_notebook(path, code):
    cells = [
        new_code_cell("flag = True\nlr = 1", metadata={"tags": ["parameters"]}),
        new_code_cell(code),
    ]
    kernel = {"name": "absent", "display_name": "Absent", "language": "python"}
    nbformat.write(new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)
    return str(path)


@pytest.mark.slow
def test_runs_go_side_by_side_in_this_python_with_the_meant_values(tmp_path):
    code = f"import sys; assert (flag, lr, sys.executable) == (False, 0.0001, {sys.executable!r})"
    command = [
        sys.executable,
        "-m",
        "grandma_lib.cli",
        "run",
        own_notebook(tmp_path / "a.ipynb", code),
    ]
    command += ["-p", "flag", "false", "-p", "lr", "1e-4", "--out"]
    both = [subprocess.Popen([*command, tmp_path / name]) for name in "xy"]
    assert [process.wait() for process in both] == [0, 0]


@pytest.mark.parametrize(
    "code",
    ["w.interact(lambda x: 1 / 0, x=1)", "b = w.Button(); b.on_click(lambda _: 1 / 0); b.click()"],
)
@pytest.mark.slow
def test_an_error_in_a_widget_fails_the_run(code, tmp_path):
    done = grandma(
        "run", own_notebook(tmp_path / "a.ipynb", f"import ipywidgets as w\n{code}"), cwd=tmp_path
    )
    assert done.returncode == 1 and "ZeroDivisionError" in done.stderr


@pytest.mark.slow
def test_an_edited_notebook_is_never_overwritten(tmp_path):
    assert main(["init", str(tmp_path)]) == 0
    mine = tmp_path / "01_data.ipynb"
    original = mine.read_text("utf-8")
    edited = original.replace("## The answer", "## My answer")
    assert edited != original
    mine.write_text(edited, "utf-8")
    assert main(["init", str(tmp_path)]) == 0
    assert main(["run", "01_data", "--out", str(tmp_path)]) == 1
    assert mine.read_text("utf-8") == edited

    source, output = own_notebook(tmp_path / "a.ipynb", "1 + 1"), tmp_path / "out/a.ipynb"
    assert [grandma("run", source, cwd=tmp_path).returncode for _ in range(2)] == [0, 0]
    output.write_text(output.read_text("utf-8").replace("1 + 1", "2 + 2"), "utf-8")
    assert "would be overwritten" in grandma("run", source, cwd=tmp_path).stderr
