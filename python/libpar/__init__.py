"""Parallel sort, scan and reduce of NumPy, PyTorch, CuPy and JAX arrays, where they lie.

The names and rules are the array API's where it has them, with NumPy's promotion. Arguments are not copied,
the GIL is released, and a result is an array of its input's library and device.
"""

from . import _native
from ._elementwise import transform
from ._folds import reduce, scan, transform_reduce
from ._groups import group_by, scatter_reduce, unique_all, unique_counts, unique_inverse, unique_values
from ._histogram import histogram
from ._indexing import extract, nonzero, take, take_along_axis
from ._places import trim
from ._segments import segmented_argsort, segmented_reduce, segmented_scan, segmented_sort
from ._sorting import argmax, argmin, argsort, lexsort, searchsorted, sort, top_k
from ._statistics import (
    all,
    any,
    count_nonzero,
    cumulative_prod,
    cumulative_sum,
    max,
    mean,
    min,
    prod,
    std,
    sum,
    var,
)
from ._trace import Traced

__version__ = _native.version()


def last_backend() -> str:
    """The name of the backend that ran this thread's last algorithm."""
    return _native.last_backend()


__all__ = [
    "Traced",
    "all",
    "any",
    "argmax",
    "argmin",
    "argsort",
    "count_nonzero",
    "cumulative_prod",
    "cumulative_sum",
    "extract",
    "group_by",
    "histogram",
    "last_backend",
    "lexsort",
    "max",
    "mean",
    "min",
    "nonzero",
    "prod",
    "reduce",
    "scan",
    "scatter_reduce",
    "searchsorted",
    "segmented_argsort",
    "segmented_reduce",
    "segmented_scan",
    "segmented_sort",
    "sort",
    "std",
    "sum",
    "take",
    "take_along_axis",
    "top_k",
    "transform",
    "transform_reduce",
    "trim",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
    "var",
]
