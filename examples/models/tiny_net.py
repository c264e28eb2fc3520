"""Exports tiny_net.onnx beside this script: ./dev torch examples/models/tiny_net.py

The network is written the way model code often is, and exported with PyTorch's own clean-up off, so the
file has work left in it: batch norms after convolutions, chains of transposes and of reshapes, a cast and a
scale that do nothing, arithmetic on constants, and one computation done twice.
"""

from pathlib import Path

import torch
from torch import Tensor, nn

CHANNELS = 16
SIDE = 4


def conv_block(inputs: int, outputs: int) -> nn.Module:
    norm = nn.BatchNorm2d(outputs)
    # A fresh batch norm is the identity, which would hide a mistake in folding it.
    for statistic in (norm.weight, norm.bias, norm.running_mean, norm.running_var):
        nn.init.uniform_(statistic, 0.5, 1.5)
    return nn.Sequential(nn.Conv2d(inputs, outputs, 3, stride=2, padding=1), norm, nn.ReLU())


class TinyNet(nn.Module):
    """Sorts a 16 x 16 colour image into ten classes."""

    def __init__(self) -> None:
        super().__init__()
        self.features = nn.Sequential(conv_block(3, 8), conv_block(8, CHANNELS))
        self.mix = nn.Linear(CHANNELS, CHANNELS)
        self.log_gain = nn.Parameter(torch.randn(CHANNELS) / 4)
        self.head = nn.Linear(CHANNELS, 10)
        self.residual_scale = 1.0

    def forward(self, image: Tensor) -> Tensor:
        x = self.features(image)
        x = x.permute(0, 2, 3, 1).float().transpose(1, 2)
        tokens = x.reshape(1, SIDE, SIDE * CHANNELS).reshape(1, SIDE * SIDE, CHANNELS)
        mixed = self.mix(tokens.tanh()) * (self.log_gain.exp() * 0.5)
        tokens = (tokens * self.residual_scale).tanh() + mixed
        pooled = tokens.mean(dim=1, keepdim=True).transpose(1, 2)
        return self.head(pooled.reshape(1, CHANNELS))


def main() -> None:
    torch.manual_seed(0)
    torch.onnx.export(
        TinyNet().eval(),
        (torch.randn(1, 3, 4 * SIDE, 4 * SIDE),),
        Path(__file__).with_suffix(".onnx"),
        input_names=["image"],
        output_names=["logits"],
        opset_version=17,
        dynamo=False,
        do_constant_folding=False,
    )


if __name__ == "__main__":
    main()
