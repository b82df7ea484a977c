"""Find a pretrained encoder: in a folder, in the hub's cache, or on the hub."""

from functools import cache
from pathlib import Path

from grandma_lib.core.errors import GrandmaError

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
BERT_BASE = "google-bert/bert-base-uncased"
_FILES = ["config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"]


def encoder_folder(name: str) -> Path:
    """The folder that holds an encoder, downloaded on first use and never checked again."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return _from_hub(name)
    if not (folder / "config.json").is_file():
        raise GrandmaError(f"{name!r} has no config.json; give a folder from save_pretrained().")
    return folder


@cache
def _from_hub(name: str) -> Path:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(name, file) for file in _FILES]
        if not all(isinstance(path, str) for path in paths):
            paths = [hf_hub_download(name, file) for file in _FILES]
    except Exception as error:  # the hub's client raises its own, httpx's and the OS's errors
        raise GrandmaError(
            f"Could not get the encoder {name!r} from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the network, run `grandma fetch` "
            f"while online, or give a folder that holds {', '.join(_FILES)}."
        ) from None
    return Path(str(paths[0])).parent
