"""Find a pretrained model: in a folder, in our caches, in the hub's own cache, or on the hub."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from grandma_lib.core.cache import atomic_write, cache_folders, locked, private_folder
from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.progress import tell

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
BERT_BASE = "google-bert/bert-base-uncased"
ROBERTA = "FacebookAI/roberta-base"
# 07_audit's default. It is named with its commit, so that the stored notebook can be repeated.
SENTIMENT = (
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
    "@714eb0fa89d2f80546fda750413ed43d93601a13"
)
# The parsers fit only this MiniLM and this RoBERTa, and the published study used this BERT.
REVISIONS = {
    ROBERTA: "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    MINILM: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    BERT_BASE: "86b5e0934494bd15c9632b12f734a8a67f723594",
}
VOCABULARY_FILES = ("tokenizer.json", "vocab.*", "*.model")
MODULES = "modules.json"  # a sentence encoder's list of layers, which includes its pooling
# The classifiers that SetFit and model2vec save beside a sentence encoder. We never open them.
HEAD_FILES = ("model_head.pkl", "pipeline.skops")
_CONFIG_FILES = ("config.json", MODULES)
_WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin")
_OTHER_RUNTIMES = ("onnx/", "openvino/", "coreml/")


def encoder_folder(name: str) -> Path:
    """The folder that holds a model. `name` is a folder, a name on the hub, or `name@revision`.

    A name with no commit means the hub's present one, so `pinned` saves asking again.
    """
    folder = Path(name).expanduser()
    if not folder.is_dir():
        return _snapshot(name)
    if not holds(folder, _CONFIG_FILES):
        raise GrandmaError(f"{name!r} has no config.json; give a folder from save_pretrained().")
    return folder


def sentence_encoder_folder(name: str) -> Path:
    """`encoder_folder`, with the files that say how the model pools its tokens, if it has any.

    transformers downloads only what it needs itself, so a copy in the hub's cache may lack them.
    """
    folder = encoder_folder(name)
    if Path(name).expanduser().is_dir() or _is_complete(folder):
        return folder
    try:
        return _download(pinned(name), None)
    except GrandmaError:
        if (folder / MODULES).is_file():  # sentence-transformers downloaded this copy
            return folder
        raise GrandmaError(
            f"Only part of {name!r} is in the cache, and the hub cannot be reached, so it is not "
            f"known how this model pools its tokens. Run `grandma fetch {name}` while online, or "
            "give the model's folder."
        ) from None


def pinned(name: str) -> str:
    """A hub name as `name@commit`, which never changes its meaning. A folder stays as it is."""
    if Path(name).expanduser().is_dir():
        return name
    return f"{name.partition('@')[0]}@{_snapshot(name).name}"


def keep_in_cache(name: str) -> None:
    """Download a hub model into our own cache, so that this one folder serves a machine offline."""
    _download(name, private_folder("hub"))


def holds(folder: Path, patterns: tuple[str, ...]) -> bool:
    """Whether a folder has a file of one of these names."""
    return any(any(folder.glob(pattern)) for pattern in patterns)


def quieten_transformers() -> None:
    """Turn off its progress bars, and its warnings about BERT's unused pretraining heads."""
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()


def from_pretrained(loader: str, source: str | Path, **options: Any) -> Any:
    """What one of transformers' `Auto` classes loads, without its chatter. No hub code is run."""
    import transformers

    quieten_transformers()
    try:
        return getattr(transformers, loader).from_pretrained(
            source, trust_remote_code=False, **options
        )
    except Exception as error:  # transformers, safetensors and json each have their own
        cause = " ".join(str(error).split())[:300]
        raise GrandmaError(
            f"transformers cannot load {str(source)!r} ({type(error).__name__}: {cause}). Give a "
            "text model from the hub, or a whole folder from save_pretrained()."
        ) from None


def _parts(name: str) -> tuple[str, str]:
    repository, _, revision = name.partition("@")
    return repository, revision or REVISIONS.get(repository, "main")


def _snapshot(name: str) -> Path:
    """A cached copy of a model, or else a new download. Its folder is named after the commit."""
    from huggingface_hub import model_info

    repository, revision = _parts(name)
    commit = revision
    if not re.fullmatch("[0-9a-f]{40}", revision):
        try:
            commit = str(model_info(repository, revision=revision, timeout=10).sha)
        except Exception:  # the hub cannot be reached, so use the version that it last gave us
            copies = _cached_copies(repository, revision)
            if copies:
                return max(copies, key=lambda copy: _reference(copy, revision).stat().st_mtime_ns)
    with locked(repository):  # a copy that another process is downloading may look usable
        copies = _cached_copies(repository, commit)
        if not copies:
            return _download(name, None)
    if commit != revision:
        _remember(copies[0], revision)
    return copies[0]


