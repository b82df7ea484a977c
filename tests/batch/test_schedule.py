"""Which notebooks may run at the same time. `test_kernels.py` runs some that do."""

from types import SimpleNamespace

import pytest

from grandma_lib.batch import schedule
from grandma_lib.batch.run import plan_notebook
from tests.batch.support import write_notebook


def work_of(queues, **values):
    for name, queue in queues.items():
        write_notebook(name, "", queue=queue, reads_runs=name == "report")
    return [plan_notebook(f"{name}.ipynb", values) for name in queues]


def waits(work):
    return {
        planned.name: "".join(other.name for other in schedule.prerequisites(planned, work))
        for planned in work
    }


def test_only_notebooks_of_different_queues_overlap():
    work = work_of({"a": "short", "b": "long", "c": "long", "d": None, "e": "last"})
    assert waits(work) == {"a": "", "b": "", "c": "b", "d": "abc", "e": "d"}
    assert [planned.name for planned in schedule.longest_queue_first(work)] == list("bcade")


def test_a_report_waits_if_it_reads_the_output_folder():
    queues = {"a": "one", "b": "two", "report": "three"}
    assert waits(work_of(queues))["report"] == ""
    assert waits(work_of(queues, corpus="x"))["report"] == "ab"


@pytest.mark.parametrize(
    ("queue", "cores", "gigabytes", "kernels"),
    [("two", 8, 16, 2), ("one", 8, 16, 1), ("two", 1, 16, 1), ("two", 8, 2, 1)],
)
def test_a_second_kernel_needs_work_a_core_and_memory(
    monkeypatch, queue, cores, gigabytes, kernels
):
    memory = SimpleNamespace(available=gigabytes << 30)
    monkeypatch.setattr(schedule.loky, "cpu_count", lambda: cores)
    monkeypatch.setattr(schedule.psutil, "virtual_memory", lambda: memory)
    assert schedule.kernels_at_once(work_of({"a": "one", "b": queue})) == kernels
