"""Turn a column of labels, as people typed them, into classes."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.columns import AmbiguousLabels, cell_text
from grandma_lib.data.parts import part_named_by

LabelMap = Mapping[Any, Any] | str | None
_NO_LABEL = {"", *r"na n/a #n/a nan null \n <na> [] #div/0! #value! #ref! #name? #num!".split()}
_BETWEEN_LABELS = re.compile(r"[,;|#]|(?<!\d[eE])\+|(?<=\d) +(?=\d)")
_LIST = re.compile(r"""(?:\{["']choices["']: *)?\[(.*)\]\}?""")  # Label Studio's has "choices"
_ITEM = re.compile(r""""[^"]*"|'[^']*'|[^,\s][^,]*""")
_PLACEHOLDERS = ("-", "--", "–", "—", "?")  # each is a class in some data sets
_REGIONS = re.compile(r"europe|asia.*|africa|oceania|emea|apac|latam|eu|.*america")


def parse_labels(
    cells: pd.Series, sections: pd.Categorical, mapping: LabelMap, notes: list[str]
) -> tuple[pd.Categorical, Counter[str]]:
    """Each row's class, or NaN if it has none; and how many rows have none, for each reason."""
    if isinstance(mapping, str):
        mapping = as_pairs(mapping) or mapping
    mapped_labels = set(map(canonical, mapping)) if isinstance(mapping, Mapping) else set()

    # Each distinct cell is read once, and is known below by its code.
    codes, distinct = pd.factorize(cells.map(_as_text) if cells.dtype == object else cells)
    coded = pd.Categorical.from_codes(codes, range(len(distinct)))
    items = [_split_list(_as_text(cell)) for cell in distinct]
    spellings = [",".join(cell_items) for cell_items in items]

    nulls = _NO_LABEL - (mapped_labels - {""})  # a mapping can make a class of "NA"
    names = {code: canonical(spelling) for code, spelling in enumerate(spellings)}
    names = {code: name for code, name in names.items() if name not in nulls}
    equal_numbers = _equal_numbers(spellings, names)
    if mapping is None:
        single_labels = [cell_items[0].strip() for cell_items in items if len(cell_items) == 1]
        _refuse_ambiguous(single_labels, {spellings[code].strip() for code in equal_numbers})
    names |= {code: _exact(spellings[code]) for code in equal_numbers}
    all_names = set(names.values())
    for code, name in names.items():
        if name.endswith(".") and name[:-1] in all_names:
            names[code] = name[:-1]
    if len(set(names.values())) < len(names):
        notes.append("Labels that differ only in case, spacing, decimals or a stop are one class.")
    missing = Counter({"no label": int((~coded.isin(list(names))).sum())})

    several = [code for code in names if len(items[code]) > 1] + _joined_labels(spellings, names)
    several = [code for code in several if names[code] not in mapped_labels]
    if several:
        missing["several labels"] = int(coded.isin(several).sum())
        example = spellings[several[0]]
        notes.append(f"To keep rows with several labels, as in {example!r}, use a `mapping` dict.")
    labels = _rename(coded, {code: names[code] for code in names.keys() - several})

    if mapping is None:
        return _drop_placeholders(labels, sections, missing), missing
    classes = _resolve_mapping(mapping, list(labels.categories))
    if dropped := [label for label in labels.categories if label not in classes]:
        missing["a label outside the mapping"] = int(labels.isin(dropped).sum())
        notes.append(f"The mapping leaves out the labels {dropped[:9]}.")
    return _rename(labels, classes), missing


def canonical(label: object) -> str:
    """One spelling for a label: `Positive ` is `positive`, and `1.0` is `1`."""
    text = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
    text = text.replace("−", "-").removeprefix("__label__")
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d{1,2}|\.\d+)?(e[-+]\d\d?)?", text):
        return f"{float(text.replace(',', '.')):.15g}"
    return text


def _exact(label: object) -> str:
    """Like `canonical`, but a number keeps any zeros that could make it a code, as in 3.10."""
    text = str(label).strip()
    return text if re.fullmatch(r"0\d+|\d+\.\d*[1-9]0+", text) else canonical(label)


def as_pairs(text: str) -> dict[str, str] | None:
    """Pairs such as "1=bad,5=good" as a dict, or None if the text has another form."""
    if not re.fullmatch(r"[^=,]+=[^=,]+(,[^=,]+=[^=,]+)*", text):
        return None
    return dict(pair.split("=") for pair in text.split(","))


def _as_text(cell: object) -> str:
    """A cell as text, so that a real list looks like one that was saved in a CSV file."""
    if isinstance(cell, dict) and "choices" in cell:
        cell = cell["choices"]
    if isinstance(cell, list | tuple | np.ndarray):
        return str([cell_text(item).strip() for item in cell])
    return cell_text(cell)


def _split_list(cell: str) -> list[str]:
    """The labels in a cell such as `["joy", "fear"]`. Any other cell is a list of one."""
    match = _LIST.fullmatch(cell.strip())
    return [item.strip("'\"") for item in _ITEM.findall(match[1])] if match else [cell]


def _rename(labels: pd.Categorical, names: Mapping[Any, str]) -> pd.Categorical:
    """Rename and merge categories, and drop those that `names` lacks."""
    new = pd.Categorical([*map(names.get, labels.categories), None])  # the last is for code -1
    return pd.Categorical.from_codes(new.codes[labels.codes], new.categories)


def _joined_labels(spellings: list[str], names: dict[int, str]) -> list[int]:
    """The codes of cells such as `2,3` or `joy|fear`, one of whose parts is a label on its own."""
    parts = {code: list(map(canonical, _BETWEEN_LABELS.split(spellings[code]))) for code in names}
    joined = [code for code in names if len(parts[code]) > 1 and all(parts[code])]
    if all(re.fullmatch(r"-?\d+,(0+|50?|[27]5)", spellings[code].strip()) for code in joined):
        return []  # they are halves and quarters, written with a decimal comma
    labels = set(names.values())
    return [code for code in joined if labels.intersection(parts[code])]


def _equal_numbers(spellings: list[str], names: dict[int, str]) -> list[int]:
    """The codes of labels such as 3.1 and 3.10, which are one number but may be two classes."""
    forms = defaultdict(set)
    for code, name in names.items():
        forms[name].add(_exact(spellings[code]))
    return [code for code, name in names.items() if len(forms[name]) > 1]


def _refuse_ambiguous(labels: list[str], equal_numbers: set[str]) -> None:
    """Refuse labels that can be read in two ways, since either guess could be wrong."""
    if shown := sorted(equal_numbers)[:4]:
        raise _ambiguity(f"The labels {shown} may be equal numbers, or different codes", shown)
    others = [label for label in labels if canonical(label) not in _NO_LABEL]
    if "NA" in labels and any(_REGIONS.fullmatch(canonical(label)) for label in others):
        raise _ambiguity("The label 'NA' may be a class, or mean “not available”", ["NA", *others])
    halves = [label for label in labels if re.fullmatch(r"\d+,5", label)]
    only_halves = all(label in halves for label in labels if "," in label)
    possible_lists = [label for label in halves if set(label.split(",")) <= set(labels)]
    if possible_lists and only_halves and len(halves) < 3:
        cause = f"The label {possible_lists[0]!r} may be one number, or a list of two labels"
        raise _ambiguity(cause, [*possible_lists, *others])


def _ambiguity(cause: str, labels: Sequence[str]) -> AmbiguousLabels:
    example = {label: label for label in list(dict.fromkeys(labels))[:6]}
    return AmbiguousLabels(
        f"{cause}. Say which with a `mapping` that names each label to keep, and its class, as in "
        f"{example}. The rows of other labels are left out."
    )


def _drop_placeholders(
    labels: pd.Categorical, sections: pd.Categorical, missing: Counter[str]
) -> pd.Categorical:
    """Drop a label such as -1 or ? where it fills a whole test file, to hide the true labels."""
    for label in labels.categories.intersection(["-1", *_PLACEHOLDERS]):
        is_full = pd.Series(labels == label).groupby(sections, observed=True).all()
        test_files = [name for name in is_full.index[is_full] if part_named_by(name) == "test"]
        if test_files and not is_full.all():
            is_hidden = sections.isin(test_files)
            missing[f"the label {label}, which fills a test file"] = int(is_hidden.sum())
            labels[is_hidden] = None
    present = list(labels.remove_unused_categories().categories)
    for label in sorted(set(present) & set(_PLACEHOLDERS)):
        on_a_scale = "+" in present and label != "?"
        if len(present) > 2 and not on_a_scale:
            raise _ambiguity(f"The label {label!r} may be a class, or mean “unlabelled”", present)
    return labels


def _resolve_mapping(mapping: Mapping[Any, Any] | str, labels: list[str]) -> dict[str, str]:
    """The class of each label that a mapping names. A key of 4 also names the label "4 stars"."""
    number_in = {}
    for label in labels:
        numbers = re.findall(r"-?\d+(?:\.\d+)?", label)
        if len(numbers) == 1:
            number_in[label] = canonical(numbers[0])
    if mapping == "polarity":
        mapping = _polarity(labels, number_in)
    if not isinstance(mapping, Mapping):
        raise GrandmaError(
            f"mapping is {mapping!r}; give 'polarity', a dict, or pairs such as '1=bad,5=good'."
        )

    def normalise(label: object) -> str:
        return _exact(label) if _exact(label) in labels else canonical(label)

    targets = {normalise(old): normalise(new) for old, new in mapping.items() if new is not None}
    classes = {}
    for label in labels:
        number = number_in.get(label)
        if label in targets:
            classes[label] = targets[label]
        elif number in targets and number not in labels:
            classes[label] = targets[number]
    if not classes:
        raise GrandmaError(f"The mapping names none of the labels, which are {labels[:9]}.")
    return classes


def _polarity(labels: list[str], number_in: dict[str, str]) -> dict[int, str]:
    """The mapping from a five-point scale to two classes, which leaves out the middle point."""
    scale = set(number_in.values())
    starts = [low for low in (0, 1) if scale <= {str(low + i) for i in range(5)}]
    if len(starts) != 1 or len(number_in) < len(labels):
        raise GrandmaError(
            f"mapping='polarity' needs labels that plainly run 0-4 or 1-5, not {labels[:9]}. "
            "Spell the mapping out, as '1=negative,2=negative,4=positive,5=positive'."
        )
    [low] = starts
    return {low: "negative", low + 1: "negative", low + 3: "positive", low + 4: "positive"}
