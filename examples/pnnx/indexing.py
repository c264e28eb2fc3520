"""Writes indexing.pnnx.param and indexing.pnnx.bin beside this script: python3 examples/pnnx/indexing.py

The model indexes tensors with constants, in the form that pnnx has before its fuse_index_expression. pnnx
never saves that form, so it is put together here.
"""

from __future__ import annotations

import struct
import zipfile
from pathlib import Path

INPUTS = {"x": "(3,6)f32", "y": "(5,9,2)f32", "z": "(2,4,5,10)f32"}

# What is indexed, by what for each axis (None takes all of it), and the type of the result.
INDEXINGS: list[tuple[str, list[list[int] | None], str]] = [
    ("x", [[2, 1], [0, 1]], "(2)f32"),
    ("y", [None, None, [1, 0]], "(5,9,2)f32"),
    ("z", [[True, False], [False, False, True, False]], "(1,5,10)f32"),
    ("z", [[-1, 0, 0], None, [4, -2, 1]], "(3,4,10)f32"),
]


def main() -> None:
    lines: list[str] = []
    types = dict(INPUTS)

    def add(op: str, name: str, inputs: list[str], outputs: list[str], *items: str) -> None:
        stated = [f"#{value}={types[value]}" for value in inputs + outputs if value in types]
        fields = [f"{op:24} {name:24} {len(inputs)} {len(outputs)}", *inputs, *outputs, *items, *stated]
        lines.append(" ".join(fields))

    for number, name in enumerate(INPUTS):
        add("pnnx.Input", f"pnnx_input_{number}", [], [name])
    with zipfile.ZipFile(Path(__file__).with_suffix(".pnnx.bin"), "w") as archive:
        for number, (source, axes, result_type) in enumerate(INDEXINGS):
            constants: list[str] = []
            words = []
            for axis, index in enumerate(axes):
                words.append("None" if index is None else f"@{len(constants)}")
                if index is None:
                    continue
                name = f"index{number}_{axis}"
                dtype, code = ("bool", "?") if isinstance(index[0], bool) else ("i64", "q")
                types[name] = f"({len(index)}){dtype}"
                archive.writestr(zipfile.ZipInfo(f"{name}.data"), struct.pack(f"<{len(index)}{code}", *index))
                add("pnnx.Attribute", name, [], [name], f"@data={types[name]}")
                constants.append(name)
            indices, result = f"indices{number}", f"out{number}"
            types[result] = result_type
            add("pnnx.Expression", f"pnnx_expr_{number}", constants, [indices], f"expr=[{','.join(words)}]")
            roles = f"$input={source}", f"$expr={indices}"
            add("Tensor.index", f"Tensor.index_{number}", [source, indices], [result], *roles)
    for number in range(len(INDEXINGS)):
        add("pnnx.Output", f"pnnx_output_{number}", [f"out{number}"], [])
    header = ["7767517", f"{len(lines)} {len(lines) - len(INDEXINGS)}"]
    Path(__file__).with_suffix(".pnnx.param").write_text("\n".join([*header, *lines, ""]))


if __name__ == "__main__":
    main()
