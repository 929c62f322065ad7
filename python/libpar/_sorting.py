"""Sorts, extremes and searches. All are stable, and put NaN and NaT last in both directions."""

import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from . import _native
from ._dtypes import I64, INT64, DType, common_dtype, is_float, is_time
from ._indexing import take
from ._layout import Operand, along, as_bits, computed, elements, reduction, resized, row_offsets, transposed
from ._libraries import ArrayLike
from ._native import Array, Op, View
from ._output import Output, assign, converted
from ._places import VECTORS, Intermediate, Place, Shape, place_of

# NaT is the least int64. These keys wrap it round to the greatest, and are then sorted in ascending order.
_TIME_KEYS = {False: "(t) => t - 1", True: "(t) => ~t"}
_TIMES_OF_KEYS = {False: "(key) => key + 1", True: "(key) => ~key"}


class TopK(NamedTuple):
    values: ArrayLike
    indices: ArrayLike


def key_of(operand: Operand, dtype: DType, descending: bool = False) -> tuple[Operand, bool]:
    """What to compare, and whether in descending order."""
    if is_time(dtype):
        return computed(_TIME_KEYS[bool(descending)], [operand], [], 0, I64), False
    return operand, bool(descending)


def sort_in_place(place: Place, array: Array, offsets: Operand | None, descending: bool) -> None:
    """If this fails or is interrupted, times are left as their keys."""
    are_times, descending = is_time(array.dtype), bool(descending)
    if are_times:
        _native.transform(place.context, [array], array, Op.parse(_TIME_KEYS[descending], []))
    if offsets is None:
        _native.sort(place.context, array, descending and not are_times)
    else:
        _native.segmented_sort(place.context, array, offsets, descending and not are_times)
    if are_times:
        _native.transform(place.context, [array], array, Op.parse(_TIMES_OF_KEYS[descending], []))


def output_for_sort(
    place: Place, out: ArrayLike, array: Array, shape: Shape, order: Shape | None, *others: Array
) -> Output:
    """It holds the elements, ready for `sort_in_place`. Times never lie in the input's memory there."""
    apart = (array, *others) if is_time(array.dtype) else others
    output = Output(place, out, shape, array.dtype, apart, order, in_step=(array,))
    assign(place, output.array, array)
    return output


