"""Everything that touches benepar 0.2.0, which was written for transformers 4."""

import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from weakref import WeakSet

import torch
import transformers
from benepar import nkutil, ptb_unescape, retokenization
from benepar.parse_chart import ChartParser
from safetensors import safe_open
from tokenizers import pre_tokenizers

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.hub import encoder_folder
from grandma_lib.text.marks import BRACKET_SPELLINGS, plain

WEIGHTS_FORMAT = 2  # format 1 lacks `layers`, and always uses the whole encoder
_URL = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)
_LONGEST_WORD = 40
_TREEBANK = {bracket: spelling for spelling, bracket in BRACKET_SPELLINGS.items()} | {"‘": "`"}
_OWN: WeakSet[ChartParser] = WeakSet()  # the models that `build` made

transformers.logging.disable_progress_bar()
warnings.filterwarnings("ignore", ".*arg_constraints")  # torch_struct, on every decode


class _Retokenizer(retokenization.Retokenizer):
    """Finds the start and stop tokens without the method that transformers 5 removed."""

    def __init__(self, name: str, retain_start_stop: bool = False) -> None:
        super().__init__(name, retain_start_stop=False)
        if self.is_t5:
            self.tokenizer.backend_tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
                [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
            )
        special = self.tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
        if not special[-1] or not (special[0] or self.is_t5):
            raise GrandmaError(f"The parser in {name!r} needs a BERT-style or T5 encoder.")
        self.retain_start_stop = retain_start_stop
        self.start_token_idx = 0
        self.stop_token_idx = -1


retokenization.Retokenizer = _Retokenizer


def build(config: dict[str, Any]) -> ChartParser:
    """An untrained parser on top of the pretrained encoder that `config` names."""
    hparams = nkutil.HParams(
        **config["sizes"],
        pretrained_model=str(encoder_folder(config["encoder"])),
        use_pretrained=True,
        use_chars_lstm=False,
        use_encoder=False,
        predict_tags=True,
        tag_loss_scale=1.0,
        force_root_constituent=True,
    )
    tags, labels = ({name: i for i, name in enumerate(config[key])} for key in ("tags", "labels"))
    with _quietly():
        model = ChartParser(tags, labels, None, hparams)
    model.pretrained_model.pooler = None
    if "layers" in config:  # an encoder's upper layers cost as much as the rest, and add little
        del model.pretrained_model.encoder.layer[config["layers"] :]
    if "roles" in config:  # a second head, which leaves the phrases' labels as they are
        hidden = config["sizes"]["d_label_hidden"]
        model.role_vocab = {name: i for i, name in enumerate(config["roles"])}
        model.f_role = torch.nn.Sequential(
            torch.nn.Linear(2 * model.d_model, hidden),
            torch.nn.LayerNorm(hidden),
            torch.nn.ReLU(),
            torch.nn.Linear(hidden, len(config["roles"])),
        )
    _OWN.add(model)
    return model


@contextmanager
def _quietly() -> Iterator[None]:
    """An encoder's unused pretraining heads are no news."""
    level = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(level)


def load_weights(path: Path) -> ChartParser:
    """Our own format: the heads, and low-rank changes that are added into the encoder."""
    with safe_open(path, "pt") as file:
        metadata = file.metadata() or {}
        trained = {name: file.get_tensor(name).float() for name in list(file.keys())}
    if metadata.get("format") not in ("1", str(WEIGHTS_FORMAT)):
        raise GrandmaError(
            f"{path.name} has parser format {metadata.get('format')}, and this release reads "
            f"formats 1 and {WEIGHTS_FORMAT}. Use a file from scripts/parser/train.py, or upgrade."
        )
    model = build(json.loads(metadata["config"]))
    state = model.state_dict()
    for name, value in trained.items():
        if name.endswith(".up"):
            layer = name.removesuffix(".up")
            state[f"{layer}.weight"] += value @ trained[f"{layer}.down"]
        elif not name.endswith(".down"):
            state[name].copy_(value)
    return model


def load_folder(folder: Path) -> ChartParser:
    """benepar's own format, as `benepar_en3` has it."""
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))["benepar"]
    config["hparams"] = nkutil.HParams(**{"force_root_constituent": True, **config["hparams"]})
    model = ChartParser(**config, pretrained_model_path=str(folder))
    state = torch.load(folder / "benepar_model.bin", map_location="cpu", weights_only=True)
    model.load_state_dict({k: v for k, v in state.items() if not k.endswith("position_ids")})
    return model


