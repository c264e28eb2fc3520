"""The description of a FlatBuffer format that runtime/io/flatbuffer/layout.h reads.

It is a run of definitions, each ended by a semicolon:

    enum Padding SAME VALID;            a member without `=number` follows the one before it, or is 0
    union Options ConvOptions=1 PoolOptions;
    table Conv padding:i8/Padding _ dilation:i32=1 name:str data:[u8]@16 options:Options;

A table lists its slots in order. `_` is a retired slot, and a union takes two. A type is a scalar (with its
enum after `/`), `str`, a table, a union, or a vector in brackets. `@` gives an alignment and `=` a default.
"""

from __future__ import annotations

import textwrap
from dataclasses import dataclass, field


@dataclass
class Field:
    name: str
    slot: int
    """For a union, that of its value."""
    type: str
    is_vector: bool = False
    enum: str = ""
    alignment: int = 0
    default: float = 0

    def __str__(self) -> str:
        element = f"{self.type}/{self.enum}" if self.enum else self.type
        text = f"{self.name}:[{element}]" if self.is_vector else f"{self.name}:{element}"
        if self.alignment:
            text += f"@{self.alignment}"
        return f"{text}={self.default}" if self.default else text


@dataclass
class Table:
    slot_count: int
    fields: list[Field]


@dataclass
class Layout:
    enums: dict[str, dict[str, int]] = field(default_factory=dict)
    unions: dict[str, dict[str, int]] = field(default_factory=dict)
    tables: dict[str, Table] = field(default_factory=dict)

    def field_at(self, path: str) -> Field:
        """The field that `Table.field` names."""
        table, name = path.split(".")
        return next(field for field in self.tables[table].fields if field.name == name)

    def to_cpp(self, origin: str) -> str:
        """A string literal to be included, under a comment that says where it is from."""
        definitions = [
            *(["enum", name, *_members(members)] for name, members in sorted(self.enums.items())),
            *(["union", name, *_members(members)] for name, members in sorted(self.unions.items())),
            *(["table", name, *self._slots(table)] for name, table in sorted(self.tables.items())),
        ]
        lines = [
            textwrap.fill(" ".join(words) + ";", 110, subsequent_indent="  ", break_on_hyphens=False)
            for words in definitions
        ]
        return "\n".join([f"// {origin}", 'R"(', *lines, ')"', ""])

    def _slots(self, table: Table) -> list[str]:
        slots = ["_"] * table.slot_count
        for member in table.fields:
            slots[member.slot] = str(member)
            if member.type in self.unions:
                slots[member.slot - 1] = ""
        return [slot for slot in slots if slot]


def _members(members: dict[str, int]) -> list[str]:
    words = []
    expected = 0
    for name, number in sorted(members.items(), key=lambda member: member[1]):
        words.append(name if number == expected else f"{name}={number}")
        expected = number + 1
    return words
