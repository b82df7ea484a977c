"""`gl.start`: find a notebook's parameters among its variables, validate them, and make `nb`."""

import difflib
import warnings
from itertools import takewhile
from typing import Any

import matplotlib as mpl
from IPython import get_ipython
from IPython.display import display

from grandma_lib.batch.parameters import PARAMETERS
from grandma_lib.batch.values import validate_value
from grandma_lib.core.errors import choose
from grandma_lib.core.progress import is_interactive
from grandma_lib.core.settings import SETTING_NAMES, Settings, settings_for
from grandma_lib.runtime.notebook import Notebook
from grandma_lib.runtime.output import output_folder
from grandma_lib.show import page, theme

_DECLARED = "_grandma_parameters"  # the notebook's variable that lists its parameters
_PLAIN = str | int | float | list | dict | None


def start(namespace: dict[str, Any], **usual: Any) -> Notebook:
    """Check a notebook's parameters and show its settings, in the cell after the parameters.

    It also sets the look of the figures.

    Args:
        namespace: The notebook's `globals()`.
        **usual: This notebook's own sizes for the class profile, such as `rows=500`.

    Returns:
        A helper that loads the corpus, and shows and keeps figures and tables.
    """
    names = _parameter_names(namespace)
    parameters = {name: validate_value(name, namespace[name]) for name in names}
    options = {name: value for name, value in parameters.items() if name in SETTING_NAMES}
    if options.get("profile") in (None, "class"):
        options |= {name: value for name, value in usual.items() if options.get(name) is None}
    settings = settings_for(**{name: value for name, value in options.items() if value is not None})
    for name in ("rows", "language"):  # a sweep gets these from the corpus that it is given
        options.pop(name, None)
    output = output_folder(parameters)

    mpl.rcParams.update(theme.style())
    warnings.filterwarnings("ignore", category=DeprecationWarning, module="seaborn")
    warnings.filterwarnings("ignore", "The figure layout has changed", module="seaborn")
    namespace.update(parameters)
    display(_describe(settings, parameters))
    return Notebook(parameters, settings, options, output)


def _parameter_names(namespace: dict[str, Any]) -> list[str]:
    """The notebook's parameters: those of its first run, and any setting that was added since.

    By a second run, later cells may have given a name such as `runs` to one of their results.
    """
    if _DECLARED not in namespace:
        declared = _declared_in(namespace)
        if get_ipython() and not is_interactive():
            _refuse_misspellings(namespace, declared)
        namespace[_DECLARED] = declared
    return [name for name in namespace if name in namespace[_DECLARED] or name in SETTING_NAMES]


def _is_known(name: str) -> bool:
    return name in PARAMETERS or name in SETTING_NAMES


def _declared_in(namespace: dict[str, Any]) -> list[str]:
    """The variables with a known name, and any plain value that was set before the first import."""
    ipythons_own = getattr(get_ipython(), "user_ns_hidden", {})
    declared = []
    in_parameters_cell = True
    for name, value in namespace.items():
        if _is_known(name):
            declared.append(name)
        elif name.startswith("_") or name in ipythons_own:
            continue
        elif not isinstance(value, _PLAIN):
            in_parameters_cell = False
        elif in_parameters_cell:
            declared.append(name)
    return declared


def _refuse_misspellings(namespace: dict[str, Any], declared: list[str]) -> None:
    """papermill only warns about a parameter that a notebook lacks, and sets it last."""
    last = list(takewhile(lambda name: not _is_known(name), reversed(namespace)))
    taken = [name for name in declared if name not in last]
    for name in last:
        if isinstance(namespace[name], _PLAIN) and difflib.get_close_matches(name, taken, 1, 0.8):
            choose("parameter", name, taken)


def _describe(settings: Settings, parameters: dict[str, Any]) -> page.Shown:
    names = [name for name in SETTING_NAMES if name in parameters and name != "profile"]
    values = ", ".join(f"{name} = {getattr(settings, name)}" for name in names)
    details = [values.replace("= None", "= all")]
    if "parser" in names:
        departures = settings.departures()
        if "epochs" not in names:  # it trains nothing, so only the last one, the parser, applies
            departures = departures[-1:]
        details.append(f"Unlike the paper: {'; '.join(departures)}.")
    return page.folded(f"Settings: profile = {settings.profile}", *details)
