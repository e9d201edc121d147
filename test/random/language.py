"""The generator `language`: kernels that use C's types, calls and control flow, and whose threads never interact."""

from c_types import BFLOAT, FLOAT, Integer, Lvalue, Palette, Real, Record, Type, Array, declare, has_portable_bytes
from constants import initializer, integer_constant
from dice import Dice
from expressions import INPUTS, Expressions, Signature
from statements import DEEPEST, POINTERS, Statements, note

HEADER = "language.h"
THREADS = 19  # As in language.h.
STATEMENTS = 14
NOINLINE = "__attribute__((noinline)) "


def promoted(kind: Type) -> str:
    """The type as which an ellipsis passes this one."""
    if isinstance(kind, Integer) and kind.width < 32:
        return "int"
    if isinstance(kind, Real) and kind.format in (FLOAT, BFLOAT):
        return "double" if kind.format == FLOAT else "promoted_bfloat"
    return kind.name


def named(prefix: str, kinds: list[Type]) -> list[Lvalue]:
    return [Lvalue(f"{prefix}{i}", kind) for i, kind in enumerate(kinds)]


def declare_all(objects: list[Lvalue]) -> str:
    return ", ".join(declare(each.type, each.text) for each in objects)


class Program:
    """One kernel, with its types, globals and functions. The same seed always gives the same program.

    Helpers are pure, and expressions call them. Procedures hold the statements. They all have one type, so that they
    can be called through pointers, and they add their hashes to a cell's.
    """

    def __init__(self, seed: int) -> None:
        self.dice, self.name = Dice(seed), f"language_{seed}"
        self.prefix = f"s{seed}"
        self.palette = Palette(self.dice, self.prefix)
        self.payload = self.palette.records[-1]
        self.globals: list[Lvalue] = []
        self.helpers: list[Signature] = []
        self.procedures = self.dice.pick(1, 1, 2, 2, 3)
        self.recurses = self.dice.chance(0.2)
        self.result, *self.parameters = self.value_types(2, 4)
        self.variadic_types = [kind for kind in self.value_types(2, 4) if has_portable_bytes(kind)]

    def value_types(self, least: int, most: int) -> list[Type]:
        return [self.palette.value_type() for _ in range(self.dice.randint(least, most))]

    def values(self, objects: list[Lvalue]) -> Expressions:
        return Expressions(self.palette, objects + self.globals, self.helpers)

    def note(self, whole: Lvalue) -> str:
        if isinstance(whole.type, Record):
            return f"hash = note_{whole.type.name}(hash, &{whole.text});"
        return note(whole.text, whole.type)

    def types(self) -> list[str]:
        lines = []
        for record in self.palette.records:
            head = f"static inline uint64_t note_{record.name}(uint64_t hash, const {record.name} *record)"
            lines += [record.definition(), f"{head} {{ {note('(*record)', record)} return hash; }}"]
        return lines + [f"DEFINE_CELL({self.prefix}_cell, {self.payload.name});"]

    def define_global(self) -> str:
        """Threads share it, so none writes to it."""
        kind = self.palette.object_type()
        is_number = isinstance(kind.element if isinstance(kind, Array) else kind, Integer | Real)
        qualifier = self.dice.pick("", "static const ", "volatile " if is_number else "const ")
        self.globals.append(Lvalue(f"{self.prefix}_g{len(self.globals)}", kind, is_writable=False))
        return f"{qualifier}{declare(kind, self.globals[-1].text)} = {initializer(self.dice, kind)};"

    def define_helper(self) -> str:
        result, *kinds = (
            self.dice.pick(kind, self.dice.choice(self.palette.scalars)) for kind in self.value_types(2, 4)
        )
        helper, parameters = Signature(f"{self.prefix}_helper{len(self.helpers)}", result, kinds), named("a", kinds)
        values = Expressions(self.palette, parameters, self.helpers)
        body = f"return {values.value(result, 2)};"
        if self.dice.chance(0.4):
            body = f"if ({values.condition(0)}) return {values.value(result, 0)}; {body}"
        self.helpers.append(helper)
        return f"{NOINLINE * self.dice.chance(0.8)}static {result.name} {helper.name}({declare_all(parameters)}) {{ {body} }}"

    def define_variadic(self) -> list[str]:
        """It hashes `rounds` repeats of its types, through its own list or a copy."""
        source = self.dice.pick("list", "list", "copy")
        reads = [
            f"{{ {kind.name} value = va_arg({source}, {promoted(kind)}); {self.note(Lvalue('value', kind))} }}"
            for kind in self.variadic_types
        ]
        return [
            f"static uint64_t {self.prefix}_variadic(uint64_t hash, uint32_t rounds, ...) {{",
            "va_list list, copy; va_start(list, rounds); va_copy(copy, list);",
            "while (rounds--) {",
            *reads,
            "}",
            "va_end(copy); va_end(list); return hash;",
            "}",
        ]

    def call_variadic(self, values: Expressions) -> str:
        rounds = self.dice.pick(1, 1, 2)
        arguments = ["hash", "1" if rounds == 1 else f"1 + {values.index(2)}"]
        arguments += [values.value(kind, 0) for kind in self.variadic_types * rounds]
        return f"hash = {self.prefix}_variadic({', '.join(arguments)});"

    def call_procedure(self, values: Expressions, callees: range, leading: str) -> str:
        callee, other = (f"{self.prefix}_procedure{self.dice.choice(callees)}" for _ in range(2))
        if callee != other:
            callee = f"({values.condition(0)} ? {callee} : {other})"
        arguments = ", ".join(values.value(kind, self.dice.pick(0, 0, 1)) for kind in self.parameters)
        result = Lvalue("result", self.result)
        return f"{{ {declare_all([result])} = {callee}({leading}, {arguments}); {self.note(result)} }}"

    def procedure_head(self, number: int) -> str:
        cell, parameters = f"{self.prefix}_cell", declare_all(named("a", self.parameters))
        return (
            f"static {self.result.name} {self.prefix}_procedure{number}(int depth, {cell} *p, {cell} *q, {parameters})"
        )

    def define_procedure(self, number: int) -> list[str]:
        def call_one_of(callees: range, values: Expressions) -> str:
            pointers = ", ".join(self.dice.choices(POINTERS, k=2))
            return f"if (depth) {self.call_procedure(values, callees, f'depth - 1, {pointers}')}"

        def call(values: Expressions) -> str:
            callees = range(0 if self.recurses else number + 1, self.procedures)
            return call_one_of(callees, values) if callees and self.dice.chance(0.7) else self.call_variadic(values)

        parameters = named("a", self.parameters)
        scalars = [self.dice.choice(self.palette.integers), *self.dice.sample(self.palette.scalars, 2)]
        variables = named("v", scalars + [self.palette.object_type()])
        initial = self.values(parameters)
        values = self.values(parameters + variables + [Lvalue(f"{p}->payload", self.payload) for p in POINTERS[:2]])
        return [
            f"{NOINLINE * self.dice.chance(0.6)}{self.procedure_head(number)} {{",
            f"uint64_t hash = 0; int fuel = 6, counters[{DEEPEST}] = {{0}}; {self.prefix}_cell *r = q->next;",
            f"{declare_all(variables[:1])} = {initial.input()};",
            *(f"{declare_all([each])} = {initial.initializer(each.type)};" for each in variables[1:]),
            *([call_one_of(range(number + 1, number + 2), values)] if number + 1 < self.procedures else []),
            *Statements(values, STATEMENTS // self.procedures, call).body(),
            "end:",
            *(self.note(each) for each in parameters + variables),
            "p->hash = mix(p->hash, hash);",
            f"return {values.value(self.result, 1)};",
            "}",
        ]

    def define_kernel(self, parameters: list[Lvalue]) -> list[str]:
        """It prints four hashes: of its parameters, the globals, what its calls return, and the cells."""
        values = self.values(parameters)
        cells = ["own_cell", "shared_cells[THREAD]", "global_cells[THREAD]"]
        first, second = self.dice.sample(cells, 2)
        return [
            f"GPU_KERNEL void {self.name}({declare_all(parameters)}) {{",
            f"START_CELLS({self.prefix}_cell); uint64_t hash = 0;",
            *(f"{cell}.payload = {values.value(self.payload, 0)};" for cell in cells),
            *(self.note(each) for each in parameters),
            "END_PART(0);",
            *(self.note(each) for each in self.globals),
            "END_PART(1);",
            *([self.call_variadic(values)] * self.dice.chance(0.5)),
            self.call_procedure(values, range(1), f"2, &{first}, &{second}"),
            "END_PART(2);",
            f"NOTE_CELLS(note_{self.payload.name});",
            "END_PART(3);",
            "finish(&tally, THREADS);",
            "}",
        ]

    def source(self) -> str:
        inputs = ", ".join(integer_constant(self.dice) for _ in range(THREADS + INPUTS))
        kinds = [kind for kind in self.value_types(2, 4) if has_portable_bytes(kind)] or self.palette.integers[:1]
        parameters = named("k", kinds)
        lines = [
            *self.types(),
            f"static const uint64_t {self.prefix}_inputs[] = {{{inputs}}};",
            *(self.define_global() for _ in range(self.dice.randint(2, 3))),
            *(self.define_helper() for _ in range(self.dice.randint(2, 3))),
            *self.define_variadic(),
            *(f"{self.procedure_head(number)};" for number in range(self.procedures)),
            *(line for number in range(self.procedures) for line in self.define_procedure(number)),
            *self.define_kernel(parameters),
            "#ifndef __CGPU__",
            *(
                f"static {declare(k.type, f'{self.prefix}_{k.text}')} = {initializer(self.dice, k.type)};"
                for k in parameters
            ),
        ]
        arguments = [f"{self.prefix}_{each.text}" for each in parameters]
        described = ", ".join(f"ARGUMENT({argument})" for argument in arguments)
        launch = (
            f"LAUNCH({self.name}, ({', '.join(arguments)}), .grid = 1, .block = THREADS, .arguments = {{{described}}})"
        )
        return "\n".join([*lines, launch, "#endif"])
