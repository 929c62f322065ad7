"""Converts traced ticks between units of time. As in NumPy, a coarser unit rounds down."""

from typing import Any, TypeAlias

import numpy as np

from ._dtypes import DType

Ticks: TypeAlias = Any

_DAYS, _MONTHS = np.dtype("M8[D]"), np.dtype("M8[M]")
# The calendar is counted from 1 March of the year 0, which puts each leap day at the end of a year.
_DAYS_TO_1970, _MONTHS_TO_1970 = 719_468, 1970 * 12 - 2
_DAYS_IN_400_YEARS, _DAYS_IN_4_YEARS, _DAYS_IN_5_MONTHS = 146_097, 1461, 153


def in_unit(ticks: Ticks, source: DType, target: DType) -> Ticks:
    (unit, count), (other_unit, other_count) = np.datetime_data(source), np.datetime_data(target)
    if "generic" in (unit, other_unit):
        return ticks
    if (unit in "YM") == (other_unit in "YM"):
        lengths = np.array([count], f"m8[{unit}]"), np.array([other_count], f"m8[{other_unit}]")
        common = np.concatenate(lengths).view(np.int64)
        factor, divisor = (common // np.gcd(*common)).tolist()
        return ticks * factor // divisor if divisor != 1 else ticks * factor
    if source.kind == "m" or target.kind == "m":
        raise TypeError(f"{source} cannot be converted to {target}, since months differ in length")
    if unit in "YM":
        return in_unit(_days_of(in_unit(ticks, source, _MONTHS)), _DAYS, target)
    return in_unit(_months_of(in_unit(ticks, source, _DAYS)), _MONTHS, target)


def _days_of(months: Ticks) -> Ticks:
    year, month = (months + _MONTHS_TO_1970) // 12, (months + _MONTHS_TO_1970) % 12
    leap_days = year // 4 - year // 100 + year // 400
    return 365 * year + leap_days + (_DAYS_IN_5_MONTHS * month + 2) // 5 - _DAYS_TO_1970


def _months_of(days: Ticks) -> Ticks:
    days = days + _DAYS_TO_1970
    century = (4 * days + 3) // _DAYS_IN_400_YEARS
    days = days - century * _DAYS_IN_400_YEARS // 4
    year = (4 * days + 3) // _DAYS_IN_4_YEARS
    days = days - year * _DAYS_IN_4_YEARS // 4
    return (100 * century + year) * 12 + (5 * days + 2) // _DAYS_IN_5_MONTHS - _MONTHS_TO_1970
