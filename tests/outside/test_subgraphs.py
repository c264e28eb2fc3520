"""Subgraphs that rules build or inline, against ONNX's checker and ONNX Runtime."""

import numpy as np
import onnx
import pytest
from command import ROOT, RULES, rulec, saved

from scripts import judge_onnx

UNROLL = ROOT / "examples/passes/unroll_loop.rules"
CONTROL_FLOW = RULES / "onnx/control_flow.rules"
X = np.array([0.5, -2, 3], dtype=np.float32)
BOTH_WAYS = [{"x": X, "c": np.array(c)} for c in (True, False)]
TURNS = [{"x": X, "n": np.array(n)} for n in (0, 1, 3)]


def rewritten(folder, rules, text, feeds, header='ir_version: 8, opset_import: ["" : 17]'):
    """The main graph after the rules, which must be valid and give the same bits."""
    before = onnx.parser.parse_model(f"<{header}>\n{text}") if isinstance(text, str) else text
    for index, node in enumerate(judge_onnx.operations(before)):
        node.name = f"node_{index}"
    onnx.save(before, folder / "in.onnx")
    if isinstance(rules, str):
        rules = saved(folder / "own.rules", f"dialect onnx\n{rules}")
    assert rulec("--apply", rules, folder / "in.onnx", "-o", folder / "out.onnx").stderr == ""
    after = onnx.load(folder / "out.onnx")
    onnx.checker.check_model(after, full_check=True)
    for old, new in zip(judge_onnx.run(before, feeds), judge_onnx.run(after, feeds), strict=True):
        assert (old.shape, old.tobytes()) == (new.shape, new.tobytes())
    return after.graph


def op_types(graph):
    return [node.op_type for node in graph.node]


@pytest.mark.parametrize(
    "header", ['ir_version: 8, opset_import: ["" : 17]', 'ir_version: 3, opset_import: ["" : 9]']
)
def test_nested_branches_with_captures_and_constants(header, tmp_path):
    rules = """rule r {
      before y = Where(c: bool[], Mul(x, 2), b)
      after y = If(c, else_branch = { output b }, then_branch = {
        same = Add(x, 0)
        twice = If(c, then_branch = { output Mul(same, 2) }, else_branch = { const k: f32[3] = 7; output k })
      })
    }"""
    text = """g (float[3] x, bool c) => (float[3] y)
              { two = Constant<value = float {2}>() a = Mul(x, two) b = Neg(x) y = Where(c, a, b) }"""
    graph = rewritten(tmp_path, rules, text, BOTH_WAYS, header)
    assert op_types(graph) == ["Neg", "If"]


@pytest.mark.parametrize("condition", ["true", "none", "[true]"])
def test_a_loop_whose_inputs_state_no_types(condition, tmp_path):
    rules = """rule r {
      before y = Add(Add(x, x), x)
      after  y = Loop(2, CONDITION, x, body = { input _; input go; input sum; output go, Add(sum, x) })
    }""".replace("CONDITION", condition)
    text = "g (float[3] x) => (float[3] y) { a = Add(x, x) y = Add(a, x) }"
    assert op_types(rewritten(tmp_path, rules, text, [{"x": X}])) == ["Loop"]


def test_a_sequence_map_whose_inputs_state_no_types(tmp_path):
    rules = """rule r {
      before y = Sub(a, b)
      after  y = SequenceAt(SequenceMap(SequenceConstruct(a), b, body = {
        input element; input whole; output Add(element, Neg(whole))
      }), 0)
    }"""
    text = "g (float[3] x) => (float[3] y) { a = Abs(x) y = Sub(a, x) }"
    assert "SequenceMap" in op_types(rewritten(tmp_path, rules, text, [{"x": X}]))


def test_a_loop_that_carries_a_value_of_unknown_dtype(tmp_path):
    rules = """rule r {
      before y = Neg(Neg(Neg(x)))
      after  y = Loop(3, none, x, body = { input _; input go; input h; output go, Neg(h) })
    }"""
    text = "g (float[3] x) => (float[3] y) { a = com.microsoft.SampleOp(x) b = Neg(a) c = Neg(b) y = Neg(c) }"
    header = 'ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]'
    carried = rewritten(tmp_path, rules, text, [{"x": X}], header).node[-1].attribute[0].g.input[2]
    assert not carried.HasField("type")


