from functools import partial

import numpy as np
import pytest
from support import DTYPES, INTEGERS, any_axis, assert_same, cases, check, laid_out

import libpar


def indices_into(rng, length, shape):
    dtype = np.dtype(rng.choice(INTEGERS))
    reach = min(length, 127)
    return rng.integers(-reach if dtype.kind == "i" and rng.integers(2) else 0, reach, shape).astype(dtype)


def test_take():
    for rng, plain, given in cases(DTYPES):
        axis = any_axis(rng, plain)
        length = plain.size if axis is None else plain.shape[axis]
        picks = indices_into(rng, length, [(), (5,), (2, 3)][rng.integers(3)]) if length else np.empty(0, int)
        expected = np.take(plain, picks.astype(int), axis=axis)
        check(rng, partial(libpar.take, given, laid_out(rng, np.asarray(picks)), axis=axis), expected)


def test_take_along_axis():
    for rng, plain, given in cases(DTYPES, 20, min_rank=1):
        axis = int(rng.integers(plain.ndim))
        if plain.shape[axis]:
            shape = [4 if k == axis else rng.choice([1, n]) for k, n in enumerate(plain.shape)]
            picks = indices_into(rng, plain.shape[axis], shape)
            expected = np.take_along_axis(plain, picks.astype(int), axis)
            check(rng, partial(libpar.take_along_axis, given, laid_out(rng, picks), axis=axis), expected)


@pytest.mark.parametrize("index", [np.int8(3), np.int64(-4), np.uint64(2**64 - 1), np.int64(-(2**63))])
def test_an_index_out_of_range_is_refused(index):
    with pytest.raises(IndexError, match="axis 0, which has 3 elements"):
        libpar.take(np.arange(3), [index])
    with pytest.raises(IndexError, match="axis 1, which has 3 elements"):
        libpar.take(np.zeros((5, 3)), [index], axis=1)


def test_nonzero_and_extract():
    for rng, plain, given in cases(DTYPES, 20, min_rank=1):
        for got, expected in zip(libpar.nonzero(given), np.nonzero(plain), strict=True):
            assert_same(got, expected)
        mask = rng.random(plain.shape) < 0.3
        assert_same(libpar.extract(laid_out(rng, mask), given), plain[mask])
        assert_same(libpar.extract(lambda v: v == v, given), plain[plain == plain])


def test_uniques_take_no_nan_for_another():
    for _, plain, given in cases(DTYPES, 20):
        found = libpar.unique_all(given)
        expected = np.unique(
            plain, return_index=True, return_inverse=True, return_counts=True, equal_nan=False
        )
        for got, wanted in zip(found, expected, strict=True):
            assert_same(np.ravel(got), wanted.ravel())
        assert_same(found.values[found.inverse_indices], plain)
        assert_same(libpar.unique_values(given), found.values)
        assert_same(libpar.unique_counts(given).counts, found.counts)
        assert_same(libpar.unique_inverse(given).inverse_indices, found.inverse_indices)
