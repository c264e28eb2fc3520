"""Models and rule files in the shapes that tempt a rewriter into quadratic time or worse."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    """Gives the texts for a size. Without rules `builtin` runs; without a graph, `--check`."""

    size: int
    graph: Callable[[int], str] | None = None
    rules: Callable[[int], str] | None = None
    suffix: str = ".graph"


def lines(*parts: str | Iterable[str]) -> str:
    return "".join(f"{line}\n" for part in parts for line in ([part] if isinstance(part, str) else part))


def names(prefix: str, count: int) -> str:
    return ", ".join(f"{prefix}{i}" for i in range(count))


def onnx_graph(count: int, head: list[str], each: str) -> str:
    """`each` makes `y{i}`, and the graph returns all of those side by side."""
    body = (each.format(i=i, next=i + 1) for i in range(count))
    return lines("dialect onnx", head, body, f"y = Concat({names('y', count)}, axis = -1)", "output y")


def many_heads(count: int) -> str:
    head = "const w{i}: f32[2, 1] = [{i}, 1]\ny{i} = MatMul(x, w{i})"
    return onnx_graph(count, ["input x: f32[batch, length, 2]"], head)


def heads_to_fold(count: int) -> str:
    head = "const w{i}: f32[1, 2] = [{i}, 1]\ny{i} = MatMul(x, Transpose(w{i}))"
    return onnx_graph(count, ["input x: f32[batch, length, 2]"], head)


def unrolled_recurrence(count: int) -> str:
    head = [f"input x: f32[batch, {count}, 2]", "steps = Transpose(x, perm = [1, 0, 2])"]
    return onnx_graph(count, head, "y{i} = Gather(steps, {i})")


def many_slices(count: int) -> str:
    return onnx_graph(count, [f"input x: f32[{count}]"], "y{i} = Slice(x, starts = [{i}], ends = [{next}])")


def slices_with_a_gap(count: int) -> str:
    head = [f"input x: f32[{count + 1}]"]
    return onnx_graph(count, head, "y{i} = Relu(Relu(Slice(x, starts = [{i}], ends = [{next}])))")


def slices_of_slices(count: int) -> str:
    each = "y{i} = Slice(Slice(x, starts = [{i}], ends = [1000000]), starts = [1], ends = [3])"
    return onnx_graph(count, [f"input x: f32[{2 * count}]"], each)


def wide_split(count: int) -> str:
    head = [
        "input x: f32[batch, 1]",
        f"const w: f32[1, {count}] = {list(range(count))}",
        f"{names('p', count)} = Split(MatMul(x, w), axis = 1, split = {[1] * count})",
    ]
    return onnx_graph(count, head, "y{i} = Mul(MatMul(Add(p{i}, 3), Transpose(x)), 2)")


def sequence_of_values(count: int) -> str:
    head = [
        "input x: f32[2]",
        *(f"e{i} = Add(x, {i + 1})" for i in range(count)),
        f"s = SequenceConstruct({names('e', count)})",
    ]
    return onnx_graph(count, head, "const at{i}: i64[] = [{i}]\ny{i} = SequenceAt(s, at{i})")


def sequence_of_parts(count: int) -> str:
    head = [
        f"input x: f32[{count}]",
        f"const sizes: i64[{count}] = {[1] * count}",
        "s = SplitToSequence(x, sizes)",
    ]
    return onnx_graph(count, head, "const at{i}: i64[] = [{i}]\ny{i} = SequenceAt(s, at{i})")


def concat_of_concats(count: int) -> str:
    return onnx_graph(count, ["input x: f32[2]"], "y{i} = Concat(x, Add(x, {next}), axis = -1)")


def readers_of_wide_concat(count: int) -> str:
    head = ["input x: f32[2]", *(f"e{i} = Add(x, {i + 1})" for i in range(count))]
    return onnx_graph(
        count, [*head, f"c = Concat({names('e', count)}, axis = 0)"], "y{i} = Concat(c, e{i}, axis = 0)"
    )


def concatenation_chain(dialect: str, op: str) -> Callable[[int], str]:
    def graph(count: int) -> str:
        links = (f"v{i + 1} = {op}(v{i}, v0, axis = 1)" for i in range(count))
        return lines(f"dialect {dialect}", "input v0: f32[1, 1]", links, f"output v{count}")

    return graph


def function(name: str, ops: list[str]) -> str:
    """A chain of ops from `v0` to `y`, in ONNX's text format."""
    links = (f"v{i + 1} = {op}(v{i})" for i, op in enumerate(ops[:-1]))
    return lines(name, "{", links, f"y = {ops[-1]}(v{len(ops) - 1})", "}")


