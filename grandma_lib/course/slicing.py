"""From a handed-in notebook to the few statements that its answers need."""

import ast
import re
import symtable
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

_MAGIC = re.compile(r"(?m)^([ \t]*)(?:[\w, ]+= *)?[%!].*|^([ \t]*)\??[\w.]+\?+$")
_WRAPPERS = ("%%time", "%%capture", "%%prun")  # cell magics whose body is Python
_ANY_NAME = "*"  # what `from module import *` may set


class Step(NamedTuple):
    """Code to run. With an `exercise`, it is an answer to give to that exercise's checker."""

    code: str
    exercise: str = ""


def statements_in(cell: str) -> list[ast.stmt] | None:
    """A cell's Python, without its shell commands and magics. None if it is not valid Python."""
    if cell.lstrip().startswith("%%") and not cell.lstrip().startswith(_WRAPPERS):
        return []
    untimed = re.sub(r"(?m)^([ \t]*)%time +", r"\1", cell)
    for source in (cell, _MAGIC.sub(r"\1\2pass", untimed)):
        with suppress(SyntaxError, ValueError):
            code = textwrap.dedent(source)
            symtable.symtable(code, "cell", "exec")  # finds some errors that parsing does not
            body = ast.parse(code).body
            return [node for node in body if "get_ipython" not in _reads(ast.unparse(node))]
    return None


def steps_for(statements: list[ast.stmt], exercises: Mapping[str, str]) -> list[Step]:
    """The answers to these exercises, and the statements that they depend on, in order.

    Each definition of a function is checked, so a later copy of the stub spoils nothing.
    """
    answers = [list(_answers(statement, exercises)) for statement in statements]
    names = {name for steps in answers for step in steps for name in _reads(step.code)}
    needed = _dependencies(names, statements)
    steps: list[Step] = []
    for statement, its_answers in zip(statements, answers, strict=True):
        if statement in needed:
            steps.append(Step(ast.unparse(statement)))
        for answer in its_answers:
            if answer not in steps[-1:]:
                steps.append(answer)
    return steps


def _dependencies(names: set[str], statements: list[ast.stmt]) -> set[ast.stmt]:
    """The statements that set or change these variables, and those that they need in turn."""
    globals_set = {}
    modules = {"nb"}
    for statement in statements:
        if isinstance(statement, ast.FunctionDef):
            declarations = [node for node in ast.walk(statement) if isinstance(node, ast.Global)]
            globals_set[statement.name] = {name for node in declarations for name in node.names}
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            modules |= _assigns(statement)
    writes = {node: _assigns(node) | _mutates(node, globals_set, modules) for node in statements}

    wanted = names | {_ANY_NAME}
    needed: set[ast.stmt] = set()
    while True:
        writers = {node for node in statements if writes[node] & wanted}
        if writers == needed:
            return needed
        for node in writers - needed:
            wanted |= _reads(ast.unparse(node))
        needed = writers


def _answers(statement: ast.stmt, exercises: Mapping[str, str]) -> Iterator[Step]:
    """The exercise's function that a statement defines, and whatever it gives to `gl.check`."""
    defined = _assigns(statement) | _mutates(statement, {}, set())
    yield from (Step(function, name) for name, function in exercises.items() if function in defined)
    for node in ast.walk(statement):
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("check"):
            match [*node.args, *(keyword.value for keyword in node.keywords)]:
                case [ast.Constant(str(name)), answer] if name in exercises:
                    yield Step(ast.unparse(answer), name)


def _reads(code: str) -> set[str]:
    """The notebook's variables that some code, or a function inside it, reads."""
    names = set()
    scopes = [symtable.symtable(code, "cell", "exec")]
    while scopes:
        scope = scopes.pop()
        scopes += scope.get_children()
        for symbol in scope.get_symbols():
            if symbol.is_referenced() and symbol.is_global():
                names.add(symbol.get_name())
    return names


def _assigns(statement: ast.stmt) -> set[str]:
    """The variables that a statement assigns, defines or imports."""
    if isinstance(statement, ast.ImportFrom) and statement.names[0].name == "*":
        return {_ANY_NAME}
    symbols = symtable.symtable(ast.unparse(statement), "cell", "exec").get_symbols()
    return {symbol.get_name() for symbol in symbols if symbol.is_assigned() or symbol.is_imported()}


def _mutates(statement: ast.stmt, globals_set: dict[str, set[str]], modules: set[str]) -> set[str]:
    """The variables that a statement may change, as in `marks[0] = "?"` or `marks.append("?")`.

    Calling a function changes its `globals_set`. Nothing counts as changing one of the `modules`.
    """
    names: set[str] = set()
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return names
    for node in ast.walk(statement):
        match node:
            case ast.Expr(ast.Call(ast.Name(function))):
                names |= globals_set.get(function, set())
            case (
                ast.Expr(ast.Call(ast.Attribute(owner)))
                | ast.Attribute(owner, ctx=ast.Store())
                | ast.Subscript(owner, ctx=ast.Store())
            ):
                names |= set(re.findall(r"^\w+", ast.unparse(owner))) - modules
    return names
