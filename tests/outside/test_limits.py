"""Past each limit the refusal is quick and small, and the flag that it names lifts it."""

import json
import resource

import onnx
import pytest
from command import rulec, saved, with_stats

SECONDS, BYTES = 20, 3 << 30
RELU = "dialect onnx\ninput x: f32[2]\ny = Relu(x)\noutput y\n"


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    resource.setrlimit(resource.RLIMIT_AS, (BYTES, BYTES))


def capped(*arguments, status=0):
    return rulec(*arguments, status=status, preexec_fn=cap).stderr


def applying(folder, body, graph=RELU):
    rules = saved(folder / "r.rules", f"dialect onnx\nrule r {{\n{body}\n}}\n")
    return ["--apply", rules, saved(folder / "m.graph", graph)]


def guarded(folder, guard):
    return applying(folder, f"before y = Relu(x)\nwhen {guard}\nafter y = Abs(x)")


def fires(folder, *arguments):
    return with_stats(folder, *arguments, preexec_fn=cap)["rewrites"].get("r", 0)


@pytest.mark.parametrize("form", [("(", ")"), ("-", ""), ("abs(", ")"), ("1 + ", "")], ids=str)
def test_nesting(form, tmp_path):
    def nested(depth):
        return guarded(tmp_path, f"{form[0] * depth}x.rank{form[1] * depth} != 0")

    assert "--limit nesting=N" in capped(*nested(100_000), status=1)
    assert fires(tmp_path, *nested(990), "--limit=nesting=1000")


def test_nesting_in_the_language_server():
    text = f"dialect onnx\nfn deep() -> int = {'(' * 300}1{')' * 300}\n"
    document = {"uri": "file:///r.rules", "languageId": "rulec", "version": 1, "text": text}
    calls = [
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"method": "shutdown", "id": 1},
        {"method": "exit"},
    ]
    bodies = [json.dumps({"jsonrpc": "2.0", **call}) for call in calls]
    talk = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    assert "--limit nesting=N" in rulec("--lsp", input=talk, preexec_fn=cap).stdout
    assert '"diagnostics":[]' in rulec("--lsp", "--limit=nesting=400", input=talk, preexec_fn=cap).stdout


def test_subgraphs(tmp_path):
    def field(number, payload):
        size, length = len(payload), b""
        while size > 127:
            size, length = size >> 7, length + bytes([size & 127 | 128])
        return bytes([number << 3 | 2]) + length + bytes([size]) + payload

    def nested(depth):
        """Put together by hand, since protobuf does not go that deep."""
        make, flag = onnx.helper, onnx.helper.make_tensor_value_info("c", onnx.TensorProto.BOOL, [])
        leaf = make.make_graph(
            [make.make_node("Not", ["c"], ["n"])], "leaf", [], [onnx.ValueInfoProto(name="n")]
        )
        graph = leaf.SerializeToString()
        for level in range(depth):
            branch = onnx.AttributeProto(
                name="then_branch", type=onnx.AttributeProto.GRAPH
            ).SerializeToString()
            node = make.make_node("If", ["c"], [f"y{level}"], else_branch=leaf).SerializeToString()
            outer = onnx.GraphProto(name="g", output=[onnx.ValueInfoProto(name=f"y{level}")])
            graph = outer.SerializeToString() + field(1, node + field(5, branch + field(6, graph)))
        head = onnx.ModelProto(ir_version=8, opset_import=[make.make_opsetid("", 17)]).SerializeToString()
        (tmp_path / "m.onnx").write_bytes(
            head + field(7, onnx.GraphProto(input=[flag]).SerializeToString() + graph)
        )
        return ["--apply", "builtin", tmp_path / "m.onnx"]

    assert "--limit subgraphs=N" in capped(*nested(5000), status=1)
    assert capped(*nested(990), "--limit=subgraphs=1000") == ""


@pytest.mark.parametrize("huge", ["range(2 ** 40)", "[0] * 2 ** 62", "range(2 ** 24) + [0]"])
def test_list(huge, tmp_path):
    # Not even `surely` turns a refusal into an answer.
    arguments = guarded(tmp_path, f"not surely(len({huge}) > 0)")
    assert "r.rules:2:6: warning" in capped(*arguments)
    assert "--limit list=N" in capped(*arguments)
    assert not fires(tmp_path, *arguments)


