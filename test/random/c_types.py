"""The C types of a random program, and the parts of an object that has one."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from dice import Dice


@dataclass(frozen=True)
class Integer:
    name: str
    width: int
    is_signed: bool

    @property
    def is_bit_precise(self) -> bool:
        return self.width not in (1, 8, 16, 32, 64, 128)

    def convert(self, text: str) -> str:
        return f"WRAP({self.name}, {self.width}, {text})" if self.is_bit_precise else f"({self.name}){text}"


def integer_type(width: int, is_signed: bool) -> Integer:
    return Integer(f"{'' if is_signed else 'u'}int{width}_t", width, is_signed)


BOOL = Integer("bool", 1, False)
RARE_INTEGERS = [
    BOOL,
    BOOL,
    Integer("char", 8, True),
    Integer("enum level", 32, True),
    integer_type(20, True),
    integer_type(100, False),
    integer_type(128, True),
    integer_type(128, False),
]


@dataclass(frozen=True)
class Format:
    name: str
    width: int
    precision: int
    max_exponent: int

    def convert(self, text: str) -> str:
        return f"TO_BFLOAT({text})" if self == BFLOAT else f"({self.name})({text})"

    def operand(self, text: str) -> str:
        return f"FROM_BFLOAT({text})" if self == BFLOAT else text


HALF, BFLOAT = Format("half", 16, 11, 15), Format("bfloat", 16, 8, 127)
FLOAT, DOUBLE = Format("float", 32, 24, 127), Format("double", 64, 53, 1023)
LEAST_HALF_EXPONENT = -24


@dataclass(frozen=True)
class Real:
    """A value is zero, or from 2**low to 2**high in magnitude. If `high` is infinite, it may also be a NaN.

    These bounds keep subnormals, which a device may flush, and the bits of a NaN out of every result.
    """

    format: Format
    low: int
    high: float

    @property
    def name(self) -> str:
        return self.format.name

    @property
    def width(self) -> int:
        return self.format.width

    @property
    def is_finite(self) -> bool:
        return self.high != math.inf

    @property
    def may_be_flushed(self) -> bool:
        return self.low <= -self.format.max_exponent and self.format != HALF


def bounded(format: Format, low: int, high: float) -> Real:
    low = max(low, LEAST_HALF_EXPONENT) if format == HALF else low
    return Real(format, low, high if high <= format.max_exponent else math.inf)


@dataclass(frozen=True)
class Pointer:
    """Points at two or more constant characters."""

    name = "text_t"
    width = 64


@dataclass(frozen=True)
class Complex:
    element: Real
    count = 2

    @property
    def name(self) -> str:
        return f"{self.element.name} _Complex"


@dataclass(frozen=True)
class Vector:
    element: Integer | Real
    count: int

    @property
    def name(self) -> str:
        return f"VECTOR({self.element.name}, {self.count})"


@dataclass(frozen=True)
class Array:
    element: "Type"
    count: int


@dataclass(frozen=True)
class Field:
    name: str
    type: "Type"
    bits: int = 0
    suffix: str = ""


@dataclass(frozen=True)
class Record:
    """A union's last field is an array that covers all the others, so that none of their bytes is padding."""

    is_union: bool
    name: str
    fields: tuple[Field, ...]
    attributes: str

    def definition(self) -> str:
        fields = " ".join(
            f"{declare(f.type, f.name)}{f' : {f.bits}' if f.bits else ''}{f.suffix};" for f in self.fields
        )
        return f"typedef {'union' if self.is_union else 'struct'} {self.attributes}{{ {fields} }} {self.name};"


Type = Integer | Real | Pointer | Complex | Vector | Array | Record


def declare(kind: Type, name: str) -> str:
    return declare(kind.element, f"{name}[{kind.count}]") if isinstance(kind, Array) else f"{kind.name} {name}"


def alignment_bound(kind: Type) -> int:
    if isinstance(kind, Record):
        return max(alignment_bound(field.type) for field in kind.fields)
    return alignment_bound(kind.element) if isinstance(kind, Array) else size_bound(kind)


