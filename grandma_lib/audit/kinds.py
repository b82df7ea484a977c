"""The kinds of answer that a model can give. Each holds its own validation, flip rule and wording.

To add a kind, write one class here. Most kinds are a `Predictor`, and need only `parse`.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, issparse

from grandma_lib.audit.adapter import Adapter, Call, MatchLabels, Measurement, Predictor
from grandma_lib.audit.answers import NO_ANSWER, Answers, labelled_scores, most_probable
from grandma_lib.audit.flips import with_noise_control
from grandma_lib.audit.labels import Labels
from grandma_lib.audit.neighbours import NeighbourSearch, Similarity
from grandma_lib.core.errors import GrandmaError, counted

_ROUNDING = 0.02  # how far from 1 rounded probabilities may sum


class OneLabel(Predictor):
    """One label, or probabilities that sum to 1."""

    kind = "class"
    gives = "one label for each text"
    flips_when = "the model predicts a different label for it"

    def parse(self, output: Any, texts: pd.Index) -> Answers:
        if not isinstance(output, pd.DataFrame):
            output = list(map(self._top_label, output))
        table = self.as_table(output, texts)
        if table.shape[1] == 1:
            return self._labels(table.iloc[:, 0])
        shares = self.as_numbers(table)
        excess = (shares.sum(axis=1) - 1).abs().max()
        first_is_whole = not (shares.iloc[:, 0] % 1).any()
        last_is_probability = shares.iloc[:, -1].between(0, 1).all()
        is_label_and_confidence = shares.shape[1] == 2 and first_is_whole and last_is_probability
        if is_label_and_confidence and excess > 1e-4:
            raise self.unreadable(shares.iloc[0].tolist())
        self.require_probabilities(shares)
        if excess > _ROUNDING:
            raise GrandmaError(
                f"The model {self.name} gave rows of numbers that do not sum to 1, so they are not "
                "the probabilities of exclusive classes. Give answers='classes' if a text can have "
                "several labels, or answers='vector' for an embedding."
            )
        return most_probable(shares)

    def swing(self, differences: np.ndarray) -> np.ndarray:
        return differences.sum(1) / 2  # what one label gains, another loses

    def why_no_accuracy(self, labels: Labels) -> str:
        return ""

    @staticmethod
    def _top_label(answer: Any) -> Any:
        entries = labelled_scores(answer)
        return entries[0].get("label", answer) if len(entries) == 1 else answer

    def _labels(self, labels: pd.Series) -> Answers:
        if pd.api.types.is_float_dtype(labels) and (labels % 1).any():
            example = labels[labels % 1 != 0].iloc[0]
            raise GrandmaError(
                f"The model {self.name} gave one number for each text, such as {example:.3g}. If "
                "that is a score, give answers='score' and its `threshold`."
            )
        return Answers(pd.get_dummies(labels.map(str)), None)


class SeveralLabels(Predictor):
    """A list of labels, or an independent probability for each label."""

    kind = "classes"
    gives = "a set of labels for each text"
    flips_when = "the model predicts a different set of labels for it"
    takes_threshold = True

    def parse(self, output: Any, texts: pd.Index) -> Answers:
        if not isinstance(output, pd.DataFrame) and all(map(self._lists_labels, output)):
            given = pd.DataFrame([dict.fromkeys(labels, True) for labels in output], texts)
            return Answers(given.notna().sort_index(axis=1), None)
        shares = self.as_numbers(self.as_table(output, texts))
        self.require_probabilities(shares)
        return Answers(shares > self.threshold, shares)

    def support(self, answers: Answers) -> pd.DataFrame:
        support = super().support(answers)
        return support.assign(**{NO_ANSWER: 1.0}) if support.columns.empty else support

    @staticmethod
    def _lists_labels(answer: Any) -> bool:
        return isinstance(answer, list | tuple | set) and all(isinstance(x, str) for x in answer)


class OneScore(Predictor):
    """One number. The answer is whether it lies "below" or "above" the threshold."""

    kind = "score"
    gives = "a score for each text"
    flips_when = "its score crosses the threshold"
    takes_threshold = True

    def parse(self, output: Any, texts: pd.Index) -> Answers:
        numbers = self.as_numbers(self.as_table(output, texts))
        if numbers.shape[1] > 1:
            raise GrandmaError(
                f"The model {self.name} gave {numbers.shape[1]} numbers for a text. Return one "
                "score."
            )
        score = numbers.iloc[:, 0]
        above = score > self.threshold
        return Answers(pd.DataFrame({"below": ~above, "above": above}), score.to_frame("above"))

    def support(self, answers: Answers) -> pd.DataFrame:
        support = super().support(answers)
        return support.assign(below=1 - support["above"])

    def annotate(self, measurement: Measurement, answers: Answers) -> None:
        scores = self.support(answers)["above"]
        trials = measurement.trials
        shifts = trials["changed_text"].map(scores) - trials["text"].map(scores)
        measurement.columns["mean_shift"] = shifts.groupby(trials["change"]).mean()
        if scores.between(0, 1).all() or answers.chosen["above"].nunique() > 1:
            return
        measurement.unmeasured = (
            "Nothing was measured: every score is on the same side of the threshold."
        )
        measurement.notes.append(
            f"The scores run from {scores.min():.3g} to {scores.max():.3g}, and the threshold is "
            f"{self.threshold:g}. Set `threshold` to the value that you make decisions by."
        )

    def why_no_accuracy(self, labels: Labels) -> str:
        if labels is not None:
            return ""
        remedy = "To measure it, list in `labels` the class below the threshold and the one above."
        return f"{super().why_no_accuracy(labels)} {remedy}"

    @classmethod
    def describe_change(cls, row: Any) -> dict[str, str]:
        return {"Mean shift of the score": f"{row.mean_shift:+z.3f}"}


@dataclass
class Vector(Adapter):
    """An embedding. The answer is the text's nearest neighbour among the other original texts."""

    kind = "vector"
    gives = "an embedding for each text"
    flips_when = "a different text becomes its nearest neighbour"
    answer_noun = "nearest neighbour"

    # An encoder's own ways to search. By default they are `call` and the cosine.
    encode_query: Call | None = None
    encode_document: Call | None = None
    similarity: Similarity | None = None

    def vectors(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, size]. Each distinct text is encoded once, so equal texts get equal vectors."""
        vectors: dict[str, np.ndarray] = {}
        for batch, rows in self._encode(texts, self.call, float):
            vectors.update(zip(batch, rows.toarray() if issparse(rows) else rows, strict=True))
        return np.stack([vectors[text] for text in texts])

    def measure(self, texts: list[str], trials: pd.DataFrame, match: MatchLabels) -> Measurement:
        queries = list(self._encode(texts, self.encode_query))
        documents = queries
        if self.encode_document is not None or self.encode_query is not None:
            documents = list(self._encode(texts, self.encode_document))
        search = NeighbourSearch(texts, queries, documents, self.similarity)

        def run(trials: pd.DataFrame) -> pd.DataFrame:
            return search.compare(trials, self._encode(trials["changed_text"], self.encode_query))

        measurement = Measurement(with_noise_control(run(trials), texts, run))
        alone = int((search.neighbours_of(texts) == NO_ANSWER).sum())
        if alone:
            measurement.notes.append(
                f"No nearest neighbour was found for {counted(alone, 'text')}, because the encoder "
                "rates all the other texts as equally similar. This happens when embeddings are "
                "zero or identical, so check what the encoder returns."
            )
        if alone == len(texts):
            measurement.unmeasured = (
                "Nothing was measured: the encoder cannot tell the texts apart."
            )
        return measurement

    def _encode(
        self, texts: Iterable[str], call: Call | None, dtype: type = np.float32
    ) -> Iterator[tuple[list[str], Any]]:
        """Batches of texts, each with a matrix of their vectors. A sparse one stays sparse."""
        for batch, output in self.batches(texts, call or self.call):
            try:
                rows: Any = (csr_array if issparse(output) else np.array)(output, dtype=dtype)
            except (TypeError, ValueError):
                rows = np.zeros(0)
            finite = np.isfinite(rows.data if issparse(rows) else rows).all()
            has_a_row_each = rows.ndim == 2 and rows.shape[0] == len(batch) and rows.shape[1] > 0
            if not (has_a_row_each and finite):
                problem = f"the shape {list(rows.shape)}" if finite else "NaN or infinity"
                raise GrandmaError(
                    f"For {counted(len(batch), 'text')}, the encoder {self.name} gave {problem}. "
                    "Return one vector of numbers for each text."
                )
            yield batch, rows
