"""Work on the segments of a vector. Segment s is x[offsets[s]:offsets[s + 1]], as in a CSR matrix."""

import numpy as np

from . import _native
from ._dtypes import INT64, DTypeLike
from ._indexing import read_integers
from ._layout import elements
from ._libraries import ArrayLike
from ._native import Array
from ._operators import Number, fit, scalar
from ._output import Output, assign, stored
from ._places import Place, place_of
from ._sorting import key_of, output_for_sort, sort_in_place
from ._trace import Function


def _read(x: ArrayLike, offsets: ArrayLike, out: ArrayLike) -> tuple[Place, Array, Array]:
    place = place_of(x, offsets, out)
    array, bounds = place.read(x, "x"), read_integers(place, offsets, "offsets")
    for name, vector in (("x", array), ("offsets", bounds)):
        if vector.ndim != 1:
            raise ValueError(f"{name} has {vector.ndim} dimensions, but it must have 1")
    if bounds.size == 0:
        raise ValueError("offsets is empty, but it has one more element than there are segments")
    return place, array, stored(place, bounds, bounds.dtype if bounds.dtype.itemsize >= 4 else INT64)


def segmented_reduce(
    x: ArrayLike,
    offsets: ArrayLike,
    /,
    op: Function = np.add,
    *,
    dtype: DTypeLike = None,
    initial: Number = None,
    out: ArrayLike = None,
) -> ArrayLike:
    """The `reduce` of each x[offsets[s]:offsets[s + 1]]. An empty one gives `initial`, or op's identity."""
    place, array, bounds = _read(x, offsets, out)
    fold = fit(op, array.dtype, dtype)
    output = Output(place, out, (bounds.size - 1,), fold.dtype, (array, bounds))
    source = fold.input(elements(array))
    fold.run(_native.segmented_reduce, place.context, source, bounds, output.array, start=fold.start(initial))
    return output.finish()


def segmented_scan(
    x: ArrayLike,
    offsets: ArrayLike,
    /,
    op: Function = np.add,
    *,
    dtype: DTypeLike = None,
    initial: Number = None,
    out: ArrayLike = None,
) -> ArrayLike:
    """The `scan` of each x[offsets[s]:offsets[s + 1]]. Elements outside all segments are copied."""
    place, array, bounds = _read(x, offsets, out)
    fold = fit(op, array.dtype, dtype)
    # A bad offset must leave x as it is, so it is not converted in place.
    apart = (bounds,) if array.dtype == fold.dtype else (bounds, array)
    output = Output(place, out, array.shape, fold.dtype, apart, in_step=(array,))
    start = None if initial is None else scalar(initial, fold.dtype)
    assign(place, output.array, array)
    fold.run(
        _native.segmented_inclusive_scan,
        place.context,
        elements(output.array),
        bounds,
        output.array,
        start=start,
    )
    return output.finish()


def segmented_sort(
    x: ArrayLike, offsets: ArrayLike, /, *, descending: bool = False, out: ArrayLike = None
) -> ArrayLike:
    """A copy in which each x[offsets[s]:offsets[s + 1]] is sorted. With out=x it sorts in place."""
    place, array, bounds = _read(x, offsets, out)
    output = output_for_sort(place, out, array, array.shape, None, bounds)
    sort_in_place(place, output.array, bounds, descending)
    return output.finish()


def segmented_argsort(
    x: ArrayLike, offsets: ArrayLike, /, *, descending: bool = False, out: ArrayLike = None
) -> ArrayLike:
    """The indices that give `segmented_sort`. They count from the start of x, not of the segment."""
    place, array, bounds = _read(x, offsets, out)
    output = Output(place, out, array.shape, INT64, (array, bounds))
    keys, descending = key_of(elements(array), array.dtype, descending)
    _native.segmented_argsort(place.context, keys, bounds, output.array, descending)
    return output.finish()
