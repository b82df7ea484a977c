"""Texts and toy models that the audit's tests share."""

import random

import pandas as pd

import grandma_lib as gl

TEXTS = [f"Well, table {i // 2} was {'great!' if i % 2 else 'great.'}" for i in range(200)]
CORPUS = gl.Corpus("mine", pd.DataFrame({"text": TEXTS, "label": ["negative", "positive"] * 100}))
WORDS = "good bad dull fine film plot we saw it the long very".split()


def bang(texts):
    return ["POSITIVE" if "!" in text else "NEGATIVE" for text in texts]


def shares(texts):
    return [[0.1, 0.9] if "!" in text else [0.8, 0.2] for text in texts]


def some_texts(seed, count=30):
    draw = random.Random(seed)
    pieces = [
        [draw.choice(WORDS) + draw.choice(["", "", ",", "!", "?"]) for _ in range(5)]
        for _ in range(count)
    ]
    return list(dict.fromkeys(map(" ".join, pieces)))


def looped(answer, texts):
    return {text for text in texts if answer(text) != answer(gl.strip(text))}


def audited(report):
    return set(report.flips.query("change == 'stripped'")["text"])
