"""Distinct values, and totals by group."""

import operator
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from . import _native
from ._dtypes import INT64, NAT, U8, DTypeLike, is_float, is_time
from ._indexing import positions_where, read_integers
from ._layout import as_bits, broadcast, computed, elements, part
from ._libraries import ArrayLike
from ._native import PRODUCT, SUM, Array, Op, View
from ._operators import fit, scalar
from ._output import assign, converted
from ._places import HOST, Place, place_of
from ._sorting import key_of, read_keys, sort_in_place, zipped_keys
from ._trace import Function


class UniqueCounts(NamedTuple):
    values: ArrayLike
    counts: ArrayLike


class UniqueInverse(NamedTuple):
    values: ArrayLike
    inverse_indices: ArrayLike


class UniqueAll(NamedTuple):
    values: ArrayLike
    indices: ArrayLike
    inverse_indices: ArrayLike
    counts: ArrayLike


class Groups(NamedTuple):
    keys: ArrayLike
    totals: ArrayLike


class _Runs:
    """The runs of equal rows in sorted columns."""

    def __init__(self, place: Place, columns: Sequence[Array], are_nans_equal: bool) -> None:
        self._place = place
        self._columns = columns
        self._size = columns[0].size
        tests = ["i == 0", "i == size(x0)"]
        for k, column in enumerate(columns):
            own, last = f"x{k}[i]", f"x{k}[i - 1]"
            if are_nans_equal:
                tests.append(f"({own} != {last} && ({own} == {own} || {last} == {last}))")
            else:
                tests.append(f"{own} != {last}" + (f" || {own} == {NAT}" if is_time(column.dtype) else ""))
        self._starts_run = f"({', '.join(f'x{k}' for k in range(len(columns)))}) => {' || '.join(tests)}"
        # Run k is from offsets[k] up to offsets[k + 1].
        self.offsets = positions_where(place, self._flags(self._size + 1), self._size + 1)
        self.count = self.offsets.size - 1

    def firsts(self, column: Array) -> ArrayLike:
        return self._place.export(_gathered(self._place, column, part(self.offsets, 0, self.count)))

    def lengths(self) -> ArrayLike:
        lengths = self._place.empty((self.count,), INT64)
        bounds = [part(self.offsets, 0, self.count), part(self.offsets, 1, self.count)]
        _native.transform(
            self._place.context, [*bounds], lengths, Op.parse("(first, end) => end - first", [])
        )
        return self._place.export(lengths)

    def inverse(self, order: Array, shape: Sequence[int]) -> ArrayLike:
        numbers, inverse = self._place.empty(order.shape, INT64), self._place.empty(shape, INT64)
        if self._size:
            _native.inclusive_scan(
                self._place.context, self._flags(self._size), numbers, SUM, scalar(-1, INT64)
            )
            _native.scatter_unique(self._place.context, numbers, order, inverse)
        return self._place.export(inverse)

    def _flags(self, size: int) -> View:
        return computed(self._starts_run, list(map(elements, self._columns)), [], size, U8)


def _gathered(place: Place, array: Array, indices: Array) -> Array:
    result = place.empty(indices.shape, array.dtype)
    _native.gather(place.context, elements(as_bits(array)), indices, as_bits(result))
    return result


def _sorted_runs(x: ArrayLike) -> tuple[_Runs, Array]:
    place = place_of(x)
    array = place.read(x, "x")
    values = place.empty((array.size,), array.dtype)
    assign(place, values, array)
    sort_in_place(place, values, None, False)
    return _Runs(place, [values], are_nans_equal=False), values


def _argsorted_runs(x: ArrayLike) -> tuple[_Runs, Array, Array, ArrayLike]:
    """The runs, the sorted values, their order, and the inverse indices."""
    place = place_of(x)
    array = place.read(x, "x")
    order = place.empty((array.size,), INT64)
    _native.argsort(place.context, key_of(elements(array), array.dtype)[0], order, False)
    values = _gathered(place, array, order)
    runs = _Runs(place, [values], are_nans_equal=False)
    return runs, values, order, runs.inverse(order, array.shape)


