"""Writes the layouts of TFLite and Circle files: `python -m scripts.tables.tflite runtime/dialects/tflite`.

It needs the packages of `LITERT` in scripts/dev/versions.py.
"""

from __future__ import annotations

import re
import sys
from importlib.metadata import distribution
from pathlib import Path

from .bindings import read_bindings, snake_case
from .layout import Field, Layout

SOURCES = {
    "tflite": ("ai-edge-litert", "ai_edge_litert/schema_py_generated.py"),
    "circle": ("circle-schema", "circle_schema/v0_10/circle/*.py"),
}

UNIONS = {
    "Operator.builtinOptions": "BuiltinOptions",
    "Operator.builtinOptions2": "BuiltinOptions2",
    "QuantizationParameters.details": "QuantizationDetails",
    "DimensionMetadata.arraySegments": "SparseIndexVector",
    "DimensionMetadata.arrayIndices": "SparseIndexVector",
}

# The enum of each `Table.field` that matches.
ENUMS = {
    r"(?!Stablehlo).*\.padding": "Padding",
    r".*\.fused_activation_function": "ActivationFunctionType",
    r".*\.(quantized_bias_type|(in|out)_data_type|output_type|(idx_)?out_type|\w+_dtype)": "TensorType",
    r"FullyConnectedOptions\.weights_format": "FullyConnectedOptionsWeightsFormat",
    r".*\.combiner": "CombinerType",
    r"LSHProjectionOptions\.type": "LSHProjectionType",
    r"LSTMOptions\.kernel_type": "LSTMKernelType",
    r"MirrorPadOptions\.mode": "MirrorPadMode",
    r"RoPEOptions\.mode": "RoPEMode",
    r".*\.reduce_function": "ReduceWindowFunction",
    r".*\.algorithm": "RngAlgorithm",
    r".*\.comparison_direction": "StablehloComparisonDirection",
    r".*\.compare_type": "StablehloComparisonType",
    r".*\.precision_config": "StablehloPrecisionConfig",
    r".*\.composite_attributes_format": "CustomOptionsFormat",
}

ALIGNMENTS = {"Buffer.data": 16, "CustomQuantization.custom": 16, "Operator.custom_options": 16}


def annotate(layout: Layout) -> None:
    for name, table in layout.tables.items():
        for field in table.fields:
            field.name = re.sub(r"(?<=options)(?=2)|(?<=_[dhw])(?=factor)", "_", snake_case(field.name))
            path = f"{name}.{field.name}"
            field.alignment = ALIGNMENTS.get(path, 0)
            field.enum = next((enum for pattern, enum in ENUMS.items() if re.fullmatch(pattern, path)), "")


def describe(dialect: str) -> str:
    package, pattern = SOURCES[dialect]
    installed = distribution(package)
    layout = read_bindings(sorted(Path(str(installed.locate_file(""))).glob(pattern)), UNIONS)
    annotate(layout)
    if dialect == "circle":
        # The bindings have retired this field, but it says what the ops of an old file mean.
        layout.tables["SubGraph"].fields.append(Field("data_format", 5, "i8"))
    return layout.to_cpp(f"Written by scripts/tables/tflite.py from {package} {installed.version}.")


if __name__ == "__main__":
    for dialect in SOURCES:
        Path(sys.argv[1], f"{dialect}_layout.inc").write_text(describe(dialect), "utf-8")