def test_list_can_be_raised(tmp_path):
    assert fires(tmp_path, *guarded(tmp_path, "len(range(2 ** 24 + 1)) > 0"), f"--limit=list={2**25}")


def test_tensor(tmp_path):
    assert "--limit tensor=N" in capped(*guarded(tmp_path, "all(broadcast(1, [2 ** 40]))"))
    small = guarded(tmp_path, "all(broadcast(1, [100]))")
    assert not fires(tmp_path, *small, "--limit=tensor=799")
    assert fires(tmp_path, *small, "--limit=tensor=800")


def test_fold(tmp_path):
    graph = "dialect onnx\ny = ConstantOfShape([1000000, 1000000])\noutput y\n"
    arguments = applying(tmp_path, "before y = ConstantOfShape(_)\nafter y = evaluate(y)", graph)
    assert "--limit tensor=N" in capped(*arguments)


@pytest.mark.parametrize(
    "guard",
    [
        "all(i + j >= 0 for i in range(10 ** 6) for j in range(10 ** 6))",
        "len([range(2 ** 20 + i) for i in range(10 ** 6)]) > 0",
    ],
)
def test_loops(guard, tmp_path):
    message = capped(*guarded(tmp_path, guard), status=1)
    assert "rule 'r'" in message
    assert "--limit choices=N" in message


def test_choices(tmp_path):
    graph = f"dialect onnx\ninput x: f32[2]\ny = Sum({', '.join(['x'] * 3000)})\noutput y\n"
    body = "before y = Sum(*a, *b, *c, *d)\nwhen len(a + b + c + d) == 0\nafter y = Sum(*a)"
    assert "--limit choices=N" in capped(*applying(tmp_path, body, graph), status=1)


def test_rewrites(tmp_path):
    body = "before y = Elu(x, alpha = a)\nwhen a < 20000\nafter y = Elu(x, alpha = a + 1)"
    arguments = applying(tmp_path, body, RELU.replace("Relu", "Elu"))
    assert "--limit rewrites=N" in capped(*arguments, status=1)
    assert fires(tmp_path, *arguments, "--limit=rewrites=20000") == 19999


def test_a_claimed_size_takes_no_memory(tmp_path):
    weight = onnx.TensorProto(name="w", dims=[2**20, 2**20], data_type=onnx.TensorProto.INT64, int64_data=[1])
    graph = onnx.helper.make_graph([], "g", [], [onnx.ValueInfoProto(name="w")], [weight])
    onnx.save(onnx.helper.make_model(graph), tmp_path / "m.onnx")
    assert "it holds 8 bytes" in capped("--print", tmp_path / "m.onnx", status=1)


def chain(first, link, count):
    """`link` makes the item {this} from the one before it, {last}."""
    return "\n".join([first, *(link.format(last=number, this=number + 1) for number in range(count))]) + "\n"


def with_helpers(folder, helpers, guard):
    arguments = guarded(folder, guard)
    saved(arguments[1], arguments[1].read_text() + helpers)
    return arguments


def test_calls_count_as_choices(tmp_path):
    helpers = chain("fn g0(a: int) = a", "fn g{this}(a: int) = g{last}(a) - g{last}(a + 1)", 60)
    arguments = with_helpers(tmp_path, helpers, "g60(1) == 1")
    assert "--limit choices=N" in capped(*arguments, status=1)
    assert "error" not in capped("--check", arguments[1])


@pytest.mark.parametrize(
    ("link", "count", "message"),
    [
        ("fn g{this}() = g{last}()", 100_000, "more than 64 deep"),
        ("fn g{this}() = zip(g{last}(), g{last}())", 60, "the type of this has more than 1024 parts"),
        ("fn g{this}(a: [int] = g{last}() + g{last}()) = a", 60, "has more than 1024 parts"),
    ],
)
def test_helpers_that_build_on_each_other(link, count, message, tmp_path):
    assert message in capped(*with_helpers(tmp_path, chain("fn g0() = [1]", link, count), "true"), status=1)


@pytest.mark.parametrize(
    ("link", "count", "message"),
    [
        ("let a{this} = zip(a{last}, a{last})", 60, "the type of this has more than 1024 parts"),
        ("let a{this} = [a{last}]", 2000, "the type of this has more than 1024 parts"),
    ],
)
def test_names_that_build_on_each_other(link, count, message, tmp_path):
    body = chain("before y = Relu(x)\nlet a0 = [x.rank]", link, count) + "after y = x"
    assert message in capped(*applying(tmp_path, body), status=1)


