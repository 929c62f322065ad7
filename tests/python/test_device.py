"""Arrays in device memory, on the HIP emulation. A stand-in has CuPy's streams and DLPack."""

import ctypes
import os
import sys
import types

import numpy as np
import pytest
from support import NUMBERS, assert_same, values

import libpar

hip = ctypes.CDLL(os.environ["PAR_HIP_EMULATION"])
ROCM, NON_BLOCKING = 10, 1

pointer_of = ctypes.pythonapi.PyCapsule_GetPointer
pointer_of.restype, pointer_of.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]


def call(name, *arguments):
    wide = [ctypes.c_size_t(x) if isinstance(x, int) else x for x in arguments]
    assert getattr(hip, name)(*wide) == 0


def relabelled(capsule, device):
    """The device follows the data pointer, which is 32 bytes into a versioned tensor."""
    (ctypes.c_int32 * 2).from_address(pointer_of(capsule, b"dltensor_versioned") + 40)[:] = device
    return capsule


class Relabelled:
    def __init__(self, source):
        self.source = source

    def __dlpack__(self, **options):
        return relabelled(self.source.__dlpack__(max_version=(1, 0)), (1, 0))


class DeviceArray:
    """`view` describes the device's memory, which the emulation keeps on the host."""

    __module__ = "cupy"

    def __init__(self, view, device=0):
        self.view, self.device, self.streams = view, device, []

    def __dlpack_device__(self):
        return ROCM, self.device

    def __dlpack__(self, *, stream, max_version):
        self.streams.append(stream)
        return relabelled(self.view.__dlpack__(max_version=max_version), self.__dlpack_device__())

    def __getitem__(self, key):
        return DeviceArray(self.view[key], self.device)


def from_dlpack(source):
    kind, device = source.__dlpack_device__()
    assert kind == ROCM
    return DeviceArray(np.from_dlpack(Relabelled(source)), device)


def to_device(array, device=0):
    address = ctypes.c_void_p()
    call("hipSetDevice", device)
    call("hipMalloc", ctypes.byref(address), array.nbytes)
    ctypes.memmove(address, array.tobytes(), array.nbytes)
    call("hipSetDevice", 0)
    memory = (ctypes.c_char * array.nbytes).from_address(address.value)
    return DeviceArray(np.frombuffer(memory, array.dtype).reshape(array.shape), device)


def to_host(result):
    """Work that is only queued has not run, so libpar must have waited for its own."""
    assert isinstance(result, DeviceArray)
    return result.view.copy()


@pytest.fixture(autouse=True)
def stream(monkeypatch):
    current = types.SimpleNamespace(ptr=0)
    cuda = types.SimpleNamespace(get_current_stream=lambda device: current)
    monkeypatch.setitem(sys.modules, "cupy", types.SimpleNamespace(cuda=cuda, from_dlpack=from_dlpack))
    return current


CALLS = {
    "sort": lambda x: libpar.sort(x, axis=0, descending=True),
    "argsort": lambda x: libpar.argsort(x[::-2], axis=None),
    "cumulative_sum": lambda x: libpar.cumulative_sum(x, axis=1, include_initial=True),
    "mean": lambda x: libpar.mean(x, axis=0),
    "argmax": lambda x: libpar.argmax(x, axis=1),
    "take": lambda x: libpar.take(x, np.array([3, -1]), axis=1),
    "unique_all": libpar.unique_all,
    "top_k": lambda x: libpar.top_k(x, 3),
    "histogram": lambda x: libpar.histogram(x, 4),
    "group_by": lambda x: libpar.group_by(x[0], x[1]),
    "scatter_reduce": lambda x: libpar.scatter_reduce(np.arange(17) % 3, x[0], size=4),
    "transform": lambda x: libpar.transform(lambda a, b: np.where(a > b, 2.5 * a, np.exp(b)), x, x[0]),
}


@pytest.mark.parametrize("name", CALLS)
def test_a_call_runs_on_the_device_with_the_hosts_bits(name):
    rng = np.random.default_rng(list(CALLS).index(name))
    x = values(rng, (12, 17), rng.choice(NUMBERS[1:]), special=False)
    expected = CALLS[name](x)
    assert libpar.last_backend() != "hip"
    got = CALLS[name](to_device(x))
    assert libpar.last_backend() == "hip"
    for own, wanted in zip(got, expected, strict=True) if isinstance(got, tuple) else [(got, expected)]:
        assert_same(to_host(own), wanted)


def test_a_call_follows_the_work_on_the_callers_stream(stream):
    handle = ctypes.c_void_p()
    call("hipStreamCreateWithFlags", ctypes.byref(handle), NON_BLOCKING)
    x = to_device(np.zeros(100, np.uint8))
    call("hipMemsetAsync", x.view.ctypes.data, 3, 100, handle)
    assert to_host(libpar.sum(x)) == 0
    stream.ptr = handle.value
    assert to_host(libpar.sum(x)) == 300
    assert x.streams == [0, handle.value]


def test_outputs_on_either_side():
    x, on_host = to_device(np.array([3, 1, 2])), np.zeros(3, int)
    libpar.cumulative_sum(x, out=on_host)
    libpar.sort(x, out=x)
    assert (on_host.tolist(), to_host(x).tolist()) == ([3, 4, 6], [1, 2, 3])


def test_a_result_is_on_its_inputs_device():
    first, second = (to_device(np.array([2, 1]), device) for device in (0, 1))
    assert libpar.sort(second).device == 1
    with pytest.raises(ValueError, match="x2 is not on hip:0"):
        libpar.searchsorted(first, second)


def test_the_cuda_interface_waits_for_each_producers_stream():
    """The test's plugin folder has the emulation under cuda's name too."""
    arrays = []
    for byte in (1, 2):
        handle, view = ctypes.c_void_p(), to_device(np.zeros((4, 6), np.uint8)).view[:, ::2]
        call("hipStreamCreateWithFlags", ctypes.byref(handle), NON_BLOCKING)
        call("hipMemsetAsync", view.ctypes.data, byte, 24, handle)
        interface = view.__array_interface__ | {"stream": handle.value}
        arrays.append(types.SimpleNamespace(__cuda_array_interface__=interface))
    result = libpar.transform(np.add, *arrays)
    assert (libpar.last_backend(), result.__dlpack_device__()) == ("cuda", (2, 0))
    assert_same(np.from_dlpack(Relabelled(result)), np.full((4, 3), 3, np.uint8))
