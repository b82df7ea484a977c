"""Which notebooks of a run may run at the same time.

Notebooks run in the order given. The one exception is that two may overlap if the metadata of each
names a `queue`, and the queues differ.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import loky
import psutil

from grandma_lib.batch.record import NotebookRun

_BYTES_FOR_TWO = 3 << 30


@dataclass(eq=False)
class PlannedNotebook:
    """A notebook that is about to run."""

    name: str
    notebook: Any
    run: NotebookRun
    queue: str | None


Work = list[PlannedNotebook]  # in the order given


def prerequisites(planned: PlannedNotebook, work: Work) -> Work:
    """The notebooks that must finish before this one starts."""
    earlier = work[: work.index(planned)]
    reads_output_folder = planned.run.reads_runs and planned.run.value_of("corpus")
    if planned.queue is None or reads_output_folder:
        return earlier
    return [other for other in earlier if other.queue in (None, planned.queue)]


def kernels_at_once(work: Work) -> int:
    """Two, if some notebooks can overlap and the machine has room for them; otherwise one.

    More would gain little, because the slow notebooks use every core by themselves.
    """
    can_overlap = any(len(prerequisites(planned, work)) < i for i, planned in enumerate(work))
    has_room = loky.cpu_count() > 1 and psutil.virtual_memory().available >= _BYTES_FOR_TWO
    return 2 if can_overlap and has_room else 1


def longest_queue_first(work: Work) -> Work:
    """The order in which to start notebooks, so that no long queue is left to run on its own."""
    lengths = Counter(planned.queue for planned in work)
    return sorted(work, key=lambda planned: -lengths[planned.queue])
