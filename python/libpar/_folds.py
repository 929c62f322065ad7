"""Reductions and scans."""

import functools
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from . import _native
from ._dtypes import (
    BOOL,
    FLOAT32,
    INT64,
    DType,
    DTypeLike,
    dtype_from,
    is_float,
    is_half,
    is_time,
    promotes_as,
)
from ._elementwise import Mapping
from ._layout import (
    Axes,
    Operand,
    along,
    broadcast,
    elements,
    memory_order,
    part,
    reduction,
    row_offsets,
    transposed,
)
from ._native import Array, Op
from ._output import Output, assign, converted, stored
from ._places import HOST, ArrayLike, Place, place_of
from ._trace import Function, Tracer

Number: TypeAlias = Any

SUM, PRODUCT, MIN, MAX, BIT_AND, BIT_OR, BIT_XOR = map(Op.builtin, range(1, 8))

_OF_FLOATS: dict[Function, Op] = {np.add: SUM, np.multiply: PRODUCT, np.minimum: MIN, np.maximum: MAX}
_OF_INTEGERS = _OF_FLOATS | {np.bitwise_and: BIT_AND, np.bitwise_or: BIT_OR, np.bitwise_xor: BIT_XOR}
_LOGICAL: dict[Function, Op] = {np.logical_and: BIT_AND, np.logical_or: BIT_OR, np.logical_xor: BIT_XOR}
_OF_BOOLS = _OF_INTEGERS | _LOGICAL | {np.add: BIT_OR, np.minimum: BIT_AND}


class Fold(NamedTuple):
    """An operator, fitted to its input's dtype."""

    op: Op
    is_builtin: bool
    source: DType
    dtype: DType
    # libpar's own conversion to the accumulator is NumPy's, and quicker than a view.
    converts_itself: bool
    # The total of no elements. It is None where the built-in's own is right, and where there is none.
    identity: Array | None

    def input(self, operand: Operand) -> Operand:
        return operand if self.converts_itself else converted(operand, self.source, self.dtype)

    def start(self, initial: Number) -> Array | None:
        return self.identity if initial is None else scalar(initial, self.dtype)


def scalar(value: Number, dtype: DType) -> Array:
    array = HOST.read(np.asarray(value, promotes_as(dtype)), "initial")
    if array.ndim:
        raise ValueError(f"initial has the shape {array.shape}, but it must be one number")
    return stored(HOST, array, dtype)


def fit(op: Function, source: DType, dtype: DTypeLike = None) -> Fold:
    if dtype is not None:
        dtype = dtype_from(dtype)
    # A dtype compares equal to None if it is float64, so the key has the dtype in a tuple.
    return (_fit_ufunc if type(op) is np.ufunc else _fit)(op, source, () if dtype is None else (dtype,))


def _fit(op: Function, source: DType, wanted: tuple[DType, ...]) -> Fold:
    if not callable(op):
        raise TypeError(f"op is {op!r}, but it must be a ufunc such as np.add, or a function of two values")
    is_ufunc = isinstance(op, np.ufunc)
    dtype = wanted[0] if wanted else source
    if not wanted and is_ufunc and op in _LOGICAL:
        dtype = BOOL
    elif not wanted and op in (np.add, np.multiply) and source.kind in "biu":
        dtype = np.dtype(np.uint64) if source.kind == "u" else INT64
    builtins = (
        {}
        if is_time(dtype)
        else _OF_FLOATS
        if is_float(dtype)
        else _OF_BOOLS
        if dtype == BOOL
        else _OF_INTEGERS
    )
    builtin = builtins.get(op) if is_ufunc else None
    identity = None
    if builtin is BIT_AND and dtype == BOOL:
        identity = scalar(True, BOOL)
    elif builtin is None and getattr(op, "identity", None) is not None:
        identity = scalar(np.asarray(op.identity).astype(promotes_as(dtype)), dtype)  # type: ignore[attr-defined]
    is_plain = not (is_time(dtype) or is_half(dtype) or is_half(source))
    converts_itself = source == dtype or (is_plain and np.can_cast(source, dtype))
    return Fold(builtin or _traced(op, dtype), builtin is not None, source, dtype, converts_itself, identity)


_fit_ufunc = functools.lru_cache(maxsize=1024)(_fit)


def _traced(op: Function, dtype: DType) -> Op:
    accumulator = FLOAT32 if is_half(dtype) else dtype
    tracer = Tracer([accumulator, accumulator])
    result = tracer.result(op(*tracer.arguments))
    if not np.can_cast(promotes_as(result.dtype), accumulator, "same_kind"):
        raise TypeError(f"op gives {result.dtype}, which cannot be accumulated in {dtype}; pass dtype=")
    return tracer.compile([tracer.cast(result, accumulator)])


def _reduce_rows(
    place: Place, op: Function, fold: Fold, source: Operand, length: int, target: Array, initial: Number
) -> None:
    if length == 0 and initial is None and getattr(op, "identity", None) is None:
        raise ValueError(f"there are no elements, and {getattr(op, '__name__', 'op')} has no identity")
    rows = target.size
    if rows == 1:
        _native.reduce(place.context, fold.input(source), target, fold.op, fold.start(initial))
    elif rows:
        offsets = row_offsets(rows, length)
        _native.segmented_reduce(
            place.context, fold.input(source), offsets, target, fold.op, fold.start(initial)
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
    place = place_of(x, out)
    array = place.read(x, "x")
    fold = fit(op, array.dtype, dtype)
    order, shape, length = reduction(array.shape, axis, keepdims)
    if order is not None:
        array = transposed(array, order)
    elif not array.is_flat and fold.is_builtin and (fold.op in (MIN, MAX) or not is_float(fold.dtype)):
        # Any order gives the same result.
        array = transposed(array, memory_order(array))
    output = Output(place, out, shape, fold.dtype, (array,))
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
    fold = fit(op, mapping.dtypes[0], dtype)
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
    place = place_of(x, out)
    array = place.read(x, "x")
    if axis is None and array.ndim > 1:
        raise ValueError(f"x has {array.ndim} dimensions, so an axis is needed")
    fold = fit(op, array.dtype, dtype)
    array, shape, order, length = along(array, axis)
    if include_initial:
        first = getattr(op, "identity", None) if initial is None else initial
        if first is None:
            raise ValueError("include_initial needs `initial`, since op has no identity")
        longer = len(shape) - 1 if order is None else order[-1]
        shape = (*shape[:longer], length + 1, *shape[longer + 1 :])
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
        _native.inclusive_scan(place.context, source, target, fold.op, start)
    elif size:
        offsets = row_offsets(size // length, length)
        _native.segmented_inclusive_scan(place.context, source, offsets, target, fold.op, start)
    if target is not rest:
        assign(place, rest, target)
    return output.finish()
