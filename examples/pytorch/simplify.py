"""Exports a PyTorch model, simplifies it with rulec, and runs the result in ONNX Runtime."""

import io

import onnx
import onnxruntime
import rulec
import torch


def main() -> None:
    torch.manual_seed(0)
    block = torch.nn.TransformerEncoderLayer(d_model=32, nhead=4, dim_feedforward=64, batch_first=True)
    layer = torch.nn.Sequential(block).eval()
    tokens = torch.randn(2, 10, 32)

    exported = io.BytesIO()
    torch.onnx.export(layer, (tokens,), exported, input_names=["tokens"], opset_version=17, dynamo=False)
    model = onnx.load_from_string(exported.getvalue())

    simplified = rulec.apply(model)

    print(f"{len(model.graph.node)} nodes became {len(simplified.graph.node)}")
    session = onnxruntime.InferenceSession(simplified.SerializeToString())
    (result,) = session.run(None, {"tokens": tokens.numpy()})
    torch.testing.assert_close(torch.from_numpy(result), layer(tokens).detach(), atol=1e-4, rtol=1e-4)
    print("ONNX Runtime agrees with PyTorch")


if __name__ == "__main__":
    main()