def test_unrolling_a_body_that_grows_what_it_carries(tmp_path):
    text = """g (float[3] x, bool c) => (float[?] y, float[3, 3] all) <int64 n = {3}> {
      y, all = Loop(n, "", x) <body = b (int64 i, bool go, float[k] h)
        => (bool on, float[m] next, float[3] each) {
        on = Identity(go) step = Cast<to = 1>(i) each = Add(x, step)
        more = If(c) <then_branch = t () => (float[?] p) { p = Mul(h, step) },
                      else_branch = e () => (float[?] q) { q = Neg(h) }>
        next = Concat<axis = 0>(h, more) }> }"""
    graph = rewritten(tmp_path, UNROLL, text, BOTH_WAYS)
    assert op_types(graph).count("If") == 3


def test_unrolling_keeps_one_copy_of_the_weights(tmp_path):
    text = """g (float[3] x) => (float[3] y) <int64 n = {4}> {
      y = Loop(n, "", x) <body = b (int64 i, bool go, float[3] h) => (bool on, float[3] next)
        <float[3] w = {1, 2, 3}> { on = Identity(go) next = Mul(h, w) }> }"""
    graph = rewritten(tmp_path, UNROLL, text, [{"x": X}])
    assert (op_types(graph), len(graph.initializer)) == (["Mul"] * 4, 1)


def test_dropping_a_result_of_an_if(tmp_path):
    text = """g (float[3] x, bool c) => (float[3] y, float[3] z) {
      y, unread, z = If(c) <
        then_branch = t () => (float[3] p, float[3] q, float[3] r) <float[3] w = {1, 2, 3}>
          { p = Mul(x, w) q = Exp(x) r = Identity(x) },
        else_branch = e () => (float[3] s, float[3] u, float[3] v) { s = Neg(x) u = Sin(s) v = Abs(s) }> }"""
    (node,) = rewritten(tmp_path, CONTROL_FLOW, text, BOTH_WAYS).node
    assert sorted(op_types(branch.g) for branch in node.attribute) == [["Mul", "Identity"], ["Neg", "Abs"]]


def test_dropping_a_result_of_a_loop(tmp_path):
    text = """g (float[3] x, int64 n) => (float[3] y, float[?, 3] z) {
      y, unread, z = Loop(n, "", x) <body = b (int64 i, bool go, float[3] h)
        => (bool on, float[3] next, float[3] wasted, float[3] each)
        { on = Identity(go) next = Add(h, x) wasted = Exp(h) each = Neg(x) }> }"""
    (node,) = rewritten(tmp_path, CONTROL_FLOW, text, TURNS).node
    assert op_types(node.attribute[0].g) == ["Identity", "Add", "Neg"]


def subgraphs(graph):
    """By name, at any depth."""
    found = {}
    for attribute in (each for node in graph.node for each in node.attribute if each.HasField("g")):
        found |= {attribute.g.name: attribute.g, **subgraphs(attribute.g)}
    return found


def test_dropping_a_result_of_a_recurrence(tmp_path):
    text = """g (float[3] x, int64 n) => (float[?, ?] z) {
      y, unread, z = Loop(n, "", x) <body = b (int64 i, bool go, float[3] h)
        => (bool on, float[k] next, float[?] wasted, float[3] each)
        { on = Identity(go) next = Mul(h, x) wasted = Exp(h) each = Neg(h) }> }"""
    body = subgraphs(rewritten(tmp_path, CONTROL_FLOW, text, TURNS))["b"]
    old = subgraphs(onnx.load(tmp_path / "in.onnx").graph)["b"]
    assert list(body.input) == list(old.input)
    assert list(body.output) == [old.output[position] for position in (0, 1, 3)]


