"""Programs of short chains of arithmetic on awkward constants, which is what a driver's compiler rewrites by pattern.

An idiom has two inputs and up to four steps, on one line of the source. No step is undefined in C.
"""

from dataclasses import dataclass

from constants import integer_constant
from dice import Dice

HEADER = "idioms.h"
LANES, IDIOMS, OFFSETS = 32, 100, 200
PARAMETERS = ["k0", "k1", "k2", "k3"]


@dataclass(frozen=True)
class Kind:
    width: int
    is_signed: bool

    def __str__(self) -> str:
        return f"{'int' if self.is_signed else 'uint'}{self.width}_t"

    @property
    def wrapping(self) -> str:
        """The unsigned type in which its arithmetic wraps, with no promotion to int."""
        return f"uint{max(self.width, 32)}_t"


class Idiom:
    def __init__(self, dice: Dice) -> None:
        self.dice = dice
        self.kind = self.any_kind()
        self.names: list[str] = []

    def any_kind(self) -> Kind:
        return Kind(self.dice.pick(8, 16, 32, 32, 64, 64, 64), self.dice.chance(0.5))

    def constant(self) -> str:
        bit = 1 << self.dice.randrange(self.kind.width)
        value = self.dice.pick(0, 1, 1, self.dice.randrange(64), bit, bit - 1, -bit, self.dice.bits(self.kind.width))
        return f"({self.kind}){value % 2**64:#x}u"

    def operand(self) -> str:
        return self.constant() if self.dice.chance(0.55) else f"({self.kind}){self.dice.choice(self.names)}"

    def count(self) -> str:
        width = self.kind.width
        count = self.dice.pick(1, 8, 16, 24, 31, 32, width - 1, *(self.dice.randrange(width) for _ in range(4)))
        return f"({self.dice.choice(self.names)} & {width - 1})" if self.dice.chance(0.2) else str(count % width)

    def comparison(self, value: str) -> str:
        other = "0" if self.dice.chance(0.3) else self.operand()
        return f"{value} {self.dice.pick('<', '<=', '>', '>=', '==', '!=')} {other}"

    def choice(self, value: str) -> str:
        """Often between the values that were compared, at another width."""
        arms = [self.dice.choice(self.names) if self.dice.chance(0.7) else self.constant() for _ in range(2)]
        condition = self.comparison(value)
        self.kind = self.any_kind() if self.dice.chance(0.4) else self.kind
        return f"{condition} ? ({self.kind}){arms[0]} : ({self.kind}){arms[1]}"

    def saturation(self, value: str) -> str:
        kind, other = self.kind, self.operand()
        a, b = f"({kind.wrapping}){value}", f"({kind.wrapping}){other}"
        limit = f"{value} < 0 ? INT{kind.width}_MIN : INT{kind.width}_MAX" if kind.is_signed else "-1"
        return self.dice.pick(
            f"{value} > {other} ? {a} - {b} : {self.dice.pick('0', f'{b} - {a}')}",
            f"__builtin_add_overflow({value}, {other}, &({kind}){{0}}) ? ({kind})({limit}) : ({kind})({a} + {b})",
        )

    def quotient(self, value: str) -> str:
        divisor = self.dice.pick(2, 3, 7, 10, 64, self.dice.randrange(2, 2 ** (self.kind.width - 1)))
        return f"{value} {self.dice.pick('/', '%')} ({self.kind}){self.dice.pick(divisor, divisor, -divisor)}"

    def bit_count(self, value: str) -> str:
        suffix, bits = "ll" * (self.kind.width == 64), f"(uint{self.kind.width}_t){value}"
        return self.dice.pick(
            f"__builtin_popcount{suffix}({bits})",
            f"{bits} ? __builtin_{self.dice.pick('clz', 'ctz')}{suffix}({bits}) : {self.dice.pick(32, 64, -1)}",
            f"__builtin_bswap{max(self.kind.width, 16)}({bits})",
        )

    def through_real(self, value: str) -> str:
        real = self.dice.pick("float", "double", *["half"] * (self.kind.width == 8))
        if self.dice.chance(0.5):
            self.kind = Kind({"half": 16, "float": 32, "double": 64}[real], False)
            return f"bits_of_{real}(({real}){value})"
        value = f"({value} >> 2)" if self.kind.width == 64 else value
        scale = self.dice.pick(1, 1, 0.5, 2 ** min(62 - self.kind.width, 8) if real != "half" else 1)
        whole = "int64_t" if self.kind.is_signed or self.dice.chance(0.3) else "uint64_t"
        return f"({whole})(({real}){value} * ({real}){scale})"

    def step(self, value: str) -> str:
        dice, kind = self.dice, self.kind
        wrapping = f"({kind.wrapping}){value}"
        wide = {64: "int128_t", 32: "int64_t"}.get(kind.width, "int32_t")
        wide = wide if kind.is_signed else f"u{wide}"
        return dice.one_of(
            (8, lambda: f"{wrapping} {dice.pick(*'+-**&&|^')} ({kind.wrapping}){self.operand()}"),
            (1, lambda: f"({kind.wrapping}){self.operand()} - {wrapping}"),
            (1, lambda: f"{dice.pick('-', '~', '!')}{wrapping}"),
            (3, lambda: f"{wrapping} << {self.count()}"),
            (3, lambda: f"{value} >> {self.count()}"),
            (1, lambda: f"({kind})({wrapping} << {self.count()}) >> {self.count()}"),
            (1, lambda: f"rotate_uint{kind.width}_t({value}, {self.count()})"),
            (1, lambda: f"({wide}){value} * {self.operand()} >> {kind.width}"),
            (1, lambda: f"{value} < 0 ? -{wrapping} : {wrapping}"),
            (1, lambda: f"{dice.pick('lesser', 'greater')}_{kind}({value}, {self.operand()})"),
            (
                1,
                lambda: f"__builtin_{dice.pick('add', 'sub', 'mul')}_overflow({value}, {self.operand()}, &({kind}){{0}})",
            ),
            (2, lambda: self.comparison(value)),
            (3, lambda: self.choice(value)),
            (1, lambda: self.saturation(value)),
            (1, lambda: self.quotient(value)),
            (1, lambda: self.bit_count(value)),
            (2, lambda: self.through_real(value)),
        )

    def define(self, value: str) -> str:
        self.names.append(f"v{len(self.names)}")
        return f"{self.kind} {self.names[-1]} = ({self.kind})({value});"

    def source(self, inputs: str, result: str) -> str:
        """A parameter is the same in all lanes, and some GPUs compute with such values in other instructions."""
        dice = self.dice
        sources = [f"{inputs}[THREAD + {dice.randrange(OFFSETS)}]" for _ in range(2)]
        statements = [self.define(each) for each in (dice.sample(PARAMETERS, 2) if dice.chance(0.15) else sources)]
        for _ in range(dice.randint(2, 4)):
            self.kind = self.any_kind() if dice.chance(0.35) else self.kind
            statements.append(self.define(self.step(f"({self.kind}){self.names[-1]}")))
        return f"{{ {' '.join(statements)} {result} = ({self.any_kind()}){self.names[-1]}; }}"


class Program:
    def __init__(self, seed: int) -> None:
        self.dice = Dice(seed)
        self.name = f"idioms_{seed}"

    def source(self) -> str:
        inputs = ", ".join(integer_constant(self.dice) for _ in range(LANES + OFFSETS))
        arguments = [f"{self.name}_{each}" for each in PARAMETERS]
        described = ", ".join(f"ARGUMENT({each})" for each in arguments)
        return "\n".join(
            [
                f"uint64_t {self.name}_inputs[] = {{{inputs}}};",
                f"GPU_KERNEL void {self.name}({', '.join(f'uint64_t {each}' for each in PARAMETERS)}) {{",
                "static uint64_t results[IDIOMS][LANES];",
                *(Idiom(self.dice).source(f"{self.name}_inputs", f"results[{i}][THREAD]") for i in range(IDIOMS)),
                "report(results);",
                "}",
                "#ifndef __CGPU__",
                *(f"static uint64_t {each} = {integer_constant(self.dice)};" for each in arguments),
                f"LAUNCH({self.name}, ({', '.join(arguments)}), .grid = 1, .block = LANES, .arguments = {{{described}}})",
                "#endif",
            ]
        )
