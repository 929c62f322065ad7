"""Fits the operator of a reduction or scan to its dtype, as a built-in where there is one."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ._dtypes import (
    BOOL,
    FLOAT32,
    INT64,
    DType,
    DTypeLike,
    dtype_from,
    is_float,
    is_half,
    is_time,
    promotes_as,
)
from ._layout import Operand
from ._native import BIT_AND, BIT_OR, BIT_XOR, MAX, MIN, PRODUCT, SUM, Array, Op
from ._output import converted, stored
from ._places import HOST
from ._trace import Function, Tracer

Number: TypeAlias = Any

_OF_FLOATS: dict[Function, Op] = {np.add: SUM, np.multiply: PRODUCT, np.minimum: MIN, np.maximum: MAX}
_OF_INTEGERS = _OF_FLOATS | {np.bitwise_and: BIT_AND, np.bitwise_or: BIT_OR, np.bitwise_xor: BIT_XOR}
_LOGICAL: dict[Function, Op] = {np.logical_and: BIT_AND, np.logical_or: BIT_OR, np.logical_xor: BIT_XOR}
_OF_BOOLS = _OF_INTEGERS | _LOGICAL | {np.add: BIT_OR, np.minimum: BIT_AND}

# The C API's words for these speak of its own calls.
_ADVICE = {
    "associative": "op is not associative, so it cannot run in parallel; see transform_reduce",
    "init is NULL": "a segment is empty, and op has no identity; pass initial=",
}


class Fold(NamedTuple):
    """An operator, fitted to its input's dtype."""

    op: Op
    is_builtin: bool
    source: DType
    dtype: DType
    # libpar's own conversion to the accumulator is NumPy's, and quicker than a view.
    converts_itself: bool
    # The total of no elements. It is None where the built-in's own is right, and where there is none.
    identity: Array | None

    def input(self, operand: Operand) -> Operand:
        return operand if self.converts_itself else converted(operand, self.source, self.dtype)

    def run(self, algorithm: Callable[..., None], *operands: object, start: Array | None) -> None:
        try:
            algorithm(*operands, self.op, start)
        except ValueError as error:
            for cause, advice in _ADVICE.items():
                if cause in str(error):
                    raise ValueError(advice) from None
            raise

    def start(self, initial: Number) -> Array | None:
        return self.identity if initial is None else scalar(initial, self.dtype)


def scalar(value: Number, dtype: DType) -> Array:
    array = HOST.read(np.asarray(value, promotes_as(dtype)), "initial")
    if array.ndim:
        raise ValueError(f"initial has the shape {array.shape}, but it must be one number")
    return stored(HOST, array, dtype)


def fit(op: Function, source: DType, dtype: DTypeLike = None) -> Fold:
    if dtype is not None:
        dtype = dtype_from(dtype)
    # A dtype compares equal to None if it is float64, so the key has the dtype in a tuple.
    return (_fit_ufunc if type(op) is np.ufunc else _fit)(op, source, () if dtype is None else (dtype,))


def _fit(op: Function, source: DType, wanted: tuple[DType, ...]) -> Fold:
    if not callable(op):
        raise TypeError(f"op is {op!r}, but it must be a ufunc such as np.add, or a function of two values")
    is_ufunc = isinstance(op, np.ufunc)
    dtype = wanted[0] if wanted else source
    if not wanted and is_ufunc and op in _LOGICAL:
        dtype = BOOL
    elif not wanted and op in (np.add, np.multiply) and source.kind in "biu":
        dtype = np.dtype(np.uint64) if source.kind == "u" else INT64
    builtin = _builtins_for(dtype).get(op) if is_ufunc else None
    identity = None
    if builtin is BIT_AND and dtype == BOOL:
        identity = scalar(True, BOOL)
    elif builtin is None and getattr(op, "identity", None) is not None:
        identity = scalar(np.asarray(op.identity).astype(promotes_as(dtype)), dtype)  # type: ignore[attr-defined]
    is_plain = not (is_time(dtype) or is_half(dtype) or is_half(source))
    converts_itself = source == dtype or (is_plain and np.can_cast(source, dtype))
    return Fold(builtin or _traced(op, dtype), builtin is not None, source, dtype, converts_itself, identity)


_fit_ufunc = functools.lru_cache(maxsize=1024)(_fit)


def _builtins_for(dtype: DType) -> dict[Function, Op]:
    if is_float(dtype):
        return _OF_FLOATS
    return {} if is_time(dtype) else _OF_BOOLS if dtype == BOOL else _OF_INTEGERS


def _traced(op: Function, dtype: DType) -> Op:
    accumulator = FLOAT32 if is_half(dtype) else dtype
    tracer = Tracer([accumulator, accumulator])
    result = tracer.result(op(*tracer.arguments))
    if not np.can_cast(promotes_as(result.dtype), accumulator, "same_kind"):
        raise TypeError(f"op gives {result.dtype}, which cannot be accumulated in {dtype}; pass dtype=")
    return tracer.compile([tracer.cast(result, accumulator)])
