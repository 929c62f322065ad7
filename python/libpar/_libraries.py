"""What differs between the libraries whose arrays come by DLPack or the CUDA array interface."""

import importlib
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._dtypes import BF16, BFLOAT16, DType, code_of
from ._native import describe_capsule

# An array of NumPy, PyTorch, CuPy or JAX; anything else that has DLPack, the CUDA array interface or a
# buffer; or what np.asarray takes.
ArrayLike: TypeAlias = Any

# These are DLPack's numbers for devices and for kinds of element.
CPU, CUDA, _PINNED_CUDA, ROCM, _PINNED_ROCM, _MANAGED_CUDA = 1, 2, 3, 10, 11, 13
BACKENDS = {CUDA: "cuda", _MANAGED_CUDA: "cuda", ROCM: "hip"}
ON_HOST = (CPU, _PINNED_CUDA, _PINNED_ROCM)
_KINDS = {0: "i", 1: "u", 2: "f", 5: "c", 6: "b"}
_BFLOAT = 4

_NAMESPACES = {"torch": "torch", "cupy": "cupy", "jax": "jax.numpy", "jaxlib": "jax.numpy"}
# Their arrays are writable unless a capsule says otherwise. JAX's never are.
_MUTABLE_LIBRARIES = ("torch", "cupy")


def _library_of(x: ArrayLike) -> str:
    """A subclass belongs to its base's library."""
    roots = (base.__module__.partition(".")[0] for base in type(x).__mro__)
    return next((root for root in roots if root in _NAMESPACES), "")


def is_jax(x: ArrayLike) -> bool:
    return _library_of(x) in ("jax", "jaxlib")


def importer_of(x: ArrayLike) -> Callable[[object], ArrayLike] | None:
    namespace: object = None
    if library := _library_of(x):
        namespace = importlib.import_module(_NAMESPACES[library])
    elif hasattr(x, "__array_namespace__"):
        namespace = x.__array_namespace__()
    return getattr(namespace, "from_dlpack", None)


def note_write(x: ArrayLike) -> None:
    """Autograd must learn that a tensor has changed, since it may have saved that for a gradient."""
    if _library_of(x) == "torch":
        importlib.import_module("torch").autograd.graph.increment_version(x)


def stream_of(x: ArrayLike, index: int) -> int:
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


def dlpack_code_of(dtype: DType) -> int:
    codes = [code for code, kind in _KINDS.items() if kind == dtype.kind]
    if not codes and code_of(dtype) != BF16:
        raise TypeError(f"the result has the dtype {dtype}, which only NumPy's arrays can hold")
    return codes[0] if codes else _BFLOAT


class Shared(NamedTuple):
    address: int
    shape: list[int]
    strides: list[int] | None
    dtype: DType
    is_writable: bool
    capsule: object


def share(x: ArrayLike, name: str, stream: int | None) -> Shared:
    """The producer orders its own work before that on the stream."""
    if _library_of(x) == "torch" and x.is_neg():
        raise ValueError(f"{name} is negated lazily; call resolve_neg() on it")
    try:
        capsule = x.__dlpack__(stream=stream, max_version=(1, 0))
    except TypeError:
        capsule = x.__dlpack__(stream=stream)
    address, shape, strides, element, is_writable = describe_capsule(capsule)
    if is_writable is None or is_jax(x):
        is_writable = _library_of(x) in _MUTABLE_LIBRARIES
    return Shared(address, shape, strides, _dtype_from_dlpack(*element, name), is_writable, capsule)
