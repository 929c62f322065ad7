"""The array API's reductions and scans."""

import builtins
import math

import numpy as np

from ._dtypes import FLOAT32, FLOAT64, DType, DTypeLike, is_float, is_half, is_time
from ._elementwise import transform
from ._folds import reduce, scan, transform_reduce
from ._layout import Axes, reduction
from ._libraries import ArrayLike
from ._places import Intermediate, place_of


def sum(
    x: ArrayLike,
    /,
    *,
    axis: Axes = None,
    dtype: DTypeLike = None,
    keepdims: bool = False,
    out: ArrayLike = None,
) -> ArrayLike:
    """The sum over the axes. Floats are added pairwise, with the same bits for any strides and backend."""
    return reduce(x, np.add, axis=axis, dtype=dtype, keepdims=keepdims, out=out)


def prod(
    x: ArrayLike,
    /,
    *,
    axis: Axes = None,
    dtype: DTypeLike = None,
    keepdims: bool = False,
    out: ArrayLike = None,
) -> ArrayLike:
    """The product over the axes."""
    return reduce(x, np.multiply, axis=axis, dtype=dtype, keepdims=keepdims, out=out)


def min(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, out: ArrayLike = None) -> ArrayLike:
    """The least element over the axes, or NaN or NaT if there is one."""
    return reduce(x, np.minimum, axis=axis, keepdims=keepdims, out=out)


def max(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, out: ArrayLike = None) -> ArrayLike:
    """The greatest element over the axes, or NaN or NaT if there is one."""
    return reduce(x, np.maximum, axis=axis, keepdims=keepdims, out=out)


def any(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, out: ArrayLike = None) -> ArrayLike:
    """Whether some element over the axes is not zero."""
    return reduce(x, np.logical_or, axis=axis, keepdims=keepdims, out=out)


def all(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, out: ArrayLike = None) -> ArrayLike:
    """Whether no element over the axes is zero."""
    return reduce(x, np.logical_and, axis=axis, keepdims=keepdims, out=out)


def count_nonzero(
    x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, out: ArrayLike = None
) -> ArrayLike:
    """The number of elements over the axes that are not zero."""
    return transform_reduce(lambda v: v.astype(bool), _as_array(x), axis=axis, keepdims=keepdims, out=out)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike = None,
    include_initial: bool = False,
    out: ArrayLike = None,
) -> ArrayLike:
    """The prefix sums along an axis. Each has the bits of the `sum` of the elements so far."""
    return scan(x, np.add, axis=axis, dtype=dtype, include_initial=include_initial, out=out)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DTypeLike = None,
    include_initial: bool = False,
    out: ArrayLike = None,
) -> ArrayLike:
    """The running products along an axis."""
    return scan(x, np.multiply, axis=axis, dtype=dtype, include_initial=include_initial, out=out)


def mean(x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, out: ArrayLike = None) -> ArrayLike:
    """The arithmetic mean over the axes. That of integers is a float64, and that of no elements is NaN."""
    dtype, count, total = _total(x, axis, keepdims, out)
    return transform(lambda t: (t / count).astype(dtype), total, out=out)


def var(
    x: ArrayLike,
    /,
    *,
    axis: Axes = None,
    correction: float = 0,
    keepdims: bool = False,
    out: ArrayLike = None,
) -> ArrayLike:
    """The variance over the axes, in two passes. The divisor is the number of elements less `correction`."""
    return _spread(x, axis, correction, keepdims, out, np.positive)


def std(
    x: ArrayLike,
    /,
    *,
    axis: Axes = None,
    correction: float = 0,
    keepdims: bool = False,
    out: ArrayLike = None,
) -> ArrayLike:
    """The square root of `var`."""
    return _spread(x, axis, correction, keepdims, out, np.sqrt)


def _spread(
    x: ArrayLike, axis: Axes, correction: float, keepdims: bool, out: ArrayLike, finish: np.ufunc
) -> ArrayLike:
    dtype, count, centre = _total(x, axis, True, out)
    transform(lambda t: t / count, centre, out=centre)
    wide = centre.array.dtype
    squares = Intermediate(centre.place, reduction(centre.array.shape, axis, keepdims)[1], wide)
    transform_reduce(
        lambda v, c: (v.astype(wide) - c) ** 2,
        _as_array(x),
        centre,
        axis=axis,
        keepdims=keepdims,
        out=squares,
    )
    divisor = builtins.max(count - float(correction), 0.0) if count else math.nan
    return transform(lambda s: finish(s / divisor).astype(dtype), squares, out=out)


def _total(x: ArrayLike, axis: Axes, keepdims: bool, out: ArrayLike) -> tuple[DType, int, Intermediate]:
    """A mean's dtype, the number of elements in each, and their sums."""
    place = place_of(x, out)
    array = place.read(x, "x")
    if is_time(array.dtype):
        raise TypeError(f"x has the dtype {array.dtype}, but only numbers can be averaged")
    dtype = array.dtype if is_float(array.dtype) else FLOAT64
    _, shape, count = reduction(array.shape, axis, keepdims)
    total = Intermediate(place, shape, FLOAT32 if is_half(dtype) else dtype)
    sum(x, axis=axis, dtype=total.array.dtype, keepdims=keepdims, out=total)
    return dtype, count, total


def _as_array(x: ArrayLike) -> ArrayLike:
    """A Python number would reach a traced function as it is."""
    return np.asarray(x) if isinstance(x, int | float) else x
