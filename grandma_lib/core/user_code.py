"""Code that a user wrote: a digest that changes when it does, and a way to send it to a worker."""

import dis
import hashlib
import importlib.util
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from grandma_lib.core.cache import key_of
from grandma_lib.core.errors import GrandmaError

_INSTALLED = [
    sysconfig.get_path("stdlib"),
    *site.getsitepackages(),
    site.getusersitepackages(),
    str(Path(__file__).parents[1]),
]
# What Python and pickle note on a class, and what does not change how it computes.
_BOOKKEEPING = frozenset(
    """__module__ __doc__ __dict__ __weakref__ __firstlineno__ __slotnames__ _abc_impl
    __annotations__ __annotate_func__ __annotations_cache__ __static_attributes__""".split()
)


def code_digest(code: object) -> str:
    """A digest of a function or class, and of the user's helpers and values that it refers to.

    It ignores comments, and which cell or line the code stands in.
    """
    return key_of(_Walk().describe(code))


def pickled(item: object, code: object) -> bytes:
    """`item`, with the user's modules behind `code` inside it: a worker needs no copy of them."""
    walk = _Walk()
    walk.describe(code)
    modules = [sys.modules[name] for name in walk.modules if name in sys.modules]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        return cloudpickle.dumps(item)
    except (TypeError, pickle.PicklingError) as error:
        raise GrandmaError(
            f"Your code cannot be sent to a worker ({error}). Let it refer to no open file, "
            "widget or connection, or give workers=1."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)


class _Walk:
    """Describes a value and all that it refers to, as far as the installed packages."""

    def __init__(self) -> None:
        self.seen: dict[int, tuple[int, object]] = {}
        self.modules: set[str] = set()  # the user's own

    def describe(self, value: Any) -> object:
        if isinstance(value, bytes):
            return hashlib.sha256(value).hexdigest()
        if value is None or isinstance(value, str | int | float | complex):
            return repr(value)
        if isinstance(value, tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return [self.describe(item) for item in sorted(value, key=repr)]
        if isinstance(value, CodeType):
            return self.describe((value.co_code, value.co_consts, value.co_names))
        if id(value) in self.seen:
            return f"object {self.seen[id(value)][0]} again"
        self.seen[id(value)] = (len(self.seen), value)  # held, so that nothing else takes its id
        if type(value) in (list, dict):
            return self.describe(tuple(value.items() if isinstance(value, dict) else value))
        if isinstance(value, ModuleType | FunctionType | type):
            return self._definition(value)
        return self._object(value)

    def _definition(self, value: Any) -> object:
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__
        if _is_installed(module):
            version = getattr(sys.modules.get(module.split(".")[0]), "__version__", None)
            return [module, value.__name__, str(version), self.describe(_wrapped(value))]
        self.modules.add(module)
        if isinstance(value, type):
            own = {name: v for name, v in sorted(vars(value).items()) if name not in _BOOKKEEPING}
            return self.describe((value.__bases__, own))
        if isinstance(value, ModuleType):
            return module  # each function describes the attributes that it names
        defaults = (value.__defaults__, value.__kwdefaults__)
        return self.describe((value.__code__, defaults, vars(value), _used_by(value)))

    def _object(self, value: Any) -> object:
        if isinstance(value, property):
            return self.describe((value.fget, value.fset))
        if hasattr(value, "detach"):  # a tensor's pickle holds its address in memory
            return self.describe(value.detach().cpu().double().numpy())
        try:
            parts = value.__reduce_ex__(4)  # what pickle would keep of it
        except Exception:  # an open file, a lock or a staticmethod: each refuses in its own way
            parts = type(value).__name__
        if isinstance(parts, tuple):  # the last two are iterators over a container's items
            parts = (*parts[:3], *(tuple(items or ()) for items in parts[3:5]))
        return self.describe((parts, _wrapped(value)))


def _used_by(function: FunctionType) -> list[object]:
    """The values that a function names: global, enclosed, or in a module of the user's."""
    codes = list(_nested(function.__code__))
    names = sorted({name for code in codes for name in code.co_names})
    used = [function.__globals__[name] for name in names if name in function.__globals__]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a variable that has no value yet
            used.append(cell.cell_contents)
    for step in (step for code in codes for step in dis.get_instructions(code)):
        if step.opname == "IMPORT_NAME" and _is_own_file(step.argval):
            used.append(importlib.import_module(step.argval))
    for holder in used:  # grows as it goes: a package leads to its modules
        if isinstance(holder, ModuleType) and not _is_installed(holder.__name__):
            inside = [vars(holder)[name] for name in names if name in vars(holder)]
            used += [item for item in inside if not any(item is other for other in used)]
    return used


def _wrapped(value: object) -> object:
    """The function inside a decorator such as `staticmethod` or `functools.cache`."""
    return None if isinstance(value, type | ModuleType) else getattr(value, "__wrapped__", None)


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _is_own_file(module: str) -> bool:
    """Whether a module that may not be imported yet is the user's."""
    try:
        spec = importlib.util.find_spec(module.split(".")[0])
    except (ImportError, ValueError):
        return False
    return bool(spec and spec.has_location and not _in_installed_folder(str(spec.origin)))


@cache
def _is_installed(module: str | None) -> bool:
    if module in sys.builtin_module_names:
        return True
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    return module != "__main__" and file is not None and _in_installed_folder(file)


def _in_installed_folder(file: str) -> bool:
    return any(Path(file).is_relative_to(folder) for folder in _INSTALLED)
