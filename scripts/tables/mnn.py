"""Writes the layout of MNN files: `python -m scripts.tables.mnn [OUTPUT]`.

It needs `nm`, and the packages of `MNN` in scripts/dev/versions.py. They have no bindings, but the converter
holds the type tables of FlatBuffers' mini-reflection. Those lack defaults, which the converter fills in
when it rewrites a model of blank tables.
"""

from __future__ import annotations

import ctypes
import re
import subprocess
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path
from typing import Any

from scripts import mnn_library

from .layout import Field, Layout, Table

OUTPUT = Path(__file__).resolve().parents[2] / "runtime" / "dialects" / "mnn" / "layout.inc"

# FlatBuffers' ElementaryType and SequenceType.
ELEMENTS = ["tag", "bool", "i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "str", "table"]
TABLE, STRUCT, UNION, ENUM = range(4)


class TypeCode(ctypes.Structure):
    _fields_ = (
        ("element", ctypes.c_uint16, 4),
        ("is_vector", ctypes.c_uint16, 1),
        ("reference", ctypes.c_int16, 11),
    )


class TypeTable(ctypes.Structure):
    _fields_ = (
        ("kind", ctypes.c_int),
        ("count", ctypes.c_size_t),
        ("codes", ctypes.POINTER(TypeCode)),
        ("references", ctypes.POINTER(ctypes.CFUNCTYPE(ctypes.c_void_p))),
        ("values", ctypes.POINTER(ctypes.c_int64)),
        ("names", ctypes.POINTER(ctypes.c_char_p)),
    )


def type_names() -> dict[int, str]:
    """By the address of their type tables in this process."""
    listing = subprocess.check_output(["nm", "--demangle", mnn_library.PATH], text=True)
    entry = int(re.findall(r"(\w+) T PyInit__tools\n", listing)[0], 16)
    base = (ctypes.cast(mnn_library.LIBRARY["PyInit__tools"], ctypes.c_void_p).value or 0) - entry
    tables = re.findall(r"(\w+) \w MNN::(\w+)TypeTable\(\)::tt\n", listing)
    return {base + int(offset, 16): name for offset, name in tables}


def read_field(table: TypeTable, slot: int, names: dict[int, str]) -> Field:
    code = table.codes[slot]
    field = Field(table.names[slot].decode(), slot, ELEMENTS[code.element], bool(code.is_vector))
    if code.reference >= 0:
        name = names[table.references[code.reference]()]
        field.type, field.enum = (name, "") if field.type == "table" else (field.type, name)
    return field


def read_layout() -> Layout:
    layout = Layout()
    names = type_names()
    for address, name in names.items():
        table = TypeTable.from_address(address)
        fields = [read_field(table, slot, names) for slot in range(table.count)]
        numbers = table.values[: table.count] if table.values else range(table.count)
        if table.kind == TABLE:
            layout.tables[name] = Table(table.count, [field for field in fields if field.type != "tag"])
        elif table.kind == UNION:
            layout.unions[name] = {field.type: number for field, number in zip(fields, numbers) if number}
        else:
            assert table.kind == ENUM, f"{name} is a struct"
            layout.enums[name] = {field.name: number for field, number in zip(fields, numbers)}
    return layout


def blank(layout: Layout, name: str, outer: tuple[str, ...] = ()) -> dict[str, Any]:
    """A table that holds nothing but one of each table that it can."""
    table: dict[str, Any] = {}
    for field in layout.tables[name].fields:
        if field.type in layout.tables and field.type not in outer:
            child = blank(layout, field.type, (*outer, name))
            table[field.name] = [child] if field.is_vector else child
    return table


def learn_defaults(layout: Layout, name: str, table: dict[str, Any], learned: set[str]) -> None:
    learned.add(name)
    for field in layout.tables[name].fields:
        if field.type in layout.tables or field.type in layout.unions:
            children = table.get(field.name, [])
            for child in children if isinstance(children, list) else [children]:
                learn_defaults(layout, table.get(f"{field.name}_type", field.type), child, learned)
        elif not field.is_vector and field.type != "str":
            value = table[field.name]
            number = layout.enums[field.enum][value] if isinstance(value, str) else value
            field.default = number if field.type.startswith("f") else int(number)


def add_defaults(layout: Layout) -> None:
    net = blank(layout, "Net")
    net["oplists"] = [
        {"main_type": member, "main": blank(layout, member)} for member in layout.unions["OpParameter"]
    ]
    learned: set[str] = set()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "blank.mnn"
        mnn_library.from_json(net, model)
        mnn_library.convert(model, model, "--framework", "MNN", "--optimizeLevel", "0")
        learn_defaults(layout, "Net", mnn_library.to_json(model), learned)
    assert learned == set(layout.tables), f"no defaults for {set(layout.tables) - learned}"


def describe() -> str:
    layout = read_layout()
    add_defaults(layout)
    return layout.to_cpp(f"Written by scripts/tables/mnn.py from mnn {version('mnn')}.")


if __name__ == "__main__":
    (Path(sys.argv[1]) if sys.argv[1:] else OUTPUT).write_text(describe(), "utf-8")
