"""Writes random C programs that have no undefined behaviour, and whose threads each compute one hash.

Expressions have no side effects, arithmetic that could overflow is unsigned, and each backward jump burns fuel.
"""

import random
from collections.abc import Callable

WIDTHS = [8, 16, 32, 32, 64, 64]
FIELDS = ["large", "medium", "small", "low", "middle", "high", "whole", "record.length", "record.port", "record.stamp"]
ARRAYS: list[tuple[str, int | str]] = [("words", 3), ("halves", 2), ("parts", 4), ("bytes", "BYTES")]
VARIABLES = 5
POINTERS = ["p", "q", "r"]
LABELS = 3
PARAMETERS = "uint32_t depth, struct cell *p, struct cell *q, struct pair given"


class Program:
    """One kernel and its functions. The same seed always gives the same program."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.name = f"program_{seed}"
        self.functions = self.random.choice([1, 1, 2, 3])
        self.recurses = self.chance(0.25)
        self.meets = self.chance(0.25)
        self.widths = WIDTHS + [128] * self.random.choice([0, 0, 2])
        self.has_reals = self.chance(0.2)
        self.current = 0
        self.unplaced_labels: list[int] = []
        self.statements_left = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def pick(self, *choices: str) -> str:
        return self.random.choice(choices)

    def integer_type(self) -> str:
        return f"{self.pick('u', '')}int{self.random.choice(self.widths)}_t"

    def variable(self) -> str:
        return f"v{self.random.randrange(VARIABLES)}"

    def index(self, count: int | str) -> str:
        return f"(uint32_t){self.variable()} % {count}"

    def location(self) -> str:
        kind = self.random.random()
        if kind < 0.7:
            return self.variable()
        if kind < 0.76:
            return f"local[{self.index(4)}]"
        if kind < 0.88:
            return f"{self.pick(*POINTERS)}->{self.pick(*FIELDS)}"
        name, count = self.random.choice(ARRAYS)
        return f"{self.pick(*POINTERS)}->{name}[{self.index(count)}]"

    def constant(self) -> str:
        bits = self.random.choice([1, 3, 7, 8, 15, 16, 31, 32, 63, 64])
        return f"{self.random.choice([self.random.getrandbits(bits), 2**bits - 1, 2 ** (bits - 1)]):#x}u"

    def condition(self) -> str:
        if self.chance(0.15):
            return f"({self.condition()} {self.pick('&&', '||')} {self.condition()})"
        if self.chance(0.1):
            return f"({self.pick(*POINTERS)} == {self.pick(*POINTERS)}->next)"
        if self.chance(0.4):
            return f"({self.location()} & {1 << self.random.randrange(4)})"
        kind = self.integer_type()
        return f"(({kind}){self.expression(1)} {self.pick('<', '<=', '>', '>=', '!=')} ({kind}){self.expression(0)})"

    def real_expression(self, a: str, b: str) -> str:
        kind, suffix = self.random.choice([("float", "f"), ("double", "")])
        x, y = f"({kind})(int32_t){a}", f"({kind})((uint16_t){b} | 1)"
        value = self.pick(
            f"{x} / {y}",
            f"{x} * {y} + {x}",
            f"__builtin_fma{suffix}({x}, {y}, {x})",
            f"__builtin_sqrt{suffix}({y})",
            f"__builtin_floor{suffix}({x} / {y})",
        )
        return f"(int64_t)(({value}) * 4096)"

    def builtin(self, a: str, b: str) -> str:
        kind = self.integer_type()
        operation = self.pick("add", "sub", "mul")
        return self.pick(
            f"__builtin_clzll((uint64_t){a} | 1)",
            f"__builtin_ctz((uint32_t){a} | 0x80000000u)",
            f"__builtin_popcountll((uint64_t){a})",
            f"__builtin_bswap16((uint16_t){a})",
            f"__builtin_bswap64((uint64_t){a})",
            f"__builtin_{operation}_overflow(({kind}){a}, ({kind}){b}, &({kind}){{0}})",
            f"((uint32_t){a} << ({self.index(32)}) | (uint32_t){b} >> 7)",
        )

    def expression(self, depth: int) -> str:
        if depth == 0:
            return self.constant() if self.chance(0.2) else self.location()
        a, b = self.expression(depth - 1), self.expression(self.random.randrange(depth))
        width = self.random.choice(self.widths)
        kind, wrapping = f"{self.pick('u', '')}int{width}_t", f"uint{max(width, 32)}_t"
        choice = self.random.random()
        if choice < 0.5:
            return f"({kind})(({wrapping}){a} {self.pick('+', '-', '*', '^', '&', '|')} ({wrapping}){b})"
        if choice < 0.6:
            return f"({kind})(({wrapping}){a} << (uint32_t){b} % {width})"
        if choice < 0.7:
            return f"(({kind}){a} >> (uint32_t){b} % {width})"
        if choice < 0.76:
            # A divisor that is 2 modulo 4 is neither 0 nor -1. Wide division is a large function of the library's.
            kind = kind.replace("128", "64") if self.chance(0.8) else kind
            return f"(({kind}){a} {self.pick('/', '%')} ({kind})(({kind}){b} & ~1 | 2))"
        if choice < 0.84:
            return f"({self.condition()} ? ({kind}){a} : ({kind}){b})"
        return self.real_expression(a, b) if self.has_reals and self.chance(0.7) else self.builtin(a, b)

    def assignment(self) -> str:
        return f"{self.location()} = {self.expression(self.random.choice([1, 2, 2]))}; hash += {self.variable()};"

    def memory_statement(self) -> str:
        to, source, other, size = *self.random.choices(POINTERS, k=3), self.random.choice([1, 2, 3, 4, 7, 8, 11])
        room = self.index(f"(BYTES - {size})")
        return self.pick(
            f"{to} = {source}->next;",
            f"{to} = {self.condition()} ? {source} : {other}->next;",
            f"{to}->next = {source};",
            f"{to} = (struct cell *)((uintptr_t){source}->bytes - offsetof(struct cell, bytes));",
            f"{{ struct cell *maybe = {self.condition()} ? {source} : NULL; hash += maybe ? maybe->small : 1; }}",
            f"{to}->record = {source}->record;",
            f"memmove({to}->bytes + {room}, {source}->bytes + 1, {size});",
            f"memset({to}->bytes + {room}, (uint8_t){self.variable()}, {size});",
            f"{{ uint128_t bits = 0; memcpy(&bits, {source}->bytes + {room}, {size}); hash ^= bits ^ bits >> 60; }}",
            f"hash += __atomic_fetch_{self.pick('add', 'xor')}(&{to}->{self.pick('whole', 'halves[1]', 'parts[2]')}, "
            f"(uint8_t){self.variable()}, __ATOMIC_RELAXED);",
        )

    def call(self) -> str:
        first = 0 if self.recurses else self.current + 1
        if first == self.functions or self.chance(0.1):
            return f"hash += sum_pairs({self.index(3)}, (int){self.variable()}, 2.5, 7, (double)(int8_t)v0);"
        callee, other = (f"{self.name}_{self.random.randrange(first, self.functions)}" for _ in range(2))
        if self.chance(0.3):
            callee = f"({self.condition()} ? {callee} : {other})"
        given = f"(struct pair){{{self.variable()}, {{{self.variable()}, 1, {self.variable()}}}}}"
        arguments = f"depth - 1, {self.pick(*POINTERS)}, {self.pick(*POINTERS)}, {given}"
        return f"if (depth) {{ given = {callee}({arguments}); {self.variable()} = given.first; }}"

    def jump(self, in_loop: bool) -> str:
        target = f"goto label_{self.random.randrange(LABELS)}"
        return self.pick(
            f"if ({self.condition()} && fuel-- > 0) {target};",
            f"if ({self.condition()} && {self.condition()}) goto end;",
            f"if ({self.condition()}) {self.pick('break', 'continue') if in_loop else 'hash++'};",
        )

    def switch(self, depth: int, in_loop: bool) -> str:
        cases = [f"case {value}" for value in self.random.sample(range(6), self.random.randint(2, 4))] + ["default"]
        self.random.shuffle(cases)
        arms = "\n".join(f"{case}: {self.block(depth, in_loop, 1)} {self.pick('break;', '')}" for case in cases)
        return f"switch ({self.index(6)}) {{\n{arms}\n}}"

    def compound(self, depth: int, in_loop: bool) -> str:
        counter = f"counters[{depth}]"
        forms: list[Callable[[], str]] = [
            lambda: f"if ({self.condition()}) {self.block(depth, in_loop)}",
            lambda: f"if ({self.condition()}) {self.block(depth, in_loop)} else {self.block(depth, in_loop)}",
            lambda: f"for ({counter} = {self.index(4)}; {counter} > 0; {counter}--) {self.block(depth, True)}",
            lambda: f"while ({self.condition()} && fuel-- > 0) {self.block(depth, True)}",
            lambda: f"do {self.block(depth, True)} while ({self.condition()} && fuel-- > 0);",
            lambda: self.switch(depth, in_loop),
        ]
        return self.random.choice(forms)()

    def statement(self, depth: int, in_loop: bool) -> str:
        self.statements_left -= 1
        label = f"label_{self.unplaced_labels.pop()}:; " if self.unplaced_labels and self.chance(0.2) else ""
        kind = self.random.random()
        if kind < 0.3 and depth > 0 and self.statements_left > 0:
            return label + self.compound(depth - 1, in_loop)
        if kind < 0.6:
            return label + self.assignment()
        if kind < 0.72:
            return label + self.memory_statement()
        if kind < 0.8 and self.meets:
            return label + self.pick("BARRIER();", f"{self.variable()} = OWN_VALUE((uint32_t){self.variable()});")
        return label + (self.call() if kind > 0.92 else self.jump(in_loop))

    def block(self, depth: int, in_loop: bool, most: int = 3) -> str:
        return "{\n" + "\n".join(self.statement(depth, in_loop) for _ in range(self.random.randint(1, most))) + "\n}"

    def function(self, number: int) -> str:
        self.current, self.unplaced_labels = number, list(range(LABELS))
        self.statements_left = 20 // self.functions
        variables = [
            f"{self.integer_type()} v{i} = given.first * {self.constant()} + given.second[{i % 3}];"
            for i in range(VARIABLES)
        ]
        body = []
        while self.statements_left > 0:
            body.append(self.statement(3, False))
        total = " ^ ".join(f"(uint64_t)(v{i} ^ (uint128_t)v{i} >> 64) * {2 * i + 1}" for i in range(VARIABLES))
        return "\n".join(
            [
                f"{self.pick('', '__attribute__((noinline)) ')}static struct pair {self.name}_{number}({PARAMETERS}) {{",
                "uint64_t hash = 0; int fuel = 9, counters[3] = {0}; struct cell *r = q->next;",
                f"{self.integer_type()} local[4] = {{1, depth, 3, given.first}};",
                *variables,
                *body,
                *(f"label_{label}:;" for label in self.unplaced_labels),
                f"end: return (struct pair){{mix(hash, {total}), {{local[0], local[1] ^ local[2], local[3]}}}};",
                "}",
            ]
        )

    def source(self, place: int) -> str:
        """The kernel writes its threads' hashes to row `place` of `results`."""
        first, second = self.random.sample(["private_cells", "shared_cells[THREAD]", "global_cells[THREAD]"], 2)
        cells = "private_cells, shared_cells[THREAD], global_cells[THREAD]"
        return "\n".join(
            [
                *(f"static struct pair {self.name}_{i}({PARAMETERS});" for i in range(self.functions)),
                *(self.function(i) for i in range(self.functions)),
                f"GPU_KERNEL void {self.name}(void) {{",
                "GPU_SHARED struct cell shared_cells[THREADS][CELLS]; struct cell private_cells[CELLS];",
                f"start_cells({cells});",
                "struct pair start = {mix(THREAD, 77) >> THREAD, {THREAD, 2, 3}};",
                f"struct pair end = {self.name}_0(2, {first}, {second} + 1, start);",
                "uint64_t hash = end.first + end.second[0] + 3 * end.second[1] + 5 * end.second[2];",
                f"results[{place}][THREAD] = hash_cells(hash, {cells});",
                "}",
            ]
        )


def batch(seeds: list[int]) -> tuple[str, list[str]]:
    """A file of programs, and its kernels in the order in which to run them. The last prints a line for each seed."""
    programs = [Program(seed) for seed in seeds]
    kernels = [program.name for program in programs] + ["report"]
    source = f"""#include "program.h"
static uint64_t results[{len(seeds)}][THREADS];
{chr(10).join(program.source(place) for place, program in enumerate(programs))}
GPU_KERNEL void report(void) {{
    for (volatile int place = 0; THREAD == 0 && place < {len(seeds)}; place++) {{
        uint64_t hash = 0;
        for (volatile int thread = 0; thread < THREADS; thread++) hash = mix(hash, results[place][thread]);
        printf("%016llx\\n", (unsigned long long)hash);
    }}
}}
#ifndef __CGPU__
int main(void) {{
    {" ".join(f"for (THREAD = 0; THREAD < THREADS; THREAD++) {kernel}();" for kernel in kernels)}
}}
#endif
"""
    return source, kernels
