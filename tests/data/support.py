"""Small tables for the tests of the loader."""

import csv
import io
from itertools import chain

import openpyxl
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
CLEAN = pd.DataFrame(ROWS, columns=["text", "label"])


def delimited(rows=ROWS, header=("text", "label"), above=(), **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows([*above, *[header] * bool(header), *rows])
    return file.getvalue()


def labelled(*labels):
    return pd.DataFrame(
        {"text": [f"this is text {i}" for i in range(len(labels))], "label": labels}
    )


def excel(sheets):
    """A workbook with these rows on each named sheet. A text such as =1+1 stays text."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in chain.from_iterable(sheet.rows):
            if cell.data_type == "f":
                cell.data_type = "s"
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()
