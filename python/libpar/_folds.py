"""Reductions and scans."""

import numpy as np

from . import _native
from ._dtypes import PLAIN_CODES, DType, DTypeLike, is_float, is_half, is_time, promotes_as
from ._elementwise import Mapping
from ._layout import (
    Axes,
    Operand,
    along,
    broadcast,
    elements,
    memory_order,
    part,
    positions,
    reduction,
    resized,
    row_offsets,
    transposed,
)
from ._libraries import ArrayLike
from ._native import MAX, MIN, Array, Op, View
from ._operators import Fold, Number, fit, scalar
from ._output import Output, assign
from ._places import VECTORS, Place, place_of
from ._trace import Function, Tracer

# A reduction across the rows of memory combines this many at a time, if the array outgrows the cache.
_ROWS_AT_ONCE = 16
_FEWEST_UNCACHED_ELEMENTS = 2**17

# The keys are identities, since a caller's function need not be hashable.
_PLAIN_FOLDS = {
    id(op): {dtype: (fit(op, dtype).op, fit(op, dtype).dtype) for dtype in PLAIN_CODES}
    for op in (np.add, np.multiply, np.minimum, np.maximum)
}


def _fit_for(place: Place, op: Function, source: DType, dtype: DTypeLike, out: ArrayLike) -> Fold:
    """As in NumPy, a sum or product is accumulated in out's dtype if that is wider."""
    fold = fit(op, source, dtype)
    if out is None or dtype is not None or op not in (np.add, np.multiply) or is_time(source):
        return fold
    wanted = place.read(out, "out").dtype
    is_wider = not is_time(wanted) and np.can_cast(promotes_as(fold.dtype), promotes_as(wanted))
    return fit(op, source, wanted) if is_wider and not is_half(wanted) else fold


def _climb(place: Place, op: Function, fold: Fold, array: Array) -> Array:
    """Reduces each row of a matrix to fewer nodes of its pairwise tree, while reading in the order of memory.

    The rows are interleaved there, so one row alone would use an element of each cache line.
    """
    (rows, length), (row_stride, stride) = array.shape, array.strides
    whole, rest = divmod(length, _ROWS_AT_ONCE)
    nodes = transposed(place.empty((whole + bool(rest), rows), fold.dtype), (1, 0))
    span = array.span()
    firsts = positions(span, array.restrided((whole, rows), (_ROWS_AT_ONCE * stride, row_stride)))
    reads = ", ".join(f"x[first + {k} * stride]" for k in range(_ROWS_AT_ONCE))
    leaves = View([span, firsts], Op.parse(f"(x, first, stride) => ({reads})", [stride]))
    tracer = Tracer([array.dtype] * _ROWS_AT_ONCE)
    level = [
        tracer.cast(leaf != 0 if leaf.dtype.kind == "b" else leaf, fold.dtype) for leaf in tracer.arguments
    ]
    while len(level) > 1:
        level = [tracer.cast(op(a, b), fold.dtype) for a, b in zip(level[::2], level[1::2], strict=True)]
    _native.transform(
        place.context, [leaves], transposed(part(nodes, 0, whole), (1, 0)), tracer.compile(level)
    )
    if rest:
        last = fold.input(elements(part(array, length - rest, rest)))
        _native.segmented_reduce(
            place.context, last, row_offsets(rows, rest), part(nodes, whole, 1), fold.op, None
        )
    return nodes


