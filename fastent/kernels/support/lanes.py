"""Eight float64 values as one number, for loops that must vectorise.

`Lanes` support + - * / abs, max and min, with each other and with floats. LLVM maps them to one
AVX-512 register, two of AVX2 or four of NEON. Indices count elements of a C-contiguous array of
any shape, and nothing checks them.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from fastent.kernels.support.compile import helper

WIDTH = 8
Lanes: TypeAlias = Any

_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def primitive(returns: Any, *takes: Any) -> Callable[[Callable[..., Any]], Any]:
    """Make a Numba function of `emit(builder, *arguments)`, which writes LLVM instructions.

    Arguments are converted to `takes`; a number becomes `Lanes` where those are wanted.
    `types.Array` takes a C-contiguous array and gives a pointer to its data. None stands for
    `Lanes` if any argument is, and float64 otherwise.
    """

    def decorate(emit: Callable[..., Any]) -> Any:
        def typer(typing_context: Any, *given: Any) -> Any:
            if any(isinstance(kind, types.Array) and kind.layout != "C" for kind in given):
                return None
            either = LANES if LANES in given else types.float64
            wanted = [kind or either for kind in takes]

            def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
                arguments = zip(values, given, wanted, strict=True)
                result = emit(builder, *(_convert(context, builder, *each) for each in arguments))
                return context.get_dummy_value() if returns == types.void else result

            return (returns or either)(*given), generate

        # Numba reads the number of arguments off the signature.
        return intrinsic(
            [
                lambda context, a: typer(context, a),
                lambda context, a, b: typer(context, a, b),
                lambda context, a, b, c: typer(context, a, b, c),
                lambda context, a, b, c, d: typer(context, a, b, c, d),
            ][len(takes) - 1]
        )

    return decorate


def _convert(context: Any, builder: Any, value: Any, given: Any, wanted: Any) -> Any:
    if wanted is types.Array:
        return context.make_array(given)(context, builder, value).data
    if wanted == LANES and given != LANES:
        return broadcast(builder, context.cast(builder, value, given, types.float64), WIDTH)
    return context.cast(builder, value, given, wanted)


def broadcast(builder: Any, value: Any, count: int) -> Any:
    empty = ir.Constant(ir.VectorType(value.type, count), ir.Undefined)
    zeros = ir.Constant(ir.VectorType(_INT32, count), None)
    return builder.shuffle_vector(builder.insert_element(empty, value, _INT32(0)), empty, zeros)


def address(builder: Any, data: Any, index: Any, vector: Any = _VECTOR) -> Any:
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer())


def call(builder: Any, name: str, returns: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(returns, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, signature, name), arguments)


def _math(builder: Any, name: str, *arguments: Any) -> Any:
    kind = arguments[0].type
    suffix = f"v{WIDTH}f64" if kind == _VECTOR else "f64"
    return call(builder, f"llvm.{name}.{suffix}", kind, *arguments)


def _first(builder: Any, count: Any) -> Any:
    positions = ir.Constant(ir.VectorType(_INT64, WIDTH), list(range(WIDTH)))
    return builder.icmp_signed("<", positions, broadcast(builder, count, WIDTH))


def _larger(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _overload(functions: list[Any], emit: Callable[..., Any], *, unary: bool = False) -> None:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = zip(values, signature.args, strict=True)
        return emit(builder, *(_convert(context, builder, *each, LANES) for each in arguments))

    def result(*given: Any) -> Any:
        return LANES if LANES in given else None

    typer = (lambda a: result(a)) if unary else (lambda a, b: result(a, b))
    pairs = [(LANES, LANES), (LANES, types.Number), (types.Number, LANES)]
    for function in functions:
        type_callable(function)(lambda context: typer)
        for kinds in [(LANES,)] if unary else pairs:
            lower_builtin(function, *kinds)(lower)


_overload([operator.add, operator.iadd], ir.IRBuilder.fadd)
_overload([operator.sub, operator.isub], ir.IRBuilder.fsub)
_overload([operator.mul, operator.imul], ir.IRBuilder.fmul)
_overload([operator.truediv], ir.IRBuilder.fdiv)
_overload([max], _larger)
_overload([min], lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
_overload([operator.neg], ir.IRBuilder.fneg, unary=True)
_overload([abs], lambda builder, a: _math(builder, "fabs", a), unary=True)


@primitive(LANES, LANES)
def splat(builder: Any, value: Any) -> Any:
    """`value` in every lane."""
    return value


@primitive(LANES, types.Array, types.int64)
def load(builder: Any, data: Any, index: Any) -> Any:
    return builder.load(address(builder, data, index), align=8)


@primitive(types.void, types.Array, types.int64)
def prefetch(builder: Any, data: Any, index: Any) -> None:
    """Start to bring an element into the cache. It may lie past the end."""
    place = address(builder, data, index, ir.IntType(8))
    for_reading, nearest, is_data = _INT32(0), _INT32(3), _INT32(1)
    call(builder, "llvm.prefetch.p0", ir.VoidType(), place, for_reading, nearest, is_data)


@primitive(LANES, types.Array, types.int64)
def load_each(builder: Any, data: Any, index: Any) -> Any:
    """One float in every lane."""
    return broadcast(builder, builder.load(builder.gep(data, [index])), WIDTH)


@primitive(types.void, types.Array, types.int64, LANES)
def store(builder: Any, data: Any, index: Any, values: Any) -> None:
    builder.store(values, address(builder, data, index), align=8)


@primitive(types.void, types.Array, types.int64, LANES, LANES)
def store_complex(builder: Any, data: Any, index: Any, real: Any, imag: Any) -> None:
    """Store lanes of real and imaginary parts in a complex array."""
    turns = [lane + part * WIDTH for lane in range(WIDTH) for part in (0, 1)]
    pairs = builder.shuffle_vector(real, imag, ir.VectorType(_INT32, 2 * WIDTH)(turns))
    builder.store(pairs, address(builder, data, index, pairs.type), align=8)


@primitive(types.UniTuple(LANES, 2), types.Array, types.int64)
def load_complex(builder: Any, data: Any, index: Any) -> Any:
    """Lanes of the real and of the imaginary parts in a complex array."""
    both = ir.VectorType(ir.DoubleType(), 2 * WIDTH)
    pairs = builder.load(address(builder, data, index, both), align=8)
    lanes = (ir.VectorType(_INT32, WIDTH)(list(range(part, 2 * WIDTH, 2))) for part in (0, 1))
    return cgutils.pack_array(builder, [builder.shuffle_vector(pairs, pairs, k) for k in lanes])


@primitive(LANES, LANES)
def reverse(builder: Any, values: Any) -> Any:
    lanes = ir.VectorType(_INT32, WIDTH)(list(reversed(range(WIDTH))))
    return builder.shuffle_vector(values, values, lanes)


@primitive(LANES, types.Array, types.int64, types.int64)
def load_first(builder: Any, data: Any, index: Any, count: Any) -> Any:
    """As `load`, but lanes from `count` on are zero and their memory is not read."""
    pointer, result = address(builder, data, index), cgutils.alloca_once(builder, _VECTOR)
    # A masked load is slower than a branch, and on Arm far slower.
    with builder.if_else(builder.icmp_signed(">=", count, _INT64(WIDTH)), True) as (whole, part):
        with whole:
            builder.store(builder.load(pointer, align=8), result)
        with part:
            arguments = pointer, _INT32(8), _first(builder, count), _VECTOR(None)
            masked = call(builder, f"llvm.masked.load.v{WIDTH}f64.p0", _VECTOR, *arguments)
            builder.store(masked, result)
    return builder.load(result)


@primitive(LANES, LANES, types.int64)
def keep_first(builder: Any, values: Any, count: Any) -> Any:
    """`values` with the lanes from `count` on set to zero."""
    return builder.select(_first(builder, count), values, _VECTOR(None))


def _fold(builder: Any, values: Any, combine: Callable[..., Any]) -> Any:
    """Combine the halves of the lanes until one is left."""
    count = WIDTH
    while count > 1:
        count //= 2
        halves = [ir.VectorType(_INT32, count)(list(range(k, k + count))) for k in (0, count)]
        values = combine(builder, *(builder.shuffle_vector(values, values, h) for h in halves))
    return builder.extract_element(values, _INT32(0))


@primitive(types.float64, LANES)
def total(builder: Any, values: Any) -> Any:
    return _fold(builder, values, ir.IRBuilder.fadd)


@primitive(types.float64, LANES)
def largest(builder: Any, values: Any) -> Any:
    return _fold(builder, values, _larger)


@primitive(types.int64, LANES, LANES)
def at_most(builder: Any, values: Any, bound: Any) -> Any:
    """Bit k says whether lane k of `values` is at most that of `bound`."""
    bits = builder.bitcast(builder.fcmp_ordered("<=", values, bound), ir.IntType(WIDTH))
    return builder.zext(bits, _INT64)


@primitive(types.int64, LANES)
def count_nan(builder: Any, values: Any) -> Any:
    bits = builder.bitcast(builder.fcmp_unordered("uno", values, values), ir.IntType(WIDTH))
    return builder.ctpop(builder.zext(bits, _INT64))


@primitive(LANES, LANES)
def zero_nan(builder: Any, values: Any) -> Any:
    return builder.select(builder.fcmp_unordered("uno", values, values), _VECTOR(None), values)


@primitive(None, None, None, None)
def fma(builder: Any, a: Any, b: Any, c: Any) -> Any:
    """a * b + c of floats or lanes, in one instruction where the processor has it."""
    return _math(builder, "fmuladd", a, b, c)


@helper()
def aligned(floats: np.ndarray) -> np.ndarray:
    """All but WIDTH of `floats`, from a cache line on. Lanes that straddle two are slower."""
    start = -(np.int64(floats.ctypes.data) >> 3) & (WIDTH - 1)
    return floats[start : start + floats.size - WIDTH]


@helper()
def new_floats(count: int) -> np.ndarray:
    """An empty, `aligned` array."""
    return aligned(np.empty(count + WIDTH, np.float64))
