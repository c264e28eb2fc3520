"""Random weights in each of the forms of MNN's `quanParameter`, as the fields of that table.

Each function takes the `Call`, the number of output channels and that of all weights.
"""

import numpy as np
from calls import Name


def bit_fields(numbers, width):
    bits = np.unpackbits(np.array(numbers, np.uint8)[:, None], axis=1)[:, 8 - width :]
    return np.packbits(bits).tobytes()


def header(count, size, dtype=np.uint16):
    return b"\2" + np.array([count, size // count], dtype).tobytes()


def table_and_ranks(call, entries, size):
    width = max(len(entries) - 1, 1).bit_length()
    ranks = [call.randrange(len(entries)) for _ in range(size)]
    return bytes([len(entries) % 256]) + np.int8(entries).tobytes() + bit_fields(ranks, width)


def packed(kind, buffer, **fields):
    return {"type": kind, "buffer": np.frombuffer(buffer, np.int8)} | fields


def factors(call, count):
    return call.array([count], low=0.002, high=0.01)


def by_table(call, count, size):
    entries = sorted(call.sample(range(-128, 128), call.choice([2, 5, 30, 200])))
    buffer = header(count, size) + table_and_ranks(call, entries, size)
    return packed(1, buffer, alpha=factors(call, count), quantScale=call.choice([1.0, 0.5]))


def with_offsets(call, count, size):
    half, is_wide = 2 ** call.choice([1, 2, 3, 7]), call.chance()
    buffer = header(count, size, np.uint32 if is_wide else np.uint16)
    buffer += table_and_ranks(call, range(-half, half), size)
    alpha = np.stack([call.array([count], low=-1, high=0), factors(call, count) * (128 // half)], axis=1)
    return packed(
        1, buffer, alpha=alpha.ravel(), quantScale=1.0, readType=count, aMin=-half, shapeInt32=is_wide
    )


def for_integers(call, count, size):
    buffer = header(count, size) + table_and_ranks(call, range(-128, 128), size)
    return packed(1, buffer, alpha=factors(call, count) / 2, quantScale=1.0, aMin=-128)


def with_half_factors(call, count, size):
    fields = for_integers(call, count, size)
    halves = fields.pop("alpha").astype(np.float16).view(np.uint16)
    return fields | {"alphaFp16": halves, "scaleStorage": Name("FP16")}


def by_steps(call, count, size):
    places = [place for place in range(size) if place % 4 == 0 or call.chance(0.3)]
    buffer = (
        header(count, size) + np.uint32(len(places)).tobytes() + b"\3" + bit_fields(np.diff([0, *places]), 3)
    )
    buffer += table_and_ranks(call, sorted(call.sample(range(-128, 128), 9)), len(places))
    return packed(2, buffer, alpha=factors(call, count), quantScale=1.0)


def as_halves(call, _count, size):
    return packed(3, call.array([size], np.float16).tobytes())


def as_bytes(call, count, size):
    buffer = call.array([size], np.int8).tobytes()
    if call.chance():
        return packed(4, buffer, alpha=factors(call, count), quantScale=1.0)
    return packed(
        4, buffer, alpha=np.stack([-np.ones(count, np.float32), factors(call, count)], axis=1).ravel()
    )


PACKINGS = [by_table, with_offsets, with_offsets, with_half_factors, by_steps, as_halves, as_bytes]
