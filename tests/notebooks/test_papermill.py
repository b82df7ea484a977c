"""The notebooks' parameters under plain papermill."""

import papermill
import pytest
from nbformat.v4 import new_notebook

from grandma_lib.batch.notebooks import parameters_of
from tests.notebooks.support import NOTEBOOKS, code_cells
from tests.support import ROOT


@pytest.mark.slow
def test_parameters_are_checked_and_converted():
    def set_up_06(**parameters):
        notebook = new_notebook(
            cells=code_cells("06_study")[:2], metadata=NOTEBOOKS["06_study"].metadata
        )
        return papermill.execute_notebook(notebook, None, parameters, progress_bar=False)

    with pytest.raises(papermill.PapermillExecutionError, match="Did you mean 'margin'"):
        set_up_06(margn=0.1)
    assert "margin = 0.0001" in str(set_up_06(margin="1e-4").cells[-1].outputs)


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_papermills_help_lists_every_parameter(name):
    listed = papermill.inspect_notebook(str(ROOT / "notebooks" / f"{name}.ipynb"))
    assert list(listed) == list(parameters_of(NOTEBOOKS[name]))
