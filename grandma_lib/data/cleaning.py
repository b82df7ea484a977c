"""Tidy texts and labels, and say what was changed or looks wrong."""

import html
import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from grandma_lib.core.errors import GrandmaError
from grandma_lib.data.columns import MAX_CLASSES

LabelMap = Mapping[Any, Any] | str | None
MAX_CHARACTERS = 1_000_000
_ESCAPED = re.compile(
    r'(?i:<br\s*/?>|</?p>)|\\r\\n|\\[n"/*]|&#?\w{2,8};|_x000D_\n?|[\ud800-\udfff]|\r\n?'
)
_NO_LABEL = {"", *"na n/a #n/a nan null #div/0! #value! #ref! #name? #num!".split()}
_MISDECODED = re.compile("[ÃÂ][\x80-\xbf]|â€|\ufffd")
_ENGLISH = frozenset(
    "the and of to is it that this was for with but not you are be have i my very as its".split()
)


def clean_texts(texts: list[str], notes: list[str]) -> list[str]:
    """Undo HTML's and exporters' escapes. Other markup, such as <b>, stays as it was typed."""
    cleaned, repaired = [], 0
    for number, text in enumerate(texts, 1):
        if len(text) > MAX_CHARACTERS:
            raise GrandmaError(
                f"Text {number} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}. "
                "Shorten it, or look for an unclosed quote."
            )
        plain = _ESCAPED.sub(_unescaped, text)
        repaired += plain != text
        cleaned.append(unicodedata.normalize("NFC", plain).replace("\xa0", " ").strip())
    if repaired:
        notes.append(
            f"Turned escapes such as <br />, &amp; and \\n into text in {repaired:,} rows."
        )
    return cleaned


def _unescaped(found: re.Match[str]) -> str:
    escape = found[0]
    if "\ud800" <= escape <= "\udfff":  # half an emoji, as where a tweet was cut
        return ""
    if escape[0] == "&":
        return html.unescape(escape)
    return escape[1] if escape in ('\\"', "\\/", "\\*") else "\n"


def canonical(label: object) -> str:
    """One spelling for a label: `Positive ` is `positive`, and `1.0` is `1`."""
    text = " ".join(unicodedata.normalize("NFKC", str(label)).casefold().split())
    text = text.replace("−", "-").removeprefix("__label__")
    if re.fullmatch(r"[-+]?\d{1,15}([.,]\d{1,2}|\.\d+)?(e[-+]\d\d?)?", text):
        return f"{float(text.replace(',', '.')):.15g}"
    return text


def clean_labels(labels: list[str], mapping: LabelMap, notes: list[str]) -> list[str]:
    """Each row's class, or "" for a row to leave out."""
    counts = Counter(labels)
    named = {raw: "" if canonical(raw) in _NO_LABEL else canonical(raw) for raw in counts}
    present = set(named.values()) - {""}
    if len(present) < sum(map(bool, named.values())):
        notes.append("Labels that differ only in case, spacing or decimals were made one class.")
    if mapping is None and {"-1", "0", "1"} <= present and "-2" not in present:
        notes.append("The label -1 was read as “unlabelled”. If it is a class, give a `mapping`.")
        named = {raw: "" if label == "-1" else label for raw, label in named.items()}
    if unlabelled := sum(counts[raw] for raw, label in named.items() if not label):
        notes.append(f"Left out {unlabelled:,} rows with no label.")
    if mapping is not None:
        classes = _classes(mapping, sorted(present))
        if dropped := sorted(present - classes.keys()):
            count = sum(counts[raw] for raw, label in named.items() if label in dropped)
            notes.append(f"Left out {count:,} rows with labels outside the mapping: {dropped[:9]}.")
        named = {raw: classes.get(label, "") for raw, label in named.items()}
    return [named[raw] for raw in labels]


def _classes(mapping: LabelMap, present: list[str]) -> dict[str, str]:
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
    elif isinstance(mapping, str) and re.fullmatch(r"[^=,]+=[^=,]+(,[^=,]+=[^=,]+)*", mapping):
        mapping = dict(pair.split("=") for pair in mapping.split(","))
    if not isinstance(mapping, Mapping):
        raise GrandmaError(
            f"mapping is {mapping!r}; give 'polarity', a dict, or pairs such as '1=bad,5=good'."
        )
    wanted = {canonical(key): canonical(new) for key, new in mapping.items() if new is not None}
    keys = {label: label if label in wanted else points.get(label, "") for label in present}
    classes = {label: wanted[key] for label, key in keys.items() if key in wanted}
    if not classes:
        raise GrandmaError(f"The mapping names none of the labels, which are {present[:9]}.")
    return classes


def check_classes(labels: pd.Series) -> None:
    """Refuse labels that no experiment could use."""
    counts = labels.value_counts()
    if counts.empty:
        raise GrandmaError("No row has both a text and a label. Check `text` and `label`.")
    if len(counts) > MAX_CLASSES:
        raise GrandmaError(
            f"There are {len(counts):,} different labels; the limit is {MAX_CLASSES}. Name the "
            "right column with `label`, or merge labels with `mapping`."
        )
    fewest = int(counts.iloc[-1])
    smallest = f"{counts.index[-1][:60]!r} ({fewest:,} row{'s' * (fewest > 1)})"
    if len(counts) == 1:
        raise GrandmaError(f"The only class is {smallest}. Give rows of at least two classes.")
    if fewest < 2:
        raise GrandmaError(
            f"The class {smallest} is too small to split. Add rows, or leave it out with `mapping`."
        )


def cautions(frame: pd.DataFrame) -> list[str]:
    """What is kept, but should be known."""
    found = []
    if copies := int(frame["text"].str.lower().duplicated().sum()):
        found.append(f"{copies:,} texts repeat an earlier one. Splits keep copies on one side.")
    for label, count in frame["label"].value_counts().items():
        if count < max(10, len(frame) / 20 / frame["label"].nunique()):
            found.append(
                f"The class {label!r} is tiny ({count:,} rows), so its scores will be noisy. "
                "`mapping` can merge it or leave it out."
            )
    if garbled := sum(bool(_MISDECODED.search(text)) for text in frame["text"]):
        found.append(
            f"The file looks wrongly decoded: {garbled:,} texts hold sequences like Ã© or \ufffd. "
            "They were left as they are; export the file again as UTF-8 if you can."
        )
    sample = [re.findall(r"\w+", t.lower()) for t in frame["text"].iloc[:: len(frame) // 2000 + 1]]
    foreign = [len(_ENGLISH.intersection(words)) < 1 for words in sample if len(words) >= 12]
    familiar = [word in _ENGLISH for words in sample for word in words]
    if sum(familiar) < 0.05 * (len(familiar) + 1) or sum(foreign) > len(sample) / 10:
        found.append("Much of the text seems not to be English, which the parser and vectors need.")
    return found
