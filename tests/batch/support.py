"""Helpers for the tests of `grandma run`."""

from grandma_lib.cli import main


def run(*arguments):
    return main(["run", *arguments])


def tables(out):
    return {path.name: path.read_text() for path in out.glob("tables/*")}


def write_reviews(path, loud):
    """`!` gives the class away if `loud`. A title and empty rows shift the rows in the file."""
    rows = [f"Dish {i} was there{'!' if loud and i % 2 else '.'},{'ab'[i % 2]}" for i in range(120)]
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(["Review,Verdict", *rows[:5], ",", *rows[5:]]))
