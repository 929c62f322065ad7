"""Where a call runs, how it gets at its arguments' memory, and whose arrays it returns."""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._dtypes import BFLOAT16, BOOL, CODES, PLAIN_CODES, DType, code_of
from ._libraries import (
    BACKENDS,
    CPU,
    CUDA,
    ON_HOST,
    ROCM,
    ArrayLike,
    dlpack_code_of,
    importer_of,
    is_jax,
    share,
    stream_of,
)
from ._native import MAX, MIN, Array, Context, exported, from_numpy

Shape: TypeAlias = tuple[int, ...]

# JAX copies memory that is less aligned.
_ALIGNMENT = 64
# A program may make a new stream for each step, and each has a context.
_MOST_CONTEXTS = 64


class Place:
    """The host, with results that are NumPy arrays."""

    context = Context()

    def read(self, x: ArrayLike, name: str) -> Array:
        """Copies only a NumPy array that is byte-swapped or unaligned."""
        if type(x) is np.ndarray:
            dtype = x.dtype
            code = CODES.get(dtype)
            array = code and from_numpy(x, dtype, code)
            if array:
                return array
        if _is_foreign(x):
            return self.borrow(x, name)
        return self.read(_as_numpy(x, name), name)

    def borrow(self, x: ArrayLike, name: str) -> Array:
        if isinstance(x, Intermediate):
            return x.array
        try:
            if hasattr(x, "__dlpack_device__"):
                array = self._from_dlpack(x, name)
            else:
                array = self._from_cuda_interface(x.__cuda_array_interface__, x, name)
        except BufferError as error:
            raise TypeError(f"{name} cannot be shared: {error}") from error
        if array.size and array.address % array.dtype.itemsize:
            raise ValueError(f"{name} is not aligned to the size of its elements")
        return array

    def empty(self, shape: Sequence[int], dtype: DType) -> Array:
        return from_numpy(np.empty(shape, dtype), dtype, CODES.get(dtype) or code_of(dtype))  # type: ignore[return-value]

    def export(self, array: Array, axes: Shape | None = None) -> ArrayLike:
        """Gives the caller a whole array from `empty`, with its axes in this order."""
        result = array.owner
        if result.dtype is BFLOAT16:
            raise TypeError("the result has the dtype bfloat16, which NumPy lacks; ml_dtypes has one")
        if axes is not None:
            return result.transpose(axes)
        return result if result.ndim else result[()]

    def stream_for(self, device_type: int) -> int | None:
        return None

    def space_of(self, address: int, name: str) -> int:
        raise ValueError(f"{name} is on a device, but the call's other arrays are on the host")

    def _from_dlpack(self, x: ArrayLike, name: str) -> Array:
        device_type = x.__dlpack_device__()[0]
        stream = None if device_type in ON_HOST else self.stream_for(device_type)
        address, shape, strides, dtype, is_writable, capsule = share(x, name, stream)
        space = 0 if device_type in ON_HOST else self.space_of(address if math.prod(shape) else 0, name)
        return Array(address, shape, strides, dtype, code_of(dtype, name), space, is_writable, capsule)

    def _from_cuda_interface(self, interface: dict[str, Any], owner: object, name: str) -> Array:
        if interface.get("mask") is not None:
            raise TypeError(f"{name} has a mask, which libpar would ignore")
        dtype = np.dtype(interface["typestr"])
        code = code_of(dtype, name)
        address, is_read_only = interface["data"]
        shape, strides = interface["shape"], interface.get("strides")
        if strides is not None:
            if any(stride % dtype.itemsize for stride in strides):
                raise ValueError(f"{name} is not aligned to the size of its elements")
            strides = [stride // dtype.itemsize for stride in strides]
        space = self.space_of(address if math.prod(shape) else 0, name)
        array = Array(address, shape, strides, dtype, code, space, not is_read_only, owner)
        stream = interface.get("stream")
        if stream is not None and stream != self.stream_for(CUDA) and array.size:
            # A copy on the producer's stream waits for its work.
            _native.copy(_context_on("cuda", stream), array.restrided((), ()), HOST.empty((), dtype))
        return array


HOST = Place()
VECTORS = _native.Vectors(np, PLAIN_CODES)


class Intermediate:
    """One step's `out` and the next one's argument. As an array of JAX's, it would be narrowed."""

    def __init__(self, place: Place, shape: Shape, dtype: DType) -> None:
        self.place = place
        self.array = place.empty(shape, dtype)


class _LibraryPlace(Place):
    """The host, with results that another library takes by DLPack."""

    device = (CPU, 0)

    def __init__(self, from_dlpack: Callable[[object], ArrayLike]) -> None:
        self.from_dlpack = from_dlpack

    def empty(self, shape: Sequence[int], dtype: DType) -> Array:
        address, space, owner = self.allocate(math.prod(shape) * dtype.itemsize)
        return Array(address, shape, None, dtype, code_of(dtype), space, True, owner)

    def allocate(self, size: int) -> tuple[int, int, object]:
        memory = HOST.empty((size + _ALIGNMENT,), BOOL)
        return memory.address + -memory.address % _ALIGNMENT, 0, memory.owner

    def export(self, array: Array, axes: Shape | None = None) -> ArrayLike:
        if axes is not None:
            array = array.restrided([array.shape[k] for k in axes], [array.strides[k] for k in axes])
        result = self.from_dlpack(exported(array, dlpack_code_of(array.dtype), *self.device))
        if array.dtype.kind in "iu" and is_jax(result) and result.dtype != array.dtype:
            self._require_to_fit(array.span(), result.dtype)
        return result

    def _require_to_fit(self, integers: Array, dtype: DType) -> None:
        extreme = HOST.empty((), integers.dtype)
        for op in (MIN, MAX) if integers.size else ():
            _native.reduce(self.context, integers, extreme, op, None)
            if not np.iinfo(dtype).min <= extreme.owner <= np.iinfo(dtype).max:
                raise OverflowError(f"the result holds {extreme.owner}, so JAX needs jax_enable_x64 for it")


class _DevicePlace(_LibraryPlace):
    """A stream of one GPU."""

    def __init__(
        self, from_dlpack: Callable[[object], ArrayLike], device_type: int, index: int, stream: int
    ) -> None:
        super().__init__(from_dlpack)
        self.device = (ROCM if device_type == ROCM else CUDA, index)
        self.backend = f"{BACKENDS[device_type]}:{index}"
        self.stream = stream
        self.context = _context_on(self.backend, stream)

    def stream_for(self, device_type: int) -> int | None:
        if BACKENDS.get(device_type) != BACKENDS[self.device[0]]:
            raise ValueError("the arrays are on devices of two vendors")
        # DLPack calls CUDA's default stream 1, and ROCm's 0.
        return self.stream if device_type == ROCM else self.stream or 1

    def space_of(self, address: int, name: str) -> int:
        try:
            space, own = self.context.space_of(address), self.context.space_of(0)
        except RuntimeError as error:
            raise RuntimeError(
                f"{name} is on {self.backend}, which libpar cannot use; `python -m libpar` says why"
            ) from error
        if space != own:
            raise ValueError(f"{name} is not on {self.backend}, where the call runs")
        return space

    def allocate(self, size: int) -> tuple[int, int, object]:
        space = self.space_of(0, "the result")
        address, owner = self.context.allocate(size)
        return address, space, owner


_contexts: dict[tuple[str, int], Context] = {}


def _context_on(backend: str, stream: int) -> Context:
    context = _contexts.get((backend, stream))
    if context is None:
        if len(_contexts) >= _MOST_CONTEXTS:
            _contexts.clear()
        context = _contexts[backend, stream] = Context.on_stream(backend, stream)
    return context


def trim() -> None:
    """Gives back the scratch memory that libpar keeps between calls, on the host and on devices."""
    for context in (HOST.context, *_contexts.values()):
        _native.trim(context)


def place_of(*arguments: ArrayLike) -> Place:
    """The first array on a GPU decides, or else the first of a library other than NumPy."""
    place = HOST
    for x in arguments:
        if x is None or type(x) is np.ndarray or not _is_foreign(x):
            continue
        if isinstance(x, Intermediate):
            return x.place
        device_type, index = _device_of(x)
        from_dlpack = importer_of(x)
        if device_type in BACKENDS:
            return _DevicePlace(
                from_dlpack or (lambda result: result), device_type, index, stream_of(x, index)
            )
        if place is HOST and from_dlpack is not None:
            place = _LibraryPlace(from_dlpack)
    return place


def writable_numpy(x: ArrayLike, name: str) -> np.ndarray[Any, Any] | None:
    """Gives an output's own memory as a NumPy array, or None if it is another library's."""
    if _is_foreign(x):
        return None
    if not isinstance(x, np.ndarray):
        try:
            x = memoryview(x)
        except TypeError:
            raise TypeError(f"{name} is a {type(x).__name__}, but it must be an array") from None
    _refuse_mask(x, name)
    return np.asarray(x)


def _as_numpy(x: ArrayLike, name: str) -> np.ndarray[Any, Any]:
    _refuse_mask(x, name)
    # NumPy would take bytes for one string.
    array = np.asarray(memoryview(x) if isinstance(x, bytes) else x)
    native = array.dtype.newbyteorder("=") if not array.dtype.isnative else array.dtype
    code = code_of(native, name)
    if native != array.dtype or from_numpy(array, native, code) is None:
        return array.astype(native)
    return array


def _refuse_mask(x: ArrayLike, name: str) -> None:
    if type(x) is not np.ndarray and isinstance(x, np.ndarray) and isinstance(x, np.ma.MaskedArray):
        raise TypeError(f"{name} has a mask, which libpar would ignore; pass its filled() or compressed()")


def _is_foreign(x: ArrayLike) -> bool:
    if isinstance(x, np.ndarray | np.generic):
        return False
    return (
        isinstance(x, Intermediate)
        or hasattr(x, "__dlpack_device__")
        or hasattr(x, "__cuda_array_interface__")
    )


def _device_of(x: ArrayLike) -> tuple[int, int]:
    if not hasattr(x, "__dlpack_device__"):
        return CUDA, _context_on("cuda", 0).device_index()
    device_type, index = x.__dlpack_device__()
    if device_type not in ON_HOST and device_type not in BACKENDS:
        raise TypeError(
            f"an array is on DLPack's device type {device_type}, which is not the host, CUDA or ROCm"
        )
    return int(device_type), index
