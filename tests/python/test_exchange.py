"""Arrays of other libraries, on the host."""

import gc
import tracemalloc
import weakref

import numpy as np
import pytest
from support import NUMBERS, assert_same, cases

import libpar


class Foreign:
    """An array that is known only by DLPack and the array API."""

    def __init__(self, array, is_versioned=True):
        self.array = array
        self.is_versioned = is_versioned

    def __dlpack__(self, *, stream=None, **options):
        if options and not self.is_versioned:
            raise TypeError("an unexpected keyword")
        return self.array.__dlpack__(stream=stream, **options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __array_namespace__(self):
        return Foreign

    @staticmethod
    def from_dlpack(source):
        return Foreign(np.from_dlpack(source))


def test_results_are_of_the_inputs_kind():
    for _, plain, given in cases(NUMBERS, 10, min_rank=1):
        if given.dtype.isnative and given.flags.aligned:
            assert_same(libpar.sort(Foreign(given), axis=0).array, np.sort(plain, axis=0))
            assert_same(libpar.transform(np.less, plain, Foreign(given)).array, plain < plain)
            assert_same(libpar.count_nonzero(Foreign(given)).array, np.asarray(np.count_nonzero(plain)))


def test_only_an_array_that_says_so_is_written():
    x = np.array([2, 1])
    assert_same(libpar.sort(Foreign(x, is_versioned=False)).array, np.array([1, 2]))
    frozen = x.view()
    frozen.flags.writeable = False
    for out in (Foreign(x, is_versioned=False), Foreign(frozen)):
        with pytest.raises(ValueError, match="read-only"):
            libpar.sort(x, out=out)
    assert x.tolist() == [2, 1]
    libpar.sort(x, out=Foreign(x))
    assert x.tolist() == [1, 2]


def test_what_dlpack_has_and_libpar_lacks_is_named():
    with pytest.raises(TypeError, match="complex128"):
        libpar.sum(Foreign(np.zeros(2, complex)))
    with pytest.raises(TypeError, match="cannot be shared"):
        libpar.sum(Foreign(np.zeros(2, ">i4")))
    with pytest.raises(ValueError, match="not aligned"):
        libpar.sum(Foreign(np.zeros(9, np.uint8)[1:].view(np.int32)))
    on_metal = Foreign(np.zeros(2))
    on_metal.__dlpack_device__ = lambda: (8, 0)
    with pytest.raises(TypeError, match="device type 8"):
        libpar.sum(on_metal)


@pytest.mark.parametrize("wrap", [np.asarray, Foreign])
def test_no_argument_is_copied_or_kept(wrap):
    x = np.ones((1000, 1000))
    tracemalloc.start()
    for view in (x, x.T, x[::2, ::-3], np.broadcast_to(x[0], (3000, 1000))):
        libpar.sum(wrap(view))
    libpar.transform(np.negative, wrap(x), out=wrap(x))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes / 20
    alive = weakref.ref(x)
    del x, view
    gc.collect()
    assert alive() is None
