"""A small vocabulary for vector code, which numba does not get from plain loops.

A function under ``@vector_code`` runs once, at compile time, and writes LLVM instructions into the
kernel that calls it. LLVM splits a vector of any length into the registers that the CPU has.
This doubles 64 values of a row, and a kernel calls it as ``double(values, row)``::

    @vector_code()
    def double(code, values, row):
        values.store(values.load(row) * 2, row)

Arrays arrive as ``Array``, and scalars as llvmlite's values. A Python ``for`` or ``if`` is unrolled
or decided while writing; ``code.loop`` makes a loop that runs.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 64  # rows in a panel, and bits in a mask; the same on every CPU, so packed rows can travel

_CACHE_LINE = 64  # bytes

_INT, _LONG = ir.IntType(32), ir.IntType(64)


def aligned(*shape: int, dtype: type = np.float32) -> np.ndarray:
    """Return an empty array of shape ``(*shape, LANES)`` that starts on a cache line."""
    size = math.prod(shape) * LANES
    spare: np.ndarray = np.empty(size + _CACHE_LINE, dtype)
    start = -spare.ctypes.data % _CACHE_LINE // spare.itemsize
    return spare[start : start + size].reshape(*shape, LANES)


class Vector:
    """Lanes of floats, or of integers to compare. A scalar stands for itself in every lane."""

    def __init__(self, builder: ir.IRBuilder, value: ir.Value) -> None:
        self.builder, self.value = builder, value

    def __add__(self, other: Any) -> "Vector":
        return self._new(self.builder.fadd(self.value, self.like(other).value))

    def __sub__(self, other: Any) -> "Vector":
        return self._new(self.builder.fsub(self.value, self.like(other).value))

    def __mul__(self, other: Any) -> "Vector":
        return self._new(self.builder.fmul(self.value, self.like(other).value))

    def multiply_add(self, factor: Any, term: Any) -> "Vector":
        return self._new(self._call("fmuladd", self.like(factor).value, self.like(term).value))

    def sqrt(self) -> "Vector":
        return self._new(self._call("sqrt"))

    def minimum(self, other: Any) -> "Vector":
        """The lesser lanes. Where either is NaN, ``other``'s; so too in ``maximum``."""
        return self.choose("<", other, self, other)

    def maximum(self, other: Any) -> "Vector":
        return self.choose(">", other, self, other)

    def folded(self, lanes: int) -> "Vector":
        """Fold the vector in half, keeping the lesser lane, until it has this many."""
        half = self.value.type.count // 2
        if half < lanes:
            return self
        low, high = self.shuffle(self, range(half)), self.shuffle(self, range(half, 2 * half))
        return low.minimum(high).folded(lanes)

    def choose(self, relation: str, other: Any, then: Any, otherwise: Any) -> "Vector":
        """``then`` in the lanes that stand in that relation to ``other``."""
        holds = self._compare(relation, other)
        return self._new(
            self.builder.select(holds, self.like(then).value, self.like(otherwise).value)
        )

    def mask(self, relation: str, other: Any) -> ir.Value:
        """One bit for each of 64 lanes: is it in that relation to ``other``? NaN is in none."""
        return self.builder.bitcast(self._compare(relation, other), _LONG)

    def shuffle(self, other: "Vector", lanes: range) -> "Vector":
        """These lanes of the two vectors laid end to end."""
        picks = ir.VectorType(_INT, len(lanes))(list(lanes))
        return self._new(self.builder.shuffle_vector(self.value, other.value, picks))

    def bits_shifted(self, places: int) -> "Vector":
        """The float32s whose bits are those of these, moved left."""
        integers = ir.VectorType(_INT, self.value.type.count)
        shifted = self.builder.shl(self.builder.bitcast(self.value, integers), integers(places))
        return self._new(self.builder.bitcast(shifted, self.value.type))

    def like(self, other: Any) -> "Vector":
        """A vector of this one's type, from a vector, a run-time scalar or a number."""
        if isinstance(other, Vector):
            return other
        kind = self.value.type
        if not isinstance(other, ir.Value):
            return self._new(kind(float(other)))
        if other.type != kind.element:  # numba's scalars are float64
            other = self.builder.fptrunc(other, kind.element)
        first = self.builder.insert_element(kind(None), other, _INT(0))
        everywhere = ir.VectorType(_INT, kind.count)(None)
        return self._new(self.builder.shuffle_vector(first, first, everywhere))

    def _new(self, value: ir.Value) -> "Vector":
        return Vector(self.builder, value)

    def _compare(self, relation: str, other: Any) -> ir.Value:
        integers = self.value.type.element == _INT
        compare = self.builder.icmp_signed if integers else self.builder.fcmp_ordered
        return compare(relation, self.value, self.like(other).value)

    def _call(self, name: str, *others: ir.Value) -> ir.Value:
        """Apply one of LLVM's intrinsic functions to this vector and the others."""
        kind = self.value.type
        function = cgutils.get_or_insert_function(
            self.builder.module,
            ir.FunctionType(kind, [kind] * (1 + len(others))),
            f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}",
        )
        return self.builder.call(function, [self.value, *others])


