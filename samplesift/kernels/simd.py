"""Vector primitives for kernels.

A vector is a fixed number of lanes of one number type. `+ - * / & | ^ << >>` work lane by lane,
between two vectors or a vector and a number on its right. LLVM maps any width onto the registers
that the processor has, so a kernel is written once. Only `byte_distance` and `add_products` name
a processor's own instructions, and both have a portable form too.

Nothing here checks bounds: callers pad their arrays to whole vectors.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable


def _processor_features() -> set[str]:
    """What numba compiles for: this processor, unless NUMBA_CPU_FEATURES says otherwise."""
    if config.CPU_FEATURES is not None:
        return set(config.CPU_FEATURES.split(","))
    try:
        features = binding.get_host_cpu_features().flatten().split(",")
    except RuntimeError:  # LLVM cannot tell
        return set()
    return {feature for feature in features if config.ENABLE_AVX or "avx" not in feature}


_FEATURES = _processor_features()
REGISTER_FLOATS = 16 if "+avx512f" in _FEATURES else 8
"""How many float32 fill a register: kernels that keep many sums at once size them by it."""

_PSADBW = [
    ("+avx512bw", "llvm.x86.avx512.psad.bw.512", 64),
    ("+avx2", "llvm.x86.avx2.psad.bw", 32),
    ("+sse2", "llvm.x86.sse2.psad.bw", 16),
]
_PMADDWD = [
    ("+avx512bw", "llvm.x86.avx512.pmaddw.d.512", 32),
    ("+avx2", "llvm.x86.avx2.pmadd.wd", 16),
    ("+sse2", "llvm.x86.sse2.pmadd.wd", 8),
]
_INT = ir.IntType(32)
_primitive = intrinsic(prefer_literal=True)


class Vector(types.Type):
    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        self.is_float = isinstance(dtype, types.Float)
        lane = ir.FloatType() if self.is_float else ir.IntType(dtype.bitwidth)
        self.llvm = ir.VectorType(lane, lanes)
        self.suffix = f"v{lanes}{'f' if self.is_float else 'i'}{dtype.bitwidth}"
        super().__init__(f"{dtype}x{lanes}")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _call(builder: Any, name: str, result: Any, *args: Any) -> Any:
    declared = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, declared, name), args)


def _shuffle(builder: Any, first: Any, second: Any, lanes: Any) -> Any:
    picks = list(lanes)
    return builder.shuffle_vector(first, second, ir.VectorType(_INT, len(picks))(picks))


def _broadcast(context: Any, builder: Any, value: Any, given: Any, vector: Vector) -> Any:
    if isinstance(given, Vector):
        return value
    number = context.cast(builder, value, given, vector.dtype)
    one = builder.insert_element(vector.llvm(None), number, _INT(0))
    return _shuffle(builder, one, one, [0] * vector.lanes)


def _address(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> Any:
    (array_type, index_type), (array, index) = signature.args[:2], args[:2]
    several = isinstance(index_type, types.BaseTuple)
    parts = zip(cgutils.unpack_tuple(builder, index), index_type, strict=True) if several else None
    position = [context.cast(builder, *p, types.intp) for p in parts or [(index, index_type)]]
    view = context.make_array(array_type)(context, builder, array)
    pointer = cgutils.get_item_pointer(context, builder, array_type, view, position)
    return builder.bitcast(pointer, vector.llvm.as_pointer())


@_primitive
def load(typing: Any, array: Any, index: Any, lanes: Any) -> Any:
    """`lanes` consecutive items of a C-contiguous array, from `array[index]` on."""
    if array.layout != "C":
        return None
    vector = Vector(array.dtype, lanes.literal_value)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args, vector), align=1)

    return vector(array, index, lanes), emit


@_primitive
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    if array.layout != "C" or array.dtype != vector.dtype:
        return None

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args, vector), align=1)

    return types.none(array, index, vector), emit


@_primitive
def splat(typing: Any, value: Any, lanes: Any) -> Any:
    """One number in every lane."""
    vector = Vector(value, lanes.literal_value)
    return vector(value, lanes), lambda c, b, _, args: _broadcast(c, b, args[0], value, vector)


@_primitive
def view(typing: Any, vector: Any, dtype: Any) -> Any:
    """The same bits, read as lanes of another type."""
    bits = vector.lanes * vector.dtype.bitwidth
    result = Vector(dtype.instance_type, bits // dtype.instance_type.bitwidth)
    return result(vector, dtype), lambda c, b, _, args: b.bitcast(args[0], result.llvm)


@_primitive
def convert(typing: Any, vector: Any, dtype: Any) -> Any:
    """Lanes as another type. Only unsigned integers widen, and floats are cut towards zero."""
    result = Vector(dtype.instance_type, vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        if vector == result:
            return args[0]
        if vector.is_float == result.is_float:
            widens = result.dtype.bitwidth > vector.dtype.bitwidth
            return (builder.zext if widens else builder.trunc)(args[0], result.llvm)
        if result.is_float:
            return (builder.sitofp if vector.dtype.signed else builder.uitofp)(args[0], result.llvm)
        return builder.trunc(
            builder.fptosi(args[0], ir.VectorType(_INT, vector.lanes)), result.llvm
        )

    return result(vector, dtype), emit


def _lanewise(on_floats: str | None, on_integers: str | None) -> Callable[..., Any]:
    """Emit a builder method or an LLVM intrinsic over the operands, numbers broadcast."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = signature.return_type
        pairs = zip(args, signature.args, strict=True)
        operands = [_broadcast(context, builder, *pair, vector) for pair in pairs]
        name = str(on_floats if vector.is_float else on_integers)
        if name.startswith("llvm."):
            return _call(builder, f"{name}.{vector.suffix}", vector.llvm, *operands)
        if name in "<>":
            return builder.select(builder.fcmp_ordered(name, *operands), *operands)
        return getattr(builder, name)(*operands)

    return emit


