"""Runs a Python function on symbolic values, and writes what it does as one of libpar's expressions."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from . import _times, _ufuncs
from ._dtypes import (
    BF16,
    BOOL,
    F16,
    FLOAT32,
    INT64,
    NAT,
    DType,
    DTypeLike,
    code_of,
    dtype_from,
    is_half,
    is_time,
    name_in_expressions,
    promotes_as,
)
from ._native import Array, Op
from ._places import HOST

# It takes traced values, and gives one, a number, or a tuple of those.
Function: TypeAlias = Callable[..., Any]
Value: TypeAlias = Any

_LONGEST_EXPRESSION = 2**16


class Traced(NDArrayOperatorsMixin):
    """One element of an array, as a traced function sees it. It takes operators and NumPy's ufuncs."""

    def __init__(self, tracer: "Tracer", name: str, dtype: DType) -> None:
        self.tracer = tracer
        self.name = name
        self.dtype = dtype

    def astype(self, dtype: DTypeLike) -> "Traced":
        """Converts as NumPy does. A float that an integer cannot hold saturates, and NaN gives 0."""
        converted = self.tracer.cast(self, dtype_from(dtype))
        return Traced(self.tracer, converted.name, converted.dtype)

    def clip(self, min: Value = None, max: Value = None) -> "Traced":
        """As np.clip."""
        return _ufuncs.clip(self, min, max)  # type: ignore[no-any-return]

    def round(self, decimals: int = 0) -> "Traced":
        """As np.round."""
        return _ufuncs.FUNCTIONS["round"](self, decimals)  # type: ignore[no-any-return]

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"a traced value has no {name}: it is one element, with astype, clip, round and dtype"
        )

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Value, **options: Value) -> Value:
        (out,) = options.pop("out", (None,))
        if method != "__call__":
            raise TypeError(
                f"np.{ufunc.__name__}.{method} cannot be traced, since a function sees one element"
            )
        if options or not isinstance(out, Traced | None):
            raise TypeError(f"np.{ufunc.__name__} cannot be traced with {next(iter(options), 'out')}=")
        result = self.tracer.apply(ufunc, operands)
        if out is None:
            return result
        if not np.can_cast(result.dtype, promotes_as(out.dtype), "same_kind"):
            raise TypeError(
                f"np.{ufunc.__name__} gives {result.dtype}, which cannot be stored in {out.dtype}"
            )
        out.name = self.tracer.cast(result, out.dtype).name
        return out

    def __array_function__(
        self, function: Function, types: object, arguments: Sequence[Value], options: dict[str, Value]
    ) -> Value:
        name = function.__name__
        if name == "where" and len(arguments) == 3:
            return self.tracer.where(*arguments)
        if name not in _ufuncs.FUNCTIONS:
            raise TypeError(f"np.{name} cannot be traced; use ufuncs, np.where, np.clip or np.round")
        return _ufuncs.FUNCTIONS[name](*arguments, **options)

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "a traced value has no truth, since it stands for every element. Write np.where(condition, a, b) "
            "for `if`; &, | and ~ for `and`, `or` and `not`; and np.minimum and np.maximum for min and max"
        )

    def __float__(self) -> NoReturn:
        raise TypeError(
            "a traced value is not a Python number. Write np.exp(x) for math.exp(x), and x.astype(int) for "
            "int(x); look it up in a table with libpar.take, outside the function"
        )

    __int__ = __index__ = __float__

    def __array__(self, *arguments: Value, **options: Value) -> NoReturn:
        raise TypeError(
            "a traced value is not an array. Write x.astype(np.float32) for np.float32(x), and "
            "libpar.take, outside the function, for table[x]"
        )

    def __repr__(self) -> str:
        return f"<traced {self.dtype}>"