class Array:
    """An array argument. Indices are not checked."""

    def __init__(self, context: Any, builder: ir.IRBuilder, kind: Any, value: ir.Value) -> None:
        self.context, self.builder, self.kind = context, builder, kind
        self.array = context.make_array(kind)(context, builder, value)
        self.shape = cgutils.unpack_tuple(builder, self.array.shape)

    def item(self, *index: Any) -> ir.Value:
        return self.builder.load(self._address(index))

    def load(self, *index: Any, lanes: int = LANES) -> Vector:
        """The lanes that start at this index. Indices left off are 0."""
        address = self._address(index)
        kind = ir.VectorType(address.type.pointee, lanes)
        address = self.builder.bitcast(address, kind.as_pointer())
        return Vector(self.builder, self.builder.load(address, align=4))

    def store(self, vector: Vector, *index: Any) -> None:
        address = self.builder.bitcast(self._address(index), vector.value.type.as_pointer())
        self.builder.store(vector.value, address, align=4)

    def _address(self, index: tuple[Any, ...]) -> ir.Value:
        padded = [*index, *[0] * (self.kind.ndim - len(index))]
        values = list(map(_as_index, padded))
        return cgutils.get_item_pointer(self.context, self.builder, self.kind, self.array, values)


def _as_index(index: int | ir.Value) -> ir.Value:
    return _LONG(index) if isinstance(index, int) else index


class Code:
    """The function being written, and the CPU that it is for."""

    def __init__(self, context: Any, builder: ir.IRBuilder) -> None:
        self.builder = builder
        self.triple, _, features = context.codegen().magic_tuple()
        self.features = features.split(",")

    @contextmanager
    def loop(self, start: Any, stop: Any, step: int = 1) -> Iterator[ir.Value]:
        bounds = map(_as_index, (start, stop, step))
        with cgutils.for_range_slice(self.builder, *bounds) as (index, _):
            yield index

    def plus(self, index: ir.Value, offset: int, below: ir.Value | None = None) -> ir.Value:
        """``index + offset``, held below a bound if one is given."""
        total = self.builder.add(index, _LONG(offset))
        if below is None:
            return total
        fits = self.builder.icmp_signed("<", total, below)
        return self.builder.select(fits, total, self.plus(below, -1))

    def variable(self, vector: Vector) -> "Variable":
        return Variable(self.builder, cgutils.alloca_once_value(self.builder, vector.value))


class Variable:
    """A vector that a loop updates. LLVM keeps it in registers."""

    def __init__(self, builder: ir.IRBuilder, slot: ir.Value) -> None:
        self.builder, self.slot = builder, slot

    def get(self) -> Vector:
        return Vector(self.builder, self.builder.load(self.slot))

    def set(self, vector: Vector) -> None:
        self.builder.store(vector.value, self.slot)


def vector_code(returns: Any = types.void) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Make ``write(code, *arguments)`` callable from a kernel, as ``write(*arguments)``."""

    def decorate(write: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: ir.IRBuilder, signature: Any, values: Any) -> Any:
            arguments = [
                Array(context, builder, kind, value) if isinstance(kind, types.Array) else value
                for kind, value in zip(signature.args, values, strict=True)
            ]
            return write(Code(context, builder), *arguments)

        @wraps(write)  # numba checks a call against the signature, and `code` stands for `_`
        def typer(_: Any, *kinds: Any) -> Any:
            return returns(*kinds), generate

        return intrinsic(prefer_literal=False)(typer)

    return decorate


@vector_code(types.int64)
def lowest_bit(code: Code, mask: ir.Value) -> ir.Value:
    """The position of the lowest set bit."""
    return code.builder.cttz(mask, cgutils.true_bit)


@vector_code(types.int64)
def count_bits(code: Code, mask: ir.Value) -> ir.Value:
    return code.builder.ctpop(mask)
