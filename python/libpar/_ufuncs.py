"""What each of NumPy's ufuncs is in libpar's expressions, once its operands have their loop's dtypes."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from ._dtypes import DType, promotes_as

Value: TypeAlias = Any
# It is a template of an expression, or a function of traced values.
Rule: TypeAlias = str | Callable[..., Value]

_LARGEST_INTEGER_POWER = 2**16


def _float_remainder(a: Value, b: Value) -> Value:
    rest = np.fmod(a, b)
    return np.where(rest == 0, np.copysign(0, b), np.where((rest < 0) != (b < 0), rest + b, rest))


def _float_floor_divide(a: Value, b: Value) -> Value:
    rest = np.fmod(a, b)
    # This is nearly a whole number, so it is rounded to the nearest.
    near = (a - rest) / b - ((rest != 0) & ((rest < 0) != (b < 0)))
    whole = np.floor(near) + (near - np.floor(near) > 0.5)
    return np.where(b == 0, a / b, np.where(near == 0, np.copysign(0, a / b), whole))


def _half_exp(x: Value) -> Value:
    """exp(|x|) / 2, which overflows later than exp does."""
    root = np.exp(abs(x) / 2)
    return root / 2 * root


def _sinh(x: Value) -> Value:
    grown = np.expm1(abs(x))
    return np.copysign(np.where(abs(x) < 20, (grown + grown / (grown + 1)) / 2, _half_exp(x)), x)


def _cosh(x: Value) -> Value:
    grown = np.exp(abs(x))
    return np.where(abs(x) < 20, (grown + 1 / grown) / 2, _half_exp(x))


def _logaddexp(a: Value, b: Value) -> Value:
    return np.where(a == b, a + math.log(2), np.maximum(a, b) + np.log1p(np.exp(-abs(a - b))))


def _compare_by_value(compare: np.ufunc, a: Value, b: Value) -> Value:
    """libpar's own comparison would take a signed result that has overflowed for a positive one."""
    signed, if_negative = (a, compare(-1, 0)) if a.dtype.kind == "i" else (b, compare(0, -1))
    return np.where(signed < 0, if_negative, compare(a.astype(np.uint64), b.astype(np.uint64)))


