"""NumPy's dtypes, and the element types that libpar stores them as."""

from typing import Any, TypeAlias

import numpy as np

DType: TypeAlias = np.dtype[Any]
DTypeLike: TypeAlias = Any

I8, U8, I16, U16, I32, U32, I64, U64, F32, F64, F16, BF16 = range(1, 13)

BOOL: DType = np.dtype(np.bool_)
INT64: DType = np.dtype(np.int64)
FLOAT32: DType = np.dtype(np.float32)
FLOAT64: DType = np.dtype(np.float64)
# NumPy has no bfloat16, so this stands for other libraries'.
BFLOAT16: DType = np.dtype([("bfloat16", np.uint16)])

_NUMBERS = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8"]
PLAIN_CODES: dict[DType, int] = {np.dtype(name): code for code, name in enumerate(_NUMBERS, I8)}
# This grows by each unit of time, and each bfloat16, that is met.
CODES = PLAIN_CODES | {np.dtype(np.float16): F16, BFLOAT16: BF16, BOOL: U8}

_NAMES_IN_EXPRESSIONS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "f32", "f32"]

# NaT is the least int64.
NAT = "i64(0x8000000000000000ull)"


def code_of(dtype: DType, name: str = "the result") -> int:
    if dtype not in CODES:
        if not dtype.isnative or (dtype.kind not in "mM" and dtype.name != "bfloat16"):
            raise TypeError(
                f"{name} has the dtype {dtype}, but libpar takes bool, integers, floats of up to 64 bits, "
                "datetime64 and timedelta64"
            )
        CODES[dtype] = I64 if dtype.kind in "mM" else BF16
    return CODES[dtype]


def dtype_from(given: DTypeLike) -> DType:
    """Takes PyTorch's dtypes too."""
    if type(given).__module__ == "torch":
        given = str(given).removeprefix("torch.")
    dtype = BFLOAT16 if isinstance(given, str) and given == "bfloat16" else np.dtype(given)
    code_of(dtype)
    return dtype


def name_in_expressions(dtype: DType) -> str:
    return _NAMES_IN_EXPRESSIONS[code_of(dtype) - I8]


def is_half(dtype: DType) -> bool:
    return code_of(dtype) >= F16


def is_float(dtype: DType) -> bool:
    return code_of(dtype) >= F32


def is_time(dtype: DType) -> bool:
    return dtype.kind in "mM"


def promotes_as(dtype: DType) -> DType:
    return FLOAT32 if code_of(dtype) == BF16 else dtype


def common_dtype(a: DType, b: DType) -> DType:
    return a if a == b else np.result_type(promotes_as(a), promotes_as(b))


def bits_of(dtype: DType) -> DType:
    """The unsigned integer of its size, in which elements move unchanged."""
    return np.dtype(f"u{dtype.itemsize}")
