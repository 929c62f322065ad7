"""Where a call runs, how it gets at its arguments' memory, and whose arrays it returns."""

import importlib
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from . import _native
from ._dtypes import BF16, BFLOAT16, BOOL, CODES, PLAIN_CODES, DType, code_of
from ._native import MAX, MIN, Array, Context, describe_capsule, exported, from_numpy

# An array of NumPy, PyTorch, CuPy or JAX; anything else that has DLPack, the CUDA array interface or a
# buffer; or what np.asarray takes.
ArrayLike: TypeAlias = Any
Shape: TypeAlias = tuple[int, ...]

# These are DLPack's numbers for devices and for kinds of element.
_CPU, _CUDA, _PINNED_CUDA, _ROCM, _PINNED_ROCM, _MANAGED_CUDA = 1, 2, 3, 10, 11, 13
_BACKENDS = {_CUDA: "cuda", _MANAGED_CUDA: "cuda", _ROCM: "hip"}
_ON_HOST = (_CPU, _PINNED_CUDA, _PINNED_ROCM)
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_BFLOAT = 4

_NAMESPACES = {"torch": "torch", "cupy": "cupy", "jax": "jax.numpy", "jaxlib": "jax.numpy"}
# Their arrays are writable unless a capsule says otherwise. JAX's never are.
_MUTABLE_LIBRARIES = ("torch", "cupy")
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
        if _library_of(x) == "torch" and x.is_neg():
            raise ValueError(f"{name} is negated lazily; call resolve_neg() on it")
        stream = None if device_type in _ON_HOST else self.stream_for(device_type)
        try:
            capsule = x.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:
            capsule = x.__dlpack__(stream=stream)
        address, shape, strides, element, is_writable = describe_capsule(capsule)
        if is_writable is None or _is_jax(x):
            is_writable = _library_of(x) in _MUTABLE_LIBRARIES
        dtype = _dtype_from_dlpack(*element, name)
        space = 0 if device_type in _ON_HOST else self.space_of(address if math.prod(shape) else 0, name)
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
        if stream is not None and stream != self.stream_for(_CUDA) and array.size:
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

    device = (_CPU, 0)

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
        codes = [code for code, kind in _KINDS.items() if kind == array.dtype.kind]
        if not codes and array.type != BF16:
            raise TypeError(f"the result has the dtype {array.dtype}, which only NumPy's arrays can hold")
        result = self.from_dlpack(exported(array, codes[0] if codes else _BFLOAT, *self.device))
        if array.dtype.kind in "iu" and _is_jax(result) and result.dtype != array.dtype:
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
        self.device = (_ROCM if device_type == _ROCM else _CUDA, index)
        self.backend = f"{_BACKENDS[device_type]}:{index}"
        self.stream = stream
        self.context = _context_on(self.backend, stream)

    def stream_for(self, device_type: int) -> int | None:
        if _BACKENDS.get(device_type) != _BACKENDS[self.device[0]]:
            raise ValueError("the arrays are on devices of two vendors")
        # DLPack calls CUDA's default stream 1, and ROCm's 0.
        return self.stream if device_type == _ROCM else self.stream or 1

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
        from_dlpack = _importer_of(x)
        if device_type in _BACKENDS:
            return _DevicePlace(
                from_dlpack or (lambda result: result), device_type, index, _stream_of(x, index)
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


def note_write(x: ArrayLike) -> None:
    """Autograd must learn that a tensor has changed, since it may have saved that for a gradient."""
    if _library_of(x) == "torch":
        importlib.import_module("torch").autograd.graph.increment_version(x)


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


def _library_of(x: ArrayLike) -> str:
    """A subclass belongs to its base's library."""
    roots = (base.__module__.partition(".")[0] for base in type(x).__mro__)
    return next((root for root in roots if root in _NAMESPACES), "")


def _is_jax(x: ArrayLike) -> bool:
    return _library_of(x) in ("jax", "jaxlib")


def _importer_of(x: ArrayLike) -> Callable[[object], ArrayLike] | None:
    namespace: object = None
    if library := _library_of(x):
        namespace = importlib.import_module(_NAMESPACES[library])
    elif hasattr(x, "__array_namespace__"):
        namespace = x.__array_namespace__()
    return getattr(namespace, "from_dlpack", None)


def _device_of(x: ArrayLike) -> tuple[int, int]:
    if not hasattr(x, "__dlpack_device__"):
        return _CUDA, _context_on("cuda", 0).device_index()
    device_type, index = x.__dlpack_device__()
    if device_type not in _ON_HOST and device_type not in _BACKENDS:
        raise TypeError(
            f"an array is on DLPack's device type {device_type}, which is not the host, CUDA or ROCm"
        )
    return int(device_type), index


def _stream_of(x: ArrayLike, index: int) -> int:
    library = _library_of(x)
    if library == "torch":
        return int(importlib.import_module("torch").cuda.current_stream(index).cuda_stream)
    if library == "cupy":
        return int(importlib.import_module("cupy").cuda.get_current_stream(index).ptr)
    return 0 if hasattr(x, "__dlpack_device__") else x.__cuda_array_interface__.get("stream") or 0


def _dtype_from_dlpack(code: int, bits: int, lanes: int, name: str) -> DType:
    if (code, bits, lanes) == (_BFLOAT, 16, 1):
        return BFLOAT16
    try:
        if lanes == 1 and bits % 8 == 0:
            return np.dtype(f"{_KINDS[code]}{bits // 8}")
    except (KeyError, TypeError):
        pass
    raise TypeError(f"{name} has a dtype that libpar lacks: DLPack's code {code}, of {lanes} x {bits} bits")
