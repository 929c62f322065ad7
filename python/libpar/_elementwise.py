"""Traced functions of arrays that are broadcast together."""

from collections.abc import Sequence

import numpy as np

from . import _native
from ._dtypes import DType, code_of
from ._layout import Operand, broadcast, elements, memory_order, transposed
from ._libraries import ArrayLike
from ._native import Array, View
from ._output import Output
from ._places import Place, Shape, place_of
from ._trace import Function, Tracer


class Mapping:
    """A function that has been traced on a call's arguments. Python's numbers reach it as they are."""

    def __init__(self, place: Place, function: Function, arguments: Sequence[ArrayLike]) -> None:
        if not callable(function):
            raise TypeError(f"the function comes first, but a {type(function).__name__} was given")
        places = [k for k, x in enumerate(arguments) if type(x) not in (bool, int, float)]
        arrays = [_read(place, arguments[k], f"array {k}") for k in places]
        shapes = {array.shape for array in arrays}
        self.shape: Shape = (
            shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*(x.shape for x in arrays))
        )
        self.arrays = [broadcast(array, self.shape) for array in arrays]

        tracer = Tracer(array.dtype for array in arrays)
        traced = dict(zip(places, tracer.arguments, strict=True))
        given = function(*(traced.get(k, x) for k, x in enumerate(arguments)))
        self.is_tuple = isinstance(given, tuple)
        results = [tracer.result(value) for value in (given if self.is_tuple else [given])]
        if not results:
            raise TypeError("the function gives an empty tuple")
        self.dtypes: list[DType] = [result.dtype for result in results]
        self.op = tracer.compile(results)

    def columns(self, order: Shape | None) -> list[Operand]:
        return [elements(transposed(array, order)) for array in self.arrays]

    def view(self, order: Shape | None = None) -> View:
        """The one result, computed as a call reads it."""
        if self.is_tuple:
            raise TypeError("the function gives a tuple, but this call takes one value")
        size = self.arrays[0].size if self.arrays else 1
        return View(self.columns(order), self.op, [code_of(self.dtypes[0])], size)


def _read(place: Place, x: ArrayLike, name: str) -> Array:
    return x if isinstance(x, Array) else place.read(x, name)


def transform(function: Function, /, *arrays: ArrayLike, out: ArrayLike = None) -> ArrayLike:
    """Gives function(*arrays), computed in one pass with no temporaries.

    The function is called once, on traced values. It may use operators, NumPy's ufuncs, np.where, np.clip,
    np.round and astype, with NumPy's promotion and broadcasting. If it returns a tuple, so does this, and
    `out` is then a tuple too.
    """
    outs = out if isinstance(out, tuple) else (out,)
    place = place_of(*arrays, *outs)
    mapping = Mapping(place, function, arrays)
    if out is None:
        outs *= len(mapping.dtypes)
    if len(outs) != len(mapping.dtypes):
        raise ValueError(f"the function gives {len(mapping.dtypes)} results, but out has {len(outs)}")
    order = next(filter(None, map(memory_order, mapping.arrays)), None)
    reads = [transposed(array, order) for array in mapping.arrays]
    outputs: list[Output] = []
    for given, dtype in zip(outs, mapping.dtypes, strict=True):
        others = [output.array for output in outputs]
        outputs.append(Output(place, given, mapping.shape, dtype, others, order, in_step=reads))
    targets: list[Operand] = [output.array for output in outputs]
    _native.transform(
        place.context, mapping.columns(order), View(targets) if targets[1:] else targets[0], mapping.op
    )
    results = tuple(output.finish() for output in outputs)
    return results if mapping.is_tuple else results[0]