def _type_of_left(context: Any) -> Callable[[Any, Any], Any]:
    return lambda left, right: left if isinstance(left, Vector) else None


for _name, _on_floats, _on_integers in [
    ("add", "fadd", "add"),
    ("sub", "fsub", "sub"),
    ("mul", "fmul", "mul"),
    ("truediv", "fdiv", None),
    ("and", None, "and_"),
    ("or", None, "or_"),
    ("xor", None, "xor"),
    ("lshift", None, "shl"),
    ("rshift", None, "lshr"),
]:
    for _operator in (getattr(operator, f"__{_name}__"), getattr(operator, f"__i{_name}__")):
        type_callable(_operator)(_type_of_left)
        lower_builtin(_operator, Vector, types.Any)(_lanewise(_on_floats, _on_integers))


@_primitive
def minimum(typing: Any, vector: Any, other: Any) -> Any:
    """The smaller of each pair of lanes; `other` where a lane is NaN."""
    return vector(vector, other), _lanewise("<", "llvm.umin")


@_primitive
def maximum(typing: Any, vector: Any, other: Any) -> Any:
    """The larger of each pair of lanes; `other` where a lane is NaN."""
    return vector(vector, other), _lanewise(">", "llvm.umax")


@_primitive
def absolute(typing: Any, vector: Any) -> Any:
    return vector(vector), _lanewise("llvm.fabs", None)


@_primitive
def root(typing: Any, vector: Any) -> Any:
    return vector(vector), _lanewise("llvm.sqrt", None)


@_primitive
def fma(typing: Any, vector: Any, factor: Any, addend: Any) -> Any:
    """`vector * factor + addend`, in one instruction where there is one."""
    return vector(vector, factor, addend), _lanewise("llvm.fmuladd", None)


