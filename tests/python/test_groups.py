from functools import partial
from itertools import pairwise

import numpy as np
import pytest
from support import DTYPES, INTEGERS, NUMBERS, assert_same, cases, check, laid_out, values

import libpar


def test_group_by_one_key():
    for rng, plain, given in cases(DTYPES, 20):
        numbers = values(rng, plain.shape, "i2")
        keys, inverse, counts = np.unique(plain, return_inverse=True, return_counts=True)
        found = libpar.group_by(given, laid_out(rng, numbers))
        assert_same(found.keys, keys)
        assert_same(found.totals, np.bincount(inverse.ravel(), numbers.ravel(), keys.size).astype(int))
        assert_same(libpar.group_by(given, 1).totals, counts)


def test_group_by_two_keys_keeps_the_rows_order():
    rng = np.random.default_rng(4)
    city, day = rng.integers(5, size=2000).astype("u1"), rng.integers(9, size=2000).astype("M8[D]")
    lasts = dict(zip(zip(city, day, strict=True), range(2000), strict=True))
    (cities, days), rows = libpar.group_by((city, day), np.arange(2000), lambda a, b: b)
    assert list(zip(zip(cities, days, strict=True), rows, strict=True)) == sorted(lasts.items())


@pytest.mark.parametrize("op", [np.add, np.maximum, np.logical_and])
def test_scatter_reduce(op):
    for rng, plain, given in cases(NUMBERS, 10, special=False):
        groups = rng.integers(6, size=plain.shape).astype(rng.choice(INTEGERS))
        found = libpar.scatter_reduce(laid_out(rng, groups), given, op, size=7)
        for group in range(7):
            own = plain[groups == group]
            if own.size or op.identity is not None:
                assert_same(found[group], op.reduce(own))
    with pytest.raises(IndexError):
        libpar.scatter_reduce([0, 7], 1, op, size=7)


def test_segments():
    for rng, plain, _ in cases(DTYPES, 15):
        plain = plain.ravel()
        offsets = np.sort(rng.integers(min(plain.size, 127) + 1, size=rng.integers(1, 6))).astype(
            rng.choice(INTEGERS)
        )
        given, bounds = laid_out(rng, plain), laid_out(rng, offsets)
        order, scanned = np.arange(plain.size), plain.copy()
        for first, end in pairwise(offsets.tolist()):
            order[first:end] = first + np.argsort(plain[first:end], kind="stable")
            scanned[first:end] = np.maximum.accumulate(plain[first:end])
        check(rng, partial(libpar.segmented_argsort, given, bounds), order)
        check(rng, partial(libpar.segmented_sort, given, bounds), plain[order])
        check(rng, partial(libpar.segmented_scan, given, bounds, np.maximum), scanned)
        if plain.dtype.kind in "biu":
            sums = np.array([plain[first:end].sum() for first, end in pairwise(offsets)], plain.sum().dtype)
            check(rng, partial(libpar.segmented_reduce, given, bounds), sums)


def test_bad_offsets_leave_the_array_as_it_was():
    x = np.array([3, "NaT", 1], "m8[s]")
    for call in (libpar.segmented_sort, libpar.segmented_scan):
        with pytest.raises(IndexError, match=r"offsets\[2\]"):
            call(x, [0, 2, 4], out=x)
        assert_same(x, np.array([3, "NaT", 1], "m8[s]"))


def test_histograms_have_numpys_bins():
    rng = np.random.default_rng(5)
    for dtype in [*INTEGERS, "f4", "f8"] * 12:
        x = (rng.random(rng.choice([0, 1, 500])) * rng.choice([3, 100])).round(1).astype(dtype)
        bins = [int(rng.integers(1, 40)), [0, 1, 2.5, 2.5, 70], np.arange(0, 50, 7)][rng.integers(3)]
        limits = (0.1, 30.1) if rng.integers(2) else None
        weights = values(rng, x.shape, rng.choice(["f8", "i8"]), special=False) if rng.integers(2) else None
        found = libpar.histogram(laid_out(rng, x), bins, limits, weights=weights)
        for got, expected in zip(found, np.histogram(x, bins, limits, weights=weights), strict=True):
            assert_same(got, expected)
    with pytest.raises(ValueError, match="not finite"):
        libpar.histogram([1.0, np.nan])
