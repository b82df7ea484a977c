"""Import a user's model from its source as it is now, without touching any of their files."""

import importlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from grandma_lib.core.errors import GrandmaError
from grandma_lib.core.files import users_modules

_IMPORTED: set[str] = set()  # the user's modules that `import_model` has loaded


def import_model(module: str, name: str) -> Any:
    """`name` from a module in the working folder, from `folder/module.py`, or from a package."""
    path = Path(module.removesuffix(".py"))
    folder = path.parent.resolve()
    sys.path.insert(0, str(folder))
    importlib.invalidate_caches()
    for loaded in _users_modules():
        is_beside = Path(str(sys.modules[loaded].__file__)).parent == folder
        if loaded in _IMPORTED or loaded == path.name or is_beside:
            del sys.modules[loaded]
    before = _users_modules()
    finder = _SourceFinder(folder)
    sys.meta_path.insert(sys.meta_path.index(PathFinder), finder)
    try:
        return getattr(importlib.import_module(path.name), name)
    except Exception as error:  # importing runs the user's own code
        raise GrandmaError(
            f"Could not get {name!r} from the module {module!r} ({type(error).__name__}: {error}). "
            "Write module:function, for a module in the working folder."
        ) from error
    finally:
        sys.meta_path.remove(finder)
        _IMPORTED.update(_users_modules() - before)


def _users_modules() -> set[str]:
    return {module.__name__ for module in users_modules()} - {"__main__"}


class _SourceLoader(SourceFileLoader):
    """Ignores the .pyc file, which misses an edit made within a second that keeps the size."""

    def get_code(self, fullname: str) -> CodeType:
        return self.source_to_code(self.get_data(self.path), self.path)


@dataclass
class _SourceFinder:
    """Gives `_SourceLoader` to the modules and packages of one folder, and leaves all others."""

    folder: Path

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        package = str(self.folder.joinpath(*name.split(".")[:-1]))
        if path is not None and package not in path:
            return None
        spec = PathFinder.find_spec(name, [package])
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return None
        spec.loader = _SourceLoader(name, spec.loader.path)
        return spec