@pytest.mark.parametrize(
    "link", ["let a{this} = a{last} + 1", "let a{this} = a{last}\nwhen a{this} != -{this}"]
)
def test_a_long_rule_takes_linear_time(link, tmp_path):
    body = chain("before y = Relu(x)\nlet a0 = x.rank", link, 50_000) + "when a50000 > 0\nafter y = Abs(x)"
    arguments = applying(tmp_path, body)
    assert fires(tmp_path, *arguments, "--explain=r")
    assert "error" not in capped("--check", arguments[1])


def test_a_deep_pattern_compiles_quickly(tmp_path):
    pattern = "Add(" * 40 + "x" + "".join(f", Relu(_z{level}))" for level in range(40))
    assert capped(*applying(tmp_path, f"before y = {pattern}\nafter y = x")) == ""


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (chain("v0 = Relu(x)", "v{this} = Relu(v{last})", 300), "more than 256 ops"),
        (chain("v0 = Relu(x)", "v{this} = Relu(v{last}) | Neg(v{last})", 40), "more than 1024"),
    ],
    ids=["ops", "alternatives"],
)
def test_large_patterns(body, message, tmp_path):
    last = body.splitlines()[-1].split()[0]
    assert message in capped(*applying(tmp_path, f"before {{\n{body}}}\nafter {last} = x"), status=1)


def test_uses_of_patterns(tmp_path):
    patterns = chain("pattern p0(x) = Relu(x)", "pattern p{this}(x) = p{last}(p{last}(x))", 40)
    assert "more than" in capped(*with_helpers(tmp_path, patterns, "true"), status=1)


def test_kernels_decline_beyond_their_limits(tmp_path):
    assert fires(tmp_path, *guarded(tmp_path, "broadcast(1, [1] * 64).rank > 0"))
    assert not fires(tmp_path, *guarded(tmp_path, "broadcast(1, [1] * 65).rank > 0"))
    product = "matmul(broadcast(1.0, [{0}, {0}]), broadcast(1.0, [{0}, {0}])).rank > 0"
    assert fires(tmp_path, *guarded(tmp_path, product.format(20)))
    assert not fires(tmp_path, *guarded(tmp_path, product.format(2000)))


def test_operands_built_in_a_pass(tmp_path):
    arguments = applying(
        tmp_path, "before y = Sum(*xs)\nafter y = Sum(*xs, *xs)", RELU.replace("Relu", "Sum")
    )
    assert "--limit rewrites=N" in capped(*arguments, status=1)


@pytest.mark.parametrize(
    ("op", "count"), [("Gather(x{last}, x{last})", 60), ("Optional(x{last})", 5000)], ids=["rank", "depth"]
)
def test_inferred_types_stay_small(op, count, tmp_path):
    graph = chain("dialect onnx\ninput x0: i64[1, 1]", "x{this} = " + op, count) + f"output x{count}\n"
    assert capped("--apply", "builtin", saved(tmp_path / "m.graph", graph)) == ""


@pytest.mark.parametrize(
    ("call", "count", "inlines_all"),
    [
        ("y = f.F{last}(c)", 5000, True),
        (
            "y = If(c) <then_branch = a () => (p) {{ p = f.F{last}(c) }},"
            " else_branch = b () => (q) {{ q = Not(c) }}>",
            400,
            False,
        ),
    ],
    ids=["plain", "in_subgraphs"],
)
def test_long_chains_of_functions(call, count, inlines_all, tmp_path):
    imports = 'opset_import: ["" : 18, "f" : 1]'
    head = f'<domain: "f", {imports}>\n'
    main = f"<ir_version: 8, {imports}>\ng (bool c) => (bool y) {{ y = f.F{count}(c) }}\n"
    text = chain(
        main + head + "F0 (c) => (y) { y = Not(c) }", head + "F{this} (c) => (y) {{ " + call + " }}", count
    )
    capped("--apply", "builtin", saved(tmp_path / "m.onnxtxt", text), "-o", tmp_path / "out.onnx")
    assert ("function(" not in rulec("--print", tmp_path / "out.onnx").stdout) == inlines_all
