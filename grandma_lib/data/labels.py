"""From a column of labels as they were typed to classes, with a note of each choice."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.columns import Ambiguous, cell_text
from grandma_lib.data.parts import part_named_by

LabelMap = Mapping[Any, Any] | str | None
_NO_LABEL = {"", *r"na n/a #n/a nan null \n <na> [] #div/0! #value! #ref! #name? #num!".split()}
_BETWEEN_LABELS = re.compile(r"[,;|#]|(?<!\d[eE])\+|(?<=\d) +(?=\d)")
_LIST = re.compile(r"""(?:\{["']choices["']: *)?\[(.*)\]\}?""")  # Label Studio's has "choices"
_ITEM = re.compile(r""""[^"]*"|'[^']*'|[^,\s][^,]*""")
_PLACEHOLDERS = ("-", "--", "–", "—", "?")  # each is a class in some data sets
_REGIONS = re.compile(r"europe|asia.*|africa|oceania|emea|apac|latam|eu|.*america")


def canonical(label: object) -> str:
    """One spelling for a label: `Positive ` is `positive`, and `1.0` is `1`."""
    text = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
    text = text.replace("−", "-").removeprefix("__label__")
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d{1,2}|\.\d+)?(e[-+]\d\d?)?", text):
        return f"{float(text.replace(',', '.')):.15g}"
    return text


def _exactly(label: object) -> str:
    """`canonical`, but a number keeps the zeros that could make it a code: 3.10, 01."""
    text = str(label).strip()
    return text if re.fullmatch(r"0\d+|\d+\.\d*[1-9]0+", text) else canonical(label)


def as_pairs(typed: str) -> dict[str, str] | None:
    """Pairs such as "1=bad,5=good" as a dict; None if that is not what was typed."""
    if not re.fullmatch(r"[^=,]+=[^=,]+(,[^=,]+=[^=,]+)*", typed):
        return None
    return dict(pair.split("=") for pair in typed.split(","))


def classes_of(
    cells: pd.Series,
    origins: pd.Categorical,
    mapping: LabelMap,
    notes: list[str],
    lost: Counter[str],
) -> pd.Categorical:
    """Each row's class, or NaN for a row to leave out. `lost` counts those rows, by reason."""
    codes, distinct = pd.factorize(cells.map(_as_text) if cells.dtype == object else cells)
    typed = pd.Categorical.from_codes(codes, range(len(distinct)))
    listed = [_listed(_as_text(cell)) for cell in distinct]
    spellings = [",".join(items) for items in listed]
    pairs = as_pairs(mapping) if isinstance(mapping, str) else mapping
    mapped = set(map(canonical, pairs)) if isinstance(pairs, Mapping) else set()
    unlabelled_names = _NO_LABEL - (mapped - {""})
    names = {i: canonical(s) for i, s in enumerate(spellings)}
    names = {i: name for i, name in names.items() if name not in unlabelled_names}
    codes_alike = _numbers_spelt_two_ways(spellings, names)
    names |= {i: _exactly(spellings[i]) for i in codes_alike}
    if mapping is None:
        single = [items[0].strip() for items in listed if len(items) == 1]
        _refuse_unclear(single, {spellings[i].strip() for i in codes_alike})
    plain = set(names.values())
    names |= {i: name[:-1] for i, name in names.items() if name[-1] == "." and name[:-1] in plain}
    if len(set(names.values())) < len(names):
        notes.append("Labels that differ only in case, spacing, decimals or a stop are one class.")
    lost["no label"] += int((~typed.isin(list(names))).sum())

    several = [i for i in names if len(listed[i]) > 1]
    several += _joined_labels({i: spellings[i] for i in names}, set(names.values()))
    if several := [i for i in several if names[i] not in mapped]:
        lost["several labels"] += int(typed.isin(several).sum())
        example = spellings[several[0]]
        notes.append(f"To keep rows with several labels, as in {example!r}, use a `mapping` dict.")
    labels = _renamed(typed, {i: names[i] for i in names.keys() - several})
    if mapping is None:
        return _without_placeholders(labels, origins, lost)
    classes = _mapped(mapping, list(labels.categories))
    if dropped := [label for label in labels.categories if label not in classes]:
        lost["a label outside the mapping"] += int(labels.isin(dropped).sum())
        notes.append(f"The mapping leaves out the labels {dropped[:9]}.")
    return _renamed(labels, classes)


def _as_text(cell: object) -> str:
    if isinstance(cell, dict) and "choices" in cell:
        cell = cell["choices"]
    if isinstance(cell, list | tuple | np.ndarray):
        return str([cell_text(item).strip() for item in cell])
    return cell_text(cell)


def _listed(cell: str) -> list[str]:
    """The labels in a cell such as `["joy", "fear"]`. Any other cell is a list of one."""
    found = _LIST.fullmatch(cell.strip())
    return [item.strip("'\"") for item in _ITEM.findall(found[1])] if found else [cell]


def _renamed(labels: pd.Categorical, names: Mapping[Any, str]) -> pd.Categorical:
    """Rename and merge categories, and drop those that `names` lacks."""
    new = pd.Categorical([*map(names.get, labels.categories), None])  # the last is for code -1
    return pd.Categorical.from_codes(new.codes[labels.codes], new.categories)


def _joined_labels(spellings: dict[int, str], labels: set[str]) -> list[int]:
    """The spellings such as `2,3` or `joy|fear`, one of whose parts is also a label on its own."""
    pieces = {i: list(map(canonical, _BETWEEN_LABELS.split(one))) for i, one in spellings.items()}
    joined = [i for i, own in pieces.items() if len(own) > 1 and all(own)]
    if all(re.fullmatch(r"-?\d+,(0+|50?|[27]5)", spellings[i].strip()) for i in joined):
        return []  # halves and quarters, with a decimal comma
    return [i for i in joined if labels.intersection(pieces[i])]


def _numbers_spelt_two_ways(spellings: list[str], names: dict[int, str]) -> list[int]:
    """The labels such as 3.1 and 3.10, which are one number but may be two codes."""
    ways = defaultdict(set)
    for i, name in names.items():
        ways[name].add(_exactly(spellings[i]))
    return [i for i, name in names.items() if len(ways[name]) > 1]


def _refuse_unclear(typed: list[str], codes_alike: set[str]) -> None:
    """Refuse the labels that have two readings, since either guess could be wrong."""
    if alike := sorted(codes_alike)[:4]:
        raise _unclear(f"The labels {alike} may be equal numbers, or different codes", alike)
    others = [label for label in typed if canonical(label) not in _NO_LABEL]
    if "NA" in typed and any(_REGIONS.fullmatch(canonical(label)) for label in others):
        raise _unclear("The label 'NA' may be a class, or mean “not available”", ["NA", *others])
    halves = [label for label in typed if re.fullmatch(r"\d+,5", label)]
    only_halves = all(label in halves for label in typed if "," in label)
    both_ways = [label for label in halves if set(label.split(",")) <= set(typed)]
    if both_ways and only_halves and len(halves) < 3:
        cause = f"The label {both_ways[0]!r} may be one number, or a list of two labels"
        raise _unclear(cause, [*both_ways, *others])


def _unclear(cause: str, labels: Sequence[str]) -> Ambiguous:
    example = {label: label for label in list(dict.fromkeys(labels))[:6]}
    return Ambiguous(
        f"{cause}. Say which with a `mapping` that names each label to keep, and its class, as in "
        f"{example}. The rows of other labels are left out."
    )


def _without_placeholders(
    labels: pd.Categorical, origins: pd.Categorical, lost: Counter[str]
) -> pd.Categorical:
    """A label such as -1 or ? that fills a whole test file hides the true labels."""
    for label in labels.categories.intersection(["-1", *_PLACEHOLDERS]):
        is_full = pd.Series(labels == label).groupby(origins, observed=True).all()
        hidden = [name for name in is_full.index[is_full] if part_named_by(name) == "test"]
        if hidden and not is_full.all():
            lost[f"the label {label}, which fills a test file"] += int(origins.isin(hidden).sum())
            labels[origins.isin(hidden)] = None
    present = list(labels.remove_unused_categories().categories)
    for label in sorted(set(present) & set(_PLACEHOLDERS)):
        on_a_scale = "+" in present and label != "?"
        if len(present) > 2 and not on_a_scale:
            raise _unclear(f"The label {label!r} may be a class, or mean “unlabelled”", present)
    return labels


def _mapped(mapping: LabelMap, present: list[str]) -> dict[str, str]:
    """A mapping's keys are labels, or the numbers in labels such as "4 stars"."""
    found = {label: re.findall(r"-?\d+(?:\.\d+)?", label) for label in present}
    points = {label: canonical(number[0]) for label, number in found.items() if len(number) == 1}
    if mapping == "polarity":
        scale = set(points.values())
        lowest = [low for low in (0, 1) if scale <= {str(low + i) for i in range(5)}]
        if len(lowest) != 1 or len(points) < len(present):
            raise GrandmaError(
                f"mapping='polarity' needs labels that plainly run 0-4 or 1-5, not {present[:9]}. "
                "Spell the mapping out, as '1=negative,2=negative,4=positive,5=positive'."
            )
        low = lowest[0]
        mapping = {low: "negative", low + 1: "negative", low + 3: "positive", low + 4: "positive"}
    elif isinstance(mapping, str):
        mapping = as_pairs(mapping) or mapping
    if not isinstance(mapping, Mapping):
        raise GrandmaError(
            f"mapping is {mapping!r}; give 'polarity', a dict, or pairs such as '1=bad,5=good'."
        )

    def spelt(label: object) -> str:
        return _exactly(label) if _exactly(label) in present else canonical(label)

    wanted = {spelt(key): spelt(new) for key, new in mapping.items() if new is not None}
    points = {label: point for label, point in points.items() if point not in present}
    keys = {label: label if label in wanted else points.get(label, "") for label in present}
    classes = {label: wanted[key] for label, key in keys.items() if key in wanted}
    if not classes:
        raise GrandmaError(f"The mapping names none of the labels, which are {present[:9]}.")
    return classes
