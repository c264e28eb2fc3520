"""Searches stay small around wide nodes and values with many readers, and models do not swell.

Work is bounded by `--limit choices`, which counts the steps at one node, so nothing here is timed."""

import json
import resource

import onnx
import pytest
from command import rulec, saved, with_stats

from bench import shapes
from bench.growth import command_for

COUNT = 2000


def applied(folder, graph, rules=None, *flags):
    """How often each rule fires."""
    source = saved(folder / "r.rules", rules) if rules else "builtin"
    return with_stats(folder, "--apply", source, saved(folder / "m.graph", graph), *flags)["rewrites"]


@pytest.mark.parametrize("name", [name for name, shape in shapes.SHAPES.items() if shape.graph])
def test_no_node_takes_quadratic_work(name, tmp_path):
    rulec(*command_for(shapes.SHAPES[name], COUNT, tmp_path)[1:], f"--limit=choices={64 * COUNT}")


def test_a_private_value_with_many_readers_is_not_searched(tmp_path):
    pattern = "t = Transpose(x, **_)\na = Gather(t, _)\n_b = Gather(t, _)\n_c = Gather(t, _)"
    rules = f"dialect onnx\nrule r {{\nbefore {{\n{pattern}\n}}\nafter a = Neg(x)\n}}\n"
    assert not applied(tmp_path, shapes.unrolled_recurrence(COUNT), rules, "--limit=choices=100")


def test_the_operands_of_a_wide_node_are_listed_once(tmp_path):
    pattern = "y = SequenceAt(shared SequenceConstruct(*xs), i: const)"
    rules = f"dialect onnx\nrule r {{ before {pattern}; after y = [xs[n] for n in [int(item(i))]][0] }}\n"
    assert applied(tmp_path, shapes.sequence_of_values(COUNT), rules, "--limit=choices=100") == {"r": COUNT}


def test_a_result_of_a_wide_node_is_found_at_once(tmp_path):
    pattern = "*head, p, *_ = shared Split(*_, **_); y = Add(p, _)"
    rules = f"dialect onnx\nrule r {{ before {{ {pattern} }}; when len(head) == 7; after y = p }}\n"
    assert applied(tmp_path, shapes.wide_split(COUNT), rules, "--limit=choices=100") == {"r": 1}


def test_a_sibling_that_a_rewrite_makes_is_found(tmp_path):
    rules = shapes.lines(
        "dialect onnx",
        "rule pair { before { a = Add(x, _); b = Abs(x) }; after a = b }",
        "rule late { before y = Relu(x); after y = Abs(x) }",
    )
    graph = shapes.onnx_graph(40, ["input x: f32[2]"], "y{i} = Add(x, {next})")
    graph = graph.replace("output y", "z = Relu(x)\noutput y, z")
    assert applied(tmp_path, graph, rules) == {"late": 1, "pair": 40}


def test_each_graph_is_searched_for_its_own_siblings(tmp_path):
    rules = "dialect onnx\nrule pair { before { a = Add(x, _); b = Abs(x) }; after a = b }\n"
    branches = "then_branch = { r = Mul(Add(x, 0.5), Abs(x)) }, else_branch = { e = Neg(x) }"
    graph = shapes.onnx_graph(40, ["input x: f32[2]", "input c: bool[]"], "y{i} = Add(x, {next})")
    graph = graph.replace("output y", f"z = If(c, {branches})\noutput y, z")
    assert applied(tmp_path, graph, rules) == {"pair": 1}


def test_a_sibling_may_read_an_equal_constant(tmp_path):
    pattern = "a = Add(x, y); b = Mul(x, c); _d = Sub(y, c)"
    rules = f"dialect onnx\nrule r {{ before {{ {pattern} }}; after a = b }}\n"
    head = ["input x: f32[2]", "input y: f32[2]", "const c: f32[] = [3]", "const same: f32[] = [3]"]
    body = [*(f"s{i} = Sin(x)" for i in range(20)), "z = Sum(Add(x, y), Mul(x, c), Sub(y, same))", "output z"]
    assert applied(tmp_path, shapes.lines("dialect onnx", head, body), rules) == {"r": 1}


def test_the_operands_of_a_wide_node_are_read_anew_after_a_change(tmp_path):
    rules = shapes.lines(
        "dialect onnx",
        "rule pick { before y = Neg(shared Sum(*xs)); when is_input(xs[0]); after y = xs[0] }",
        "rule first { before y = Relu(x); when x.uses == 1; after y = x }",
        "rule second { before y = Abs(x); after y = Sign(x) }",
        "rule third { before y = Sub(a, _); after y = a }",
    )
    # The Relu goes only once the Sub has, by when `pick` has been tried.
    body = [f"y = Neg(Sum(Relu(x){', w' * 20}))", "z = Abs(Sub(w, x))", "output y, z"]
    graph = shapes.lines("dialect onnx", "input x: f32[2]", "input w: f32[2]", body)
    assert applied(tmp_path, graph, rules)["pick"] == 1


def test_wide_nodes_are_still_rewritten(tmp_path):
    assert applied(tmp_path, shapes.sequence_of_values(100))["resolve_sequence_at"] == 100
    assert applied(tmp_path, shapes.concat_of_concats(30))["merge_concats"] == 30


