"""Picking elements by their indices, or by a condition."""

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from . import _native
from ._dtypes import BOOL, INT64
from ._elementwise import Mapping
from ._layout import Operand, as_bits, broadcast, computed, elements, positions
from ._libraries import ArrayLike
from ._native import SUM, Array, Op, View
from ._output import Output, converted, stored
from ._places import HOST, VECTORS, Place, Shape, place_of
from ._trace import Function

_IS_SET = Op.parse("(flag) => flag", [])


def read_integers(place: Place, x: ArrayLike, name: str) -> Array:
    # NumPy takes an empty list for floats.
    array = place.read(np.empty(0, INT64) if isinstance(x, list | tuple) and not x else x, name)
    if array.dtype.kind not in "iu":
        raise TypeError(f"{name} has the dtype {array.dtype}, but it must hold integers")
    return array


def take(x: ArrayLike, indices: ArrayLike, /, *, axis: int | None = None, out: ArrayLike = None) -> ArrayLike:
    """The elements at `indices` along an axis, or of the flattened array. Negative ones count back."""
    try:
        if out is None and axis is None and (result := VECTORS.take(x, indices)) is not None:
            return result
    except IndexError:
        pass  # The general way takes negative indices, and has the message for others.
    place = place_of(x, indices, out)
    array, picks = place.read(x, "x"), read_integers(place, indices, "indices")
    if axis is None and array.ndim != 1:
        array = stored(place, array, array.dtype)
        array = array.merged() if array.size > 1 else array.restrided((array.size,), None)
    axis = normalize_axis_index(axis or 0, array.ndim)
    before, after = array.shape[:axis], array.shape[axis + 1 :]
    shape = before + picks.shape + after
    output = Output(place, out, shape, array.dtype, (array, picks))
    strides = array.strides
    rows = array.restrided(shape, strides[:axis] + (0,) * picks.ndim + strides[axis + 1 :])
    picks = picks.restrided(shape, (0,) * len(before) + picks.strides + (0,) * len(after))
    _gather_along(place, array, axis, rows, picks, output.array)
    return output.finish()


def take_along_axis(
    x: ArrayLike, indices: ArrayLike, /, *, axis: int = -1, out: ArrayLike = None
) -> ArrayLike:
    """Each row's elements at that row's `indices`, such as `argsort` gives. The other axes are broadcast."""
    place = place_of(x, indices, out)
    array, picks = place.read(x, "x"), read_integers(place, indices, "indices")
    if picks.ndim != array.ndim:
        raise ValueError(f"indices has {picks.ndim} dimensions, but x has {array.ndim}")
    axis = normalize_axis_index(axis, array.ndim)
    firsts: Shape = (*array.shape[:axis], 1, *array.shape[axis + 1 :])
    shape = np.broadcast_shapes(firsts, picks.shape)
    output = Output(place, out, shape, array.dtype, (array, picks))
    rows = broadcast(array.restrided(firsts, array.strides), shape)
    _gather_along(place, array, axis, rows, broadcast(picks, shape), output.array)
    return output.finish()


def _gather_along(place: Place, array: Array, axis: int, rows: Array, picks: Array, target: Array) -> None:
    """`rows` has the first element along the axis, for each result."""
    if target.size == 0:
        return
    length, span = array.shape[axis], as_bits(array.span())
    refusal = IndexError(f"an index is out of range for axis {axis}, which has {length} elements")
    if length == 0:
        raise refusal
    text = """(x, row, k, n, stride) =>
        j = u64(k < 0 ? i64(k) + n : i64(k));
        checked(x[j < n ? row + i64(j) * stride : -1])"""
    op = Op.parse(text, [length, array.strides[axis]])
    try:
        _native.transform(place.context, [span, positions(span, rows), elements(picks)], as_bits(target), op)
    except IndexError:
        raise refusal from None


def selected(place: Place, source: Operand, like: Array | None, flags: Operand) -> Array:
    """The elements whose flag is 1, in an array of just their size. They are int64 if `like` is None."""
    count = HOST.empty((), INT64)
    _native.reduce(place.context, flags, count, SUM, None)
    result = place.empty((int(count.owner),), INT64 if like is None else like.dtype)
    if result.size:
        _native.copy_if(place.context, source, flags, result if like is None else as_bits(result), _IS_SET)
    return result


def positions_where(place: Place, flags: Operand, size: int) -> Array:
    return selected(place, View([], size=size), None, flags)


def nonzero(x: ArrayLike, /) -> tuple[ArrayLike, ...]:
    """The indices of the elements that are not zero, as an array for each dimension."""
    place = place_of(x)
    array = place.read(x, "x")
    if array.ndim == 0:
        raise ValueError("x has no dimensions, so its element has no indices")
    found = positions_where(place, converted(elements(array), array.dtype, BOOL), array.size)
    if array.ndim == 1:
        return (place.export(found),)
    results = []
    inner = 1
    for extent in reversed(array.shape):
        indices = place.empty(found.shape, INT64)
        _native.copy(
            place.context, computed("(p, inner, n) => p / inner % n", [found], [inner, extent], 0), indices
        )
        results.append(place.export(indices))
        inner *= extent
    return tuple(reversed(results))


def extract(condition: ArrayLike | Function, x: ArrayLike, /) -> ArrayLike:
    """A vector of the elements for which the condition holds. That is an array, or a traced function of x."""
    place = place_of(x) if callable(condition) else place_of(x, condition)
    array = place.read(x, "x")
    if callable(condition):
        mapping = Mapping(place, condition, [array])
        flags = converted(mapping.view(), mapping.dtypes[0], BOOL)
    else:
        mask = place.read(condition, "condition")
        if mask.shape != array.shape:
            raise ValueError(f"condition has the shape {mask.shape}, but x has {array.shape}")
        flags = converted(elements(mask), mask.dtype, BOOL)
    return place.export(selected(place, elements(as_bits(array)), array, flags))
