"""Write the docs' tables from the published ones in figures/: python scripts/doc_tables.py

Each stands in its page between `<!-- NAME -->` and `<!-- end -->`.
"""

import re
from collections.abc import Callable
from functools import cache
from pathlib import Path

import pandas as pd
from run_study import BLOCKS as FIRST
from second_study import BLOCKS as SECOND

import grandma_lib as gl
from grandma_lib.core.settings import PARSERS
from grandma_lib.stats.contrasts import MAIN_MODEL, MARKS, THESIS, TREE
from grandma_lib.stats.words import signed

ROOT = Path(__file__).resolve().parents[1]
# F1 on reviews and on dialogue, as Guo et al. (2025) report them.
_OTHERS_ON_MCTB = {
    "Kitaev and Klein (2018)": (84.3, 86.1),
    "Li et al. (2023)": (85.6, 87.6),
    "GPT-4, on the trees that it got well-formed": (75.6, 77.6),
}
_BLOCK = re.compile(r"(<!-- (?!end)([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def published(name: str) -> pd.DataFrame:
    """A table in figures/."""
    return pd.read_csv(ROOT / "figures" / f"{name}.csv")


@cache
def runs() -> pd.DataFrame:
    """The study's runs, less the fine-tuned single split, in the order of its plans."""
    table = gl.load_runs()
    names = dict.fromkeys(block.name for block in [*FIRST.values(), *SECOND.values()])
    return pd.concat(table[table["corpus"] == name] for name in names)


@cache
def contrasts(controls: bool = False) -> pd.DataFrame:
    """The study's comparisons, in their families."""
    return gl.in_families(runs(), controls=controls)


def gains(table: pd.DataFrame) -> list[str]:
    """Each row's difference and interval, in points."""
    return [
        f"{signed(r.difference)} ({signed(r.low)} to {signed(r.high)})" for r in table.itertuples()
    ]


def judged(table: pd.DataFrame) -> list[str]:
    """`gains`, with each verdict."""
    small = table["within_margin"] & table["verdict"].isin(["helps", "hurts"])
    verdicts = table["verdict"].mask(small, table["verdict"] + ", within the margin")
    return [f"{gain}, {verdict}" for gain, verdict in zip(gains(table), verdicts, strict=True)]


def shares(table: pd.DataFrame) -> list[str]:
    """Each row's share and interval, in per cent."""
    return [f"{r.share:.0%} ({100 * r.low:.0f} to {100 * r.high:.0f})" for r in table.itertuples()]


def grid(table: pd.DataFrame, rows: list[str], columns: str, cells: list[str]) -> pd.DataFrame:
    """Cells by row and column, each in the order in which it first comes."""
    wide = table.assign(cell=cells).pivot_table("cell", rows, columns, "first", sort=False)
    return wide.fillna("").reset_index()


def primary() -> pd.DataFrame:
    corpora = published("corpora")
    table = corpora.merge(contrasts().query("family.str.startswith('primary')"), on="corpus")
    table["corpus"] += table["new"].map({True: " ★", False: ""})
    names = {MARKS: "Marks add", TREE: "The tree adds", THESIS: "The tree adds more with marks"}
    return grid(table, ["corpus"], "adding", judged(table)).rename(columns=names)


def dominated() -> pd.DataFrame:
    corpora = contrasts().query("score == 'balanced_accuracy'")["corpus"]
    arms = runs()[runs()["corpus"].isin(corpora) & (runs()["model"] == MAIN_MODEL)]
    table = pd.concat(gl.contrasts(arms, score=x) for x in ("balanced_accuracy", "accuracy"))
    cells = {
        "score": table["score"].str.replace("_", " "),
        "with marks": table["model_score"].map("{:.1%}".format),
        "always the commonest class": table["majority"].map("{:.1%}".format),
        "marks add": gains(table),
    }
    return table[["corpus"]].assign(**cells)


def papers_corpora() -> pd.Series:
    """The paper's own corpora, and those that stand in for the ones that we lack."""
    return published("corpora").query("task == 'Good or bad review?' and not new")["corpus"]


def paper() -> pd.DataFrame:
    reviews = runs()[runs()["corpus"].isin(papers_corpora())]
    table = gl.results_table(reviews.query("condition != 'pruned'"))
    return table[table["condition"] != ""]


def predicted() -> pd.DataFrame:
    """Each prediction beside its comparison, if that has been made, and whether it `held`."""
    table = published("predicted").merge(contrasts(), "left", ["corpus", "model", "adding"])
    in_range = (100 * table["difference"]).between(table["least"], table["most"])
    as_named = table["predicted"].isna() | (table["predicted"] == table["verdict"])
    return table.assign(in_range=in_range, held=in_range & as_named)


def predictions() -> pd.DataFrame:
    table = predicted()
    made = table.dropna(subset="difference")
    ranges = [f"{row.least:g} to {row.most:g}" for row in table.itertuples()]
    cells = {
        "range": [one.replace("-inf to", "below").replace("-", "−") for one in ranges],
        "verdict": table["predicted"].fillna(""),
        "why": table["why"].fillna(""),
        "found": pd.Series(judged(made), made.index).reindex(table.index, fill_value="not run"),
        "held": made["held"].map({True: "yes", False: "no"}).reindex(table.index, fill_value=""),
    }
    return table[["corpus", "model", "adding"]].assign(**cells)


def secondary() -> pd.DataFrame:
    table = contrasts().query("family.str.startswith('secondary')")
    return table[["corpus", "model", "adding"]].assign(points=judged(table))


def accuracies() -> pd.DataFrame:
    others = runs()[~runs()["corpus"].isin(papers_corpora())].query("condition == 'kept'")
    table = others.groupby(["corpus", "model"], sort=False)["accuracy"].agg(["mean", "std"])
    table = table.reset_index()
    cells = [f"{100 * row.mean:.1f} ({100 * row.std:.1f})" for row in table.itertuples()]
    return grid(table, ["corpus"], "model", cells)[["corpus", *sorted(set(table["model"]))]]


def controls() -> pd.DataFrame:
    table = contrasts(controls=True).query("family == 'controls'")
    against = table["adding"].str.removeprefix("kept, against ")
    return table[["corpus", "model"]].assign(against=against, **{"kept gains": judged(table)})


def kinds() -> pd.DataFrame:
    table = contrasts(controls=True).query("family != 'controls'")
    table = table.assign(kind=table["adding"].str.removeprefix("kept, against no_"))
    return grid(table, ["corpus"], "kind", judged(table))


def fine_tuned() -> pd.DataFrame:
    table = gl.load_runs().query("corpus == 'SST, fine-tuned'")
    return table[["model", "condition"]].assign(accuracy=table["accuracy"].map("{:.1%}".format))


def coverage() -> pd.DataFrame:
    table = published("interval_coverage")
    cells = [
        f"{row.coverage:.1%} ±{100 * row.half_width:.1f}" if row.half_width > 0 else "none"
        for row in table.itertuples()
    ]
    return grid(table, ["setting"], "interval", cells)


def few_splits() -> pd.DataFrame:
    table = published("few_splits")
    alarms = table["false_alarms"].map("{:.1%}".format)
    widths = (100 * table["half_width"]).map("{:.1f}".format)
    return table[["splits"]].assign(**{"false alarms": alarms, "half-width in points": widths})


def recipes() -> pd.DataFrame:
    arms = published("recipes").groupby(["corpus", "model", "recipe"], sort=False)["accuracy"]
    table = arms.agg(lambda splits: ", ".join(f"{100 * x:.1f}" for x in splits)).reset_index()
    return grid(table, ["corpus", "model"], "recipe", table["accuracy"].tolist())


def designs() -> pd.DataFrame:
    table = published("probe_encoders").query("kind == 'all'")
    own = published("05_designs")
    table = pd.concat([table, own[~own["model"].isin(table["model"])]])
    return grid(table, ["model"], "design", shares(table))


def exclamations() -> pd.DataFrame:
    table = published("exclamations")
    return grid(table, ["feeling", "tweets", "step"], "judge", shares(table))


def garden_paths() -> pd.DataFrame:
    table = published("garden_paths")
    cells = [f"{row.bits:.1f} ({row.low:.1f} to {row.high:.1f})" for row in table.itertuples()]
    return table[["sentences", "pairs"]].assign(**{"bits saved by the comma": cells})


def parser_scores(measures: dict[str, str]) -> pd.DataFrame:
    """Some of the stored measures, each under a plainer name, with a column for each parser."""
    table = published("parser_scores").set_index("measure").loc[list(measures)].reset_index()
    table = table.assign(
        measure=table["measure"].map(measures), items=table["items"].map("{:,}".format)
    )
    cells = [f"{score + 1e-9:.1f}" for score in table["score"]]  # a stored 96.55 is 96.6
    wide = grid(
        table.assign(parser="`" + table["parser"] + "`"), ["measure", "items"], "parser", cells
    )
    return wide[["measure", "items", *sorted(wide.columns[2:])]]


def parser_scores_of(prefix: str) -> pd.DataFrame:
    measures = published("parser_scores")["measure"].unique()
    return parser_scores({m: m.removeprefix(prefix) for m in measures if m.startswith(prefix)})


def on_masc() -> pd.DataFrame:
    names = {
        "F1 with marks": "Sentences",
        "F1 without marks": "Stripped",
        "F1 in lower case": "In lower case",
        "vocative F1 with marks": "Their vocatives alone",
        "vocative F1 without marks": "Their vocatives, stripped",
        "F1 on stripped passages": "Stripped passages of several sentences",
    }
    return parser_scores(names)


def hard_cases() -> pd.DataFrame:
    measures = published("parser_scores")["measure"].unique()
    wanted = [m for m in measures if m.startswith("% of pairs") or "garden" in m]
    return parser_scores({m: m.removeprefix("% of ").capitalize() for m in wanted})


def mctb() -> pd.DataFrame:
    score = published("parser_scores").set_index(["parser", "measure"])["score"]
    rows = []
    for parser in PARSERS:
        for words, which in {"": "", ", without NML": ", NML removed"}.items():
            cells = [
                f"{d} F1 {side} marks{which}"
                for d in ("review", "dialogue")
                for side in ("with", "without")
            ]
            rows.append([f"`{parser}`{words}", *(f"{score[parser, cell]:.1f}" for cell in cells)])
    for name, (review, dialogue) in _OTHERS_ON_MCTB.items():
        rows.append([name, str(review), "", str(dialogue), ""])
    return pd.DataFrame(rows, columns=["parser", "reviews", "stripped", "dialogue", "stripped "])


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "masc": on_masc,
    "mctb": mctb,
    "hard cases": hard_cases,
    "roles": lambda: parser_scores_of("role F1: "),
    "commas": lambda: parser_scores_of("% of MASC commas: "),
    "primary": primary,
    "dominated": dominated,
    "paper": paper,
    "predictions": predictions,
    "secondary": secondary,
    "kinds": kinds,
    "accuracies": accuracies,
    "controls": controls,
    "fine tuned": fine_tuned,
    "coverage": coverage,
    "few splits": few_splits,
    "recipes": recipes,
    "sentence breaks": lambda: published("sentence_breaks"),
    "designs": designs,
    "exclamations": exclamations,
    "garden paths": garden_paths,
}


def markdown(table: pd.DataFrame) -> str:
    """A table, with a capital to each heading that is no name from the code."""
    names = [
        name if "_" in name or name in gl.MODELS else name[0].upper() + name[1:]
        for name in table.columns
    ]
    rows = [names, *table.astype(str).to_numpy()]
    lines = [f"| {' | '.join(row)} |\n" for row in rows]
    return "".join([lines[0], "|---" * len(names) + "|\n", *lines[1:]])


def filled(page: str) -> str:
    """A page with each of its tables as the published figures give it."""
    return _BLOCK.sub(lambda found: found[1] + markdown(TABLES[found[2]]()) + found[3], page)


def prose(page: str) -> str:
    """A page less those tables."""
    return _BLOCK.sub("", page)


if __name__ == "__main__":
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        path.write_text(filled(path.read_text("utf-8")), "utf-8")
