"""Constants and initializers of every type."""

import math
import struct
from collections.abc import Callable

from c_types import BFLOAT, Array, Complex, Integer, Pointer, Real, Record, Type, Vector, types_in
from dice import Dice


def integer_constant(dice: Dice, width: int = 64) -> str:
    value = dice.bits(width)
    return f"((uint128_t){value >> 64:#x}u << 64 | {value % 2**64:#x}u)" if value >> 64 else f"{value:#x}u"


def real_value(dice: Dice, kind: Real) -> float:
    """Not zero, and often on or beside a tie for a narrower format."""
    places = kind.format.precision - 1
    tie = 2**places >> dice.pick(1, 8, 11, 24)
    fraction = dice.pick(0, dice.getrandbits(places), dice.getrandbits(3) << (places - 3), tie, tie + 1, 2**places - 1)
    lowest, highest = max(kind.low, 1 - kind.format.max_exponent), int(min(kind.high, kind.format.max_exponent)) - 1
    exponent = dice.pick(dice.randint(-2, 8), dice.randint(-2, 8), dice.randint(lowest, highest))
    return dice.pick(1, -1) * math.ldexp(2**places + fraction, exponent - places)


def real_literal(kind: Real, value: float) -> str:
    text = str(value).replace("inf", "INFINITY").replace("nan", "NAN") if not math.isfinite(value) else value.hex()
    if kind.format == BFLOAT:
        return f"BFLOAT({text}, {struct.unpack('I', struct.pack('f', value))[0] >> 16:#x})"
    return f"({kind.name}){text}"


def real_constant(dice: Dice, kind: Real) -> str:
    specials = [0.0, -0.0] + [math.inf, -math.inf, math.nan] * (not kind.is_finite)
    return real_literal(kind, dice.choice(specials) if dice.chance(0.15) else real_value(dice, kind))


def scalar_constant(dice: Dice, kind: Integer | Real | Pointer) -> str:
    if isinstance(kind, Integer):
        return kind.convert(integer_constant(dice, kind.width))
    if isinstance(kind, Real):
        return real_constant(dice, kind)
    return dice.pick(f"&alphabet[{dice.randrange(24)}]", string_constant(dice, 3), f"&{string_constant(dice, 4)}[2]")


def string_constant(dice: Dice, length: int) -> str:
    return '"' + "".join(f"\\{dice.bits(8):03o}" for _ in range(length)) + '"'


def may_be_left_out(kind: Type) -> bool:
    """A pointer would be null, and only a union's first member would be zero."""
    return not any(isinstance(t, Pointer) or isinstance(t, Record) and t.is_union for t in types_in(kind))


def initializer(dice: Dice, kind: Type, scalar: Callable[[Integer | Real | Pointer], str] | None = None) -> str:
    """Constant, unless `scalar` is there to supply some of the values."""
    if isinstance(kind, Integer | Real | Pointer):
        return scalar(kind) if scalar and dice.chance(0.6) else scalar_constant(dice, kind)
    if isinstance(kind, Complex):
        return f"__builtin_complex({', '.join(initializer(dice, kind.element, scalar) for _ in range(2))})"
    if isinstance(kind, Record):
        members = [(f".{field.name}", field.type) for field in (kind.fields[-1:] if kind.is_union else kind.fields)]
    else:
        members = [(f"[{i}]", kind.element) for i in range(kind.count)]
        if isinstance(kind, Array) and isinstance(kind.element, Integer) and kind.element.width == 8:
            if dice.chance(0.5):
                return string_constant(dice, kind.count - dice.pick(0, 1))
        if kind.count > 4 and dice.chance(0.7):
            scalar = None
    if isinstance(kind, Vector) or not (isinstance(kind, Record) and kind.is_union) and dice.chance(0.7):
        return "{" + ", ".join(initializer(dice, member, scalar) for _, member in members) + "}"
    dice.shuffle(members)
    members[1:] = [(name, member) for name, member in members[1:] if dice.chance(0.6) or not may_be_left_out(member)]
    return "{" + ", ".join(f"{name} = {initializer(dice, member, scalar)}" for name, member in members) + "}"
