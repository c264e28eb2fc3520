"""Reads the layout of a FlatBuffer format off the Python bindings that flatc made for it.

Bindings do not say which scalars are enums, which vectors are aligned, or which union a field holds. The
caller adds that.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from .layout import Field, Layout, Table


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def read_bindings(files: Iterable[Path], unions: Mapping[str, str]) -> Layout:
    """`unions` maps each `Table.field` that holds a union to its name. Fields keep flatc's Python names,
    such as `strideW`."""
    statements = [statement for file in files for statement in ast.parse(file.read_text("utf-8")).body]
    classes = {node.name: node for node in statements if isinstance(node, ast.ClassDef)}
    functions = {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}

    layout = Layout()
    for name, node in classes.items():
        if f"{name}Start" in functions:
            layout.tables[name] = _table(node, functions, unions)
        elif all(isinstance(statement, ast.Assign) for statement in node.body):
            members = dict(_member(statement) for statement in node.body)
            if name in unions.values():
                layout.unions[name] = {member: tag for member, tag in members.items() if tag != 0}
            else:
                layout.enums[name] = members
    return layout


def _member(assignment: ast.stmt) -> tuple[str, int]:
    name, number = ast.unparse(assignment).split(" = ")
    return name, int(number)


def _table(node: ast.ClassDef, functions: Mapping[str, ast.FunctionDef], unions: Mapping[str, str]) -> Table:
    fields = []
    for method in node.body:
        if not isinstance(method, ast.FunctionDef):
            continue
        # Each field has one accessor with a builder function of the same name.
        adder = functions.get(f"{node.name}Add{method.name}")
        if adder:
            fields.append(_field(node.name, adder.args.args[1].arg, ast.unparse(method), unions))
    tags = {field.slot - 1 for field in fields if field.type in unions.values()}
    slot_count = int(_find(r"StartObject\((\d+)\)", ast.unparse(functions[f"{node.name}Start"])))
    return Table(slot_count, [field for field in fields if field.slot not in tags])


def _field(table: str, name: str, accessor: str, unions: Mapping[str, str]) -> Field:
    slot = int(_find(r"Offset\((\d+)\)", accessor)) // 2 - 2
    is_vector = "_tab.Vector(" in accessor
    if "_tab.Union(" in accessor:
        return Field(name, slot, unions[f"{table}.{name}"])
    if "_tab.String(" in accessor:
        return Field(name, slot, "str", is_vector)
    if "_tab.Indirect(" in accessor:
        return Field(name, slot, _find(r"obj = (?:\w+\.)*(\w+)\(\)", accessor), is_vector)
    flags = _find(r"_tab\.Get\(flatbuffers\.number_types\.(\w+)Flags", accessor)
    scalar = "bool" if flags == "Bool" else flags[0].lower() + _find(r"(\d+)", flags)
    default = ast.literal_eval(accessor.rsplit("return ", 1)[1])
    return Field(name, slot, scalar, is_vector, default=int(default) if scalar == "bool" else default)


def _find(pattern: str, source: str) -> str:
    match = re.search(pattern, source)
    if not match:
        raise ValueError(f"expected {pattern} in:\n{source}")
    return match[1]
