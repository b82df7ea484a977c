"""Code that a user wrote: a digest that changes when it does, and a way to send it to a worker."""

import hashlib
import pickle
import site
import sys
import sysconfig
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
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
        self.seen: dict[int, object] = {}
        self.modules: set[str] = set()  # the user's own

    def describe(self, value: Any) -> object:
        if value is None or isinstance(value, str | bytes | int | float | complex):
            return repr(value)
        if isinstance(value, list | tuple):
            return [self.describe(item) for item in value]
        if isinstance(value, set | frozenset):
            return [self.describe(item) for item in sorted(value, key=repr)]
        if isinstance(value, CodeType):
            return self.describe([value.co_code, value.co_consts, value.co_names])
        if id(value) in self.seen:
            return "seen before"
        self.seen[id(value)] = value  # held, so that no other object takes its id
        if isinstance(value, dict):
            return self.describe(list(value.items()))
        if isinstance(value, ModuleType | FunctionType | type):
            return self._definition(value)
        return self._object(value)

    def _definition(self, value: Any) -> object:
        module = value.__name__ if isinstance(value, ModuleType) else value.__module__
        if _is_installed(module):
            package = sys.modules.get(module.split(".")[0])
            version = getattr(package, "__version__", None)
            return [module, value.__name__, str(version), self.describe(_wrapped(value))]
        self.modules.add(module)
        if isinstance(value, type):
            own = {name: v for name, v in sorted(vars(value).items()) if name not in _BOOKKEEPING}
            return self.describe([value.__bases__, own])
        if isinstance(value, ModuleType):
            return module  # each function describes the attributes that it names
        names = sorted(set(_names_in(value.__code__)))
        used = [value.__globals__[name] for name in names if name in value.__globals__]
        used += [cell.cell_contents for cell in value.__closure__ or ()]
        for holder in used:  # grows as it goes: a package leads to its modules
            if isinstance(holder, ModuleType) and not _is_installed(holder.__name__):
                inside = [vars(holder)[name] for name in names if name in vars(holder)]
                used += [item for item in inside if not any(item is other for other in used)]
        return self.describe([value.__code__, value.__defaults__, value.__kwdefaults__, used])

    def _object(self, value: Any) -> object:
        if isinstance(value, partial):
            return self.describe([value.func, value.args, value.keywords])
        if isinstance(value, MethodType):
            return self.describe([value.__func__, value.__self__])
        if isinstance(value, property):
            return self.describe([value.fget, value.fset])
        if inner := _wrapped(value):
            return self.describe(inner)
        if hasattr(value, "detach"):  # a tensor's pickle holds its address in memory
            value = value.detach().cpu().double().numpy()
        elif hasattr(value, "state_dict") or not _is_installed(type(value).__module__):
            return self.describe([type(value), getattr(value, "__dict__", None)])
        try:
            return hashlib.sha256(pickle.dumps(value)).hexdigest()
        except (TypeError, AttributeError, pickle.PicklingError):  # such as an open file
            return type(value).__name__


def _wrapped(value: object) -> object:
    """The function inside a decorator such as `staticmethod` or `functools.cache`."""
    return None if isinstance(value, type | ModuleType) else getattr(value, "__wrapped__", None)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


@cache
def _is_installed(module: str | None) -> bool:
    if module in sys.builtin_module_names:
        return True
    file = getattr(sys.modules.get(module or ""), "__file__", None)
    if module == "__main__" or file is None:
        return False
    return any(Path(file).is_relative_to(folder) for folder in _INSTALLED)
