"""Calls libpar on NumPy arrays, through ctypes, and checks each result against NumPy's.

python3 from_python.py [PATH/libpar.so.1]
"""

import ctypes
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

ASCENDING = 0
OP_SUM = 1
# In the order of par/array.h, from 1.
TYPES = [np.dtype(name) for name in ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8")]


class Array(ctypes.Structure):
    _fields_ = (
        ("data", ctypes.c_void_p),
        ("size", ctypes.c_size_t),
        ("stride", ctypes.c_ssize_t),
        ("type", ctypes.c_uint32),
        ("space", ctypes.c_uint32),
    )


par = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "libpar.so.1")
par.par_last_error.restype = par.par_last_backend.restype = ctypes.c_char_p
par.par_op_builtin.restype = ctypes.c_void_p


def view(array: NDArray[Any]) -> Array:
    """Copies nothing, so `array` must outlive the call."""
    if array.ndim != 1 or array.dtype not in TYPES:
        raise TypeError(f"libpar takes one dimension of numbers, not {array.ndim} of {array.dtype}")
    # To libpar a stride of 0 means packed, and to NumPy one element repeated.
    if array.strides[0] == 0 and array.size > 1:
        raise ValueError("copy a broadcast array first")
    return Array(array.ctypes.data, array.size, array.strides[0], TYPES.index(array.dtype) + 1, 0)


def check(status: int) -> None:
    if status != 0:
        raise RuntimeError(par.par_last_error().decode())


def compare(name: str, result: NDArray[Any], expected: NDArray[Any]) -> None:
    np.testing.assert_array_equal(result, expected, err_msg=name)
    print(f"{name} on {par.par_last_backend().decode()} agrees with NumPy")


def main() -> None:
    random = np.random.default_rng(1)
    table = random.normal(size=(1_000_000, 2))
    x, y = table[:, 0], table[:, 1]

    out = np.empty(x.size)
    op = ctypes.c_void_p()
    check(par.par_op_parse(b"(x, y) => 2 * x + y", ctypes.byref(op)))
    check(par.par_transform(None, (Array * 2)(view(x), view(y)), ctypes.c_size_t(2), view(out), op))
    par.par_op_destroy(op)
    compare("transform", out, 2 * x + y)

    x[::1000] = np.nan
    expected = np.sort(x)
    check(par.par_sort(None, view(x), ASCENDING))
    compare("sort", x, expected)

    counts = random.integers(0, 100, x.size, dtype=np.int32)
    order = np.empty(counts.size, np.int64)
    check(par.par_argsort(None, view(counts), view(order), ASCENDING))
    compare("argsort", order, np.argsort(counts, kind="stable"))

    sums = np.empty(counts.size, np.int64)
    add = ctypes.c_void_p(par.par_op_builtin(OP_SUM))
    check(par.par_inclusive_scan(None, view(counts), view(sums), add, None))
    compare("scan", sums, np.cumsum(counts))


if __name__ == "__main__":
    main()