def model_with_functions(main: list[str], functions: dict[str, list[str]]) -> str:
    imports = 'opset_import: ["" : 17, "local" : 1]'
    return lines(
        f"<ir_version: 8, {imports}>",
        function("main (float[2] v0) => (float[2] y)", main),
        (
            f'<domain: "local", {imports}>\n' + function(f"{name} (v0) => (y)", ops)
            for name, ops in functions.items()
        ),
    )


def doubling_functions(count: int) -> str:
    """Inlining them all would give 2 ** count ops."""
    functions = {"F0": ["Sin"]} | {f"F{i + 1}": [f"local.F{i}"] * 2 for i in range(count)}
    return model_with_functions([f"local.F{count}"], functions)


def repeated_calls(count: int) -> str:
    """A function of that many ops, called that many times."""
    return model_with_functions(["local.F"] * count, {"F": ["Sin"] * count})


def three_siblings(guard: str, third: str = "MatMul(x, _w)") -> Callable[[int], str]:
    """A user's rule that never fires on `many_heads`."""
    pattern = ["before {", "a = MatMul(x, _)", "b = MatMul(x, _)", f"_c = {third}", "}"]
    return lambda _: lines("dialect onnx", "rule siblings {", pattern, f"when {guard}", "after a = b", "}")


def similar_rules(rule: Callable[[int], str]) -> Callable[[int], str]:
    test = "given { input x: f32[2]; y = Relu(x) }\nexpect y = Abs(x)"
    return lambda count: lines(
        "dialect onnx",
        (f"rule r{i} {{\n{rule(i)}\nafter y = Abs(x)\n}}\ntest r{i} {{\n{test}\n}}" for i in range(count)),
    )


def path_of_ops(number: int) -> str:
    ops = ["Sin", "Cos", "Tan", "Exp", "Log", "Erf", "Neg", "Tanh", "Sinh", "Cosh"]
    return "before y = " + "".join(f"{ops[int(digit)]}(" for digit in f"{number:05}") + "x)))))"


def many_guards(count: int) -> str:
    guards = (f"let a{i} = {i}\nwhen a{i} >= 0 and x.shape[0] != a{i}" for i in range(count))
    return lines("dialect onnx", "rule r {", "before y = Relu(x)", guards, "after y = x", "}")


RELU = "before y = Relu(x)\n"
SHAPES = {
    "linear heads on one value": Shape(3_200, many_heads),
    "linear heads whose weights are yet to be folded": Shape(3_200, heads_to_fold),
    "unrolled recurrence": Shape(3_200, unrolled_recurrence),
    "slices of one value": Shape(3_200, many_slices),
    "slices that leave a gap, among other rewrites": Shape(3_200, slices_with_a_gap),
    "slices that rewrites add one by one": Shape(3_200, slices_of_slices),
    "own rule, guard on the shared value": Shape(3_200, many_heads, three_siblings("x.rank == 2")),
    "own rule, guard on the last root": Shape(3_200, many_heads, three_siblings("_w.shape[1] == 7")),
    "own rule, last root is absent": Shape(3_200, many_heads, three_siblings("x.rank == 3", "Abs(x)")),
    "wide Split": Shape(3_200, wide_split),
    "SequenceAt of SequenceConstruct": Shape(3_200, sequence_of_values),
    "SequenceAt of SplitToSequence": Shape(3_200, sequence_of_parts),
    "Concat of Concats": Shape(3_200, concat_of_concats),
    "Concats of one wide Concat": Shape(3_200, readers_of_wide_concat),
    "chain of Concats": Shape(3_200, concatenation_chain("onnx", "Concat")),
    "chain of TFLite concatenations": Shape(3_200, concatenation_chain("tflite", "CONCATENATION")),
    "functions that double": Shape(3_200, doubling_functions, suffix=".onnxtxt"),
    "many calls of a long function": Shape(3_200, repeated_calls, suffix=".onnxtxt"),
    "--check, other constants": Shape(1_000, rules=similar_rules(lambda i: f"{RELU}when x.shape[0] == {i}")),
    "--check, other bounds": Shape(1_000, rules=similar_rules(lambda i: f"{RELU}when x.shape[0] < {i}")),
    "--check, other ops": Shape(1_000, rules=similar_rules(path_of_ops)),
    "--check, equal rules": Shape(1_000, rules=similar_rules(lambda _: RELU)),
    "--check, guards of one rule": Shape(2_000, rules=many_guards),
}
