"""The third plan's tables."""

import pandas as pd
from study_plans.blocks import THIRD_PLAN
from study_plans.comparisons import KEYS
from study_plans.corpora import CORPORA

import grandma_lib as gl
from publishing import study
from publishing.cells import ROOT, grid, published


def _runs_of(key: str) -> pd.DataFrame:
    """The runs of one block."""
    return gl.load_runs(ROOT / "figures" / THIRD_PLAN[key].table)


def predictions() -> pd.DataFrame:
    results = published("third_plan_results")
    ranges = [f"{row.least:g} to {row.most:g}".replace("-", "−") for row in results.itertuples()]
    held = results["held"].map({True: "yes", False: "no"})
    return results[KEYS].assign(range=ranges, found=study.judged(results), held=held)


def marks_only() -> pd.DataFrame:
    rows = []
    for key, block in THIRD_PLAN.items():
        if key.startswith("marks_only"):
            corpus = CORPORA[block.corpus].name
            alone = _runs_of(key).groupby("model")["accuracy"].mean()
            counting = study.runs().query("corpus == @corpus and model == 'bag_of_words'")
            full = counting.groupby("condition")["accuracy"].mean()
            scores = [alone["majority"], alone["bag_of_words"], full["stripped"], full["kept"]]
            rows.append([corpus, *(f"{score:.1%}" for score in scores)])
    columns = ["corpus", "most common class", "marks only", "words only", "words and marks"]
    return pd.DataFrame(rows, columns=columns)


def cues() -> pd.DataFrame:
    table = published("third_plan_results").query("adding == 'the cue'")
    table = table.assign(cue=table["corpus"].str.removeprefix("SST, ").str.capitalize())
    names = {"bigru_attn+tree": "The paper's encoder", "bigru_attn+childsum": "Tree-LSTM"}
    return grid(table, ["cue"], "model", study.judged(table)).rename(columns=names)


def _beside_the_original(key: str, original: str, heading: str, names: list[str]) -> pd.DataFrame:
    """A block's comparisons, each below the same comparison on the corpus `original`."""
    repeated = THIRD_PLAN[key].name
    later = published("third_plan_results").query("corpus == @repeated")
    earlier = later[["model", "adding"]].merge(study.contrasts().query("corpus == @original"))
    table = pd.concat([earlier, later], ignore_index=True)
    table["model"] = table["model"].str.removesuffix("+tree")
    table[heading] = table["corpus"].map(dict(zip([original, repeated], names, strict=True)))
    kept = pd.concat([study.runs(), _runs_of(key)]).query("condition == 'kept'")
    accuracy = kept.groupby(["corpus", "model"])["accuracy"].mean().map("{:.1%}".format)
    table = table.join(accuracy, ["corpus", "model"]).sort_values("model", kind="stable")
    wide = grid(table, ["model", heading, "accuracy"], "adding", study.judged(table))
    return wide.rename(columns=study.QUESTIONS)


def more_data() -> pd.DataFrame:
    table = _beside_the_original("imdb_all", "IMDB", "reviews", ["20,000", "50,000"])
    return table.drop(columns="model")


def plain_recipe() -> pd.DataFrame:
    return _beside_the_original("plain_recipe", "SST", "recipe", ["steady", "plain"])


def random_marks() -> pd.DataFrame:
    names = {
        "marks": "The real marks, against none",
        "random marks": "Random marks, against none",
        "kept, against random_marks": "The real marks, against random ones",
    }
    results = pd.concat([study.contrasts(), published("third_plan_results")])
    table = results.query("corpus == 'IMDB' and model == 'bert'").set_index("adding")
    points = study.judged(table.loc[list(names)])
    return pd.DataFrame({"comparison": list(names.values()), "points": points})
