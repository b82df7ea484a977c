import ast
import inspect
import os
import re
import tomllib
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name

import pytest
import yaml

import grandma_lib as gl
from grandma_lib.batch.notebooks import parameters_of
from grandma_lib.core.settings import SETTING_NAMES
from tests.support import ROOT, python

LAYERS = """core text show trees data parsing learn study stats ask audit explorer probe batch
    runtime course commands cli""".split()
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
REQUIRED = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["test"]


def name_of(requirement):
    return re.match(r"[\w-]+", requirement)[0].lower().replace("_", "-")


def test_conda_and_pip_install_the_same():
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text("utf-8"))["dependencies"]
    own = {"python", "pip", "spacy-model-en-core-web-sm"}
    listed = [entry for entry in conda + pip["pip"] if name_of(entry) not in own]
    renamed = [x.replace("pytorch-cpu", "torch").replace("-base", "") for x in listed]
    assert sorted(renamed) == sorted(REQUIRED)


def test_every_dependency_has_a_tested_version():
    lines = (ROOT / "grandma_lib/course/constraints.txt").read_text("utf-8").splitlines()
    assert {name_of(line) for line in lines if "==" in line} >= set(map(name_of, REQUIRED))


def imports_under(root):
    """Each module, and those of the package that it imports, wherever and however it does so."""
    paths = {
        ".".join(p.relative_to(root.parent).with_suffix("").parts): p for p in root.rglob("*.py")
    }
    graph = {}
    for module, path in paths.items():
        named = set()
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                named |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name(
                    "." * node.level + (node.module or ""), module.rpartition(".")[0]
                )
                named |= {base, *(f"{base}.{alias.name}" for alias in node.names)}
        graph[module] = named & paths.keys()
    return graph


def test_each_subpackage_imports_only_those_above_it_and_in_no_circle():
    graph = imports_under(ROOT / "grandma_lib")
    assert len(list(TopologicalSorter(graph).static_order())) > 50
    for module, imported in graph.items():
        for other in imported:
            assert LAYERS.index(other.split(".")[1]) <= LAYERS.index(module.split(".")[1]), module


@pytest.mark.parametrize("back", ["import p.a", "from p import a", "def f():\n from .a import x"])
def test_a_circle_would_be_caught(tmp_path, back):
    (tmp_path / "p").mkdir()
    (tmp_path / "p/a.py").write_text("from p.b import y")
    (tmp_path / "p/b.py").write_text(back)
    with pytest.raises(CycleError):
        TopologicalSorter(imports_under(tmp_path / "p")).prepare()


def test_a_type_checker_sees_the_signatures():
    code = "import grandma_lib as gl\nreveal_type(gl.strip)\ngl.parse(3)"
    said = python(
        "-m",
        "mypy",
        "-c",
        code,
        "--config-file=",
        "--follow-imports=silent",
        "--ignore-missing-imports",
        "--no-site-packages",
        f"--cache-dir={os.devnull}",
        cwd=ROOT,
    ).stdout
    assert "def (text: " in said and 'Argument 1 to "parse" has incompatible type' in said


@pytest.mark.parametrize("name", gl.__all__)
def test_a_public_function_documents_each_argument(name):
    public = getattr(gl, name)
    arguments = inspect.signature(public).parameters if inspect.isfunction(public) else []
    assert [argument for argument in arguments if f"{argument}: " not in public.__doc__] == []


def loaded_by(code):
    done = python("-c", f"{code}\nimport sys; print(*sys.modules)")
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_the_package_and_its_help_load_nothing_heavy():
    loaded = loaded_by("import grandma_lib.cli as m; m.arguments().format_help()")
    assert not loaded & {"torch", "spacy", "numpy", "pandas", "papermill"}


def test_the_first_four_layers_load_neither_torch_nor_spacy():
    paths = [p for layer in LAYERS[:4] for p in (ROOT / "grandma_lib" / layer).glob("[a-z]*.py")]
    imports = "\n".join(f"import grandma_lib.{path.parent.name}.{path.stem}" for path in paths)
    assert not loaded_by(imports) & {"torch", "spacy"}


def test_the_reference_covers_every_public_name_and_parameter():
    import nbformat

    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    notebooks = [nbformat.read(path, 4) for path in (ROOT / "notebooks").glob("*.ipynb")]
    names = {name for notebook in notebooks for name in parameters_of(notebook)}
    assert all(getattr(gl, name) for name in gl.__all__)
    assert [n for n in [*gl.__all__, *names, *SETTING_NAMES] if f"`{n}" not in reference] == []


def test_the_parser_fits_in_five_megabytes():
    assert (ROOT / "grandma_lib/parsing/masc.safetensors").stat().st_size <= 5_000_000
