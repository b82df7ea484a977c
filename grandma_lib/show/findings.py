"""Results put into words. Every sentence here is computed from the table that it is given."""

import pandas as pd

from grandma_lib.data.corpus import Corpus
from grandma_lib.show.page import Shown, say
from grandma_lib.study.details import predictions

_SPELT_OUT = 8  # of more comparisons than this, the inconclusive and equivalent are summed up
_MEANING = {
    "helps": "it helps",
    "hurts": "it hurts",
    "equivalent": "any effect is too small to matter",
    "inconclusive": "inconclusive",
}


def verdict(contrasts: pd.DataFrame) -> Shown:
    """A table of contrasts in words, with the size of effect that each could have found."""
    if contrasts.empty:
        return say("These runs allow no comparison. Run `kept` and `stripped` on the same splits.")
    counts = ", ".join(f"{n} {name}" for name, n in contrasts["verdict"].value_counts().items())
    found = contrasts["verdict"].isin(["helps", "hurts"])
    spelt = found | (contrasts["splits"] < 2) | (len(contrasts) <= _SPELT_OUT)
    lines = []
    for row in contrasts[spelt].itertuples():
        where = f"{row.corpus}, " if contrasts["corpus"].nunique() > 1 else ""
        line = f"{where}{row.model}, adding {row.adding}: {100 * row.difference:+.1f} points"
        if row.splits < 2:
            lines.append(f"{line}. One split gives no verdict.")
        else:
            line += f" ({100 * row.low:+.1f} to {100 * row.high:+.1f}); {_MEANING[row.verdict]}."
            lines.append(f"{line} Detectable: {100 * row.detectable:.1f} points.")
    for corpus, rows in contrasts[~spelt].groupby("corpus", sort=False):
        gain = 100 * rows["difference"]
        reach = 100 * rows["detectable"]
        lines.append(
            f"{corpus}: in the {len(rows)} comparisons with no detected effect, gains run from "
            f"{gain.min():+.1f} to {gain.max():+.1f} points. Detectable: {reach.min():.1f} to "
            f"{reach.max():.1f} points."
        )
    return say(f"{'An' if found.any() else 'No'} effect was detected. Verdicts: {counts}.", *lines)


def changed_predictions(runs: pd.DataFrame, corpus: Corpus, model: str) -> pd.DataFrame:
    """The test texts of split 0 that a model labels differently when kept and when stripped."""
    arms = predictions(runs[(runs["model"] == model) & (runs["split"] == 0)])
    said = arms.pivot(index=["row", "label"], columns="condition", values="predicted").reset_index()
    said = said[["row", "label", "kept", "stripped"]]
    said = said[said["kept"] != said["stripped"]]
    return said.assign(text=corpus.frame["text"].to_numpy()[said["row"]]).drop(columns="row")