class Tracer:
    """Numbers become bound values, so that a new one compiles nothing."""

    def __init__(self, dtypes: Iterable[DType]) -> None:
        self.arguments = [Traced(self, f"x{k}", dtype) for k, dtype in enumerate(dtypes)]
        self._parameters = [argument.name for argument in self.arguments]
        self._values: list[Array | int] = []
        self._statements: list[str] = []

    def compile(self, results: Sequence[Traced]) -> Op:
        names = ", ".join(result.name for result in results)
        text = f"({', '.join(self._parameters)}) => {''.join(self._statements)}({names})"
        if len(text) > _LONGEST_EXPRESSION:
            raise ValueError(
                f"the function's {len(self._statements)} operations are too many; split it in two"
            )
        return Op.parse(text, self._values)

    def result(self, value: Value) -> Traced:
        dtype = value.dtype if isinstance(value, Traced) else np.asarray(self._number(value)).dtype
        return self.cast(value, dtype)

    def cast(self, value: Value, dtype: DType) -> Traced:
        if not isinstance(value, Traced):
            return self._bind(np.asarray(self._number(value), promotes_as(dtype)), dtype)
        if value.tracer is not self:
            raise TypeError("a traced value is used outside the function call that it belongs to")
        if value.dtype == dtype:
            return value
        if is_time(dtype) and is_time(value.dtype):
            ticks = _times.in_unit(Traced(self, value.name, INT64), value.dtype, dtype)
            return self._let(f"{value.name} == {NAT} ? {NAT} : {ticks.name}", dtype)
        if is_time(dtype) and promotes_as(value.dtype).kind == "f":
            raise TypeError(f"a traced {value.dtype} cannot be converted to {dtype}")
        if code_of(dtype) == F16:
            return self._round_to_float16(value)
        if code_of(dtype) == BF16:
            return self._round_to_bfloat16(value, dtype)
        return self._let(f"{value.name} != 0" if dtype == BOOL else value.name, dtype)

    def apply(self, ufunc: np.ufunc, operands: Sequence[Value]) -> Traced:
        name = ufunc.__name__
        if name not in _ufuncs.NAMES:
            raise TypeError(f"libpar cannot trace np.{name}")
        operands = [x if isinstance(x, Traced) else self._number(x) for x in operands]
        if name in _ufuncs.COMPARISONS:
            operands = [_comparable(*operands), _comparable(*reversed(operands))]
        *wanted, dtype = ufunc.resolve_dtypes((*map(_dtype_to_resolve, operands), None))
        if name == "power" and not isinstance(operands[1], Traced):
            power = _ufuncs.constant_power(self._widened(operands[0], dtype), operands[1])
            if power is not None:
                return self.cast(power, dtype)
        cast = [self._widened(x, to) for x, to in zip(operands, wanted, strict=True)]
        rule = _ufuncs.rule_for(name, [x.dtype for x in cast])
        if not isinstance(rule, str):
            return self.cast(rule(*cast), dtype)
        text = rule.format(*(x.name for x in cast), nat=NAT, bits=8 * dtype.itemsize)
        return self.cast(self._let(text, FLOAT32 if is_half(dtype) else dtype), dtype)

    def where(self, condition: Value, *choices: Value) -> Traced:
        given = (promotes_as(x.dtype) if isinstance(x, Traced) else self._number(x) for x in choices)
        dtype = np.result_type(*given)
        a, b = (self.cast(x, dtype).name for x in choices)
        return self._let(f"{self.cast(condition, BOOL).name} ? {a} : {b}", dtype)

    def _let(self, text: str, dtype: DType) -> Traced:
        name = f"t{len(self._statements)}"
        self._statements.append(f"{name} = {name_in_expressions(dtype)}({text}); ")
        return Traced(self, name, dtype)

    def _bind(self, number: np.ndarray[Any, Any], dtype: DType) -> Traced:
        self._parameters.append(f"v{len(self._values)}")
        self._values.append(HOST.read(number.astype(FLOAT32 if is_half(dtype) else dtype), "a constant"))
        return Traced(self, self._parameters[-1], dtype)

    def _widened(self, value: Value, dtype: DType) -> Traced:
        """As in NumPy, half floats are computed in float32."""
        return Traced(self, self.cast(value, dtype).name, FLOAT32 if is_half(dtype) else dtype)

    def _round_to_float16(self, value: Traced) -> Traced:
        """Adding a power of two, whose ULP is float16's at this magnitude, rounds to nearest even."""
        wide = self._let(value.name, np.dtype(np.float64))
        size = self._let(f"abs({wide.name})", wide.dtype).name
        binade = f"bit_cast<f64>(bit_cast<u64>(clamp({size}, 1.0 / 16384, 65536.0)) & 0x7ff0000000000000ull)"
        shift = self._let(f"{binade} * {2.0**42}", wide.dtype).name
        rounded = f"copysign({size} >= 65520 ? f64(inf) : {size} + {shift} - {shift}, {wide.name})"
        return self._let(rounded, np.dtype(np.float16))

    def _round_to_bfloat16(self, value: Traced, dtype: DType) -> Traced:
        x = self._let(value.name, FLOAT32).name
        bits = f"bit_cast<u32>({x})"
        return self._let(
            f"isnan({x}) ? {x} : bit_cast<f32>(({bits} + 0x7fffu + (({bits} >> 16) & 1u)) & 0xffff0000u)",
            dtype,
        )

    @staticmethod
    def _number(value: Value) -> Value:
        """A Python int or float stays one, since it takes the other operand's dtype."""
        if type(value) in (int, float):
            return value
        if isinstance(value, np.generic | np.ndarray | int | float) and np.ndim(value) == 0:
            return HOST.read(value, "a constant").owner
        raise TypeError(
            f"a traced function uses or returns a {type(value).__name__}, where it needs a number. "
            "Pass an array as an argument, take one element's .item(), and return several results as a tuple"
        )


def _dtype_to_resolve(operand: Value) -> Value:
    return type(operand) if type(operand) in (int, float) else promotes_as(operand.dtype)


def _comparable(operand: Value, other: Value) -> Value:
    """NumPy compares an integer array with any Python int by value."""
    if type(operand) is not int or other.dtype.kind not in "biu":
        return operand
    if other.dtype.kind != "b" and np.iinfo(other.dtype).min <= operand <= np.iinfo(other.dtype).max:
        return operand
    return np.asarray(np.inf if operand >= 2**64 else -np.inf if operand < -(2**63) else operand)