def size_bound(kind: Type) -> int:
    """At least the type's size, unless it asks for more alignment. Packing and bit-fields only make it smaller."""
    if isinstance(kind, Complex | Vector | Array):
        return kind.count * size_bound(kind.element)
    if not isinstance(kind, Record):
        return max(1, 2 ** (kind.width - 1).bit_length() // 8)
    size = 0
    for field in kind.fields:
        start = 0 if kind.is_union else size + -size % alignment_bound(field.type)
        size = max(size, start + size_bound(field.type))
    return size + -size % alignment_bound(kind)


@dataclass(frozen=True)
class Lvalue:
    """In `text`, <N> stands for any index below N."""

    text: str
    type: Type
    is_writable: bool = True
    has_address: bool = True
    is_in_union: bool = False

    def parts(self) -> Iterator["Lvalue"]:
        """This object, and all that it contains."""
        yield self
        kind = self.type
        if isinstance(kind, Record):
            member = replace(self, is_in_union=self.is_in_union or kind.is_union)
            for f in kind.fields:
                yield from replace(member, text=f"{self.text}.{f.name}", type=f.type, has_address=not f.bits).parts()
        elif isinstance(kind, Complex):
            yield from (replace(self, text=f"(__{part}__ {self.text})", type=kind.element) for part in ("real", "imag"))
        elif isinstance(kind, Vector | Array):
            text = f"{self.text}[<{kind.count}>]"
            yield from replace(self, text=text, type=kind.element, has_address=isinstance(kind, Array)).parts()


def types_in(kind: Type) -> list[Type]:
    return [part.type for part in Lvalue("", kind).parts()]


def has_portable_bytes(kind: Type) -> bool:
    """Whether the host's bytes for a value mean the same on a device."""
    return not any(isinstance(t, Pointer) or isinstance(t, Integer) and t.is_bit_precise for t in types_in(kind))


def can_be_punned(kind: Type) -> bool:
    """Whether every value has known bytes, and no bytes are a trap."""
    is_unknown = any(t == BOOL or isinstance(t, Real) and not t.is_finite for t in types_in(kind))
    return has_portable_bytes(kind) and not is_unknown


def asks_for_alignment(kind: Type) -> bool:
    return any(isinstance(t, Record) and "aligned" in t.definition() for t in types_in(kind))


class Palette:
    """The few types that one program uses. Few, so that its values often meet others of their own type."""

    LARGEST_MEMBER = 32
    LARGEST_VECTOR = 32

    def __init__(self, dice: Dice, prefix: str) -> None:
        self.dice, self.prefix = dice, prefix
        widths = [dice.pick(8, 16), dice.pick(8, 16, 32), dice.pick(32, 64), 64]
        self.integers = [integer_type(width, dice.chance(0.6)) for width in widths]
        self.formats = dice.sample([HALF, BFLOAT, FLOAT, DOUBLE], dice.pick(0, 1, 2, 2, 3))
        self.reals = [self.real(format) for format in self.formats for _ in range(2)]
        self.scalars: list[Type] = [*self.integers, *self.reals, *dice.sample(RARE_INTEGERS, dice.pick(0, 1, 1))]
        self.scalars += [Pointer()] * dice.chance(0.2)
        wide_reals = [real for real in self.reals if real.width > 16]
        self.scalars += [Complex(real) for real in wide_reals if dice.chance(0.1)]
        lanes = dice.pick(2, 4, 4, 8, 16)
        vectors = [Vector(element, lanes) for element in self.integers + wide_reals if dice.chance(0.2)]
        self.vectors = [vector for vector in vectors if size_bound(vector) <= self.LARGEST_VECTOR]
        self.records: list[Record] = []
        for _ in range(dice.pick(2, 2, 3)):
            self.records.append(self.union() if dice.chance(0.35) else self.struct())

    def real(self, format: Format) -> Real:
        low, high = self.dice.pick((-12, 32), (-40, 64), (-100, 120), (-60, math.inf))
        if format == HALF:
            return bounded(HALF, low, self.dice.pick(format.max_exponent, math.inf))
        return bounded(format, low, high)

    def value_type(self) -> Type:
        """One that a function can take and return."""
        return self.dice.choice(
            self.dice.pick(self.scalars, self.scalars + self.vectors * 3, self.records or self.scalars)
        )

    def object_type(self) -> Type:
        kind = self.value_type()
        return Array(kind, self.dice.pick(2, 3, 5)) if self.dice.chance(0.2) else kind

    def member_type(self, is_for_union: bool) -> Type:
        while True:
            kind = self.object_type()
            fits_union = can_be_punned(kind) and not asks_for_alignment(kind)
            if size_bound(kind) <= self.LARGEST_MEMBER and (fits_union or not is_for_union):
                return kind

    def add_fields(self, fields: list[Field], is_for_union: bool) -> None:
        if self.dice.chance(0.2):
            for kind in self.dice.choices(self.integers + [BOOL] * (not is_for_union), k=self.dice.randint(1, 3)):
                fields.append(Field(f"f{len(fields)}", kind, self.dice.randint(1, kind.width)))
        else:
            is_aligned = not is_for_union and self.dice.chance(0.05)
            suffix = f" __attribute__((aligned({self.dice.pick(2, 8, 16)})))" * is_aligned
            fields.append(Field(f"f{len(fields)}", self.member_type(is_for_union), suffix=suffix))

    def struct(self, is_for_union: bool = False) -> Record:
        fields: list[Field] = []
        for _ in range(2 if is_for_union else self.dice.pick(1, 2, 3, 3, 4)):
            self.add_fields(fields, is_for_union)
        attributes = ["packed"] * self.dice.chance(0.3)
        attributes += [f"aligned({self.dice.pick(4, 16, 32, 64)})"] * (not is_for_union and self.dice.chance(0.2))
        return self.record(False, fields, attributes)

    def union(self) -> Record:
        fields: list[Field] = []
        if self.dice.chance(0.6):
            # LLVM gives a union the type of one member, and that member's padding is what gets lost.
            self.records.append(self.struct(is_for_union=True))
            fields.append(Field("f0", self.records[-1]))
        self.add_fields(fields, is_for_union=True)
        word = integer_type(self.dice.pick(8, 8, 16, 32, 64), False)
        size = max(size_bound(field.type) for field in fields)
        fields.append(Field("all", Array(word, math.ceil(size / size_bound(word)))))
        return self.record(True, fields, self.dice.pick([], [], [], ["packed"], ["aligned(16)"]))

    def record(self, is_union: bool, fields: list[Field], attributes: list[str]) -> Record:
        text = f"__attribute__(({', '.join(attributes)})) " if attributes else ""
        return Record(is_union, f"{self.prefix}_t{len(self.records)}", tuple(fields), text)
