"""Brings arrays of any rank and strides to the vectors and segments that libpar's calls take."""

import math
from collections.abc import Sequence
from typing import TypeAlias

from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from ._dtypes import BOOL, U8, DType, bits_of, code_of
from ._native import Array, Op, View
from ._places import Shape

Operand: TypeAlias = Array | View
Axes: TypeAlias = int | tuple[int, ...] | None

_TRUTH = Op.parse("(byte) => byte != 0", [])


def computed(text: str, columns: list[Operand], values: Sequence[int], size: int, code: int = 0) -> View:
    """A column that a call computes as it reads it. The text takes the columns, and then the values."""
    return View(columns, Op.parse(text, list(values)), [code] if code else [], size)


def transposed(array: Array, order: Shape | None) -> Array:
    if order is None:
        return array
    shape, strides = array.shape, array.strides
    return array.restrided([shape[k] for k in order], [strides[k] for k in order])


def broadcast(array: Array, shape: Shape) -> Array:
    if array.shape == shape:
        return array
    kept = [stride if extent != 1 else 0 for extent, stride in zip(array.shape, array.strides, strict=True)]
    return array.restrided(shape, [0] * (len(shape) - array.ndim) + kept)


def part(array: Array, first: int, count: int) -> Array:
    """A slice of the last axis."""
    return array.restrided((*array.shape[:-1], count), array.strides, first * array.strides[-1])


def as_type(array: Array, dtype: DType) -> Array:
    return array.retyped(dtype, code_of(dtype))


def as_bits(array: Array) -> Array:
    return as_type(array, bits_of(array.dtype))


def memory_order(array: Array) -> Shape | None:
    """The axes from the longest stride to the shortest, unless they are so already or some are broadcast."""
    if array.ndim < 2 or array.is_flat or 0 in array.merged().strides:
        return None
    strides = array.strides
    return tuple(sorted(range(array.ndim), key=lambda k: -abs(strides[k])))


def _position_in(span: Array, array: Array) -> tuple[str, str, list[int]]:
    """Parameters, an expression for where element i is in the span, and the parameters' values."""
    # Narrower lanes divide and gather twice as fast.
    unsigned, signed = ("u32", "i32") if max(span.size, array.size) < 2**31 else ("u64", "i64")
    values = [(array.address - span.address) // array.dtype.itemsize]
    merged = array.merged()
    terms = [f"{unsigned}(v0)"]
    inner = 1

    def bound(value: int) -> str:
        values.append(value)
        return f"{unsigned}(v{len(values) - 1})"

    for k, (extent, stride) in reversed(list(enumerate(zip(merged.shape, merged.strides, strict=True)))):
        if stride != 0:
            index = f"{unsigned}(i)" + (f" / {bound(inner)}" if inner != 1 else "")
            terms.append(index + (f" % {bound(extent)}" if k != 0 else "") + f" * {bound(stride)}")
        inner *= extent
    return ", ".join(f"v{k}" for k in range(len(values))), f"{signed}({' + '.join(terms)})", values


def positions(span: Array, array: Array) -> View:
    """Where the array's elements are in the span, in C order."""
    parameters, position, values = _position_in(span, array)
    return computed(f"({parameters}) => {position}", [], values, array.size)


def elements(array: Array) -> Operand:
    """The elements in C order. Where one stride does not lead through them, the call gathers them."""
    if array.type == U8 and array.dtype == BOOL:
        # Any byte but 0 is true, as in a mask of 0 and 255.
        return View([elements(as_bits(array))], _TRUTH, [U8])
    if array.is_flat:
        return array
    span = array.span()
    parameters, position, values = _position_in(span, array)
    return computed(f"(x, {parameters}) => x[{position}]", [span], values, array.size, array.type)


def row_offsets(rows: int, length: int) -> View:
    return computed("(length) => i * length", [], [length], rows + 1)


def along(array: Array, axis: int | None) -> tuple[Array, Shape, Shape | None, int]:
    """The array with that axis last, the result's shape, its order of axes, and the length of a row."""
    shape = array.shape
    if axis is None:
        return array, (array.size,), None, array.size
    rank = len(shape)
    axis = normalize_axis_index(axis, rank)
    order = None if axis == rank - 1 else (*range(axis), *range(axis + 1, rank), axis)
    return array if order is None else transposed(array, order), shape, order, shape[axis]


def resized(shape: Shape, order: Shape | None, length: int) -> Shape:
    """The shape from `along`, for rows of another length."""
    axis = len(shape) - 1 if order is None else order[-1]
    return (*shape[:axis], length, *shape[axis + 1 :])


def reduction(shape: Shape, axis: Axes, keepdims: bool) -> tuple[Shape | None, Shape, int]:
    """The order that puts those axes last, the result's shape, and the number of elements for each result."""
    if axis is None:
        return None, (1,) * len(shape) if keepdims else (), math.prod(shape)
    reduced = sorted(normalize_axis_tuple(axis, len(shape)))
    kept = [k for k in range(len(shape)) if k not in reduced]
    result = tuple(shape[k] if k in kept else 1 for k in range(len(shape)) if keepdims or k in kept)
    return (*kept, *reduced), result, math.prod(shape[k] for k in reduced)