def sort(
    x: ArrayLike,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    out: ArrayLike = None,
) -> ArrayLike:
    """A sorted copy, along an axis or of the flattened array. With out=x it sorts in place.

    It is stable whatever `stable` says. NaN and NaT go last in both directions.
    """
    if out is None and axis == -1 and (result := VECTORS.sort(x, descending)) is not None:
        return result
    place = place_of(x, out)
    array, shape, order, length = along(place.read(x, "x"), axis)
    output = output_for_sort(place, out, array, shape, order)
    if size := array.size:
        sort_in_place(
            place, output.array, row_offsets(size // length, length) if size != length else None, descending
        )
    return output.finish()


def argsort(
    x: ArrayLike,
    /,
    *,
    axis: int | None = -1,
    descending: bool = False,
    stable: bool = True,
    out: ArrayLike = None,
) -> ArrayLike:
    """The indices that would `sort` x. Equal elements keep their order, in a descending sort too."""
    if out is None and axis == -1 and (result := VECTORS.argsort(x, descending)) is not None:
        return result
    place = place_of(x, out)
    array, shape, order, length = along(place.read(x, "x"), axis)
    output = Output(place, out, shape, INT64, (array,), order)
    keys, descending = key_of(elements(array), array.dtype, descending)
    _argsort_rows(place, keys, descending, length, output.array)
    return output.finish()


def _argsort_rows(place: Place, keys: Operand, descending: bool, length: int, target: Array) -> None:
    size = target.size
    if size == length:
        _native.argsort(place.context, keys, target, descending)
    elif size:
        _native.segmented_argsort(
            place.context, keys, row_offsets(size // length, length), target, descending
        )
        _count_within_rows(place, target, length)


def _count_within_rows(place: Place, positions: Array, length: int) -> None:
    _native.transform(place.context, [positions], positions, Op.parse("(p, length) => p % length", [length]))


def zipped_keys(arrays: Sequence[Array], descending: Sequence[bool]) -> View:
    """The first array is compared first."""
    keys = [
        key_of(elements(array), array.dtype, turned) for array, turned in zip(arrays, descending, strict=True)
    ]
    return View([key for key, _ in keys], descending=sum(turned << k for k, (_, turned) in enumerate(keys)))


def read_keys(place: Place, keys: Sequence[ArrayLike]) -> list[Array]:
    arrays = [place.read(key, f"keys[{k}]") for k, key in enumerate(keys)]
    if not 1 <= len(arrays) <= _native.MOST_COLUMNS:
        raise ValueError(f"there are {len(arrays)} keys, but it takes 1 to {_native.MOST_COLUMNS}")
    for k, array in enumerate(arrays):
        if array.shape != arrays[0].shape:
            raise ValueError(f"keys[{k}] has the shape {array.shape}, but keys[0] has {arrays[0].shape}")
    return arrays


def lexsort(
    keys: Sequence[ArrayLike],
    /,
    *,
    axis: int = -1,
    descending: ArrayLike = False,
    out: ArrayLike = None,
) -> ArrayLike:
    """The indices that sort by several keys. As in NumPy, the last key is compared first.

    `descending` is one flag, or one for each key.
    """
    keys = list(keys)
    place = place_of(*keys, out)
    arrays = read_keys(place, keys)
    flags = list(map(bool, descending)) if np.ndim(descending) else [bool(descending)] * len(arrays)
    if len(flags) != len(arrays):
        raise ValueError(f"descending has {len(flags)} flags, but there are {len(arrays)} keys")
    _, shape, order, length = along(arrays[0], operator.index(axis))
    output = Output(place, out, shape, INT64, arrays, order)
    zipped = zipped_keys([transposed(array, order) for array in reversed(arrays)], flags[::-1])
    _argsort_rows(place, zipped, False, length, output.array)
    return output.finish()


def top_k(x: ArrayLike, k: int, /, *, axis: int | None = -1, largest: bool = True) -> TopK:
    """The first k elements of `sort(x, descending=largest)` along an axis, and their indices."""
    place = place_of(x)
    array, shape, order, length = along(place.read(x, "x"), axis)
    k = operator.index(k)
    if not 0 <= k <= length:
        raise ValueError(f"k is {k}, but there are {length} elements to choose from")
    shape = resized(shape, order, k)
    values = Output(place, None, shape, array.dtype, (), order)
    indices = Output(place, None, shape, INT64, (), order)
    if indices.array.size:
        keys, descending = key_of(elements(array), array.dtype, largest)
        rows = array.size // length
        if rows == 1:
            _native.top_k(place.context, keys, None, indices.array, descending)
        else:
            _native.segmented_top_k(
                place.context, keys, row_offsets(rows, length), None, indices.array, descending
            )
        _native.gather(place.context, elements(as_bits(array)), indices.array, as_bits(values.array))
        if rows != 1:
            _count_within_rows(place, indices.array, length)
    return TopK(values.finish(), indices.finish())


def argmin(
    x: ArrayLike, /, *, axis: int | None = None, keepdims: bool = False, out: ArrayLike = None
) -> ArrayLike:
    """The index of the first least element, or of the first NaN or NaT."""
    return _arg_extreme(x, axis, keepdims, out, False)


def argmax(
    x: ArrayLike, /, *, axis: int | None = None, keepdims: bool = False, out: ArrayLike = None
) -> ArrayLike:
    """The index of the first greatest element, or of the first NaN or NaT."""
    return _arg_extreme(x, axis, keepdims, out, True)


def _arg_extreme(x: ArrayLike, axis: int | None, keepdims: bool, out: ArrayLike, is_max: bool) -> ArrayLike:
    if (
        out is None
        and axis is None
        and not keepdims
        and (result := VECTORS.arg_extreme(x, is_max)) is not None
    ):
        return result
    place = place_of(x, out)
    array = place.read(x, "x")
    order, shape, length = reduction(array.shape, axis if axis is None else operator.index(axis), keepdims)
    if length == 0:
        raise ValueError("there are no elements, so none is the least or greatest")
    output = Output(place, out, shape, INT64, (array,))
    target, keys = output.array, elements(transposed(array, order))
    find = _native.argmax if is_max else _native.argmin
    if is_float(array.dtype):
        # libpar puts -0 below +0, where NumPy takes the first.
        keys = computed("(x) => x + 0", [keys], [], 0)
    elif is_max:
        keys = key_of(keys, array.dtype)[0]
    if target.size == 1:
        find(place.context, keys, target)
    elif target.size:
        find_each = _native.segmented_argmax if is_max else _native.segmented_argmin
        find_each(place.context, keys, row_offsets(target.size, length), target)
        _count_within_rows(place, target, length)
    return output.finish()


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    *,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike = None,
    out: ArrayLike = None,
) -> ArrayLike:
    """Where each element of x2 would go in the vector x1, which is ascending or is so by `sorter`."""
    if side not in ("left", "right"):
        raise ValueError(f"side is {side!r}, but it must be 'left' or 'right'")
    if out is None and sorter is None and (result := VECTORS.search(x1, x2, side == "right")) is not None:
        return result
    place = place_of(x1, x2, sorter, out)
    haystack, needles = place.read(x1, "x1"), place.read(x2, "x2")
    if haystack.ndim != 1:
        raise ValueError(f"x1 has {haystack.ndim} dimensions, but it must have 1")
    if sorter is not None:
        if (shape := place.read(sorter, "sorter").shape) != haystack.shape:
            raise ValueError(f"sorter has the shape {shape}, but x1 has {haystack.shape}")
        haystack = take(x1, sorter, out=Intermediate(place, shape, haystack.dtype)).array
    dtype = common_dtype(haystack.dtype, needles.dtype)
    output = Output(place, out, needles.shape, INT64, (haystack, needles))
    keys = key_of(converted(elements(haystack), haystack.dtype, dtype), dtype)[0]
    sought = key_of(converted(elements(needles), needles.dtype, dtype), dtype)[0]
    search = _native.lower_bound if side == "left" else _native.upper_bound
    search(place.context, keys, sought, output.array, False)
    return output.finish()