def _reduce(vector: Vector, combine: Callable[..., Any]) -> Any:
    """Fold a vector's halves together until one lane is left: the same order on any processor."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        value, lanes = args[0], vector.lanes
        while lanes := lanes // 2:
            half = Vector(vector.dtype, lanes)
            halves = [_shuffle(builder, value, value, range(s, s + lanes)) for s in (0, lanes)]
            value = combine(context, builder, half(half, half), halves)
        return builder.extract_element(value, _INT(0))

    return vector.dtype(vector), emit


@_primitive
def total(typing: Any, vector: Any) -> Any:
    return _reduce(vector, _lanewise("fadd", "add"))


@_primitive
def least(typing: Any, vector: Any) -> Any:
    return _reduce(vector, _lanewise("<", "llvm.umin"))


@_primitive
def greatest(typing: Any, vector: Any) -> Any:
    return _reduce(vector, _lanewise(">", "llvm.umax"))


@_primitive
def below(typing: Any, vector: Any, limit: Any) -> Any:
    """A word whose bit i tells whether lane i is less than `limit`."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        compare = builder.fcmp_ordered if vector.is_float else builder.icmp_unsigned
        flags = compare("<", args[0], _broadcast(context, builder, args[1], limit, vector))
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.lanes)), ir.IntType(64))

    return types.uint64(vector, limit), emit


@_primitive
def popcount(typing: Any, word: Any) -> Any:
    """How many bits are set, in a 64-bit word or in each lane of a vector."""
    if isinstance(word, Vector):
        return word(word), _lanewise(None, "llvm.ctpop")
    return types.int64(word), lambda c, builder, _, args: builder.ctpop(args[0])


@_primitive
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of a 64-bit word's lowest set bit; 64 if it has none."""
    return types.int64(word), lambda c, builder, _, args: builder.cttz(args[0], cgutils.false_bit)


@_primitive
def byte_distance(typing: Any, first: Any, second: Any) -> Any:
    """The sum of absolute differences over each run of 8 bytes, as a word each."""
    words = first.lanes // 8
    result = Vector(types.uint64, words)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for feature, instruction, width in _PSADBW:
            if feature in _FEATURES:
                return _in_pieces(
                    builder, instruction, width, Vector(types.uint64, width // 8), args
                )
        larger, smaller = (
            _call(builder, f"llvm.{pick}.{first.suffix}", first.llvm, *args)
            for pick in ("umax", "umin")
        )
        sums = builder.bitcast(builder.sub(larger, smaller), result.llvm)
        for shift, mask in [(8, 0x00FF00FF00FF00FF), (16, 0x0000FFFF0000FFFF), (32, 0xFFFFFFFF)]:
            shifted = builder.lshr(sums, result.llvm([shift] * words))
            sums = builder.add(
                *(builder.and_(v, result.llvm([mask] * words)) for v in (sums, shifted))
            )
        return sums

    return result(first, second), emit


@_primitive
def add_products(typing: Any, vector: Any, factor: Any, sums: Any) -> Any:
    """`fma` for floats. A 32-bit integer is taken for two of 16 bits, and both products are added:
    twice the work in the same time."""
    if vector.is_float:
        return vector(vector, factor, sums), _lanewise("llvm.fmuladd", None)
    halves = Vector(types.int16, 2 * vector.lanes)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        words = args[0], _broadcast(context, builder, args[1], factor, vector)
        pairs = [builder.bitcast(each, halves.llvm) for each in words]
        for feature, instruction, width in _PMADDWD:
            if feature in _FEATURES:
                piece = Vector(types.int32, width // 2)
                return builder.add(args[2], _in_pieces(builder, instruction, width, piece, pairs))
        wide = Vector(types.int32, halves.lanes).llvm
        products = builder.mul(*(builder.sext(each, wide) for each in pairs))
        even, odd = (
            _shuffle(builder, products, products, range(s, halves.lanes, 2)) for s in (0, 1)
        )
        return builder.add(args[2], builder.add(even, odd))

    return vector(vector, factor, sums), emit


def _in_pieces(builder: Any, instruction: str, width: int, result: Vector, args: Any) -> Any:
    """Apply an instruction to each `width` lanes, and join the vectors that it gives."""
    pieces = [
        _call(
            builder,
            instruction,
            result.llvm,
            *(_shuffle(builder, arg, arg, range(start, start + width)) for arg in args),
        )
        for start in range(0, args[0].type.count, width)
    ]
    while len(pieces) > 1:
        pairs = zip(pieces[::2], pieces[1::2], strict=True)
        pieces = [_shuffle(builder, low, high, range(2 * low.type.count)) for low, high in pairs]
    return pieces[0]
