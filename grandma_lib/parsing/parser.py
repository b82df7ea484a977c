"""The constituency parser: texts in, trees out."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import chain, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from grandma_lib.core.cache import cached_each, fingerprint
from grandma_lib.core.devices import batches_of
from grandma_lib.core.downloads import DOWNLOADS, fetch
from grandma_lib.core.errors import GrandmaError, GrandmaWarning, require_text, shortened
from grandma_lib.core.files import existing_path
from grandma_lib.core.settings import GIVEN, PARSERS
from grandma_lib.parsing.chart import Chart
from grandma_lib.text.languages import ENGLISH, is_plainly_foreign, parse_language
from grandma_lib.text.marks import ENDINGS, is_mark, kind_of, unescape
from grandma_lib.text.stripping import ALL_MARKS, without_marks
from grandma_lib.text.tokens import Sentences, sentences, tokenize
from grandma_lib.trees.brackets import read_tree
from grandma_lib.trees.tree import ROOT, Tree
from grandma_lib.trees.treebank import without_roles

_ENGLISH_PARSER = re.compile(r"(base|masc)(\.safetensors)?|benepar_en.*|en_core.*")
RUN_ON_WORDS = 60  # a piece of text that has no . ! or ? to end it
SENTENCE_TOKENS = 150
SENTENCE_SUBWORDS = 500
_RECIPE = 2  # part of every cached tree's key: raise it when the same input would parse otherwise


@lru_cache(maxsize=2)
def _load(path: Path, identity: str) -> Any:
    import torch

    from grandma_lib.parsing import adapter
    from grandma_lib.parsing.inference import for_inference

    load = adapter.load_folder if path.is_dir() else adapter.load_weights
    try:
        with torch.random.fork_rng([]):
            model = load(path)
    except GrandmaError:
        raise
    except Exception as error:  # torch, json and transformers each have their own
        raise GrandmaError(
            f"The parser at {str(path)!r} cannot be loaded ({type(error).__name__}: "
            f"{str(error)[:100]}). Give a whole benepar model folder, or 'masc'."
        ) from None
    return for_inference(model)


@dataclass(frozen=True)
class Parser:
    """A benepar model, loaded when a tree is first needed that the cache lacks."""

    path: Path
    identity: str
    roles: bool = False  # whether its labels carry their function tags

    def __reduce__(self) -> tuple[type, tuple]:
        """Another process, such as a worker of spaCy's, loads the model for itself."""
        return Parser, (self.path, self.identity, self.roles)

    @cached_property
    def model(self) -> Any:
        """benepar's `ChartParser`, on the GPU where there is one."""
        return _load(self.path, self.identity)

    @cached_property
    def knows_roles(self) -> bool:
        """Whether it has learned function tags. Asking loads no model."""
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(self.path, "np") as file:
                return any(name.startswith("f_role") for name in list(file.keys()))
        except (OSError, SafetensorError):  # a benepar folder, or a file that `model` will refuse
            return False

    @cached_property
    def labels(self) -> list[str]:
        """The labels of spans, in the order of a chart's columns."""
        return sorted(self.model.label_vocab, key=self.model.label_vocab.get)

    def charts(self, pieces: Sentences) -> Iterator[tuple[int, Chart]]:
        """Each piece's place and its chart, shortest first."""
        import torch

        from grandma_lib.parsing import adapter

        roles = list(self.model.role_vocab) if self.roles else []
        for batch in batches_of([self._subwords(piece) + 2 for piece in pieces]):
            rows = [pieces[i] for i in batch]
            with torch.no_grad():
                spans, tags = adapter.score(
                    self.model, adapter.encode(self.model, rows), self.roles
                )
            blocks = spans.cpu().split([len(row) * (len(row) + 1) // 2 for row in rows])
            if tags is None:  # a model with no tagger gives each token Penn's unknown tag
                names = ["XX"]
                tags = torch.zeros(sum(map(len, rows)), 1)
            else:
                names = [self.model.tag_from_index.get(i, "XX") for i in range(tags.shape[1])]
            tag_blocks = tags.cpu().split([len(row) for row in rows])
            for i, row, block, tag_block in zip(batch, rows, blocks, tag_blocks, strict=True):
                best = tag_block.argmax(1).tolist()
                leaves = [Tree(names[tag], word=word) for tag, word in zip(best, row, strict=True)]
                scores, odds = np.hsplit(block.numpy(), [len(self.labels)])
                by_role = dict(zip(roles, odds.T, strict=True))
                by_tag = dict(zip(names, tag_block.numpy().T, strict=True))
                yield i, Chart(leaves, scores, self.labels, by_role, by_tag)

    def charts_of(self, text: Sentences, known: bool = False) -> list[Chart]:
        """The chart of each piece of a text, in order."""
        pieces = [piece for sentence in text for piece in self.pieces(sentence, known)]
        return [chart for _, chart in sorted(self.charts(pieces), key=lambda pair: pair[0])]

    def pieces(self, sentence: list[str], known: bool = False) -> Sentences:
        """A sentence, in even pieces if it is too long. `known` says that it is only one."""
        places = [i for i, token in enumerate(sentence) if not is_mark(token)]
        count = 1 if known or is_ended(sentence) else math.ceil(len(places) / RUN_ON_WORDS)
        if count > 1:
            cuts = [0, *(places[len(places) * i // count] for i in range(1, count)), len(sentence)]
        elif len(sentence) > SENTENCE_TOKENS or self._subwords(sentence) > SENTENCE_SUBWORDS:
            count = max(2, math.ceil(len(sentence) / RUN_ON_WORDS))
            cuts = [len(sentence) * i // count for i in range(count + 1)]
        else:
            return [sentence] if sentence else []
        parts = (sentence[start:end] for start, end in pairwise(cuts))
        return [piece for part in parts for piece in self.pieces(part, known=True)]

    def trees(self, texts: Sequence[Sentences], known: bool = False) -> list[Tree]:
        """A tree for each text, with its sentences in order under one root."""
        cut = [[piece for s in text for piece in self.pieces(s, known)] for text in texts]
        pieces = [piece for text in cut for piece in text]
        parsed = {i: best_tree(chart, known)[0].children for i, chart in self.charts(pieces)}
        ordered = (parsed[i] for i in range(len(pieces)))
        return [Tree(ROOT, tuple(top for _ in text for top in next(ordered))) for text in cut]

    def cached_trees(self, texts: Sequence[Sentences], known: bool = False) -> Iterator[Tree]:
        """`trees`, through the cache. Cached trees carry no confidence."""
        few = texts[:: len(texts) // 300 + 1]
        require_its_language(self.path, texts=[" ".join(chain.from_iterable(text)) for text in few])
        return self.through_cache(texts, known)

    def through_cache(self, texts: Sequence[Sentences], known: bool = False) -> Iterator[Tree]:
        """`cached_trees`, for texts whose language has been checked."""
        fullest = replace(self, roles=self.knows_roles)  # so that one entry serves with and without
        stored = cached_each(
            "trees",
            [_RECIPE, self.identity, *(["known"] if known else [])],
            texts,
            lambda missing: [str(tree).encode() for tree in fullest.trees(missing, known)],
        )
        trees = (read_tree(entry.decode()) for entry in stored)
        return trees if fullest == self else map(without_roles, trees)

    def note_on(self, text: Sentences, known: bool = False) -> str | None:
        """What to tell the user if a sentence of this text has to be cut."""
        for sentence in text:
            if (count := len(self.pieces(sentence, known))) > 1:
                return f"A sentence of {len(sentence)} tokens was parsed in {count} pieces."
        return None

    def _subwords(self, tokens: list[str]) -> int:
        from grandma_lib.parsing import adapter

        return sum(adapter.spell(self.model, token)[1] for token in tokens)


def is_ended(tokens: Sequence[str]) -> bool:
    """Whether a . ! or ? shows these tokens to be one sentence."""
    return any(kind_of(token) in ENDINGS for token in tokens)


def best_tree(chart: Chart, known: bool = False) -> tuple[Tree, float]:
    """A chart's best tree. Where no mark ends the text, the parser may find several sentences."""
    if not known and not is_ended([leaf.word or "" for leaf in chart.leaves]):
        tree, score = chart.best(one_sentence=False)
        if all(top.children for top in tree.children):
            return tree, score
    return chart.best()


def require_its_language(
    parser: str | Path, language: str = ENGLISH, texts: Sequence[str] = ()
) -> None:
    """Refuse to give English trees to another language, whether it is named or plain to see."""
    if not _ENGLISH_PARSER.fullmatch(Path(parser).name):
        return
    if language != ENGLISH or is_plainly_foreign(texts):
        what = "plainly not English" if language == ENGLISH else f"in the language {language!r}"
        raise GrandmaError(
            f"These texts are {what}, and {Path(parser).stem} knows only English. As `parser`, "
            "give the folder of a benepar model for their language, such as benepar_de2, "
            "benepar_fr2 or benepar_zh2. A sweep can also read trees of your own, with "
            "parser='given'."
        )


def get_parser(name: str | Path | None = None, roles: bool = False) -> Parser:
    """One of the package's parsers, "benepar_en3", a benepar folder, or a weights file."""
    if name is None:
        name = "base" if roles else "masc"
    if name == GIVEN:
        raise GrandmaError(
            f"parser is {GIVEN!r}, but only `sweep` and `train` read a corpus's own trees."
        )
    if name in PARSERS:
        path = Path(__file__).with_name(f"{name}.safetensors")
    elif name == "benepar_en3" and not Path(name).is_dir():
        path = _in_nltk_data("benepar_en3") or fetch(DOWNLOADS["benepar_en3"], True) / "benepar_en3"
    else:
        path = existing_path(name, "parser", ", or use 'base', 'masc' or 'benepar_en3'")
    if path.is_dir() and not (path / "benepar_model.bin").is_file():
        raise GrandmaError(f"{str(name)!r} has no benepar_model.bin. Give a benepar model folder.")
    parser = Parser(path.resolve(), fingerprint(path), roles)
    if roles and not parser.knows_roles:
        raise GrandmaError(f"The parser {str(name)!r} gives no roles. Use the parser 'base'.")
    return parser


def _in_nltk_data(name: str) -> Path | None:
    """The copy that `benepar.download` leaves, if there is one."""
    import nltk.data

    folders = (Path(root, "models", name) for root in nltk.data.path)
    return next((folder for folder in folders if folder.is_dir()), None)


def parse(
    text: str | Sequence[str],
    strip: bool = False,
    parser: str | Path | None = None,
    language: str | None = None,
    roles: bool = False,
) -> Tree:
    """Find the phrases of a text.

    Args:
        text: One or more sentences; or a list of tokens, which is one sentence.
        strip: Whether to remove the marks first.
        parser: "masc", which is quick; "base", which is more accurate; "benepar_en3"; a benepar
            folder; or a file of weights. By default "masc", or "base" if `roles` are wanted.
        language: The text's code, such as "de". Any but English needs a parser of its own.
        roles: Whether labels carry their function tags, as in NP-SBJ for a subject.

    Returns:
        A tree with the sentences under one root. It draws itself in a notebook.
    """
    language = parse_language(language)
    chosen = get_parser(parser, roles)
    require_its_language(chosen.path, language, [text] if isinstance(text, str) else [])
    split = sentences_of(text, strip, language)
    known = not isinstance(text, str)
    return chosen.trees([noted(chosen, split, known)], known)[0]


def noted(parser: Parser, text: Sentences, known: bool = False) -> Sentences:
    """Return the text, with a warning if a sentence of it has to be cut."""
    if note := parser.note_on(text, known):
        warnings.warn(note, GrandmaWarning, stacklevel=3)
    return text


def parse_like(gold: Sequence[Tree], parser: Parser) -> list[Tree]:
    """The parser's trees for other trees' own tokens, each taken as one sentence."""
    return list(parser.cached_trees([[tree.tokens()] for tree in gold], known=True))


def parse_all(
    texts: Iterable[str],
    strip: bool = False,
    parser: str | Path | None = None,
    language: str | None = None,
    roles: bool = False,
) -> list[Tree]:
    """`parse` for many texts, in batches and through the cache. Long sentences go in pieces.

    Args:
        texts: A list of texts.
        strip: Whether to remove the marks first.
        parser: As for `parse`.
        language: As for `parse`.
        roles: As for `parse`.

    Returns:
        A tree for each text, without confidences.
    """
    if isinstance(texts, str):
        raise GrandmaError("parse_all got one text; give it a list, or use parse.")
    language = parse_language(language)
    chosen = get_parser(parser, roles)
    require_its_language(chosen.path, language)
    split = [sentences_of(text, strip, language) for text in texts]
    return list(chosen.cached_trees(split))


def sentences_of(
    text: str | Sequence[str], strip: bool = False, language: str = ENGLISH
) -> Sentences:
    """A text's tokens, sentence by sentence. A stripped text is one run-on sentence."""
    if not isinstance(text, list | tuple):
        tokens = tokenize(require_text(text), language=language)
        return sentences(without_marks(tokens, ALL_MARKS if strip else ()))
    for token in text:
        if not isinstance(token, str) or not re.fullmatch(r"\S+(?:\xa0\S+)*", token):
            raise GrandmaError(
                f"{shortened(token)} is not one token. Give a text, or a list of tokens with no "
                "spaces in them; for a list of texts, use parse_all."
            )
    return [[unescape(token) for token in text if not (strip and is_mark(token))]]