# Each gives `p`, in a way that depends on the types which its subgraph declares.
HOLDERS = {
    "Loop": """last, p = Loop(n, "", x) <body = inner (int64 j, bool go, float[3] h)
      => (bool on, float[3] next, float[3] each) <float[3] t>
      { on = Identity(go) t = Abs(h) next = Neg(t) each = Sin(h) }>""",
    "Scan": """axis = Constant<value = int64[1] {0}>() rows = Unsqueeze(x, axis)
      last, p = Scan(x, rows) <num_scan_inputs = 1, body = inner (float[3] h, float[3] row)
      => (float[3] next, float[3] each) <float[3] t> { t = Abs(h) next = Add(t, row) each = Sin(h) }>""",
    "SequenceMap": """rows = SequenceConstruct(x, x)
      mapped = SequenceMap(rows) <body = inner (float[3] row) => (float[3] each) <float[3] t>
      { t = Abs(row) each = Sin(t) }>
      p = ConcatFromSequence<axis = 0, new_axis = 1>(mapped)""",
    "If": """axis = Constant<value = int64[1] {0}>() row = Unsqueeze(x, axis)
      p = If(c) <then_branch = inner () => (float[?, 3] each) <float[1, 3] t> { t = Abs(row) each = Sin(t) },
                 else_branch = other () => (float[?, 3] negated) { negated = Neg(row) }>""",
}
# Each makes a rule copy the HOLDER.
COPIERS = {
    "taken branch": """{ yes = Constant<value = bool {1}>() y = If(yes) <
      then_branch = a () => (float[?, ?] p) { HOLDER },
      else_branch = b () => (float[?, ?] r) { r = Constant<value = float[1, 3] {1, 2, 3}>() }> }""",
    "rebuilt If": """{ y, unread = If(c) <
      then_branch = a () => (float[?, ?] p, float[3] q) { q = Exp(x) HOLDER },
      else_branch = b () => (float[?, ?] r, float[3] s)
        { r = Constant<value = float[1, 3] {1, 2, 3}>() s = Neg(x) }> }""",
    "rebuilt Loop": """{ once = Constant<value = int64 {1}>() start = Constant<value = float[1, 1] {0}>()
      y, unread = Loop(once, "", start) <body = a (int64 i, bool goes, float[?, ?] state)
      => (bool again, float[?, ?] p, float[3] q) { again = Identity(goes) q = Exp(x) HOLDER }> }""",
    "call": """{ y = local.F(x, n, c) }
      <domain: "local", opset_import: ["" : 17]> F (x, n, c) => (p) { HOLDER }""",
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("copier", COPIERS)
def test_a_copied_subgraph_keeps_what_the_file_says(copier, holder, tmp_path):
    model = onnx.parser.parse_model(
        '<ir_version: 10, opset_import: ["" : 17, "local" : 1]>'
        "g (float[3] x, int64 n, bool c) => (float[?, ?] y)"
        + COPIERS[copier].replace("HOLDER", HOLDERS[holder])
    )
    old = subgraphs(model.functions[0] if model.functions else model.graph)["inner"]
    for part in (old, *old.input, *old.output, *old.value_info):
        part.doc_string = f"about {part.name}"
        part.metadata_props.add(key="source", value=part.name)
    feeds = [{**turns, "c": np.array(c)} for turns in TURNS for c in (True, False)]
    graph = rewritten(tmp_path, CONTROL_FLOW, model, feeds)
    assert all(node.op_type != "F" and "unread" not in node.output for node in graph.node)
    assert ("a" in subgraphs(graph)) == copier.startswith("rebuilt")

    new = subgraphs(graph)["inner"]
    assert (new.doc_string, new.metadata_props) == (old.doc_string, old.metadata_props)
    for field in ("input", "output", "value_info"):
        for was, now in zip(getattr(old, field), getattr(new, field), strict=True):
            assert (now.type, now.doc_string, now.metadata_props) == (
                was.type,
                was.doc_string,
                was.metadata_props,
            )
            assert now.name == was.name or copier == "call"


def test_a_rebuilt_if_still_tells_the_shape_that_a_loop_gathers(tmp_path):
    text = """g (float[B] x, int64 n, bool c) => (float[?, ?] y) {
      y = Loop(n, "") <body = b (int64 i, bool go) => (bool on, float[] each) {
        on = Identity(go)
        each, unread = If(c) <then_branch = t () => (float[3] p, float[3] q) { p = Neg(x) q = Exp(x) },
                              else_branch = e () => (float[3] r, float[3] s) { r = Abs(x) s = Neg(x) }>
      }> }"""
    graph = rewritten(tmp_path, CONTROL_FLOW, text, [{**turns, "c": np.array(True)} for turns in TURNS])
    assert [output.name for output in subgraphs(graph)["t"].output] == ["p"]


def test_copies_from_different_turns_share_no_names_of_sizes(tmp_path):
    text = """g (float[3] x, bool c) => (float[?] y) <int64 n = {4}> {
      y = Loop(n, "", x) <body = b (int64 i, bool go, float[k] h) => (bool on, float[m] next) {
        on = Identity(go)
        more = If(c) <then_branch = t () => (float[k] p) { p = Abs(h) },
                      else_branch = e () => (float[k] q) { q = Neg(h) }>
        next = Concat<axis = 0>(more, more) }> }"""
    (output,) = subgraphs(rewritten(tmp_path, UNROLL, text, BOTH_WAYS))["t"].output
    assert [size.WhichOneof("value") for size in output.type.tensor_type.shape.dim] == [None]


def test_copies_from_different_branches_share_no_names_of_sizes(tmp_path):
    def total(name, x):
        return f"""{name} = If(yes) <else_branch = e () => (float s) {{ s = ReduceSum<keepdims = 0>({x}) }},
          then_branch = t () => (float s) {{
            w = If(c) <then_branch = a () => (float[k] p) {{ p = Neg({x}) }},
                       else_branch = b () => (float[k] q) {{ q = Abs({x}) }}>
            u = Sin(w) v = Cos(u) s = ReduceSum<keepdims = 0>(v) }}>"""

    text = f"""g (float[?] x, float[?] z, bool c) => (float y) <bool yes = {{1}}>
      {{ {total("first", "x")} longer = Add(z, first) {total("y", "longer")} }}"""
    feeds = [{**feed, "z": np.tile(X, 20)} for feed in BOTH_WAYS]
    assert op_types(rewritten(tmp_path, CONTROL_FLOW, text, feeds)).count("Sin") == 2


def test_a_body_that_is_fed_otherwise_does_not_keep_its_declarations(tmp_path):
    rules = """rule r {
      before y = Concat(Loop(n, _?, a, body = body), Loop(n, _?, b, body = _), axis = 0)
      after  y = Loop(n, none, Concat(a, b, axis = 0), body = {
        input i: i64[]; input go: bool[]; input h; output *inline(body, i, go, h)
      })
    }"""
    body = "b (int64 i, bool go, float[3] h) => (bool on, float[3] next) { on = Identity(go) next = Neg(h) }"
    text = f"""g (float[3] x, int64 n) => (float[?] y) {{ z = Neg(x)
      p = Loop(n, "", x) <body = {body}> q = Loop(n, "", z) <body = {body}> y = Concat<axis = 0>(p, q) }}"""
    assert op_types(rewritten(tmp_path, rules, text, TURNS)) == ["Neg", "Concat", "Loop"]


@pytest.mark.parametrize(
    ("replacement", "warning"),
    [
        (
            "y = If(true, then_branch = { a = Neg(x) }, else_branch = { b = Cast(x, to = i32) })",
            "result 1 would be either f32 or i32",
        ),
        (
            "y = If(true, then_branch = { input a; output a }, else_branch = { output x })",
            "a subgraph has 1 inputs where 0 are needed",
        ),
        (
            "y = Loop(1, true, x, body = { input _; input go; output go, x })",
            "a subgraph has 2 inputs where 3 are needed",
        ),
        (
            "y = Loop(1, true, x, body = { input _; input _; input h; output h, h })",
            "the first output of the body is the condition, so it must be bool, not f32",
        ),
        (
            "y = Loop(1, true, x, x, body = { input _; input go; input h; input _; output go, h })",
            "it carries 2 values, but has only 1 results",
        ),
        (
            "y = Scan(x, num_scan_inputs = 1, body = { input a; input b; output Add(a, b) })",
            "a subgraph has 2 inputs where 1 are needed",
        ),
        (
            "y = Scan(x, num_scan_inputs = 2, body = { input a; output a })",
            "'num_scan_inputs' must be from 1 to 1, not 2",
        ),
        (
            "y = Scan(x, x, num_scan_inputs = 1, body = { input a; input _; output Cast(a, to = i32) })",
            "result 1 would be either f32 or i32",
        ),
        (
            "y = SequenceAt(SequenceMap(SequenceConstruct(x), body = { output x }), 0)",
            "a subgraph has 0 inputs where 1 are needed",
        ),
        (
            "y = SequenceAt(SequenceMap(SequenceConstruct(x), body = { input e; output e, e }), 0)",
            "a subgraph has 2 outputs where 1 are needed",
        ),
        (
            "{ s = SequenceMap(SequenceConstruct(x), body = { input e; output Neg(e) })\n"
            "  y = SequenceAt(SequenceMap(s, body = { input e; output Neg(e) }), 0) }",
            "the dtype of input 1 of the body is not known",
        ),
        (
            "{ s = SequenceMap(SequenceConstruct(x), body = { input e; output Neg(e) })\n"
            "  y = SequenceAt(SequenceMap(s, body = { input _: f32; output SequenceAt(s, 0) }), 0) }",
            "the dtype of output 1 of the body is not known",
        ),
        (
            "{ *parts[1 << 60] = Split(x); y = parts[0] }",
            "it would compute more than 16777216 elements of a list",
        ),
    ],
)
def test_what_cannot_be_built_is_refused(replacement, warning, tmp_path):
    rules = saved(tmp_path / "r.rules", f"dialect onnx\nrule r {{ before y = Relu(x); after {replacement} }}")
    graph = saved(tmp_path / "in.graph", "dialect onnx\ninput x: f32[2]\ny = Relu(x)")
    assert warning in rulec("--apply", rules, graph, "-o", tmp_path / "out.graph").stderr
    assert "y: f32[2] = Relu(x)" in (tmp_path / "out.graph").read_text()
