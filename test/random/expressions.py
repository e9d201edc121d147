"""Random expressions of any type, which have no side effects and no undefined or unspecified result."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from c_types import (
    BOOL,
    DOUBLE,
    FLOAT,
    HALF,
    Complex,
    Format,
    Integer,
    Lvalue,
    Palette,
    Pointer,
    Real,
    Type,
    Vector,
    bounded,
    can_be_punned,
    integer_type,
    size_bound,
)
from constants import initializer, integer_constant, real_literal, real_value, scalar_constant

INPUTS = 23
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


@dataclass(frozen=True)
class Signature:
    name: str
    result: Type
    parameters: list[Type]


@dataclass(frozen=True)
class RealValue:
    text: str
    type: Real

    @property
    def operand(self) -> str:
        return self.type.format.operand(self.text)

    def limited(self, low: int = -16, high: float = 32) -> "RealValue":
        """Finite, not zero, and below 2**high."""
        format = self.type.format
        high = min(high, format.max_exponent)
        return RealValue(f"limit_{format.name}({self.text}, 0x1p{low}, 0x1p{high})", bounded(format, low, high))

    def finite(self) -> "RealValue":
        return self if self.type.is_finite else self.limited()

    def converted(self, format: Format) -> "RealValue":
        if format == self.type.format:
            return self
        kind = bounded(format, self.type.low, self.type.high)
        return (
            self.limited().converted(format) if kind.may_be_flushed else RealValue(format.convert(self.operand), kind)
        )

    def bits(self) -> str:
        return f"{'bits' if self.type.is_finite else 'canonical_bits'}_of_{self.type.name}({self.text})"


class Expressions:
    """Expressions over some objects, and over calls of some pure functions."""

    def __init__(self, palette: Palette, objects: list[Lvalue], functions: list[Signature]) -> None:
        self.dice, self.palette, self.functions = palette.dice, palette, functions
        self.parts = [part for whole in objects for part in whole.parts()]
        self.indexes = [whole.text for whole in objects if isinstance(whole.type, Integer)]

    def index(self, count: int | str) -> str:
        return f"(uint32_t){self.dice.choice(self.indexes) if self.indexes else self.input()} % {count}"

    def input(self) -> str:
        return f"{self.palette.prefix}_inputs[THREAD + {self.dice.randrange(INPUTS)}]"

    def lvalue(self, is_wanted: Callable[[Lvalue], bool]) -> Lvalue | None:
        if not (wanted := [part for part in self.parts if is_wanted(part)]):
            return None

        def subscript(count: re.Match[str]) -> str:
            return self.index(count[1]) if self.dice.chance(0.4) else str(self.dice.randrange(int(count[1])))

        part = self.dice.choice(wanted)
        return replace(part, text=re.sub(r"<(\d+)>", subscript, part.text))

    def call(self, is_wanted: Callable[[Type], bool], depth: int) -> tuple[str, Type] | None:
        wanted = [function for function in self.functions if is_wanted(function.result)]
        if not wanted or depth == 0 or self.dice.chance(0.75):
            return None
        function = self.dice.choice(wanted)
        return f"{function.name}({', '.join(self.value(kind, 0) for kind in function.parameters)})", function.result

    def value(self, kind: Type, depth: int) -> str:
        """One that an object of this type may hold."""
        if isinstance(kind, Integer):
            return self.condition(depth) if kind == BOOL and depth else kind.convert(self.integer(depth))
        if isinstance(kind, Real):
            real = self.real(kind.format, depth)
            fits = real.type.low >= kind.low and real.type.high <= kind.high
            return real.text if fits else real.limited(kind.low, kind.high).text
        if call := self.call(lambda result: result == kind, depth):
            return call[0]
        if depth and self.dice.chance(0.15):
            return f"({self.condition(0)} ? {self.value(kind, 0)} : {self.value(kind, depth - 1)})"
        if isinstance(kind, Vector) and depth:
            return self.vector(kind, depth)
        whole = self.lvalue(lambda part: part.type == kind and not part.is_in_union)
        if whole and self.dice.chance(0.8):
            return whole.text
        if isinstance(kind, Pointer):
            return scalar_constant(self.dice, kind)
        return self.initializer(kind) if isinstance(kind, Complex) else f"(({kind.name}){self.initializer(kind)})"

    def initializer(self, kind: Type) -> str:
        return initializer(self.dice, kind, lambda scalar: self.value(scalar, 0))

    # Integers. Each is a cast or binds more tightly, and has whichever type its user then casts away.

    def integer_type(self, most: int = 128) -> Integer:
        widths = [t.width for t in self.palette.scalars if isinstance(t, Integer) and t.width in (8, 16, 32, 64, 128)]
        return integer_type(min(self.dice.choice(widths + [32]), most), self.dice.chance(0.5))

    def integer_leaf(self) -> str:
        part = self.lvalue(lambda part: isinstance(part.type, Integer | Pointer))
        if not part or self.dice.chance(0.08):
            return self.input()
        return f"{part.text}[{self.dice.randrange(2)}]" if isinstance(part.type, Pointer) else part.text

    def integer(self, depth: int) -> str:
        if depth == 0:
            return self.integer_leaf()
        if call := self.call(lambda result: isinstance(result, Integer), depth):
            return call[0]
        a = self.integer(depth - 1)
        b = integer_constant(self.dice) if self.dice.chance(0.25) else self.integer(self.dice.randrange(depth))
        return self.dice.one_of(
            (5, lambda: self.wrapping(a, b)),
            (3, lambda: self.narrow(a, b)),
            (2, lambda: self.shift(a, b)),
            (1, lambda: self.division(a, b)),
            (2, lambda: self.masked(a, b)),
            (2, lambda: self.builtin(a, b)),
            (1, self.punned_bytes),
            (2 * len(self.palette.formats), lambda: self.integer_from_real(depth)),
        )

    def wrapping(self, a: str, b: str) -> str:
        kind = self.integer_type()
        wide = f"uint{max(kind.width, 32)}_t"
        return f"({kind.name})(({wide}){a} {self.dice.choice('++--**^&|')} ({wide}){b})"

    def narrow(self, a: str, b: str) -> str:
        """Signed arithmetic that has room not to overflow, and then wraps, saturates or keeps its high half."""
        kind = self.integer_type(most=32)
        wide = "int32_t" if kind.width < 32 else "int64_t"
        x, y = f"({wide})({kind.name}){a}", f"({wide})({kind.name}){b}"
        product = f"{x} * {y}" if kind.is_signed else f"({wide})((u{wide}){x} * {y} >> 1)"
        magnitude = f"__builtin_{'abs' if kind.width < 32 else 'labs'}"
        exact = self.dice.pick(
            f"-{x}", f"{magnitude}({x})", f"{magnitude}({x} - {y})", f"{x} + {y}", f"{x} - {y}", product
        )
        least = -(2 ** (kind.width - 1)) if kind.is_signed else 0
        return self.dice.pick(
            f"({kind.name})({exact})",
            f"({kind.name})clamp_{wide}({exact}, {least}, {least + 2**kind.width - 1})",
            f"(({exact}) >> {self.dice.pick(1, kind.width - 1, kind.width)})",
        )

    def shift(self, a: str, b: str) -> str:
        kind = self.integer_type()
        count = self.dice.pick(f"(uint32_t){b} % {kind.width}", self.dice.randrange(kind.width), kind.width - 1)
        if self.dice.chance(0.15):
            wide, count = f"uint{max(kind.width, 32)}_t", f"(uint64_t){self.integer(0)}"
            return f"({count} < {kind.width} ? ({wide}){a} {self.dice.pick('<<', '>>')} {count} : 0)"
        if self.dice.chance(0.2):
            return f"rotate_uint{min(kind.width, 64)}_t({a}, {count})"
        return self.dice.pick(
            f"({kind.name})((uint{max(kind.width, 32)}_t){a} << {count})", f"(({kind.name}){a} >> {count})"
        )

    def division(self, a: str, b: str) -> str:
        # A divisor that is 2 modulo 4 is neither 0 nor -1. Wide division is a large function of the library's.
        name = self.integer_type(most=self.dice.pick(64, 64, 64, 128)).name
        divisor = self.dice.pick(f"(({name}){b} & ~1 | 2)", self.dice.pick(3, 7, 10, 64, -5, -128))
        return f"(({name}){a} {self.dice.choice('/%')} ({name}){divisor})"

    def masked(self, a: str, b: str) -> str:
        """Selections, and values that the compiler knows to be 0 or -1."""
        kind, other = self.integer_type(), self.integer_type()
        mask = self.dice.pick(f"-(int){self.condition(0)}", f"((int32_t){b} >> 31)", f"((int8_t){b} >> 7)")
        return self.dice.pick(
            f"({self.condition(0)} ? ({kind.name}){a} : ({kind.name}){b})",
            f"(({kind.name}){a} {self.dice.choice('&|^')} ({other.name}){mask})",
            f"(int64_t)({mask} * 65536 * 32768)",
            f"(int{kind.width}_t)((uint{kind.width}_t){mask} * ((uint{max(kind.width, 32)}_t)1 << {kind.width - 1}))",
        )

    def builtin(self, a: str, b: str) -> str:
        name, other = self.integer_type().name, self.integer_type(most=64).name
        width, suffix = self.dice.pick((32, ""), (64, "ll"))
        x = f"(uint{width}_t)({other}){a}"
        return self.dice.pick(
            f"__builtin_clz{suffix}({x} | 1)",
            f"__builtin_ctz{suffix}({x} | 0x80000000u)",
            f"__builtin_{self.dice.pick('popcount', 'parity', 'ffs', 'clrsb')}{suffix}({x})",
            f"__builtin_bswap{self.dice.pick(16, 16, 32, 64)}({x})",
            f"__builtin_{self.dice.pick('add', 'sub', 'mul')}_overflow(({name}){a}, ({name}){b}, &({name}){{0}})",
            f"{self.dice.pick('lesser', 'greater')}_{other}({a}, {b})",
        )

    def punned_bytes(self) -> str:
        part = self.lvalue(is_punnable_scalar)
        if not part:
            return self.input()
        return f"((const volatile uint8_t *)&{part.text})[{self.index(size_bound(part.type))}]"

    def integer_from_real(self, depth: int) -> str:
        real, kind = self.real(self.dice.choice(self.palette.formats), depth), self.integer_type()
        if self.dice.chance(0.5):
            return real.bits()
        if real.type.high >= kind.width - kind.is_signed:
            real = real.limited(high=kind.width - kind.is_signed)
        return f"({kind.name}){real.operand if kind.is_signed else self.library_call('fabs', real).operand}"

    def condition(self, depth: int) -> str:
        return self.dice.one_of(
            (depth, lambda: f"({self.condition(0)} {self.dice.pick('&&', '||')} {self.condition(depth - 1)})"),
            (2, lambda: f"(((uint32_t){self.integer(0)} & {1 << self.dice.randrange(4)}) != 0)"),
            (4, lambda: self.integer_comparison(depth)),
            (len(self.palette.formats), lambda: self.real_comparison(depth)),
        )

    def integer_comparison(self, depth: int) -> str:
        part = self.lvalue(lambda part: isinstance(part.type, Integer) and part.type.width in (8, 16))
        if part and self.dice.chance(0.3):
            return f"({part.text} {self.dice.choice(COMPARISONS)} {scalar_constant(self.dice, part.type)})"
        kind = self.integer_type()
        other = self.dice.pick(self.integer(0), self.integer(0), integer_constant(self.dice, kind.width), "0")
        return f"(({kind.name}){self.integer(depth)} {self.dice.choice(COMPARISONS)} ({kind.name}){other})"

    def real_comparison(self, depth: int) -> str:
        format = self.dice.choice(self.palette.formats)
        a, b = self.real(format, depth), self.real(format, 0)
        tests = ["signbit"] if a.type.is_finite else ["isnan", "isinf", "isfinite"]
        return self.dice.pick(
            f"({a.operand} {self.dice.choice(COMPARISONS)} {b.operand})",
            f"(!({a.operand} {self.dice.choice(COMPARISONS)} {b.operand}))",
            f"({a.bits()} {self.dice.pick('==', '!=', '>')} {self.dice.pick('0', b.bits())})",
            f"({self.dice.choice(tests)}({self.for_library(a).text}) != 0)",
        )

    # Reals.

    def real(self, format: Format, depth: int) -> RealValue:
        if call := self.call(lambda result: isinstance(result, Real), depth):
            return RealValue(*call).converted(format)
        return self.dice.one_of(
            (3 * (depth == 0), lambda: self.real_leaf(format)),
            (1.5, lambda: self.real_from_integer(format, max(depth - 1, 0))),
            (0.5, lambda: self.real_from_bits(format)),
            (4 * (depth > 0), lambda: self.arithmetic(self.real(format, depth - 1), self.real(format, 0))),
            (2 * (depth > 0), lambda: self.real_function(self.real(format, depth - 1)).converted(format)),
            (2 * (depth > 0), lambda: self.real(self.dice.choice(self.palette.formats), depth - 1).converted(format)),
        )

    def real_constant(self, format: Format) -> RealValue:
        kind = bounded(format, -8, 15)
        return RealValue(real_literal(kind, real_value(self.dice, kind)), kind)

    def real_leaf(self, format: Format) -> RealValue:
        part = self.lvalue(lambda part: isinstance(part.type, Real))
        if not part or self.dice.chance(0.2):
            return self.real_constant(format)
        real = RealValue(part.text, part.type)
        return (real.limited() if part.is_in_union else real).converted(format)

    def real_from_integer(self, format: Format, depth: int) -> RealValue:
        kind = self.integer_type(most=self.dice.pick(16, 16, 128) if format == HALF else 128)
        text = format.convert(kind.convert(self.integer(depth)))
        return RealValue(text, bounded(format, 0, kind.width - kind.is_signed))

    def real_from_bits(self, format: Format) -> RealValue:
        """Any sign and fraction, under an exponent from 1 to 8."""
        places = format.precision - 1
        kept, exponent = 1 << (format.width - 1) | 2 ** (places + 3) - 1, 1 << (format.width - 2)
        bits = f"(uint{format.width}_t){self.integer(0)} & {kept:#x}u | {exponent:#x}u"
        return RealValue(f"{format.name}_from_bits({bits})", bounded(format, 1, 9))

    def arithmetic(self, a: RealValue, b: RealValue) -> RealValue:
        format, operator = a.type.format, self.dice.choice("+-**/")
        may_divide_by_zero = operator == "/" and b.type.is_finite and self.dice.chance(0.3)
        if operator == "/" and not may_divide_by_zero:
            b = b.limited(-8, 16)
        x, y = a.type, b.type
        if operator == "/":
            kind = bounded(format, x.low - int(y.high), math.inf if may_divide_by_zero else x.high - y.low)
        elif operator == "*":
            kind = bounded(format, x.low + y.low, x.high + y.high)
        else:
            kind = bounded(format, min(x.low, y.low) - format.precision, max(x.high, y.high) + 1)
        if kind.may_be_flushed:
            return self.arithmetic(a.limited(), b.limited())
        # The cast leaves no room for excess precision.
        return RealValue(format.convert(f"{a.operand} {operator} {b.operand}"), kind)

    def for_library(self, real: RealValue) -> RealValue:
        return real if real.type.format == DOUBLE else real.converted(FLOAT)

    def library_call(self, name: str, *arguments: RealValue) -> RealValue:
        """The result has the bounds of the first argument."""
        wide = [self.for_library(argument) for argument in arguments]
        function = f"{self.dice.pick('', '__builtin_')}{name}{'f' * (wide[0].type.format == FLOAT)}"
        return RealValue(f"{function}({', '.join(argument.text for argument in wide)})", wide[0].type)

    def real_function(self, a: RealValue) -> RealValue:
        format, low, high = a.type.format, a.type.low, a.type.high
        b = self.real(format, 0)
        name = self.dice.pick("-", "?", "<", "fabs", "copysign", "copysign", "round", "sqrt", "fma", "fmin", "fmax")
        if name == "-":
            return RealValue(format.convert(f"-{a.operand}"), a.type)
        either = bounded(format, min(low, b.type.low), max(high, b.type.high))
        if name == "<":
            # This looks like a minimum or a maximum, but is neither for zeros and NaNs.
            x, y = b.operand, self.dice.pick(a.operand, format.operand(real_literal(a.type, self.dice.pick(0.0, -0.0))))
            return RealValue(format.convert(f"{x} {self.dice.choice(COMPARISONS)} {y} ? {x} : {y}"), either)
        if name == "?":
            return RealValue(format.convert(f"{self.condition(0)} ? {a.operand} : {b.operand}"), either)
        if name == "fabs":
            return self.library_call(name, a)
        if name == "copysign":
            return self.library_call(name, a, b.finite())
        if name == "round":
            result, low = self.library_call(self.dice.pick("round", "floor", "ceil", "trunc", "rint"), a), 0
        elif name == "sqrt":
            result, low = self.library_call(name, self.library_call("fabs", a)), min(low, 0)
        elif name == "fma":
            result = self.library_call(name, a.limited(), b.limited(), self.real_constant(format))
            low, high = -32 - 2 * result.type.format.precision, 65
        else:
            # Either of two zeros may be the lesser, so one argument is never zero.
            result, low, high = self.library_call(name, a, b.limited()), min(low, -16), max(high, 32)
        return RealValue(result.text, bounded(result.type.format, low, max(high, 0)))

    # Vectors.

    def vector(self, kind: Vector, depth: int) -> str:
        if self.dice.chance(0.25):
            lanes = ", ".join(str(self.dice.randrange(2 * kind.count)) for _ in range(kind.count))
            return f"__builtin_shufflevector({self.value(kind, depth - 1)}, {self.value(kind, 0)}, {lanes})"
        if isinstance(kind.element, Real):
            return self.real_vector(kind, depth)
        width = kind.element.width
        unsigned = Vector(integer_type(width, False), kind.count).name
        a, b = self.value(kind, depth - 1), self.value(kind, 0)
        source = self.dice.choice(self.palette.vectors or [kind])
        other = self.value(source, 0)
        if isinstance(source.element, Real):
            punned = can_be_punned(source) and self.dice.chance(0.5)
            bits = Vector(integer_type(source.element.width, True), kind.count).name
            other = f"({bits}){other}" if punned else f"{other} {self.dice.choice(COMPARISONS)} {self.value(source, 0)}"
        result = self.dice.pick(
            f"({unsigned}){a} {self.dice.choice('+-*^&|')} ({unsigned}){b}",
            f"({unsigned}){a} {self.dice.choice('+-*')} (uint{width}_t){self.integer(0)}",
            f"{self.dice.choice('-~')}({unsigned}){a}",
            f"({unsigned}){a} << (({unsigned}){b} & {width - 1})",
            f"{a} >> {self.dice.pick(f'({b} & {width - 1})', self.dice.randrange(width))}",
            f"{a} {self.dice.choice('/%')} {self.dice.pick(3, 10, 16)}",
            f"{a} {self.dice.choice(COMPARISONS)} {b}",
            f"__builtin_convertvector({other}, {kind.name})",
        )
        return f"(({kind.name})({result}))"

    def real_vector(self, kind: Vector, depth: int) -> str:
        """Arithmetic on small integers, whose results are within the bounds of every real type."""
        small = Vector(integer_type(self.dice.pick(8, 16), self.dice.chance(0.5)), kind.count)
        source = self.dice.choice([v for v in self.palette.vectors if isinstance(v.element, Integer)] or [small])
        narrowed = f"__builtin_convertvector({self.value(source, depth - 1)}, {small.name})"
        scale = f"({kind.element.name}){self.dice.pick(0.1, -3.7, 255.0)}"
        computed = f"(__builtin_convertvector({narrowed}, {kind.name}) {self.dice.choice('+-*/')} {scale})"
        return self.dice.pick(computed, computed, f"(-{self.value(kind, depth - 1)})")


def is_punnable_scalar(part: Lvalue) -> bool:
    return isinstance(part.type, Integer | Real) and part.has_address and can_be_punned(part.type)
