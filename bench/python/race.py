"""Races the Python package against NumPy, and numexpr if it is installed.

python bench/python/race.py [--size N] [--rounds N] [--only TEXT]
"""

import argparse
import importlib
import importlib.util
import statistics
import time
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

import libpar

Array: TypeAlias = Any
Contest: TypeAlias = dict[str, Callable[[], Array]]

# Short work is repeated for this many seconds, so that the clock does not decide it.
SHORTEST_TURN = 0.02


def ten_operations(x: Array, y: Array, z: Array) -> Array:
    return (x * y + z) * (x - 2 * z) + (y + 1) / (z * z + 3)


def contests(size: int) -> dict[str, Contest]:
    rng = np.random.default_rng(0)
    x, y, z = rng.random((3, size))
    vectors = {"f64": x, "f32": x.astype(np.float32), "i64": rng.integers(2**62, size=size)}
    vectors["i32"] = vectors["i64"].astype(np.int32)
    groups = rng.integers(1000, size=size)
    picks = rng.integers(size, size=size)
    side = int(size**0.5)
    matrix = x[: side * side].reshape(side, side)

    def same(name: str, *arrays: Array, **options: object) -> Contest:
        return {
            "libpar": lambda: getattr(libpar, name)(*arrays, **options),
            "NumPy": lambda: getattr(np, name)(*arrays, **options),
        }

    found = {f"sort {name}": same("sort", vector) for name, vector in vectors.items()}
    found |= {
        f"stable argsort {name}": same("argsort", vectors[name], stable=True) for name in ("f64", "i32")
    }
    found |= {
        f"cumulative_sum {name}": same("cumulative_sum", vectors[name]) for name in ("f64", "f32", "i64")
    }
    found["ten operations f64"] = {
        "libpar": lambda: libpar.transform(ten_operations, x, y, z),
        "NumPy": lambda: ten_operations(x, y, z),
    }
    if importlib.util.find_spec("numexpr"):
        evaluate = importlib.import_module("numexpr").evaluate
        text = "(x * y + z) * (x - 2 * z) + (y + 1) / (z * z + 3)"
        found["ten operations f64"]["numexpr"] = lambda: evaluate(text, {"x": x, "y": y, "z": z})
    found |= {f"{name} f64": same(name, x) for name in ("sum", "min", "argmax")}
    found["take f64"] = same("take", x, picks)
    found["unique_counts i64"] = same("unique_counts", groups)
    found["histogram f64"] = same("histogram", x, bins=100)
    for axis in (1, 0):
        found |= {f"{name} f64, axis {axis}": same(name, matrix, axis=axis) for name in ("sort", "sum")}
    found["matrix plus a row f64"] = {
        "libpar": lambda: libpar.transform(np.add, matrix, matrix[0]),
        "NumPy": lambda: matrix + matrix[0],
    }
    return found


def seconds_for(call: Callable[[], Array]) -> float:
    repeats = 1
    while True:
        start = time.perf_counter()
        for _ in range(repeats):
            call()
        taken = time.perf_counter() - start
        if taken >= SHORTEST_TURN:
            return taken / repeats
        repeats *= 2


def race(contest: Contest, rounds: int) -> dict[str, float]:
    """Each one's median time. The first round only warms up, and checks the result."""
    expected = contest["NumPy"]()
    for call in contest.values():
        got = call()
        for own, wanted in zip(got, expected, strict=True) if isinstance(got, tuple) else [(got, expected)]:
            # NumPy's running sums of float32 drift.
            np.testing.assert_allclose(own, wanted, rtol=1e-3 if wanted.dtype == np.float32 else 1e-9)
    turns = [{name: seconds_for(call) for name, call in contest.items()} for _ in range(rounds)]
    return {name: statistics.median(turn[name] for turn in turns) for name in contest}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=1e7)
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--only", default="", help="only the work whose name has this text")
    options = parser.parse_args()
    for work, contest in contests(int(options.size)).items():
        if options.only in work:
            times = race(contest, options.rounds)
            own = times.pop("libpar")
            peers = "".join(f"  {seconds / own:6.2f} times {name}" for name, seconds in times.items())
            print(f"{work:24}{own * 1e6:12.2f} us{peers}", flush=True)
    print(f"NumPy {np.__version__}; libpar {libpar.__version__} on {libpar.last_backend()}")


if __name__ == "__main__":
    main()
