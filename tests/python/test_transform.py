import math
from functools import partial

import numpy as np
import pytest
from support import DTYPES, FLOATS, NUMBERS, assert_same, cases, check, laid_out, output_of, values

import libpar

EXACT = """
    add subtract multiply divide floor_divide remainder fmod square negative positive conjugate absolute
    fabs sign signbit minimum maximum fmin fmax less less_equal greater greater_equal equal not_equal
    logical_and logical_or logical_xor logical_not bitwise_and bitwise_or bitwise_xor invert bitwise_count
    left_shift right_shift floor ceil trunc rint isnan isinf isfinite sqrt copysign
""".split()
ROUNDED = """
    exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan arctan2 sinh cosh tanh hypot power
    float_power reciprocal logaddexp deg2rad rad2deg radians degrees
""".split()


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def assert_agrees(function, *operands):
    """Where NumPy refuses the types, libpar must too."""
    try:
        expected = function(*operands)
    except (TypeError, OverflowError) as error:
        with pytest.raises(TypeError if isinstance(error, TypeError) else OverflowError):
            libpar.transform(function, *operands)
    else:
        assert_same(libpar.transform(function, *operands), expected)


@pytest.mark.parametrize("name", EXACT)
def test_exact_ufuncs_have_numpys_values_and_dtypes(name):
    ufunc, rng = getattr(np, name), np.random.default_rng(6)
    for dtype in NUMBERS:
        for other in [dtype, *rng.choice(NUMBERS, 3)]:
            assert_agrees(ufunc, *[values(rng, 400, each) for each in (dtype, other)[: ufunc.nin]])
        for number in (3, -1, 2.5, True, 300, np.int16(-2), np.float32(0.1)) if ufunc.nin == 2 else ():
            assert_agrees(ufunc, values(rng, 50, dtype), number)
            assert_agrees(ufunc, number, values(rng, 50, dtype))


@pytest.mark.parametrize("name", ROUNDED)
def test_rounded_ufuncs_are_within_a_few_ulp(name):
    ufunc, rng = getattr(np, name), np.random.default_rng(7)
    for dtype in FLOATS:
        spread = (rng.standard_normal((2, 2000)) * 4.0 ** rng.integers(-6, 6, (2, 2000))).astype(dtype)
        operands = np.concatenate([spread, *(values(rng, (2, 99), dtype) for _ in range(5))], axis=1)[
            : ufunc.nin
        ]
        got = libpar.transform(ufunc, *operands)
        assert got.dtype == ufunc(*operands).dtype
        limits = np.finfo(got.dtype)
        # A sum of logarithms cancels.
        floor = limits.eps if name == "logaddexp" else 4 * limits.smallest_subnormal
        expected = ufunc(*operands.astype(np.longdouble)).astype(got.dtype)
        np.testing.assert_allclose(got, expected, rtol=4 * limits.eps, atol=floor)


def test_constant_powers():
    for _, plain, _ in cases(["i1", "u4", "i8", "f4"], 5):
        for exponent in (0, 1, 2, 13) if plain.dtype.kind != "f" else (2, 0.5, -1):
            assert_agrees(lambda x, p: x**p, np.atleast_1d(plain), exponent)


def test_float16_rounds_after_each_operation():
    x = np.arange(2**16, dtype=np.uint16).view(np.float16)
    assert_agrees(lambda a, b: (a * b + a) / 3 - b, x, x[::-1])
    between = x[:31744].astype(float) * np.array([[1 + 2.0**-11], [1 + 2.0**-11 + 2.0**-40]])
    assert_agrees(lambda a: a.astype(np.float16), between)


def test_times_carry_nat_and_convert_units():
    rng = np.random.default_rng(8)
    kinds = ["M8[s]", "M8[D]", "m8[ms]", "m8[h]"]
    for ufunc in (
        np.add,
        np.subtract,
        np.less,
        np.greater_equal,
        np.equal,
        np.not_equal,
        np.maximum,
        np.fmin,
    ):
        for a in kinds:
            for b in kinds:
                if ufunc in (np.add, np.subtract) or a[0] == b[0]:
                    assert_agrees(ufunc, values(rng, 99, a), values(rng, 99, b))
    days = np.array(["2020-01-01", "NaT", "1960-05-05"], "M8[D]")
    assert_agrees(
        lambda d: np.where(np.isnat(d), 0, (d - np.datetime64("2000")) * 2 / np.timedelta64(1, "h")), days
    )


