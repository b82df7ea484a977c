"""The parser against benepar's defaults, the widgets' delays, and growth with the corpus."""

import os
import statistics
import tempfile
from functools import partial
from pathlib import Path

import benepar
from measuring import command, seconds
from t5_checkpoint import save_checkpoint

import grandma_lib as gl
from grandma_lib.parsing.parser import get_parser, sentences_of
from grandma_lib.show.playground import Playground

TWENTY_WORDS = (
    "When the lights came up, my friend, who had slept for {} minutes, "
    "said that it was a fine film."
)
# The default corpus has 8,530 texts; a number in front makes each repeat a new text.
GROWTH = """
import grandma_lib as gl
texts = gl.load_texts()
gl.parse_all(f"{{i // len(texts)}} {{texts[i * 7 % len(texts)]}}" for i in range({}))
"""

if __name__ == "__main__":
    ours = get_parser()
    sample = [s for text in gl.load_texts()[::20] for s in sentences_of(text)]
    with tempfile.TemporaryDirectory() as folder:
        save_checkpoint(Path(folder), ours.labels, list(ours.model.tag_vocab), tiny=False)
        theirs = benepar.Parser(folder)
    given = [benepar.InputSentence(words=tokens) for tokens in sample]
    list(theirs.parse_sents(given[:8]))
    ours.trees([sample[:8]])
    slow = seconds(lambda: list(theirs.parse_sents(given)))
    fast = seconds(lambda: ours.trees([[tokens] for tokens in sample]))
    rates = f"{len(sample) / fast:.0f} against {len(sample) / slow:.0f} sentences a second"
    print(f"Parsing: {rates}, {slow / fast:.1f} times benepar's defaults at T5-small size")

    explorer = gl.explore(TWENTY_WORDS.format(0))
    edits = [partial(setattr, explorer.text, "value", TWENTY_WORDS.format(i)) for i in range(1, 31)]
    delays = [(seconds(edit), seconds(partial(explorer.switches.click, 5))) for edit in edits]
    for name, times in zip(("Typing", "Switching a mark"), zip(*delays, strict=True), strict=True):
        median = 1000 * statistics.median(times)
        worst = 1000 * max(times)
        print(f"{name}, 20 words, to the new drawing: median {median:.0f} ms, worst {worst:.0f} ms")

    models = gl.train_each(gl.load_corpus(rows=80), epochs=1)
    playground = Playground("Go, Al.", "Go Al.", models)
    edits = [
        partial(setattr, playground.a, "value", f"Let's eat at {i}, grandma!") for i in range(20)
    ]
    with tempfile.TemporaryDirectory() as os.environ["GRANDMA_CACHE"]:
        median = 1000 * statistics.median(map(seconds, edits))
    print(f"The playground, with seven models, on new text: median {median:.0f} ms")

    for count in (1000, 10_000):
        with tempfile.TemporaryDirectory() as cache:
            taken, memory = command(["-c", GROWTH.format(count)], cache)
        print(f"{count:,} reviews, start-up included: {taken:.0f} s, {memory:.2f} GB")
