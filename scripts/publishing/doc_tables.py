"""Write the docs' tables from the published ones in figures/.

Each stands in its page between `<!-- NAME -->` and `<!-- end -->`.
"""

import re
from collections.abc import Callable

import pandas as pd

import grandma_lib as gl
from publishing import constructions, parsers, study, third_plan
from publishing.cells import ROOT, grid, published, shares

_BLOCK = re.compile(r"(<!-- (?!end)([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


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
    return table[["splits"]].assign(**{"false positives": alarms, "half-width in points": widths})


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


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "masc": parsers.on_masc,
    "mctb": parsers.mctb,
    "hard cases": parsers.hard_cases,
    "roles": lambda: parsers.scores_of("role F1: "),
    "commas": lambda: parsers.scores_of("% of MASC commas: "),
    "other marks": lambda: parsers.scores_of("% of MASC marks: "),
    **constructions.TABLES,
    "primary": study.primary,
    "dominated": study.dominated,
    "paper": study.paper,
    "minilm": lambda: study.listed("corpus == 'SST, MiniLM'").drop(columns="corpus"),
    "predictions": study.predictions,
    "third predictions": third_plan.predictions,
    "marks only": third_plan.marks_only,
    "cues": third_plan.cues,
    "more data": third_plan.more_data,
    "plain recipe": third_plan.plain_recipe,
    "random marks": third_plan.random_marks,
    "secondary": lambda: study.listed("family.str.startswith('secondary')"),
    "kinds": study.kinds,
    "accuracies": study.accuracies,
    "controls": study.controls,
    "fine tuned": study.fine_tuned,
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
    """A page without those tables."""
    return _BLOCK.sub("", page)


def write() -> None:
    """Bring the tables of every page up to date."""
    for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        path.write_text(filled(path.read_text("utf-8")), "utf-8")