def test_any_layouts_are_broadcast_together():
    for rng, plain, given in cases(DTYPES, 25):
        shape = [rng.choice([1, n]) for n in plain.shape[rng.integers(plain.ndim + 1) :]]
        mask, other = values(rng, shape, "?"), values(rng, (2, *plain.shape), plain.dtype)
        call = partial(libpar.transform, np.where, laid_out(rng, mask), given, laid_out(rng, other))
        check(rng, call, np.where(mask, plain, other))


def test_outputs_may_be_inputs_or_overlap_them():
    x, y = np.arange(9.0), np.arange(9.0) * 2
    libpar.transform(lambda a, b: (b, a + b), x, y, out=(x, y))
    assert_same(np.stack([x, y]), np.arange(9.0) * [[2], [3]])
    libpar.transform(lambda a: a + 1, x[:-1], out=x[1:])
    assert_same(x, np.array([0.0, *range(1, 17, 2)]))
    square = np.arange(9).reshape(3, 3)
    expected = square + square.T + square[0]
    assert_same(
        libpar.transform(lambda a, b, c: a + b + c, square, square.T, square[0], out=square), expected
    )


def test_an_output_of_another_dtype_is_cast_as_in_numpy():
    out = np.empty(3, np.float16)
    assert_same(
        libpar.transform(lambda a: a / 3, np.arange(3), out=out), (np.arange(3) / 3).astype(np.float16)
    )


def test_methods_functions_and_augmented_assignments():
    def function(x):
        y = x * 1
        y += 2
        return np.clip(y, 0, 3) + np.round(x, 1) + x.clip(max=1).astype(np.int8)

    assert_agrees(function, np.linspace(-9, 9, 77, dtype=np.float32))
    assert_same(libpar.transform(lambda x: 7, np.zeros(2)), np.array([7, 7]))


def test_a_lambda_is_one_pass_and_a_new_number_compiles_nothing():
    code = """
import os, numpy as np, libpar
os.dup2(1, 2)
x = y = np.ones(1000)
for a in (2.0, 3.0):
    libpar.transform(lambda x, y: np.where(x > y, a * x, np.exp(y)), x, y)
    print("@", flush=True)
"""
    first, second, _ = output_of(code, PAR_LOG="debug", PAR_JIT="eager").split("@")
    assert [log.count(" of 1000 ") for log in (first, second)] == [1, 1]
    assert "machine code" not in second


@pytest.mark.parametrize(
    ("function", "advice"),
    [
        (lambda x: x if x > 0 else -x, r"np\.where"),
        (lambda x: 0 < x < 1, "&, "),
        (lambda x: max(x, 0), r"np\.maximum"),
        (lambda x: math.exp(x), r"np\.exp"),
        (lambda x: np.float32(x), "astype"),
        (lambda x: np.arange(3)[x], "take"),
        (lambda x: x + np.arange(3), "as an argument"),
        (lambda x: np.sum(x), r"np\.sum cannot be traced"),
        (lambda x: np.cbrt(x), r"np\.cbrt"),
        (lambda x: None, "NoneType"),
        (lambda x: x * 1j, "complex"),
    ],
)
def test_what_cannot_be_traced_says_what_to_write(function, advice):
    with pytest.raises(TypeError, match=advice):
        libpar.transform(function, np.zeros(3))


def test_dates_convert_between_any_units():
    days = np.append(np.arange(-200_000, 60_000, 7).astype("M8[D]"), np.datetime64("NaT", "D"))
    units = ["M8[Y]", "M8[3M]", "M8[M]", "M8[W]", "M8[D]", "M8[7h]", "M8[s]"]
    for source in units:
        for target in units:
            assert_agrees(lambda d, unit=target: d.astype(unit), days.astype(source))


def test_clip_promotes_its_three_operands_together():
    for dtype, low, high in [("u1", -1, 300), ("f4", 0.1, np.float64(3)), ("i1", 0.1, np.float32(1.5))]:
        assert_agrees(lambda x, low=low, high=high: np.clip(x, low, high), np.arange(5, dtype=dtype))


def test_a_signed_result_that_has_wrapped_is_negative():
    assert_agrees(lambda u, y: u < abs(y), np.array([5], np.uint64), np.array([-(2**63)]))


def test_a_function_past_the_limit_is_refused():
    with pytest.raises(ValueError, match="too many"):
        libpar.transform(lambda x: sum(x * k for k in range(3000)), np.zeros(2))
