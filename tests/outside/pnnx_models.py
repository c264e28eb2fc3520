"""Converts PyTorch modules of our own with pnnx. Runs where PyTorch is installed: pnnx_models.py FOLDER.

For each model it leaves NAME.pnnx.param, NAME.pnnx.bin, and NAME.io with inputs and the outputs that
PyTorch gives for them. It prints the path of the converter.
"""

import subprocess
import sys
from pathlib import Path

import pnnx
import torch
import torch.nn.functional as F  # noqa: N812
from torch import nn


class Indexing(nn.Module):
    """Lists, a whole axis before and between them, masks, and negative indices."""

    def forward(self, x, y, z):
        return (
            x[[2, 1], [0, 1]],
            y[..., [1, 0]],
            z[[True, False], [False, False, True, False]],
            z[[-1, 0, 0], :, [4, -2, 1]],
        )


class Layers(nn.Module):
    """Something for each rule in rules/pnnx, and look-alikes that must stay."""

    def __init__(self):
        super().__init__()
        self.conv = nn.Sequential(nn.Conv2d(3, 4, 3, padding="same", bias=False), nn.BatchNorm2d(4))
        self.up = nn.Sequential(nn.ConvTranspose2d(4, 6, 2, stride=2, groups=2), nn.BatchNorm2d(6))
        self.line = nn.Sequential(
            nn.Conv1d(6, 5, 52, stride=51), nn.BatchNorm1d(5, affine=False), nn.Dropout()
        )
        self.dense = nn.Sequential(nn.Linear(5, 5), nn.BatchNorm1d(5))
        self.across = nn.Sequential(nn.Linear(5, 5), nn.BatchNorm1d(5))
        self.halved, self.gained, self.widened = nn.Conv2d(3, 8, 1), nn.Conv2d(3, 8, 1), nn.Conv2d(3, 8, 1)
        self.gain, self.width_gain = nn.Parameter(torch.rand(8, 1, 1)), nn.Parameter(torch.rand(8))

    def forward(self, x):
        h = self.conv(F.pad(x, (0, 0, 0, 0)))
        h = self.up(h * torch.sigmoid(h))
        h = h.permute(0, 2, 3, 1).transpose(1, 3).transpose(2, 3).reshape(2, 6, 4, 64).reshape(2, 6, -1)
        h = self.line(h)
        return (
            self.dense(h.unsqueeze(1).flatten(0, 2)),
            self.across(h.reshape(2, 5, 5)),
            self.halved(x) / 2,
            self.gained(x) * self.gain,
            self.widened(x) * self.width_gain,
            x.transpose(0, 1).transpose(1, 3).relu(),
            x.transpose(1, -1).permute(1, 0, 3, 2).relu(),
            x.permute(1, 2, 3, 0).permute(3, 0, 1, 2).relu(),
        )


class Zoo(nn.Module):
    """Many ops, for the many ways in which pnnx spells their arguments."""

    def __init__(self):
        super().__init__()
        self.images = nn.ModuleList(
            [
                *(nn.Conv2d(4, 4, 3, padding=1, padding_mode="reflect"), nn.GroupNorm(2, 4), nn.PReLU(4)),
                *(nn.InstanceNorm2d(4, affine=True), nn.LayerNorm(8), nn.LocalResponseNorm(2), nn.GELU()),
                *(nn.MaxPool2d(2), nn.AvgPool2d(3, 1), nn.AdaptiveAvgPool2d(2), nn.AdaptiveMaxPool2d(2)),
                *(nn.Upsample(scale_factor=2.0), nn.Upsample((9, 9), mode="bilinear"), nn.PixelShuffle(2)),
                *(nn.ConstantPad2d(1, 0.5), nn.ReflectionPad2d(1), nn.ChannelShuffle(2), nn.Unfold(2)),
                *(
                    nn.ELU(),
                    nn.Hardtanh(),
                    nn.LeakyReLU(0.2),
                    nn.Softmax(1),
                    nn.Softplus(),
                    nn.LPPool2d(2, 2),
                ),
                *(nn.Threshold(0.1, 2), nn.GLU(1), nn.Softshrink(), nn.RMSNorm(8, 1e-3), nn.Linear(8, 2)),
            ]
        )
        self.gru = nn.GRU(8, 4, 2, bidirectional=True)
        self.embedding = nn.Embedding(8, 3)

    def forward(self, x, w):
        rows = x[0]
        return (
            *(layer(x) for layer in self.images),
            *(self.gru(rows)[0], self.embedding(x.argmax(3)), F.conv2d(x, w), F.linear(x, rows[0])),
            *(F.avg_pool2d(x, 2), F.max_pool2d(x, 2), F.interpolate(x, size=(5, 5)), F.pad(x, (1, 2))),
            *(F.layer_norm(x, (8,)), F.normalize(x), F.log_softmax(x, 1), F.gelu(x), F.leaky_relu(x)),
            *(F.scaled_dot_product_attention(x, x * 2, x + 1), F.group_norm(x, 2), F.hardtanh(x, -2, 2)),
            *(torch.cat([x, x], 1), torch.stack([x, x]), *x.chunk(2, 1), *x.split([1, 3], 1), *rows.unbind()),
            *(x.sum(), x.sum(1), x.mean((2, 3), keepdim=True), x.amax(1), x.var(1), x.norm(dim=1), x.prod(1)),
            *(x.cumsum(2), *x.topk(2), *x.max(1), x.flip(2), x.roll(1, 2), x.clamp(min=0), x.logsumexp(1)),
            *(x.squeeze(0), x.unsqueeze(2), x.flatten(1), x.unflatten(1, (2, 2)), x.repeat(2, 1, 1, 1)),
            *(x.expand(3, -1, -1, -1), x.matmul(x), x.masked_fill(x > 0, -1.5), torch.where(x < 0, x, x * x)),
            *(x.gather(1, x.argmin(1, keepdim=True)), x.double(), x[:, 1:, ::2], x.repeat_interleave(2, 1)),
            *(x.view(4, -1), x.permute(3, 0, 1, 2), torch.baddbmm(rows, rows, rows), x.tile(2), x == x.abs()),
        )


# Level 1 stops before pnnx's own fusions and removals, which leaves them to our rules.
MODELS = {
    "indexing": (Indexing, [(3, 6), (5, 9, 2), (2, 4, 5, 10)], 2),
    "layers": (Layers, [(2, 3, 8, 8)], 1),
    "zoo": (Zoo, [(1, 4, 8, 8), (2, 4, 3, 3)], 2),
}


def convert(name, folder):
    make, shapes, level = MODELS[name]
    module = make().eval()
    for key, statistic in module.state_dict().items():
        if "running" in key or (key.endswith(("1.weight", "1.bias")) and statistic.dim() == 1):
            statistic.uniform_(0.5, 2)
    inputs = [torch.randn(shape) for shape in shapes]
    torch.save((inputs, module(*inputs)), folder / f"{name}.io")
    torch.jit.trace(module, inputs, check_trace=False).save(folder / f"{name}.pt")
    shape_list = ",".join(str(list(shape)).replace(" ", "") for shape in shapes)
    command = [pnnx.EXEC_PATH, f"{name}.pt", f"inputshape={shape_list}", f"optlevel={level}"]
    # At level 1 pnnx aborts in its last step, the conversion to ncnn, when the PNNX files are complete.
    log = subprocess.run(command, cwd=folder, check=False, capture_output=True, text=True).stderr
    assert "pass_ncnn" in log, log


if __name__ == "__main__":
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    for model in MODELS:
        convert(model, Path(sys.argv[1]))
    print(pnnx.EXEC_PATH)
