"""Bad input works, or raises the error that names its cause."""

import array
import mmap

import numpy as np
import pytest
from support import NUMBERS, assert_same, values

import libpar

X = np.array([3.0, 1.0, 2.0])
OFFSETS = [0, 3]
WITH_OUT = {
    "sort": libpar.sort,
    "argsort": libpar.argsort,
    "lexsort": lambda x, **out: libpar.lexsort([x], **out),
    "searchsorted": lambda x, **out: libpar.searchsorted(x, x, **out),
    "cumulative_sum": libpar.cumulative_sum,
    "take": lambda x, **out: libpar.take(x, [0, 1, 2], **out),
    "transform": lambda x, **out: libpar.transform(np.negative, x, **out),
    "segmented_sort": lambda x, **out: libpar.segmented_sort(x, OFFSETS, **out),
    "segmented_reduce": lambda x, **out: libpar.segmented_reduce(x, [0, 1, 2, 3], **out),
}
ALL = WITH_OUT | {
    name: getattr(libpar, name) for name in ("sum", "mean", "argmax", "nonzero", "unique_all", "histogram")
}


@pytest.mark.parametrize("name", ALL)
@pytest.mark.parametrize("dtype", [object, "U3", "S3", complex, np.longdouble, "i4,i4"])
def test_other_dtypes_are_named(name, dtype):
    with pytest.raises(TypeError, match="has the dtype"):
        ALL[name](np.zeros(3, dtype))


@pytest.mark.parametrize("name", ALL)
def test_a_mask_is_not_ignored(name):
    with pytest.raises(TypeError, match="mask"):
        ALL[name](np.ma.array(X, mask=[0, 1, 0]))


@pytest.mark.parametrize("name", WITH_OUT)
def test_a_bad_output_is_named_and_left_alone(name):
    protected = np.frombuffer(mmap.mmap(-1, 24, prot=mmap.PROT_READ))
    for out, error, cause in [
        (protected, ValueError, "read-only"),
        (memoryview(protected), ValueError, "read-only"),
        (protected.view(">f8"), ValueError, "read-only"),
        (np.zeros(4), ValueError, r"shape \(4,\), but the result has \(3,\)"),
        (np.lib.stride_tricks.as_strided(np.zeros(1), (3,), (0,)), ValueError, "broadcast"),
        (np.zeros(3, bool), TypeError, "cannot be stored"),
        (np.zeros(3, object), TypeError, "has the dtype object"),
        ([0, 0, 0], TypeError, "list"),
    ]:
        with pytest.raises(error, match=cause):
            WITH_OUT[name](X, out=out)
        assert not np.any(out)


@pytest.mark.parametrize(
    ("call", "error", "cause"),
    [
        (lambda: libpar.sort(X, axis=1), ValueError, "axis 1 is out of bounds"),
        (lambda: libpar.sum(X, axis=(0, 0)), ValueError, "repeated axis"),
        (lambda: libpar.sum(X, dtype=complex), TypeError, "complex"),
        (lambda: libpar.sum(X.astype("M8[s]")), TypeError, "add"),
        (lambda: libpar.reduce(X, "sum"), TypeError, "np.add"),
        (lambda: libpar.cumulative_sum(np.ones((2, 2))), ValueError, "an axis is needed"),
        (lambda: libpar.searchsorted(X, X, side="up"), ValueError, "side"),
        (lambda: libpar.take(X, X), TypeError, "must hold integers"),
        (lambda: libpar.top_k(X, 4), ValueError, "k is 4"),
        (lambda: libpar.lexsort([X, X[1:]]), ValueError, r"keys\[1\] has the shape"),
        (lambda: libpar.group_by(X, X[1:]), ValueError, "values has the shape"),
        (lambda: libpar.transform(np.add, X, X[1:]), ValueError, "broadcast"),
        (lambda: libpar.transform(X, np.negative), TypeError, "function comes first"),
        (lambda: libpar.segmented_reduce(X, [0, 0], np.fmax), ValueError, "pass initial="),
        (lambda: libpar.scatter_reduce([0], [1.0], np.multiply, size=1), TypeError, "group_by"),
        (lambda: libpar.sum(X, dtype="bfloat16"), TypeError, "NumPy lacks"),
        (lambda: libpar.histogram(X, [2, 1]), ValueError, "ascending"),
        (lambda: libpar.sort(np.broadcast_to(1.0, 2**59)), MemoryError, "allocate"),
    ],
)
def test_other_mistakes(call, error, cause):
    with pytest.raises(error, match=cause):
        call()


def test_buffers_lists_and_subclasses():
    numbers = array.array("i", [3, 1, 2])
    assert libpar.sort(numbers, out=numbers) is numbers
    assert numbers.tolist() == [1, 2, 3]
    assert_same(libpar.sort(b"cab"), np.frombuffer(b"abc", np.uint8))
    assert_same(libpar.sort([2, 1.5]), np.array([1.5, 2]))
    assert_same(libpar.sort(X.view(np.recarray)), np.sort(X))


def test_a_plain_vector_gives_what_any_other_array_does():
    """A subclass does not take the short way to libpar."""
    calls = [
        getattr(libpar, name) for name in ("sort", "argsort", "sum", "max", "any", "argmin", "cumulative_sum")
    ]
    calls += [lambda x: libpar.sort(x, descending=True), lambda x: libpar.sum(x, dtype="i2")]
    calls += [lambda x: libpar.searchsorted(libpar.sort(x), x), lambda x: libpar.take(x, np.array([2, -1]))]
    rng = np.random.default_rng(10)
    for dtype in NUMBERS * 4:
        x = values(rng, 40, dtype)[:: rng.choice([1, -2])]
        for call in calls:
            assert_same(call(x), call(x.view(np.recarray)))
