"""Histograms, with NumPy's bins."""

import math
import operator
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._dtypes import FLOAT64, INT64, DType, common_dtype, is_float, is_half, is_time, promotes_as
from ._layout import elements
from ._libraries import ArrayLike
from ._native import MAX, MIN, Array
from ._output import assign, converted
from ._places import HOST, Place, place_of

_COUNTERS: list[Callable[..., None]] = [_native.histogram_even, _native.histogram_edges]
_WEIGHERS: list[Callable[..., None]] = [_native.weighted_histogram_even, _native.weighted_histogram_edges]


class Histogram(NamedTuple):
    counts: ArrayLike
    edges: ArrayLike


def histogram(
    x: ArrayLike,
    /,
    bins: ArrayLike = 10,
    range: tuple[float, float] | None = None,
    *,
    weights: ArrayLike = None,
) -> Histogram:
    """As np.histogram: the counts or summed weights of the flattened array, and the bins' edges.

    `bins` is a number of equal bins over `range`, or a vector of edges. The last bin holds its upper edge.
    """
    place = place_of(x, bins, weights)
    array = place.read(x, "x")
    if is_time(array.dtype):
        raise TypeError(f"x has the dtype {array.dtype}; view it as int64 for a histogram")
    if isinstance(bins, str):
        raise TypeError(f"bins is {bins!r}, but it must be a number or the edges; see np.histogram_bin_edges")
    given = place.read(bins, "bins")
    edges = (
        _even_edges(place, array, operator.index(bins), range) if given.ndim == 0 else _to_numpy(place, given)
    )
    if edges.ndim != 1 or edges.size < 2 or not np.all(edges[:-1] <= edges[1:]):
        raise ValueError("bins must be a vector of at least two edges, in ascending order")
    dtype = common_dtype(array.dtype, edges.dtype)
    operands = [converted(elements(array), array.dtype, dtype)]
    masses = None if weights is None else _read_weights(place, weights, array)
    if masses is not None:
        operands.append(elements(masses))
    counts = place.empty((edges.size - 1,), INT64 if masses is None else masses.dtype)
    by_range, by_edges = _COUNTERS if masses is None else _WEIGHERS
    # Arithmetic finds a bin sooner than a search does, but only among libpar's own even edges.
    if _are_even(edges, dtype):
        by_range(place.context, *operands, float(edges[0]), float(edges[-1]), counts)
    else:
        by_edges(place.context, *operands, HOST.read(edges.astype(dtype), "bins"), counts)
    result = place.empty(edges.shape, edges.dtype)
    assign(place, result, HOST.read(edges, "bins"))
    return Histogram(place.export(counts), place.export(result))


def _read_weights(place: Place, weights: ArrayLike, like: Array) -> Array:
    masses = place.read(weights, "weights")
    if masses.shape != like.shape:
        raise ValueError(f"weights has the shape {masses.shape}, but x has {like.shape}")
    if masses.dtype.kind in "bmM":
        raise TypeError(f"weights has the dtype {masses.dtype}, but it must hold integers or floats")
    return masses


def _to_numpy(place: Place, array: Array) -> np.ndarray[Any, Any]:
    copy = HOST.empty(array.shape, promotes_as(array.dtype))
    assign(place, copy, array)
    return np.asarray(copy.owner)


def _even_edges(
    place: Place, array: Array, bins: int, limits: tuple[ArrayLike, ArrayLike] | None
) -> np.ndarray[Any, Any]:
    """NumPy's edges depend on nothing of the array but its dtype and extremes."""
    extremes = HOST.empty((2 if limits is None and array.size else 0,), array.dtype)
    for k, op in enumerate((MIN, MAX)[: extremes.size]):
        _native.reduce(place.context, elements(array), extremes.restrided((), (), k), op, None)
    sample = _to_numpy(HOST, extremes)
    if limits is not None:
        low, high = limits
        limits = (_as_scalar(low), _as_scalar(high))
    return np.histogram_bin_edges(sample.view(np.uint8) if sample.dtype.kind == "b" else sample, bins, limits)


def _as_scalar(number: ArrayLike) -> ArrayLike:
    """NumPy would take a tensor for a dtype."""
    return number if np.isscalar(number) else float(number)


def _are_even(edges: np.ndarray[Any, Any], dtype: DType) -> bool:
    if not is_float(dtype) or is_half(dtype):
        return False
    low, high, bins = float(edges[0]), float(edges[-1]), edges.size - 1
    if not (low < high and math.isfinite((high - low) * bins)):
        return False
    even = np.arange(bins, dtype=FLOAT64) * ((high - low) / bins) + low
    return np.array_equal(even.astype(dtype), edges[:-1])
