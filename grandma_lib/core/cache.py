"""A cache keyed by content. Writes are atomic, and a damaged entry reads as a missing one.

It holds users' texts, so only its owner may read it.
"""

import hashlib
import json
import os
import uuid
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from filelock import FileLock
from platformdirs import user_cache_path

from grandma_lib.core.errors import GrandmaError, GrandmaWarning
from grandma_lib.core.files import require_closed
from grandma_lib.core.progress import progress

T = TypeVar("T")
BUNDLE = "grandma-bundle"
# The most that is computed between writes, so that progress shows and an interruption loses little.
_CHUNK = 1000  # entries
_CHUNK_CHARACTERS = 60_000
_PROBE_BYTES = 1 << 18  # about the record of one run
_KINDS = """dependencies downloads features hub locks models parsers places probes runs scores
    sources tables trees""".split()


def cache_folder() -> Path:
    """Where trees, features, runs and downloads are kept. GRANDMA_CACHE moves it."""
    return Path(os.environ.get("GRANDMA_CACHE") or user_cache_path("grandma")).expanduser()


def cache_folders() -> list[Path]:
    """Where to look: our own cache, then the one that GRANDMA_SHARED_CACHE names, if any.

    By default that is a class's bundle in the working folder. It is only ever read.
    """
    shared = os.environ.get("GRANDMA_SHARED_CACHE")
    if shared is None and os.path.isdir(BUNDLE):
        shared = os.path.abspath(BUNDLE)
    if not shared:
        return [cache_folder()]
    folder = Path(shared).expanduser()
    inside = [folder / kind for kind in _KINDS if os.path.isdir(folder / kind)]
    if not all(os.path.isdir(path) and os.access(path, os.R_OK) for path in [folder, *inside]):
        raise GrandmaError(
            f"The shared cache {shared!r} is not a folder that you may read. Ask its owner to open "
            "it, or correct GRANDMA_SHARED_CACHE."
        )
    return [cache_folder(), folder]


def private_folder(kind: str) -> Path:
    """The cache's folder for one kind of entry, closed to other users if it can be made at all."""
    folder = cache_folder() / kind
    with suppress(OSError):  # whoever writes to it reports that
        if not folder.is_dir() or folder.stat().st_mode & 0o077:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            _make_private(folder.parent)
    return folder


def _make_private(root: Path) -> None:
    """Close our folders to other users, and their root too unless it holds anything else."""
    ours = [path for path in root.iterdir() if path.name in _KINDS]
    for path in ours:
        path.chmod(0o700)
    if len(ours) == len(list(root.iterdir())):
        root.chmod(0o700)


def key_of(*parts: object) -> str:
    """A digest of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:32]


def fingerprint(path: Path) -> str:
    """A digest of the contents of a file, or of the files in a folder."""
    if path.is_dir():
        return key_of([fingerprint(file) for file in sorted(path.iterdir()) if file.is_file()])
    return sha256_of(path)[:32]


def sha256_of(path: Path) -> str:
    """A file's SHA-256, as `sha256sum` prints it."""
    status = path.stat()
    return _digest(path.absolute(), (status.st_ino, status.st_size, status.st_mtime_ns))


@cache
def _digest(path: Path, stamp: tuple[int, ...]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Give a scratch path that becomes `path` only if the block finishes."""
    scratch = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield scratch
            require_closed(path.parent, [path.name])
            os.replace(scratch, path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise GrandmaError(
            f"Cannot write {str(path)!r}: {error.strerror or error}. Choose a writable folder "
            "with room to spare (GRANDMA_CACHE moves the cache)."
        ) from None


def require_writable() -> None:
    """Refuse a cache that cannot be written, before any work is done that would be lost."""
    probe = private_folder("runs") / f".{uuid.uuid4().hex}"
    try:
        with atomic_write(probe) as scratch:
            scratch.write_bytes(bytes(_PROBE_BYTES))
    except GrandmaError as error:
        raise GrandmaError(
            f"The cache at {str(cache_folder())!r} cannot be written ({error.__context__}). "
            "Free some space there, or set GRANDMA_CACHE to a folder that you may write to."
        ) from None
    probe.unlink()


def entry_path(kind: str, key: str) -> Path:
    """The file of one entry."""
    return private_folder(kind) / key[:2] / key


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Wait until no other process on this cache is working on the thing with this name.

    A cache that cannot be written takes no lock. Whoever tries to write to it reports that.
    """
    with ExitStack() as stack:
        with suppress(OSError):
            stack.enter_context(FileLock(entry_path("locks", key_of(name))))
        yield


def read(kind: str, key: str) -> bytes | None:
    """An entry, or None if in every cache it is missing or fails its checksum."""
    for folder in cache_folders():
        with suppress(OSError):
            stored = (folder / kind / key[:2] / key).read_bytes()
            if hashlib.sha256(stored[32:]).digest() == stored[:32]:
                return stored[32:]
    return None


def write(kind: str, key: str, value: bytes) -> None:
    """Store an entry, with its checksum in front."""
    with atomic_write(entry_path(kind, key)) as scratch:
        scratch.write_bytes(hashlib.sha256(value).digest() + value)


def cached_each(
    kind: str,
    identity: object,
    items: Sequence[T],
    compute: Callable[[list[T]], list[bytes]],
) -> list[bytes]:
    """The value of each item. `compute` is called only for those that the cache lacks.

    If the cache fills up, there is a warning, but every value is still returned.
    """
    keys = [key_of(identity, item) for item in items]
    items_by_key = dict(zip(keys, items, strict=True))
    values = {key: value for key in items_by_key if (value := read(kind, key)) is not None}
    lengths = {key: len(str(items_by_key[key])) for key in items_by_key.keys() - values}
    write_error = None
    with progress(len(lengths), kind) as bar:
        for chunk in _chunks(lengths):
            values.update(zip(chunk, compute([items_by_key[key] for key in chunk]), strict=True))
            try:
                for key in chunk:
                    write(kind, key, values[key])
            except GrandmaError as error:
                write_error = error
            bar.update(len(chunk))
    if write_error:
        warnings.warn(
            f"The cache could not keep the {kind}. {write_error}", GrandmaWarning, stacklevel=2
        )
    return [values[key] for key in keys]


def _chunks(lengths: dict[str, int]) -> Iterator[list[str]]:
    """The keys in chunks, those of the shortest items first."""
    chunk: list[str] = []
    characters = 0
    for key in sorted(lengths, key=lambda key: (lengths[key], key)):
        chunk.append(key)
        characters += lengths[key]
        if len(chunk) == _CHUNK or characters >= _CHUNK_CHARACTERS:
            yield chunk
            chunk = []
            characters = 0
    if chunk:
        yield chunk