def test_check_finds_the_one_preempted_rule_among_many(tmp_path):
    text = shapes.similar_rules(lambda i: f"{shapes.RELU}when x.rank == {i % 300 + 1}")(301)
    warnings = rulec("--check", saved(tmp_path / "r.rules", text)).stderr
    assert warnings.count("is pre-empted") == 1
    assert "rule 'r300' is pre-empted by 'r0'" in warnings


def test_rules_that_share_no_test_all_fire(tmp_path):
    rules = (
        f"rule r{i} {{ before y = Relu(x); when x.shape[0] + {i} == 200; after y = x }}" for i in range(200)
    )
    body = (f"input x{i}: f32[{i + 1}]\ny{i} = Relu(x{i})" for i in range(200))
    graph = shapes.lines("dialect onnx", body, f"y = Concat({shapes.names('y', 200)}, axis = 0)", "output y")
    assert applied(tmp_path, graph, shapes.lines("dialect onnx", rules)) == {f"r{i}": 1 for i in range(200)}


@pytest.mark.parametrize(
    ("graph", "inlined"),
    [
        (shapes.repeated_calls(8), 8),
        (shapes.repeated_calls(60), 0),
        (shapes.doubling_functions(4), 31),
        (shapes.doubling_functions(100), None),
    ],
    ids=["few_calls", "many_calls", "shallow", "deep"],
)
def test_inlining_keeps_to_its_budget(graph, inlined, tmp_path):
    source = saved(tmp_path / "m.onnxtxt", graph)
    rulec("--apply", "builtin", source, "--disable=inline_functions", "-o", tmp_path / "kept.onnx")
    stats = with_stats(tmp_path, "--apply", "builtin", source, "-o", tmp_path / "out.onnx")
    assert (tmp_path / "out.onnx").stat().st_size <= (tmp_path / "kept.onnx").stat().st_size + 32 * 1024
    assert inlined in (None, stats["rewrites"].get("inline_function", 0))


def test_a_long_function_with_one_call_is_inlined(tmp_path):
    source = saved(tmp_path / "m.onnxtxt", shapes.model_with_functions(["local.F"], {"F": ["Sin"] * COUNT}))
    assert with_stats(tmp_path, "--apply", "builtin", source)["rewrites"] == {"inline_function": 1}


def within(size):
    return lambda: resource.setrlimit(resource.RLIMIT_AS, (size, size))


@pytest.mark.parametrize("op", ["Add", "Mul"])
@pytest.mark.parametrize("weight", ["const w: f32[400000000, 0, 1] = []", "input w: f32[400000000, 0, 1]"])
def test_claimed_channels_take_no_memory(op, weight, tmp_path):
    graph = f"dialect onnx\ninput x: f32[1, 0, 4]\n{weight}\ny = {op}(Conv(x, w), 2.0)\noutput y\n"
    model = tmp_path / "out.onnx"
    rulec("--apply", "builtin", saved(tmp_path / "m.graph", graph), "-o", model, preexec_fn=within(1 << 30))
    assert [node.op_type for node in onnx.load(model).graph.node] == ["Conv", op]


def test_claimed_channels_get_no_tflite_bias(tmp_path):
    head = "dialect tflite\ninput x: f32[1, 0]\nconst w: f32[1000000, 0] = []"
    assert not applied(tmp_path, f"{head}\ny = ADD(FULLY_CONNECTED(x, w, none), 3.0)\noutput y\n")


@pytest.mark.parametrize(
    "guard", ["all(broadcast(1, [2 ** 27]))", "len([range(2 ** 24 - i) for i in range(7)]) > 0"]
)
def test_running_out_of_memory_is_an_error(guard, tmp_path):
    rules = f"dialect onnx\nrule r {{\nbefore y = Relu(x)\nwhen {guard}\nafter y = x\n}}\n"
    graph = saved(tmp_path / "m.graph", "dialect onnx\ninput x: f32[2]\ny = Relu(x)\noutput y\n")
    out = saved(tmp_path / "out.onnx", "earlier")
    arguments = ["--apply", saved(tmp_path / "r.rules", rules), graph, "-o", out]
    assert rulec(*arguments, status=1, preexec_fn=within(1 << 29)).stderr == "rulec: error: out of memory\n"
    assert out.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["m.graph", "out.onnx", "r.rules"]


@pytest.mark.parametrize("opening", ["[", '{"a":'])
def test_the_language_server_refuses_deep_json_and_goes_on(opening):
    shutdown = {"jsonrpc": "2.0", "method": "shutdown", "id": '\\"' + opening * 1000}
    bodies = [opening * 500_000, json.dumps(shutdown), json.dumps({"jsonrpc": "2.0", "method": "exit"})]
    talk = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)
    answers = rulec("--lsp", input=talk).stdout.split("Content-Length")[1:]
    refusal, farewell = (json.loads(answer[answer.index("{") :]) for answer in answers)
    assert refusal["error"] == {
        "code": -32700,
        "message": "the message nests arrays and objects more than 256 deep",
    }
    assert farewell["id"] == shutdown["id"]