def _cached_copies(repository: str, revision: str) -> list[Path]:
    """The usable copies of a model: in our own cache, in the shared one, and in the hub's."""
    from huggingface_hub import snapshot_download

    copies = []
    for cache_dir in [*(root / "hub" for root in cache_folders()), None]:
        with suppress(OSError, ValueError):  # this cache does not have it
            options: Any = {"revision": revision, "cache_dir": cache_dir, "allow_patterns": []}
            folder = Path(str(snapshot_download(repository, local_files_only=True, **options)))
            if _can_be_loaded(folder) or _is_complete(folder):
                copies.append(folder)
    return copies


def _reference(copy: Path, revision: str) -> Path:
    """The file in which a cache records the commit that a branch or a tag stands for."""
    return copy.parents[1] / "refs" / revision


def _remember(copy: Path, revision: str) -> None:
    """Record that a branch or a tag now means this copy. A shared cache is never written."""
    if not any(copy.is_relative_to(shared.resolve()) for shared in cache_folders()[1:]):
        with suppress(GrandmaError), atomic_write(_reference(copy, revision)) as scratch:
            scratch.write_text(copy.name)


def _can_be_loaded(folder: Path) -> bool:
    """Whether a copy has a configuration, a vocabulary, and all its weights in one format."""

    def has_weights(file: str) -> bool:
        index = folder / f"{file}.index.json"
        if not index.is_file():
            return (folder / file).is_file()
        shards = set(json.loads(index.read_bytes())["weight_map"].values())
        return all((folder / shard).is_file() for shard in shards)

    return (
        holds(folder, _CONFIG_FILES)
        and holds(folder, VOCABULARY_FILES)
        and any(map(has_weights, _WEIGHT_FILES))
    )


def _is_complete(copy: Path) -> bool:
    """Whether a copy has all that we would download, by the file list that is cached with it."""
    from huggingface_hub import get_cached_repo_tree
    from huggingface_hub.errors import CachedRepoTreeNotFoundError

    repository = copy.parents[1].name.removeprefix("models--").replace("--", "/")
    try:
        listed = get_cached_repo_tree(repository, revision=copy.name, cache_dir=copy.parents[2])
    except CachedRepoTreeNotFoundError:
        return False
    return all((copy / file).is_file() for file in _wanted([entry.path for entry in listed]))


def _download(name: str, cache_dir: Path | None) -> Path:
    from huggingface_hub import list_repo_files, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    disable_progress_bars()  # in a notebook they are widgets, which a reload turns into errors
    repository, revision = _parts(name)
    try:
        files = _wanted(list_repo_files(repository, revision=revision))
        if any(file.endswith((".safetensors", ".bin")) for file in files):
            tell(f"Downloading {repository} from the Hugging Face hub.")
            options: Any = {"revision": revision, "cache_dir": cache_dir, "allow_patterns": files}
            return Path(str(snapshot_download(repository, **options)))
    except Exception as error:  # the hub's client raises its own, httpx's and the OS's errors
        raise GrandmaError(
            f"Could not get the model {name!r} from the Hugging Face hub "
            f"({type(error).__name__}). Check the name and the network, run `grandma fetch` "
            "while online, or give a folder from save_pretrained()."
        ) from None
    raise GrandmaError(
        f"The model {name!r} has no weights for PyTorch. Choose one that has a model.safetensors "
        "or a pytorch_model.bin."
    )


def _wanted(files: list[str]) -> list[str]:
    """A model's settings and vocabulary, and its weights in one format: a hub may hold five."""
    has_safetensors = any(file.startswith("model.safetensors") for file in files)
    other = "pytorch_model" if has_safetensors else "model.safetensors"
    endings = (".json", ".txt", ".model", ".codes", ".safetensors", ".bin", *HEAD_FILES)
    files = [file for file in files if not file.startswith((*_OTHER_RUNTIMES, other))]
    return [file for file in files if file.endswith(endings) and file != "training_args.bin"]


def longest_input(tokenizer: Any, config: Any) -> int:
    """How many subwords a model can read. One that states no limit, as XLNet, gets 512."""
    positions = getattr(config, "max_position_embeddings", None) or -1
    stated = tokenizer.model_max_length
    if positions < 0:
        return stated if stated < 1_000_000 else 512
    return stated if stated <= positions else positions - 2  # RoBERTa keeps two for padding