def unique_values(x: ArrayLike, /) -> ArrayLike:
    """The distinct elements, in ascending order. As the array API says, no NaN or NaT equals another."""
    runs, values = _sorted_runs(x)
    return runs.firsts(values)


def unique_counts(x: ArrayLike, /) -> UniqueCounts:
    """`unique_values`, and how often each occurs."""
    runs, values = _sorted_runs(x)
    return UniqueCounts(runs.firsts(values), runs.lengths())


def unique_inverse(x: ArrayLike, /) -> UniqueInverse:
    """`unique_values`, and each element's index among them, in x's shape."""
    runs, values, _, inverse = _argsorted_runs(x)
    return UniqueInverse(runs.firsts(values), inverse)


def unique_all(x: ArrayLike, /) -> UniqueAll:
    """`unique_values`, where each first occurs in the flattened array, the inverse indices and the counts."""
    runs, values, order, inverse = _argsorted_runs(x)
    return UniqueAll(runs.firsts(values), runs.firsts(order), inverse, runs.lengths())


def _read_values(place: Place, values: ArrayLike, like: Array) -> Array:
    array = place.read(values, "values")
    if array.ndim and array.shape != like.shape:
        raise ValueError(
            f"values has the shape {array.shape}, but it must be one number or have {like.shape}"
        )
    return broadcast(array, like.shape)


def group_by(
    keys: ArrayLike, values: ArrayLike, /, op: Function = np.add, *, dtype: DTypeLike = None
) -> Groups:
    """The distinct keys in ascending order, and the `reduce` of each one's values, in their own order.

    `keys` is an array, or a tuple of arrays of which the first is compared first. All NaNs are one key, as
    are all NaTs. `values` may be one number, so 1 counts the rows.
    """
    is_tuple = isinstance(keys, tuple)
    given = keys if is_tuple else (keys,)
    place = place_of(*given, values)
    arrays = read_keys(place, given)
    numbers = _read_values(place, values, arrays[0])
    fold = fit(op, numbers.dtype, dtype)
    order = place.empty((numbers.size,), INT64)
    _native.argsort(place.context, zipped_keys(arrays, [False] * len(arrays)), order, False)
    columns = [_gathered(place, array, order) for array in arrays]
    runs = _Runs(place, columns, are_nans_equal=True)
    totals = place.empty((runs.count,), fold.dtype)
    source = fold.input(elements(_gathered(place, numbers, order)))
    fold.run(_native.segmented_reduce, place.context, source, runs.offsets, totals, start=fold.identity)
    distinct = tuple(map(runs.firsts, columns))
    return Groups(distinct if is_tuple else distinct[0], place.export(totals))


def scatter_reduce(
    indices: ArrayLike, values: ArrayLike, /, op: Function = np.add, *, size: int, dtype: DTypeLike = None
) -> ArrayLike:
    """A group-by with no sort, for keys from 0 to size - 1. A group with no values gets op's identity.

    `op` is np.add, np.minimum, np.maximum, a bitwise or logical ufunc, or np.multiply of integers. Float sums
    have the same bits for any order of the rows. `values` may be one number, so 1 gives np.bincount.
    """
    place = place_of(indices, values)
    groups = read_integers(place, indices, "indices")
    numbers = _read_values(place, values, groups)
    fold = fit(op, numbers.dtype, dtype)
    if not fold.is_builtin or (fold.op is PRODUCT and is_float(fold.dtype)):
        raise TypeError(f"scatter_reduce cannot fold {fold.dtype} with {op!r}; group_by can")
    if operator.index(size) < 0:
        raise ValueError(f"size is {size}, but it cannot be negative")
    identity, totals = HOST.empty((), fold.dtype), place.empty((size,), fold.dtype)
    _native.reduce(HOST.context, HOST.empty((0,), fold.dtype), identity, fold.op, fold.identity)
    assign(place, totals, broadcast(identity, totals.shape))
    source = converted(elements(numbers), numbers.dtype, fold.dtype)
    _native.scatter_reduce(place.context, source, elements(groups), None, totals, fold.op, 0)
    return place.export(totals)
