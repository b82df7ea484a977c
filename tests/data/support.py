"""Small tables for the tests of the loader."""

import csv
import io

import pandas as pd

TEXTS = [
    'It\'s "fine", I think; café',
    "None",
    "N/A",
    "null",
    "The <b>best</b> for $5 or $6",
    "=1+1 is it",
]
ROWS = list(zip(TEXTS, ["good", "bad"] * 3, strict=True))


def delimited(rows=ROWS, header=("text", "label"), above=(), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([*above, *[header] * bool(header), *rows])
    return file.getvalue()


def labelled(*labels):
    return pd.DataFrame(
        {"text": [f"this is text {i}" for i in range(len(labels))], "label": labels}
    )
