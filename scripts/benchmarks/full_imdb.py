"""Time and peak memory of one split of all 50,000 IMDB reviews, at the paper profile.

python scripts/benchmarks/full_imdb.py ARCHIVE VECTORS [--models NAME ...] [--rows N] [--cache DIR]
"""

import argparse
from tempfile import TemporaryDirectory

from measuring import command

RUN = """
import sys, grandma_lib as gl
archive, vectors, model, rows = sys.argv[1:]
settings = {"vectors": vectors, "recipe": "plain", "rows": rows}
[run] = gl.sweep(gl.load_corpus(archive), model, "kept", 1, "paper", **settings).itertuples()
if isinstance(run.error, str):
    sys.exit(run.error)
print(f"{model}: accuracy {run.accuracy:.4f}, {run.seconds / 60:.1f} minutes to train and test")
"""

if __name__ == "__main__":
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("archive", help="aclImdb.tar.gz")
    options.add_argument("vectors", help="a file of GloVe vectors")
    options.add_argument("--models", nargs="+", default=["bigru_attn", "bigru_attn+tree"])
    options.add_argument("--rows", default="all", help="the size of a sample; default: all")
    options.add_argument("--cache", help="keeps the work; what it holds already is not measured")
    args = options.parse_args()
    with TemporaryDirectory() as empty:
        for model in args.models:
            run = ["-c", RUN, args.archive, args.vectors, model, args.rows]
            seconds, gigabytes = command(run, args.cache or empty)
            print(f"{model}: {seconds / 60:.1f} minutes in all, {gigabytes:.1f} GB", flush=True)
