"""Seeded arrays of every dtype and layout, and a comparison with NumPy's results."""

import os
import subprocess
import sys

import numpy as np

INTEGERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]
FLOATS = ["f2", "f4", "f8"]
NUMBERS = ["?", *INTEGERS, *FLOATS]
TIMES = ["M8[s]", "m8[ms]"]
DTYPES = NUMBERS + TIMES
SHAPES = [
    (),
    (0,),
    (1,),
    (7,),
    (300,),
    (0, 3),
    (3, 0),
    (1, 5),
    (5, 1),
    (6, 9),
    (40, 33),
    (3, 4, 5),
    (2, 1, 3, 2),
]


def values(rng, shape, dtype, special=True):
    """Few distinct values, so that there are ties, and with `special` the extremes, zeros, NaN and NaT."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < rng.choice([0.0, 0.5, 1.0]))
    pool = np.arange(0 if dtype.kind == "u" else -4, 5).astype(dtype)
    if special and rng.random() < 0.6:
        if dtype.kind == "f":
            odd = [
                np.nan,
                -0.0,
                np.inf,
                -np.inf,
                0.5,
                np.finfo(dtype).max,
                np.finfo(dtype).smallest_subnormal,
            ]
        else:
            odd = ["NaT"] if dtype.kind in "mM" else [np.iinfo(dtype).min, np.iinfo(dtype).max]
        pool = np.concatenate([pool, np.array(odd, dtype)])
    return np.asarray(rng.choice(pool, shape))


def laid_out(rng, array, writable=False):
    """The same elements, in memory that is packed, transposed, strided, reversed, swapped or unaligned."""
    kind = rng.integers(7)
    if kind == 0 and array.ndim:
        order = rng.permutation(array.ndim)
        room = np.empty(np.take(array.shape, order), array.dtype).transpose(np.argsort(order))
    elif kind in (1, 2) and array.ndim:
        steps = rng.choice([1, -1, 2, -3], array.ndim)
        room = np.empty([abs(step) * n + 1 for step, n in zip(steps, array.shape, strict=True)], array.dtype)
        room = room[tuple(slice(None, None, step) for step in steps)][tuple(map(slice, array.shape))]
    elif kind == 3:
        room = np.empty(array.shape, array.dtype.newbyteorder())
    elif kind == 4:
        room = np.empty(array.shape, [("pad", "u1"), ("own", array.dtype)])["own"]
    else:
        room = np.empty(array.shape, array.dtype)
    room[...] = array
    room.flags.writeable = writable
    return room


def cases(dtypes, count=40, special=True, min_rank=0):
    """Yields a generator, a plain array, and the same as libpar is to get it."""
    rng = np.random.default_rng(7)
    shapes = [shape for shape in SHAPES if len(shape) >= min_rank]
    for dtype in dtypes:
        for _ in range(count):
            shape = shapes[rng.integers(len(shapes))]
            if rng.random() < 0.15:
                stored = values(rng, [min(n, rng.choice([1, n])) for n in shape], dtype, special)
                given = np.broadcast_to(stored, shape)
                yield rng, given.copy(), given
            else:
                plain = values(rng, shape, dtype, special)
                yield rng, plain, laid_out(rng, plain)


def any_axis(rng, array):
    return int(rng.integers(-array.ndim, array.ndim)) if array.ndim and rng.random() < 0.8 else None


def any_axes(rng, array):
    return (
        any_axis(rng, array)
        if rng.random() < 0.6
        else tuple(k for k in range(array.ndim) if rng.random() < 0.5)
    )


def assert_same(got, expected):
    assert isinstance(got, np.ndarray | np.generic)
    np.testing.assert_array_equal(got, expected, strict=True)


def check(rng, call, expected):
    """Calls call(out=...) both without an output and with one of any layout."""
    got = call(out=None)
    assert_same(got, expected)
    assert isinstance(got, np.generic) == (np.ndim(expected) == 0)
    out = laid_out(rng, np.ones_like(np.asarray(expected)), writable=True)
    assert call(out=out) is out
    assert_same(out.astype(got.dtype), expected)


def run_python(*arguments, **variables):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=300)


def output_of(code, **variables):
    done = run_python("-c", code, **variables)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
