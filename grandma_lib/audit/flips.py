"""Count the answers that each change flips."""

from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from grandma_lib.audit.changes import CHANGES, UNCHANGED
from grandma_lib.stats.intervals import share_interval

_ASKED_TWICE = 16  # texts that flipped, to see whether the model repeats itself
_FEW_FLIPS = 3


def flipped(trials: pd.DataFrame) -> pd.Series:
    """Whether each trial got a different answer."""
    return trials["before"] != trials["after"]


def with_noise_control(
    trials: pd.DataFrame, texts: list[str], run: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """If the model does not repeat its own answers, add a trial of every text, unchanged.

    `run` asks the model afresh about some trials.
    """
    suspects = trials.loc[flipped(trials), "text"].unique()[:_ASKED_TWICE].tolist()
    if not suspects or not flipped(run(_unchanged(suspects))).any():
        return trials
    return pd.concat([trials, run(_unchanged(texts))], ignore_index=True)


def _unchanged(texts: list[str]) -> pd.DataFrame:
    same = pd.Series(texts, dtype=object)
    return pd.DataFrame(
        {"change": UNCHANGED, "row": range(len(texts)), "text": same, "changed_text": same}
    )


def flips_by_change(trials: pd.DataFrame, own: Iterable[str], measured: bool) -> pd.DataFrame:
    """For each change, how many texts it altered and how many of those flipped.

    There is no rate for a change that altered no text, or if nothing could be `measured`.
    """
    table = flipped(trials).groupby(trials["change"]).agg(changed="size", flips="sum")
    tried = [change for change in CHANGES if change in table.index or change == "stripped"]
    table = table.reindex([*tried, *own], fill_value=0).astype(int)
    total = table["changed"].where((table["changed"] > 0) & measured)
    table["flip_rate"] = table["flips"] / total
    table["flip_low"], table["flip_high"] = share_interval(table["flip_rate"], total)
    return table.rename_axis("change")


def ranked(table: pd.DataFrame) -> pd.DataFrame:
    """The changes that have a flip rate, by the lower end of its interval, highest first.

    Those with only one or two flips come after the rest.
    """
    rated = table[table["flip_rate"].notna()]
    return rated.iloc[np.lexsort([-rated["flip_low"], rated["flips"] < _FEW_FLIPS])]
