"""From an edit to the new drawing, in the kernel, for the explorer and the playground."""

import os
import statistics
import tempfile
from collections.abc import Callable
from functools import partial

from measuring import seconds

import grandma_lib as gl
from grandma_lib.probe.playground import PAUSE, Playground

TWENTY_WORDS = (
    "When the lights came up, my friend, who had slept for {} minutes, "
    "said that it was a fine film."
)
TWENTY_FIVE = TWENTY_WORDS.replace("a fine film", "the finest film of the whole year")


def report(name: str, edit: Callable[[int], object], wait: float = 0) -> None:
    """Time thirty edits, each with a new text, after one to warm up."""
    times = [1000 * (seconds(partial(edit, i)) + wait) for i in range(1, 32)][1:]
    print(f"{name}: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")


if __name__ == "__main__":
    explorer = gl.explore(TWENTY_WORDS.format(0))
    report("For scale, parsing 20 words", lambda i: gl.parse(TWENTY_WORDS.format(i), parser="base"))
    report("Typing, 20 words", lambda i: setattr(explorer.text, "value", TWENTY_WORDS.format(i)))
    explorers = [gl.explore(TWENTY_WORDS.format(i)) for i in range(32)]
    report("Switching a mark, 20 words", lambda i: explorers[i].switches.click(5))
    report("Five readings, 25 words", lambda i: gl.readings(TWENTY_FIVE.format(i), 5))

    models = gl.train_each(gl.load_corpus(rows=80), epochs=1)
    playground = Playground("Go, Al.", "Go Al.", models)
    with tempfile.TemporaryDirectory() as empty_cache:
        os.environ["GRANDMA_CACHE"] = empty_cache
        report(
            "The playground, seven models, with its pause",
            lambda i: setattr(playground.a, "value", f"Let's eat at {i}, grandma!"),
            PAUSE,
        )
