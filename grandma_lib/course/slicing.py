"""From a handed-in notebook to the few statements that its answers need."""

import ast
import re
import symtable
import textwrap
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

_MAGIC = re.compile(r"(?m)^([ \t]*)(?:[\w, ]+= *)?[%!].*|^([ \t]*)\??[\w.]+\?+$")
_WRAPPERS = ("%%time", "%%capture", "%%prun")  # cell magics whose body is Python


class Step(NamedTuple):
    """Code to run. With an `exercise`, it is an answer to give to that exercise's checker."""

    code: str
    exercise: str = ""


def steps_of(cells: Iterable[str], exercises: Mapping[str, str], broken: list[str]) -> list[Step]:
    """What to run for these exercises. `broken` gains each cell that is not valid Python.

    Each definition of a function is checked, so a later copy of the stub spoils nothing.
    """
    statements = [statement for cell in cells for statement in _statements(cell, broken)]
    answers = [_answers(statement, exercises) for statement in statements]
    needed = {name for found in answers for step in found for name in _reads(step.code)}
    functions = [one for one in statements if isinstance(one, ast.FunctionDef)]
    setters = {function.name: _globals_set(function) for function in functions}
    imports = [one for one in statements if isinstance(one, ast.Import | ast.ImportFrom)]
    fixed = {"nb"}.union(*(_writes(one, {}, set()) for one in imports))
    writes = [_writes(statement, setters, fixed) for statement in statements]
    chosen: set[int] = set()
    while added := [
        i for i, names in enumerate(writes) if i not in chosen and names & (needed | {"*"})
    ]:
        chosen.update(added)
        needed = needed.union(*(_reads(ast.unparse(statements[i])) for i in added))
    steps: list[Step] = []
    for place, statement in enumerate(statements):
        steps += [Step(ast.unparse(statement))] if place in chosen else []
        steps += [step for step in answers[place] if steps[-1:] != [step]]
    return steps


def _statements(cell: str, broken: list[str]) -> list[ast.stmt]:
    """A cell's Python, without its shell commands and magics."""
    if cell.lstrip().startswith("%%") and not cell.lstrip().startswith(_WRAPPERS):
        return []
    untimed = re.sub(r"(?m)^([ \t]*)%time +", r"\1", cell)
    for source in (cell, _MAGIC.sub(r"\1\2pass", untimed)):
        with suppress(SyntaxError, ValueError):
            code = textwrap.dedent(source)
            symtable.symtable(code, "cell", "exec")
            return [
                one for one in ast.parse(code).body if "get_ipython" not in _reads(ast.unparse(one))
            ]
    broken.append(cell)
    return []


def _answers(statement: ast.stmt, exercises: Mapping[str, str]) -> list[Step]:
    """The exercise's function that a statement defines, and whatever it gives to `gl.check`."""
    defined = _writes(statement, {}, set())
    found = [Step(function, name) for name, function in exercises.items() if function in defined]
    for call in (node for node in ast.walk(statement) if isinstance(node, ast.Call)):
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        if ast.unparse(call.func).endswith("check") and len(given) == 2:
            if (name := getattr(given[0], "value", None)) in list(exercises):
                found.append(Step(ast.unparse(given[1]), str(name)))
    return found


def _globals_set(function: ast.FunctionDef) -> set[str]:
    declarations = (node for node in ast.walk(function) if isinstance(node, ast.Global))
    return {name for declaration in declarations for name in declaration.names}


def _reads(code: str) -> set[str]:
    return _globals_read(symtable.symtable(code, "cell", "exec"))


def _globals_read(scope: symtable.SymbolTable) -> set[str]:
    """The notebook's variables that some code, or a function inside it, reads."""
    symbols = scope.get_symbols()
    names = {
        symbol.get_name() for symbol in symbols if symbol.is_referenced() and symbol.is_global()
    }
    return names.union(*map(_globals_read, scope.get_children()))


def _writes(statement: ast.stmt, setters: Mapping[str, set[str]], fixed: set[str]) -> set[str]:
    """The variables that a statement sets or changes. A call never changes those in `fixed`."""
    if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
        return {"*"}
    scope = symtable.symtable(ast.unparse(statement), "cell", "exec")
    names = {
        one.get_name() for one in scope.get_symbols() if one.is_assigned() or one.is_imported()
    }
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return names
    for node in ast.walk(statement):
        changed = None
        if isinstance(node, ast.Subscript | ast.Attribute) and isinstance(node.ctx, ast.Store):
            changed = node
        elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            names |= setters.get(ast.unparse(node.value.func), set())
            if isinstance(node.value.func, ast.Attribute):  # marks.append("?")
                changed = node.value.func
        if changed and (owner := re.match(r"\w+", ast.unparse(changed))):
            names |= {owner[0]} - fixed
    return names