_ORDERS = {"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">=", "equal": "=="}
COMPARISONS = (*_ORDERS, "not_equal")

_OF_NUMBERS: dict[str, Rule] = {
    **{name: f"{{0}} {sign} {{1}}" for name, sign in _ORDERS.items()},
    "not_equal": "{0} != {1}",
    "add": "{0} + {1}",
    "subtract": "{0} - {1}",
    "multiply": "{0} * {1}",
    "square": "{0} * {0}",
    "negative": "-{0}",
    "positive": "{0}",
    "conjugate": "{0}",
    "absolute": "abs({0})",
    "minimum": "min({0}, {1})",
    "maximum": "max({0}, {1})",
    "logical_and": "{0} != 0 && {1} != 0",
    "logical_or": "{0} != 0 || {1} != 0",
    "logical_xor": "({0} != 0) != ({1} != 0)",
    "logical_not": "{0} == 0",
}

_OF_UNSIGNED = _OF_NUMBERS | {
    "absolute": "{0}",
    "sign": "{0} != 0",
    "floor_divide": "{0} / {1}",
    "remainder": "{0} % {1}",
    "fmod": "{0} % {1}",
    "fmin": "min({0}, {1})",
    "fmax": "max({0}, {1})",
    "bitwise_and": "{0} & {1}",
    "bitwise_or": "{0} | {1}",
    "bitwise_xor": "{0} ^ {1}",
    "invert": "~{0}",
    "bitwise_count": "popcount({0})",
    "left_shift": "u64({1}) < {bits} ? {0} << {1} : 0",
    "right_shift": "u64({1}) < {bits} ? {0} >> {1} : 0",
    "floor": "{0}",
    "ceil": "{0}",
    "trunc": "{0}",
    "isnan": lambda x: False,
    "isinf": lambda x: False,
    "isfinite": lambda x: True,
}

_ROUNDS_UP = "{0} % {1} != 0 && ({0} < 0) != ({1} < 0)"
_OF_SIGNED = _OF_UNSIGNED | {
    "absolute": "abs({0})",
    "sign": "({0} > 0) - ({0} < 0)",
    "floor_divide": f"{{0}} / {{1}} - ({_ROUNDS_UP})",
    "remainder": f"{{0}} % {{1}} + ({_ROUNDS_UP} ? {{1}} : 0)",
    "bitwise_count": "popcount({0} < 0 ? 0 - u64({0}) : u64({0}))",
    "right_shift": "{0} >> (u64({1}) < {bits} ? {1} : {bits} - 1)",
}

_OF_BOOLS = _OF_UNSIGNED | {"add": "{0} | {1}", "invert": "{0} == 0"}

# `erf` is SciPy's.
_SAME_NAMES = (
    "sqrt floor ceil trunc rint isnan isinf exp exp2 expm1 log log2 log10 log1p sin cos tan tanh erf"
)
_OF_FLOATS = (
    _OF_NUMBERS
    | {name: f"{name}({{0}})" for name in _SAME_NAMES.split()}
    | {name: f"{name}({{0}}, {{1}})" for name in ("fmod", "copysign", "hypot")}
    | {
        "divide": "{0} / {1}",
        "reciprocal": "1 / {0}",
        "power": "pow({0}, {1})",
        "float_power": "pow({0}, {1})",
        "fabs": "abs({0})",
        "arcsin": "asin({0})",
        "arccos": "acos({0})",
        "arctan": "atan({0})",
        "arctan2": "atan2({0}, {1})",
        "sign": "isnan({0}) ? {0} : ({0} > 0) - ({0} < 0)",
        "signbit": "copysign(1.0f, {0}) < 0",
        "isfinite": "!isnan({0}) && !isinf({0})",
        "fmin": "isnan({0}) ? {1} : isnan({1}) ? {0} : min({0}, {1})",
        "fmax": "isnan({0}) ? {1} : isnan({1}) ? {0} : max({0}, {1})",
        "remainder": _float_remainder,
        "floor_divide": _float_floor_divide,
        "sinh": _sinh,
        "cosh": _cosh,
        "logaddexp": _logaddexp,
        "deg2rad": lambda x: x * (math.pi / 180),
        "radians": lambda x: x * (math.pi / 180),
        "rad2deg": lambda x: x * (180 / math.pi),
        "degrees": lambda x: x * (180 / math.pi),
    }
)

_HAS_NAT = "({0} == {nat} || {1} == {nat})"
_OF_TIMES: dict[str, Rule] = {
    **{name: f"!{_HAS_NAT} && {{0}} {sign} {{1}}" for name, sign in _ORDERS.items()},
    "not_equal": f"{_HAS_NAT} || {{0}} != {{1}}",
    "add": f"{_HAS_NAT} ? {{nat}} : {{0}} + {{1}}",
    "subtract": f"{_HAS_NAT} ? {{nat}} : {{0}} - {{1}}",
    "multiply": f"{_HAS_NAT} ? {{nat}} : {{0}} * {{1}}",
    "negative": "-{0}",
    "positive": "{0}",
    "absolute": "abs({0})",
    "minimum": "min({0}, {1})",
    "maximum": "max({0} - 1, {1} - 1) + 1",
    "fmin": "min({0} - 1, {1} - 1) + 1",
    "fmax": "max({0}, {1})",
    "isnat": "{0} == {nat}",
    "isnan": "{0} == {nat}",
    "isfinite": "{0} != {nat}",
}
_OF_DURATIONS = _OF_TIMES | {"divide": f"{_HAS_NAT} ? f64(nan) : f64({{0}}) / f64({{1}})"}

_RULES = {"b": _OF_BOOLS, "u": _OF_UNSIGNED, "i": _OF_SIGNED, "f": _OF_FLOATS}
NAMES = frozenset().union(_OF_DURATIONS, *_RULES.values())


def rule_for(name: str, dtypes: Sequence[DType]) -> Rule:
    kinds = {dtype.kind for dtype in dtypes}
    if kinds == {"i", "u"} and name in COMPARISONS:
        return functools.partial(_compare_by_value, getattr(np, name))
    if not kinds & {"m", "M"}:
        rules = _RULES[dtypes[0].kind]
    else:
        rules = _OF_DURATIONS if kinds == {"m"} else {} if "f" in kinds else _OF_TIMES
    if name not in rules:
        hint = ", but for a constant exponent from 0 to 65,536" if name == "power" else ""
        raise TypeError(f"libpar cannot trace np.{name} of {' and '.join(map(str, dtypes))}{hint}")
    return rules[name]


def constant_power(x: Value, exponent: Value) -> Value:
    """Gives None where pow is to do it. The floats' cases are those that NumPy treats apart."""
    if x.dtype.kind == "f":
        shortcuts = {2: np.square, 0.5: np.sqrt, -1: np.reciprocal}
        shortcut = shortcuts.get(float(exponent))
        return shortcut and shortcut(x)
    if exponent < 0:
        raise ValueError("an integer cannot be raised to a negative power")
    if exponent > _LARGEST_INTEGER_POWER:
        return None
    power = x.dtype.type(1)
    for bit in f"{int(exponent):b}":
        power = power * power * x if bit == "1" else power * power
    return power


def clip(
    a: Value, a_min: Value = None, a_max: Value = None, *, min: Value = None, max: Value = None
) -> Value:
    a = a if hasattr(a, "dtype") else np.asarray(a)
    low, high = a_min if min is None else min, a_max if max is None else max
    if a.dtype.kind in "iu":
        # As in NumPy, a Python int beyond the dtype's range is no bound.
        low = None if type(low) is int and low <= np.iinfo(a.dtype).min else low
        high = None if type(high) is int and high >= np.iinfo(a.dtype).max else high
    bounds = [(limit, x) for limit, x in ((np.maximum, low), (np.minimum, high)) if x is not None]
    dtypes = (promotes_as(x.dtype) if hasattr(x, "dtype") else x for _, x in bounds)
    dtype = np.result_type(promotes_as(a.dtype), *dtypes)
    a = a.astype(dtype)
    for limit, bound in bounds:
        a = limit(a, bound)
    return a


def _round(a: Value, decimals: int = 0) -> Value:
    if a.dtype.kind in "iu" and decimals >= 0:
        return a
    scale = 10.0 ** abs(decimals)
    return (np.rint(a * scale) / scale if decimals >= 0 else np.rint(a / scale) * scale).astype(a.dtype)


FUNCTIONS: dict[str, Callable[..., Value]] = {"clip": clip, "round": _round, "around": _round}
