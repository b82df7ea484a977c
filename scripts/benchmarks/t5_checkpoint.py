"""An untrained parser in benepar's own release format, with a T5 encoder as `benepar_en3` has."""

from pathlib import Path

import torch
from benepar import nkutil
from transformers import AutoConfig, AutoTokenizer

from grandma_lib.parsing import adapter

T5 = "google-t5/t5-small"


def save_checkpoint(folder: Path, labels: list[str], tags: list[str], tiny: bool) -> None:
    """At `benepar_en3`'s size, or `tiny`."""
    small = {"d_model": 16, "d_ff": 16, "d_kv": 4, "num_layers": 1, "num_decoder_layers": 1}
    config = AutoConfig.from_pretrained(T5, **(small if tiny else {}))
    hparams = {
        "d_model": 32 if tiny else 1024,
        "d_ff": 32 if tiny else 2048,
        "d_kv": 4 if tiny else 64,
        "num_layers": 2,
        "num_heads": 8,
        "d_label_hidden": 256,
        "d_tag_hidden": 256,
        "use_pretrained": True,
        "pretrained_model": T5,
        "use_encoder": True,
        "use_chars_lstm": False,
        "predict_tags": True,
        "tag_loss_scale": 5.0,
        "encoder_max_len": 512,
        "morpho_emb_dropout": 0.2,
        "relu_dropout": 0.1,
        "residual_dropout": 0.2,
        "attention_dropout": 0.2,
        "force_root_constituent": True,
    }
    vocabularies = {
        "label_vocab": {label: i for i, label in enumerate(labels)},
        "tag_vocab": {tag: i for i, tag in enumerate(tags)},
        "char_vocab": None,
    }
    config.benepar = {**vocabularies, "hparams": hparams}
    config.save_pretrained(folder)
    AutoTokenizer.from_pretrained(T5).save_pretrained(folder)
    torch.manual_seed(0)
    model = adapter.ChartParser(
        **vocabularies, hparams=nkutil.HParams(**hparams), pretrained_model_path=str(folder)
    )
    torch.save(model.state_dict(), folder / "benepar_model.bin")
