from functools import partial

import numpy as np
import pytest
from support import DTYPES, FLOATS, INTEGERS, NUMBERS, any_axes, assert_same, cases, check, laid_out, values

import libpar

ADDED = [*NUMBERS, "m8[ms]"]


def check_reduction(name, rng, plain, given, **options):
    options |= {"axis": any_axes(rng, plain), "keepdims": bool(rng.integers(2))}
    try:
        expected = getattr(np, name)(plain, **options)
    except ValueError:
        with pytest.raises(ValueError, match="no elements"):
            getattr(libpar, name)(given, **options)
    else:
        if name == "count_nonzero":
            expected = np.asarray(expected)[()]
        check(rng, partial(getattr(libpar, name), given, **options), expected)


@pytest.mark.parametrize("name", ["min", "max", "any", "all", "count_nonzero"])
def test_exact_reductions(name):
    for rng, plain, given in cases(DTYPES):
        check_reduction(name, rng, plain, given)


def test_sums_and_products_promote_and_wrap():
    for rng, plain, given in cases(["?", *INTEGERS]):
        check_reduction("sum", rng, plain, given)
        check_reduction("prod", rng, plain, given)
        check_reduction("sum", rng, plain, given, dtype=rng.choice(["?", *INTEGERS]))
    for rng, plain, given in cases(["m8[ms]"]):
        check_reduction("sum", rng, plain, given)
    for rng, plain, given in cases(NUMBERS, special=False):
        check_reduction("sum", rng, plain, given, dtype=rng.choice([None, "f4", "f8", "i8"]))


def test_a_dtype_converts_each_element_first():
    x = np.array([0.75, 0.75, 1.5])
    assert_same(libpar.sum(x, dtype=np.int32), np.int32(1))
    assert_same(libpar.cumulative_sum(x, dtype=np.int8), np.array([0, 0, 1], np.int8))


def test_a_float_sum_is_pairwise_for_any_strides():
    rng = np.random.default_rng(2)
    x = (rng.standard_normal((256, 512)) * 10.0 ** rng.integers(-4, 5, (256, 512))).astype(np.float32)

    def pairwise(rows):
        return rows[..., 0] if rows.shape[-1] == 1 else pairwise(rows[..., 0::2] + rows[..., 1::2])

    for _ in range(8):
        given = laid_out(rng, x)
        assert libpar.sum(given) == pairwise(x.ravel())
        assert_same(libpar.sum(given, axis=0), pairwise(x.T))
        assert_same(libpar.cumulative_sum(given, axis=1)[:, -1], pairwise(x))


@pytest.mark.parametrize(
    ("name", "dtypes"), [("cumulative_sum", ADDED), ("cumulative_prod", ["?", *INTEGERS])]
)
def test_scans(name, dtypes):
    for rng, plain, given in cases(dtypes, special=False, min_rank=1):
        options = {
            "axis": int(rng.integers(-plain.ndim, plain.ndim)),
            "include_initial": bool(rng.integers(2)),
        }
        if plain.dtype == "f2":
            plain, given = np.clip(plain, -1, 1), np.clip(given, -1, 1)
        # NumPy cannot put its own zero before durations.
        expected = getattr(np, name)(plain.view("i8") if plain.dtype.kind == "m" else plain, **options)
        expected = expected.view(plain.dtype) if plain.dtype.kind == "m" else expected
        check(rng, partial(getattr(libpar, name), given, **options), expected)


def test_a_scan_works_in_place_and_carries_nat():
    x = np.arange(12).reshape(3, 4)
    expected = np.cumsum(x, axis=0)
    assert_same(libpar.cumulative_sum(x, axis=0, out=x), expected)
    spans = np.array([1, 2, "NaT", 4], "m8[s]")
    assert_same(libpar.cumulative_sum(spans), np.cumsum(spans))


@pytest.mark.parametrize("op", [np.bitwise_and, np.bitwise_xor, np.logical_xor, np.fmax, np.minimum])
def test_other_ufuncs(op):
    for rng, plain, given in cases(
        ["?", "i2", "u8"] + ([] if "bitwise" in op.__name__ else FLOATS), 15, min_rank=1
    ):
        check(rng, partial(libpar.scan, given, op, axis=0), op.accumulate(plain))
        check(
            rng, partial(libpar.reduce, given, op, axis=-1, initial=1), op.reduce(plain, axis=-1, initial=1)
        )


def test_a_traced_operator_keeps_its_operands_order():
    x = values(np.random.default_rng(3), 5000, "f4")
    x[0] = 1
    filled = libpar.scan(x, lambda a, b: np.where(np.isnan(b), a, b))
    assert_same(filled, x[np.maximum.accumulate(np.where(np.isnan(x), 0, np.arange(x.size)))])
    with pytest.raises(ValueError, match="associative"):
        libpar.reduce(x, np.subtract)


@pytest.mark.parametrize("name", ["mean", "var", "std"])
def test_moments(name):
    for rng, plain, given in cases(NUMBERS, 15, special=False):
        options = {"axis": any_axes(rng, plain), "keepdims": bool(rng.integers(2))}
        got = getattr(libpar, name)(given, **options)
        if plain.size == 0:
            assert np.isnan(got).all()
            continue
        assert got.dtype == getattr(np, name)(plain, **options).dtype
        tolerance = 8 * np.finfo(got.dtype).eps
        expected = getattr(np, name)(plain.astype(float), **options).astype(got.dtype)
        np.testing.assert_allclose(got, expected, rtol=16 * tolerance, atol=tolerance, strict=True)
    assert libpar.var([1.0, 2.0, 6.0], correction=1) == 7


def test_transform_reduce_broadcasts():
    for rng, plain, given in cases(["i2", "f8"], special=False, min_rank=1):
        row, axis = values(rng, plain.shape[-1], "u1", special=False), any_axes(rng, plain)
        call = partial(libpar.transform_reduce, lambda a, b: a * b + 1, given, row, axis=axis)
        check(rng, call, np.sum(plain * row + 1, axis=axis))


@pytest.mark.parametrize("shape", [(1000, 137), (40_003, 4), (35, 4000)])
def test_a_large_reduction_across_rows_has_the_bits_of_one_along_them(shape):
    rng = np.random.default_rng(9)
    floats = rng.standard_normal(shape, np.float32)
    for x in (floats, floats[::-1, ::-1], (floats * 50).astype(np.int8), floats > 2):
        for op in (np.add, np.maximum, np.logical_xor):
            expected = libpar.reduce(np.ascontiguousarray(x.T), op, axis=1, initial=1)
            assert_same(libpar.reduce(x, op, axis=0, initial=1), expected)


def test_a_wider_output_is_the_accumulator():
    assert libpar.sum(np.array([1e8, 1, -1e8], np.float32), out=np.empty(())) == 1


def test_any_byte_but_zero_is_true():
    raw = np.array([2, 0, 255, 1], np.uint8).view(bool)
    for call in (
        libpar.sum,
        libpar.argmax,
        libpar.argsort,
        libpar.cumulative_sum,
        lambda x: libpar.all(x[::2]),
        lambda x: libpar.nonzero(x)[0],
        lambda x: libpar.unique_counts(x).counts,
        lambda x: libpar.extract(x, np.arange(4)),
        lambda x: libpar.segmented_scan(x, [0, 2, 4], np.logical_and),
        lambda x: libpar.transform(lambda v: v + 1, x),
    ):
        assert_same(call(raw), call(np.array([True, False, True, True])))
