from functools import partial

import numpy as np
import pytest
from support import DTYPES, NUMBERS, any_axis, assert_same, cases, check, laid_out, values

import libpar


def ranks(array, descending):
    """Equal elements have one rank, and NaN and NaT the last in both directions."""
    rank = np.unique(array, return_inverse=True)[1].reshape(array.shape)
    return np.where(array != array, array.size, -rank if descending else rank)


def expected_order(array, axis, descending):
    return np.argsort(ranks(array, descending), axis=axis, kind="stable")


def picked(array, order, axis):
    return np.take_along_axis(array.ravel() if axis is None else array, order, 0 if axis is None else axis)


@pytest.mark.parametrize("descending", [False, True])
def test_sort_and_argsort_are_stable_and_keep_every_bit(descending):
    for rng, plain, given in cases(DTYPES):
        axis = any_axis(rng, plain)
        order = expected_order(plain, axis, descending)
        check(rng, partial(libpar.argsort, given, axis=axis, descending=descending), order)
        check(rng, partial(libpar.sort, given, axis=axis, descending=descending), picked(plain, order, axis))
        assert (
            libpar.sort(given, axis=axis, descending=descending).tobytes()
            == picked(plain, order, axis).tobytes()
        )


def test_sort_works_in_place_and_into_an_overlapping_output():
    for rng, plain, _ in cases(DTYPES, 10, min_rank=1):
        own = laid_out(rng, plain, writable=True)
        libpar.sort(own, axis=0, out=own)
        assert_same(own.astype(plain.dtype), np.sort(plain, axis=0))
        own = plain.copy()
        libpar.sort(own[::-1], out=own)
        assert_same(own, np.sort(plain[::-1]))


def test_large_arrays_agree_with_numpy():
    rng = np.random.default_rng(1)
    x = rng.standard_normal((700, 900)).astype(np.float32)
    for axis in (None, 0, 1):
        assert_same(libpar.sort(x, axis=axis), np.sort(x, axis=axis))
        assert_same(libpar.argsort(x.T[::-1], axis=axis), np.argsort(x.T[::-1], axis=axis, kind="stable"))


def test_lexsort_compares_the_last_key_first():
    for rng, plain, given in cases(DTYPES, 15, min_rank=1):
        others = [values(rng, plain.shape, rng.choice(DTYPES)) for _ in range(rng.integers(3))]
        flags = [bool(rng.integers(2)) for _ in range(len(others) + 1)]
        axis = int(rng.integers(plain.ndim))
        expected = np.lexsort(list(map(ranks, [plain, *others], flags)), axis=axis)
        check(rng, partial(libpar.lexsort, [given, *others], axis=axis, descending=flags), expected)
    table = np.array([[2, 1, 1], [0, 0, -1]])
    assert_same(libpar.lexsort(table), np.lexsort(table))


def test_top_k_is_the_start_of_the_sort():
    for rng, plain, given in cases(DTYPES, 20):
        axis, largest = any_axis(rng, plain), bool(rng.integers(2))
        k = int(rng.integers((plain.size if axis is None else plain.shape[axis]) + 1))
        order = np.take(expected_order(plain, axis, largest), np.arange(k), axis=axis)
        found = libpar.top_k(given, k, axis=axis, largest=largest)
        assert_same(found.indices, order)
        assert_same(found.values, picked(plain, order, axis))


@pytest.mark.parametrize("name", ["argmin", "argmax"])
def test_extremes_are_the_first_as_in_numpy(name):
    for rng, plain, given in cases(DTYPES):
        options = {"axis": any_axis(rng, plain), "keepdims": bool(rng.integers(2))}
        try:
            expected = getattr(np, name)(plain, **options)
        except ValueError:
            with pytest.raises(ValueError, match="no elements"):
                getattr(libpar, name)(given, **options)
        else:
            check(rng, partial(getattr(libpar, name), given, **options), expected)
    for zeros in ([0.0, -0.0], [-0.0, 0.0]):
        assert getattr(libpar, name)(np.array(zeros)) == 0


@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted_promotes_and_takes_a_sorter(side):
    for rng, plain, given in cases(DTYPES, 20):
        others = {"M": ["M8[s]", "M8[D]", "M8[ms]"], "m": ["m8[ms]", "m8[h]"]}.get(plain.dtype.kind, NUMBERS)
        keys = values(rng, rng.integers(30), rng.choice(others))
        expected = np.searchsorted(np.sort(keys), plain, side=side)
        check(rng, partial(libpar.searchsorted, laid_out(rng, np.sort(keys)), given, side=side), expected)
        assert_same(libpar.searchsorted(keys, given, side=side, sorter=np.argsort(keys)), expected)
    assert libpar.searchsorted([1, 2, 3], 2.5) == 2


def test_an_interrupted_sort_of_times_keeps_them(monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(libpar._native, "sort", interrupt)
    days = np.array([3, 1, 2], "M8[D]")
    with pytest.raises(KeyboardInterrupt):
        libpar.sort(days, out=days)
    assert_same(days, np.array([3, 1, 2], "M8[D]"))
