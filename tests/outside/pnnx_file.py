"""A reader of PNNX files that shares no code with rulec's. pnnx itself offers no way to load one."""

import ast
import zipfile
from dataclasses import dataclass, field


@dataclass
class Op:
    type: str
    name: str
    inputs: list
    outputs: list
    parameters: dict = field(default_factory=dict)
    # Each weight's type and bytes.
    weights: dict = field(default_factory=dict)
    roles: dict = field(default_factory=dict)
    types: dict = field(default_factory=dict)


def bin_of(param):
    return param.with_suffix(".bin")


def load(param):
    magic, counts, *lines = param.read_text().splitlines()
    ops = []
    with zipfile.ZipFile(bin_of(param)) as archive:
        for line in lines:
            kind, name, input_count, output_count, *rest = line.split()
            split, end = int(input_count), int(input_count) + int(output_count)
            op = Op(kind, name, rest[:split], rest[split:end])
            for key, value in (item.split("=", 1) for item in rest[end:]):
                if key[0] == "@":
                    op.weights[key[1:]] = value, archive.read(f"{name}.{key[1:]}")
                else:
                    {"$": op.roles, "#": op.types}.get(key[0], op.parameters)[key.lstrip("$#")] = value
            ops.append(op)
        assert len(archive.namelist()) == sum(len(op.weights) for op in ops)
    assert magic == "7767517"
    assert counts == f"{len(ops)} {sum(len(op.outputs) for op in ops)}"
    assert len({op.name for op in ops}) == len(ops)
    return ops


def value_of(text):
    try:
        return ast.literal_eval(text.replace(")", ",)"))
    except (ValueError, SyntaxError):
        return text