def _interleaved_rows(array: Array, length: int) -> Array | None:
    """The array as a matrix with rows of that length, if `_climb` suits it."""
    if array.size < _FEWEST_UNCACHED_ELEMENTS or length < 2 * _ROWS_AT_ONCE:
        return None
    matrix = array.merged()
    if matrix.shape != (array.size // length, length):
        return None
    return matrix if 0 < abs(matrix.strides[0]) < abs(matrix.strides[1]) else None


def _reduce_rows(
    place: Place, op: Function, fold: Fold, source: Operand, length: int, target: Array, initial: Number
) -> None:
    if length == 0 and initial is None and getattr(op, "identity", None) is None:
        raise ValueError(f"there are no elements, and {getattr(op, '__name__', 'op')} has no identity")
    rows = target.size
    if rows == 1:
        fold.run(_native.reduce, place.context, fold.input(source), target, start=fold.start(initial))
    elif rows:
        offsets = row_offsets(rows, length)
        fold.run(
            _native.segmented_reduce,
            place.context,
            fold.input(source),
            offsets,
            target,
            start=fold.start(initial),
        )


def reduce(
    x: ArrayLike,
    op: Function,
    /,
    *,
    axis: Axes = None,
    dtype: DTypeLike = None,
    keepdims: bool = False,
    initial: Number = None,
    out: ArrayLike = None,
) -> ArrayLike:
    """Combines the elements over the axes with `op`, an associative ufunc or traced function of two values.

    The operands keep their order, and `initial` is used once, leftmost. The dtype is as in ufunc.reduce.
    """
    if out is axis is dtype is initial is None and not keepdims and (folds := _PLAIN_FOLDS.get(id(op))):
        if (result := VECTORS.fold(x, folds, False)) is not None:
            return result
    place = place_of(x, out)
    array = place.read(x, "x")
    fold = _fit_for(place, op, array.dtype, dtype, out)
    order, shape, length = reduction(array.shape, axis, keepdims)
    if order is not None:
        array = transposed(array, order)
    elif not array.is_flat and fold.is_builtin and (fold.op in (MIN, MAX) or not is_float(fold.dtype)):
        # Any order gives the same result.
        array = transposed(array, memory_order(array))
    output = Output(place, out, shape, fold.dtype, (array,))
    while (
        order and fold.is_builtin and not is_half(fold.dtype) and (matrix := _interleaved_rows(array, length))
    ):
        array = _climb(place, op, fold, matrix)
        fold, length = fit(op, fold.dtype, fold.dtype), array.shape[1]
    _reduce_rows(place, op, fold, elements(array), length, output.array, initial)
    return output.finish()


def transform_reduce(
    function: Function,
    /,
    *arrays: ArrayLike,
    op: Function = np.add,
    axis: Axes = None,
    dtype: DTypeLike = None,
    keepdims: bool = False,
    initial: Number = None,
    out: ArrayLike = None,
) -> ArrayLike:
    """Gives reduce(transform(function, *arrays), op) in one pass, which stores nothing."""
    place = place_of(*arrays, out)
    mapping = Mapping(place, function, arrays)
    order, shape, length = reduction(mapping.shape, axis, keepdims)
    source = mapping.view(order)
    fold = _fit_for(place, op, mapping.dtypes[0], dtype, out)
    output = Output(place, out, shape, fold.dtype, mapping.arrays)
    _reduce_rows(place, op, fold, source, length, output.array, initial)
    return output.finish()


def scan(
    x: ArrayLike,
    op: Function,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike = None,
    include_initial: bool = False,
    initial: Number = None,
    out: ArrayLike = None,
) -> ArrayLike:
    """Gives the running totals along an axis, with `op`, `dtype` and `initial` as in `reduce`.

    Only a vector needs no axis. With `include_initial`, each row starts with `initial` or op's identity.
    """
    if (
        out is axis is dtype is initial is None
        and not include_initial
        and (folds := _PLAIN_FOLDS.get(id(op)))
    ):
        if (result := VECTORS.fold(x, folds, True)) is not None:
            return result
    place = place_of(x, out)
    array = place.read(x, "x")
    if axis is None and array.ndim > 1:
        raise ValueError(f"x has {array.ndim} dimensions, so an axis is needed")
    fold = _fit_for(place, op, array.dtype, dtype, out)
    array, shape, order, length = along(array, axis)
    if include_initial:
        first = getattr(op, "identity", None) if initial is None else initial
        if first is None:
            raise ValueError("include_initial needs `initial`, since op has no identity")
        shape = resized(shape, order, length + 1)
    output = Output(place, out, shape, fold.dtype, (), order, (array,))
    target = rest = output.array
    if include_initial:
        head, rest = part(target, 0, 1), part(target, 1, length)
        assign(
            place,
            head,
            broadcast(scalar(np.asarray(first).astype(promotes_as(fold.dtype)), fold.dtype), head.shape),
        )
        target = rest if rest.is_flat else place.empty(rest.shape, fold.dtype)
    source, size = fold.input(elements(array)), array.size
    start = None if initial is None else scalar(initial, fold.dtype)
    if size == length:
        fold.run(_native.inclusive_scan, place.context, source, target, start=start)
    elif size:
        offsets = row_offsets(size // length, length)
        fold.run(_native.segmented_inclusive_scan, place.context, source, offsets, target, start=start)
    if target is not rest:
        assign(place, rest, target)
    return output.finish()
