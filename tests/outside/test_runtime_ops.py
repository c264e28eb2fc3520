"""Knowing ONNX Runtime's own ops does no harm. bodies/test_onnx_bodies.py checks what they compute."""

import onnx
import onnxruntime
import pytest
from command import RULES, TINY_NET, rulec, saved

HEADER = "dialect onnx\nopset 17\nopset com.microsoft 1\n"


def rewritten(text, folder, *flags):
    model = saved(folder / "m.graph", HEADER + text.replace("ms.", "com.microsoft."))
    rulec("--apply", RULES / "onnx", model, *flags)
    return (folder / "m.opt.graph").read_text().replace("com.microsoft.", "ms.")


def test_duplicates_merge_and_unread_ops_go(tmp_path):
    text = "input x: f32[2]; t = ms.QuickGelu(x); y = Add(ms.Gelu(x), ms.Gelu(x)); output y"
    result = rewritten(text, tmp_path)
    assert (result.count("ms.Gelu("), result.count("ms.QuickGelu(")) == (1, 0)


def test_floats_fold(tmp_path):
    result = rewritten(
        "y = ms.FusedMatMul([1, 2]: f32[1, 2], [3, 4]: f32[1, 2], transB = 1, alpha = 2.0)", tmp_path
    )
    assert "const y: f32[1, 1] = [22.0]" in result


@pytest.mark.parametrize(
    "call",
    [
        "DequantizeLinear(1: i8[16], 0.5: f32[])",
        "MatMulNBits(1: f32[1, 16], 1: u8[1, 1, 8], 1: f32[1], K = 16, N = 1, block_size = 16)",
        "MatMulBnb4(1: f32[1, 16], 1: u8[8], 1: f32[1], K = 16, N = 1, block_size = 16, quant_type = 1)",
        "GatherBlockQuantized(1: u8[2, 8], 0: i64[1], 1: f32[2, 1], block_size = 16)",
        "MatMulIntegerToFloat(1: u8[1, 1], 1: u8[1, 4], 1: f32[], 1: f32[])",
        "DynamicQuantizeMatMul(1: f32[1, 1], 1: u8[1, 4], 1: f32[])",
        "QGemm(1: u8[1, 1], 1: f32[], 0: u8[], 1: u8[1, 4], 1: f32[], 0: u8[])",
    ],
    ids=lambda call: call.split("(")[0],
)
def test_quantized_weights_get_a_type_but_do_not_fold(call, tmp_path):
    line = next(line for line in rewritten(f"y = ms.{call}", tmp_path).splitlines() if " = ms." in line)
    assert line.startswith("y: f32[")


CACHES = {
    "Attention": "input past: f32[2, 1, 2, 9, 8]; input w: f32[16, 48]\n"
    "y, cache = ms.Attention(x, w, none, none, past, none, length, num_heads = 2, "
    "past_present_share_buffer = 1)",
    "MultiHeadAttention": "input past: f32[1, 2, 9, 8]\n"
    "y, cache, more = ms.MultiHeadAttention(x, x, x, none, none, none, past, past, length, num_heads = 2)",
    "GroupQueryAttention": "input past: f32[1, 2, 9, 8]\n"
    "y, cache, more = ms.GroupQueryAttention(x, x, x, past, past, length, length, num_heads = 2, "
    "kv_num_heads = 2)",
}


@pytest.mark.parametrize("op", CACHES)
def test_a_shared_cache_is_not_taken_to_grow(op, tmp_path):
    text = (
        f"input x: f32[1, 1, 16]; input length: i32[1]; {CACHES[op]}\nsizes = Shape(cache); output y, sizes"
    )
    result = rewritten(text, tmp_path)
    assert "y: f32[1, 1, 16]" in result
    assert "Shape(cache" in result


@pytest.mark.parametrize(
    ("call", "merges"),
    [
        ("ms.QuantizeLinear(t, 0.1: f32[])", False),
        ("ms.DynamicQuantizeMatMul(t, 1: u8[8, 2], 1: f32[])", False),
        ("Floor(ms.Gelu(t))", False),
        ("ms.Gelu(t)", True),
    ],
)
def test_no_bit_changes_on_the_way_to_a_jump(call, merges, tmp_path):
    result = rewritten(f"input x: f32[2, 8]; t = Mul(Mul(x, 3.0), 0.7); y = {call}", tmp_path)
    assert result.count(" Mul(") == (1 if merges else 2)


@pytest.mark.parametrize("call", ["ms.Gelu(x, x)", "ms.Gelu(x, newer = 1)", "ms.FusedGemm(x)"])
def test_a_call_of_another_form_gets_no_shape(call, tmp_path):
    assert "Shape(" in rewritten(f"input x: f32[2, 2]; y = Shape({call})", tmp_path)


def test_a_function_of_that_name_is_what_it_says(tmp_path):
    function = 'function("ms.Gelu", body = { opset 17; input v; r = Concat(v, v, axis = 0) })'
    assert "const y: i64[1] = [4]" in rewritten(
        f"input x: f32[2]; y = Shape(ms.Gelu(x))\n{function}", tmp_path
    )


def test_a_declaration_of_your_own_comes_first(tmp_path):
    rules = "dialect onnx\nop com.microsoft.QuickGelu(data, alpha: float = 2.0) stateful -> data.type\n"
    rules += "rule r { before y = com.microsoft.QuickGelu(Abs(x), alpha = 2)\n"
    rules += "after y = com.microsoft.QuickGelu(x) }"
    text = "input x: f32[2]; unread = ms.QuickGelu(Neg(x)); y = ms.QuickGelu(Abs(x)); output y"
    result = rewritten(text, tmp_path, "--apply", saved(tmp_path / "own.rules", rules))
    assert (result.count("ms.QuickGelu("), result.count("Abs(")) == (2, 0)


def test_they_stay_as_they_are_in_another_opset(tmp_path):
    text = "input x: f32[2, 4]; y = SimplifiedLayerNormalization(ms.QuickGelu(x, alpha = 1.5), 1: f32[4])"
    result = rewritten(text, tmp_path, "--opset", "21")
    assert "opset 21" in result
    assert "ms.QuickGelu(x, alpha = 1.5)" in result
    assert "SimplifiedLayerNormalization(" in result


def test_what_the_runtimes_optimizer_writes_has_shapes(tmp_path):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(fused := tmp_path / "fused.onnx")
    onnxruntime.InferenceSession(TINY_NET, options, ["CPUExecutionProvider"])
    model = onnx.load(fused)
    del model.graph.value_info[:]
    onnx.save(model, fused)
    lines = [line for line in rulec("--print", fused).stdout.splitlines() if " = com.microsoft." in line]
    assert lines
    assert [line for line in lines if ": f32[" not in line.split(" = ")[0]] == []