@lru_cache(maxsize=1 << 17)
def spell(model: ChartParser, token: str) -> tuple[str, int]:
    """A token as the encoder should see it, and the number of subwords that this takes."""
    tokenizer = model.retokenizer.tokenizer
    word = _URL.sub("www.site.com", plain(token))[-_LONGEST_WORD:]
    if model not in _OWN:  # benepar's models learned from the Treebank's -- for a dash
        [word] = ptb_unescape.ptb_unescape([word])
    pieces = tokenizer.tokenize(word)
    return (word, len(pieces)) if set(pieces) - {"▁"} else (tokenizer.unk_token, 2)


def encode(model: ChartParser, sentences: Sequence[Sequence[str]]) -> dict[str, torch.Tensor]:
    """A padded batch of tokenised sentences."""
    rows = []
    for tokens in sentences:
        words = [spell(model, token)[0] for token in tokens]
        spaces = [True] * len(words) if model in _OWN else _spaces_after(tokens, words)
        rows.append(model.encode(SimpleNamespace(words=words, space_after=spaces, tree=None)))
    return {name: value.to(model.device) for name, value in model.pad_encoded(rows).items()}


def _spaces_after(tokens: Sequence[str], words: list[str]) -> list[bool]:
    """benepar's guess at the spacing, which needs brackets and quotes in Treebank spelling."""
    spelt = []
    quoted = False
    for token, word in zip(tokens, words, strict=True):
        if word == '"':
            quoted = token in ("“", "„", "«", "``") or (token == '"' and not quoted)
            spelt.append("``" if quoted else "''")
        else:
            spelt.append(_TREEBANK.get(token, word))
    return ptb_unescape.guess_space_after(spelt)


def score(
    model: ChartParser, batch: dict[str, torch.Tensor], roles: bool = False
) -> tuple[torch.Tensor, torch.Tensor | None]:
    """Label scores [spans, labels] and tag scores [tokens, tags], sentence after sentence.

    A sentence's spans come in the order of `numpy.triu_indices`: (first token, last token).
    With `roles`, the log-odds of each role follow a span's label scores.
    """
    real, rows, first, last = _real_spans(batch)
    if model.encoder is not None or model.retokenizer.is_t5:
        spans, tags = model(batch)
        return spans[rows, first, last], None if tags is None else tags[:, 1:-1][real]
    words = word_states(model, batch)
    spans, tags = score_words(model, batch, words)
    if roles:
        places = torch.stack([rows, first, last + 1], 1)
        spans = torch.cat([spans, score_roles(model, words, places)], 1)
    return spans, tags


def _real_spans(batch: dict[str, torch.Tensor]) -> tuple[torch.Tensor, ...]:
    """Which tokens are no padding; then each span's sentence, first token and last token."""
    real = batch["valid_token_mask"][:, 2:]  # [B, N]: without the start and stop tokens
    return real, *(real[:, :, None] & real[:, None, :]).triu().nonzero(as_tuple=True)


def word_states(model: ChartParser, batch: dict[str, torch.Tensor]) -> torch.Tensor:
    """A vector for each token, between those of the start and the stop: [B, N + 2, d_model]."""
    states = model.pretrained_model(batch["input_ids"], batch["attention_mask"]).last_hidden_state
    places = batch["words_from_tokens"].clamp(min=0)
    return model.project_pretrained(states[torch.arange(len(states))[:, None], places])


def score_roles(model: ChartParser, words: torch.Tensor, spans: torch.Tensor) -> torch.Tensor:
    """The log-odds of each role [spans, roles], for spans given as rows of sentence, start, end."""
    rows, start, end = spans.T
    linear = model.f_role[0]  # it reads a span's first word and its last, so it can run on each
    as_first, as_last = (words @ half.T for half in linear.weight.chunk(2, 1))
    return model.f_role[1:](as_first[rows, start + 1] + as_last[rows, end] + linear.bias)


def score_words(
    model: ChartParser, batch: dict[str, torch.Tensor], words: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor | None]:
    """`score`, from the `word_states` of a model that has no layers of its own above them."""
    # The same numbers as `model(batch)`, for far less work: the first label layer is linear, so
    # it can run on the N fenceposts before they are subtracted, and only real spans are scored.
    real, rows, first, last = _real_spans(batch)
    half = model.d_model // 2
    linear = model.f_label[0]
    posts = torch.cat([words[:, :-1, :half], words[:, 1:, half:]], -1) @ linear.weight.T
    flat = posts.flatten(0, 1)
    offset = rows * posts.shape[1]
    hidden = (flat + linear.bias).index_select(0, offset + last + 1)
    spans = model.f_label[1:](hidden - flat.index_select(0, offset + first))
    tags = None if model.f_tag is None else model.f_tag(words[:, 1:-1][real])
    return torch.nn.functional.pad(spans, (1, 0)), tags  # label 0, "no phrase", scores zero
