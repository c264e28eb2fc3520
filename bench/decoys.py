"""990 rules that start at the root ops of ten.rules and never fire on the benchmark graphs.

Each follows a path that those graphs have, one to four ops deep, and then fails in one of four ways."""

from __future__ import annotations

import random

COUNT = 990
# From a root towards the input. `{}` is where the path goes on.
PATHS = [
    ["Transpose({}, perm = _)", "Tanh({})", "Transpose({}, perm = _)", "Relu({})"],
    ["Tanh({})", "Transpose({}, perm = _)", "Relu({})", "Tanh({})"],
    ["Relu({})", "Relu({})", "Identity({})", "Neg({})"],
    ["Neg({})", "Neg({})", "Transpose({}, perm = _)", "Tanh({})"],
    ["Identity({})", "MatMul({}, _)", "Mul({}, _)", "Exp({})"],
    ["Add({}, _)", "MatMul({}, _)", "Mul({}, _)", "MatMul({}, _)"],
    ["Add({}, _)", "Neg({})", "Mul({}, _)", "Tanh({})"],
    ["Mul({}, _)", "Reciprocal({})", "Sqrt({})", "Abs({})"],
    ["Abs({})", "Exp({})", "MatMul({}, _)", "MatMul({}, _)"],
]
ABSENT_OPS = [
    "Acos",
    "Asin",
    "Atan",
    "Ceil",
    "Cosh",
    "Floor",
    "Log",
    "Round",
    "Sign",
    "Sinh",
    "Softplus",
    "Tan",
]


def decoy(index: int, choices: random.Random) -> str:
    leaf, guard = "x", "true"
    size = choices.randrange(9, 1000)
    if index % 4 == 0:
        leaf = f"{choices.choice(ABSENT_OPS)}({choices.choice(ABSENT_OPS)}(x))"
    elif index % 4 == 1:
        leaf = f"x: {choices.choice(['f16', 'f64', 'bf16'])}[_, _, {size}]"
    elif index % 4 == 2:
        guard = f"x.rank == {choices.choice([1, 2, 4, 5])} and x.shape[0] == {size}"
    else:
        guard = f"x.shape[{choices.randrange(3)}] == {size}"
    pattern = "{}"
    for step in choices.choice(PATHS)[: choices.randint(1, 4)]:
        pattern = pattern.format(step)
    when = "" if guard == "true" else f"  when   {guard}\n"
    return f"rule decoy_{index} {{\n  before y = {pattern.format(leaf)}\n{when}  after  y = Softsign(x)\n}}\n"


def rules() -> str:
    choices = random.Random(0)
    return "\n".join(["dialect onnx\n", *(decoy(index, choices) for index in range(COUNT))])
