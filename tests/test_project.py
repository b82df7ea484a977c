import ast
import re
import tomllib

import yaml
from conftest import ROOT, python

import grandma_lib as gl
from grandma_lib.core.profiles import SETTING_NAMES, assigned_names

LAYERS = ["core", "trees", "data", "parsing", "learn", "study", "show", "cli"]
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
    lines = (ROOT / "constraints.txt").read_text("utf-8").splitlines()
    assert {name_of(line) for line in lines if "==" in line} >= set(map(name_of, REQUIRED))


def test_each_subpackage_imports_only_those_above_it():
    for place, layer in enumerate(LAYERS):
        for path in (ROOT / "grandma_lib" / layer).glob("*.py"):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("grandma_lib."):
                    assert node.module.split(".")[1] in LAYERS[: place + 1], path


def loaded_by(code):
    done = python("-c", f"{code}\nimport sys; print(*sys.modules)")
    assert done.returncode == 0, done.stderr
    return set(done.stdout.split())


def test_the_package_and_its_help_load_nothing_heavy():
    loaded = loaded_by("import grandma_lib.cli.main as m; m.arguments().format_help()")
    assert not loaded & {"torch", "spacy", "numpy", "pandas", "papermill"}


def test_core_and_trees_load_neither_torch_nor_spacy():
    paths = [p for layer in LAYERS[:2] for p in (ROOT / "grandma_lib" / layer).glob("[a-z]*.py")]
    imports = "\n".join(f"import grandma_lib.{path.parent.name}.{path.stem}" for path in paths)
    assert not loaded_by(imports) & {"torch", "spacy"}


def test_the_reference_covers_every_public_name_and_parameter():
    import nbformat

    reference = (ROOT / "docs" / "reference.md").read_text("utf-8")
    notebooks = [nbformat.read(path, 4) for path in (ROOT / "notebooks").glob("*.ipynb")]
    cells = [c for n in notebooks for c in n.cells if "parameters" in c.metadata.get("tags", [])]
    names = {name for cell in cells for name in assigned_names(cell.source)}
    assert all(getattr(gl, name) for name in gl.__all__)
    assert [n for n in [*gl.__all__, *names, *SETTING_NAMES] if f"`{n}" not in reference] == []


def test_the_parser_fits_in_five_megabytes():
    assert (ROOT / "grandma_lib/parsing/masc.safetensors").stat().st_size <= 5_000_000
