"""Reading a model's or a user's code without running it."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from geoai_qgis.engine.form import Rejected
from geoai_qgis.engine.layers.profile import Profile
from geoai_qgis.engine.run.imports import check_imports, missing_imports
from geoai_qgis.operations.definition import IMPORT
from geoai_qgis.protocol.answers import Constant, Input, Program
from geoai_qgis.protocol.text import tr

MOST_CODE_CHARACTERS = 100_000
_DISTANCE = re.compile(r"-?\d+(\.\d+)? (m|km|ft|mi|yd|cm|nmi)")
_KINDS: dict[type, Any] = {bool: "boolean", int: "integer", float: "number", str: "text", list: "list"}
_PLAIN_NODES = (ast.Constant, ast.Name, ast.List, ast.Tuple, ast.Dict, ast.UnaryOp, ast.USub, ast.Load, ast.keyword)


def read_code(code: str, profiles: Sequence[Profile], libraries: Sequence[str]) -> Program:
    """The program that `code` makes, with the imports that it forgot. Raises `Rejected`."""
    tree = _parse(code)
    execute = _execute(tree)
    code = _without_example_call(code, tree, execute)
    code = _with_imports(code, missing_imports(code))
    check_imports(_parse(code), libraries)
    inputs, defaults = _bind(execute, profiles)
    constants = (_constant(name, value, inputs, profiles) for name, value in defaults.items())
    return Program(code, inputs, tuple(constant for constant in constants if constant))


def only_operations(code: str) -> bool:
    """Whether all that the code can do is pass layers and plain values to built-in operations, as a plan does."""
    try:
        tree = _parse(code)
    except Rejected:
        return False
    match [node for node in tree.body if not _is_comment(node)]:
        case [ast.ImportFrom() as first, ast.FunctionDef(name="execute", decorator_list=[]) as execute]:
            defaults = [default for _, default in _parameters(execute) if default]
        case _:
            return False
    values, own = [*defaults], {name for name, _ in _parameters(execute)}
    for statement in execute.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]):
                own.add(name)
                values.append(statement.value)
            case ast.Return(value=value) | ast.Expr(value=value):
                values += [value] if value else []
            case _:
                return False
    names = {node.id for value in values for node in ast.walk(value) if isinstance(node, ast.Name)}
    in_defaults = any(isinstance(node, ast.Name) for value in defaults for node in ast.walk(value))
    # A name from outside the function could be a built-in such as `eval`, for an operation to call.
    own_names_only = "ops" not in own and names <= own | {"ops"} and not in_defaults
    return ast.unparse(first) == IMPORT and own_names_only and all(map(_is_plain, values))


def _is_comment(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_plain(node: ast.AST) -> bool:
    match node:
        case ast.Call(func=ast.Attribute(value=ast.Name(id="ops"), attr=name)) if not name.startswith("_"):
            return all(map(_is_plain, [*node.args, *node.keywords]))
    return isinstance(node, _PLAIN_NODES) and all(map(_is_plain, ast.iter_child_nodes(node)))


def _parse(code: str) -> ast.Module:
    if len(code) > MOST_CODE_CHARACTERS:
        raise Rejected(
            tr("The code is over the limit of {count} characters.", count=MOST_CODE_CHARACTERS), "Write shorter code."
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "", "exec", dont_inherit=True)  # some mistakes show only after parsing
            return ast.parse(code)
    except SyntaxError as error:
        raise Rejected(
            tr("The code is not valid Python: {reason} (line {line}).", reason=error.msg, line=error.lineno or 1),
            f"SyntaxError in line {error.lineno or 1}: {error.msg}",
        ) from None
    except (ValueError, RecursionError, MemoryError):
        raise Rejected(tr("The code is not valid Python."), "The code is not valid Python.") from None


def _execute(tree: ast.Module) -> ast.FunctionDef:
    found = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == "execute"]
    if not found:
        raise Rejected(
            tr("The code defines no function named execute."),
            "Define a top-level function `def execute(...)` that takes the layers and returns the result.",
        )
    return found[-1]


def _without_example_call(code: str, tree: ast.Module, execute: ast.FunctionDef) -> str:
    """Models like to end with lines that load some file and call the function."""
    kept = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
    after = [node for node in tree.body if node.lineno > execute.lineno and not isinstance(node, kept)]
    if not any(isinstance(part, ast.Name) and part.id == "execute" for node in after for part in ast.walk(node)):
        return code
    lines = _lines(code)
    for node in reversed(after):
        if not (isinstance(node, ast.Assign) and _is_plain(node.value)):  # a constant may be in use
            del lines[node.lineno - 1 : node.end_lineno]
    return "\n".join(lines).rstrip() + "\n"


def _with_imports(code: str, imports: Sequence[str]) -> str:
    if not imports:
        return code
    head = 0  # a docstring and `from __future__` must stay first
    for node in _parse(code).body:
        if not _is_comment(node) and not (isinstance(node, ast.ImportFrom) and node.module == "__future__"):
            break
        head = node.end_lineno or 0
    lines = _lines(code)
    gap = [] if lines[head].startswith(("import ", "from ")) or not lines[head] else ["", ""]
    return "\n".join([*lines[:head], *imports, *gap, *lines[head:]])


def _lines(code: str) -> list[str]:
    return re.split(r"\r\n|\r|\n", code)


def _parameters(execute: ast.FunctionDef) -> Iterator[tuple[str, ast.expr | None]]:
    arguments = execute.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults, *arguments.kw_defaults]
    return zip((parameter.arg for parameter in [*positional, *arguments.kwonlyargs]), defaults, strict=True)


def _bind(execute: ast.FunctionDef, profiles: Sequence[Profile]) -> tuple[tuple[Input, ...], dict[str, ast.expr]]:
    inputs, defaults = [], {}
    for name, default in _parameters(execute):
        profile = _layer_for(name, profiles)
        if default is not None and (profile is None or ast.unparse(default) != "None"):
            defaults[name] = default
        elif profile is not None:
            inputs.append(Input(name, profile.name, profile.title, geometry=profile.geometry))
        else:
            names = ", ".join(each.name for each in profiles)
            raise Rejected(
                tr("The code asks for a layer named {name}, but the layers are: {names}", name=name, names=names),
                f"The parameter `{name}` of execute is no layer. Name each parameter after one of: {names}. "
                "Any other parameter needs a default value.",
            )
    return tuple(inputs), defaults


def _layer_for(parameter: str, profiles: Sequence[Profile]) -> Profile | None:
    by_name = {profile.name: profile for profile in profiles}
    by_place = {f"df_{place}": profile for place, profile in enumerate(profiles, 1)}
    if len(profiles) == 1:
        by_place |= {"df": profiles[0], "gdf": profiles[0]}
    bare = re.sub(r"^g?df_|_g?df$", "", parameter.lower())
    # Its title counts too, such as a file's stem in another case than the layer's Python name.
    alike = [each for each in profiles if _letters(bare) in (_letters(each.name), _letters(each.title))]
    return (
        by_name.get(parameter)
        or by_place.get(parameter)
        or by_name.get(bare)
        or (alike[0] if len(alike) == 1 else None)
    )


def _letters(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def _constant(name: str, default: ast.expr, inputs: Sequence[Input], profiles: Sequence[Profile]) -> Constant | None:
    """None for a default that is no plain value: it stays in the code, and a saved script does not offer it."""
    try:
        value = ast.literal_eval(default)
    except (ValueError, TypeError):
        return None
    value = list(value) if isinstance(value, tuple) else value
    items = value if isinstance(value, list) else [value]
    if not all(type(item) in (bool, int, float, str) for item in items):
        return None
    if isinstance(value, str):
        if _DISTANCE.fullmatch(value):
            return Constant(name, "distance", value)
        fields = {profile.name: {field.name for field in profile.fields} for profile in profiles}
        holders = [layer.name for layer in inputs if value in fields[layer.layer]]
        if holders and re.search("field|col|attr|key|by", name.lower()):
            return Constant(name, "field", value, of=holders[0])
    return Constant(name, _KINDS[type(value)], value)
