"""Conversions between dtypes, and where a call writes its result."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native
from ._dtypes import DType, code_of, promotes_as
from ._layout import Operand, as_bits, elements, memory_order, positions, transposed
from ._libraries import ArrayLike, note_write
from ._native import Array, View
from ._places import Place, Shape, writable_numpy
from ._trace import Tracer


def converted(operand: Operand, source: DType, dtype: DType) -> Operand:
    if source == dtype:
        return operand
    tracer = Tracer([source])
    return View([operand], tracer.compile([tracer.cast(tracer.arguments[0], dtype)]), [code_of(dtype)])


def assign(place: Place, target: Array, source: Array) -> None:
    """target[...] = source, for arrays of one size that are the same or do not overlap."""
    if source.dtype == target.dtype:
        if source.is_flat and target.is_flat:
            if not source.is_same(target):
                _native.copy(place.context, source, target)
            return
        source, target = as_bits(source), as_bits(target)
    if source.shape == target.shape:
        order = memory_order(target)
        source, target = transposed(source, order), transposed(target, order)
    sink: Operand = target
    if not target.is_flat:
        span = target.span()
        sink = View([span], indices=positions(span, target))
    _native.copy(place.context, converted(elements(source), source.dtype, target.dtype), sink)


def stored(place: Place, array: Array, dtype: DType) -> Array:
    """The array if it is flat and has that dtype, and otherwise such a copy."""
    if array.is_flat and array.dtype == dtype:
        return array
    copy = place.empty(array.shape, dtype)
    assign(place, copy, array)
    return copy


class Output:
    """A call writes the flat `array`, whose axes are the result's in the given order, and then finishes.

    That is `out` itself where it can be. It may not overlap the arrays `apart`, but may be exactly one of
    those that the call reads `in_step`.
    """

    __slots__ = ("array", "_place", "_out", "_order", "_given")

    def __init__(
        self,
        place: Place,
        out: ArrayLike,
        shape: Shape,
        dtype: DType,
        apart: Sequence[Array],
        order: Shape | None = None,
        in_step: Sequence[Array] = (),
    ) -> None:
        self._place = place
        self._out = out
        self._order = order
        if out is not None:
            given = self._given = _checked(place, out, shape, dtype)
            if isinstance(given, Array) and given.dtype == dtype:
                array = self.array = transposed(given, order)
                others = [*apart, *(x for x in in_step if not array.is_same(x))]
                if array.is_flat and not any(map(array.overlaps, others)):
                    return
        self.array = place.empty(shape if order is None else [shape[k] for k in order], dtype)

    def finish(self) -> ArrayLike:
        order = self._order
        inverse = order and tuple(order.index(k) for k in range(len(order)))
        if self._out is None:
            return self._place.export(self.array, inverse or None)
        if isinstance(self._given, Array):
            assign(self._place, transposed(self._given, order), self.array)
        else:
            aligned = np.empty(self._given.shape, self._given.dtype.newbyteorder("="))
            assign(self._place, self._place.read(aligned, "out"), transposed(self.array, inverse))
            self._given[...] = aligned
        return self._out


def _checked(place: Place, out: ArrayLike, shape: Shape, dtype: DType) -> Array | np.ndarray[Any, Any]:
    """Gives a NumPy array if `out` is byte-swapped or unaligned."""
    own = writable_numpy(out, "out")
    if own is None:
        array = place.borrow(out, "out")
        is_writable, strides = array.is_writable, array.strides
    else:
        array = place.read(own, "out")
        is_writable, strides = array.is_writable and own.flags.writeable, own.strides
    if not is_writable:
        raise ValueError("out is read-only")
    if array.shape != shape:
        raise ValueError(f"out has the shape {array.shape}, but the result has {shape}")
    if array.size and any(stride == 0 and extent > 1 for extent, stride in zip(shape, strides, strict=True)):
        raise ValueError("out is broadcast, so its elements overlap")
    if not np.can_cast(promotes_as(dtype), promotes_as(array.dtype), "same_kind"):
        raise TypeError(f"the result has the dtype {dtype}, which cannot be stored in out's {array.dtype}")
    if own is None:
        note_write(out)
    return array if own is None or array.owner is own else own
