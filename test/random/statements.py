"""The body of a random function: assignments, memory traffic, calls, and control flow of every shape.

Each backward jump burns fuel, so every function ends. `p`, `q` and `r` point at cells, which may be in any memory.
"""

from collections.abc import Callable

from c_types import Complex, Integer, Lvalue, Pointer, Real, Record, Type, Vector, declare, size_bound
from expressions import Expressions, RealValue, is_punnable_scalar

POINTERS = ["p", "q", "r"]
LABELS = 2
DEEPEST = 2
BYTES = 144  # As in language.h.


def note(text: str, kind: Type, depth: int = 0) -> str:
    """Statements that add an object's value, and none of its padding, to `hash`."""
    if isinstance(kind, Integer):
        return f"NOTE({f'fold({text})' if kind.width > 64 else text});"
    if isinstance(kind, Real):
        return f"NOTE({RealValue(text, kind).bits()});"
    if isinstance(kind, Pointer):
        return f"NOTE(*{text});"
    if isinstance(kind, Complex):
        return " ".join(note(f"__{part}__ {text}", kind.element) for part in ("real", "imag"))
    if isinstance(kind, Record):
        fields = kind.fields[-1:] if kind.is_union else kind.fields
        return " ".join(note(f"{text}.{field.name}", field.type, depth) for field in fields)
    i = f"i{depth}"
    return f"for (int {i} = 0; {i} < {kind.count}; {i}++) {{ {note(f'{text}[{i}]', kind.element, depth + 1)} }}"


def is_assignable(part: Lvalue) -> bool:
    """Assigning a whole struct inside a union would leave unspecified bytes where its padding is."""
    kinds = Integer | Real if part.is_in_union else Integer | Real | Pointer | Complex | Vector | Record
    return part.is_writable and isinstance(part.type, kinds)


class Statements:
    def __init__(self, values: Expressions, count: int, call: Callable[[Expressions], str]) -> None:
        self.values, self.dice, self.statements_left, self.call = values, values.dice, count, call
        self.unplaced_labels = list(range(LABELS))

    def body(self) -> list[str]:
        lines = []
        while self.statements_left > 0:
            lines.append(self.statement(DEEPEST, False))
        return lines + [f"label_{label}:;" for label in self.unplaced_labels]

    def condition(self) -> str:
        if self.dice.chance(0.08):
            return f"({self.dice.choice(POINTERS)} == {self.dice.choice(POINTERS)}->next)"
        return self.values.condition(self.dice.pick(0, 0, 1))

    def assignment(self) -> str:
        wanted = self.dice.pick(Integer, Real, Vector, object, object)
        target = self.values.lvalue(lambda part: is_assignable(part) and isinstance(part.type, wanted))
        target = target or self.values.lvalue(is_assignable)
        operator = "="
        if isinstance(target.type, Integer) and self.dice.chance(0.2):
            # A signed sum could overflow, unless it is promoted.
            operator = (
                self.dice.choice("^|&" + "+-" * (target.type.width < 32 and not target.type.is_bit_precise)) + "="
            )
        statement = f"{target.text} {operator} {self.values.value(target.type, self.dice.pick(1, 2, 2))};"
        is_noted = not target.is_in_union and not isinstance(target.type, Record) and self.dice.chance(0.6)
        return f"{statement} {note(target.text, target.type)}" if is_noted else statement

    def hiding(self) -> str:
        """An empty asm, with which libraries hide a value from the optimizer."""
        name = self.values.integer_type(most=64).name
        return f'{{ {name} hidden = {self.values.integer(1)}; __asm__("" : "+r"(hidden)); NOTE(hidden); }}'

    def pointer_statement(self) -> str:
        to, source, other = self.dice.choices(POINTERS, k=3)
        cell = f"{self.values.palette.prefix}_cell"
        return self.dice.pick(
            f"{to} = {source}->next;",
            f"{to} = {self.condition()} ? {source} : {other}->next;",
            f"{to}->next = {source};",
            f"{to} = ({cell} *)((uintptr_t){source}->bytes - offsetof({cell}, bytes));",
            f"{{ {cell} *maybe = {self.condition()} ? {source} : NULL; NOTE(maybe ? maybe->bytes[3] : 1); }}",
        )

    def address(self, size: int, alignment: int = 1) -> str:
        """Of some bytes in a cell. Any two such ranges may overlap."""
        count = min((BYTES - size) // alignment + 1, 9)
        index = self.values.index(count) if self.dice.chance(0.7) else self.dice.randrange(count)
        return f"{self.dice.choice(POINTERS)}->bytes + {index} * {alignment}"

    def byte_statement(self) -> str:
        size, value = self.dice.pick(1, 2, 3, 4, 7, 8, 11, 16), self.values.integer(0)
        row, alignment = self.dice.pick(8, 16, 32, 128), self.dice.pick(1, 4, 4, 8)
        word = self.dice.pick("bytes[5]", "halves[1]", "words[2]")
        operation = self.dice.pick("fetch_add", "fetch_xor", "exchange_n")
        return self.dice.pick(
            f"memmove({self.address(size)}, {self.address(size)}, {size});",
            f"memset({self.address(size)}, (uint8_t){value}, {self.dice.pick(size, self.values.index(size))});",
            f"{{ uint128_t bits = 0; memcpy(&bits, {self.address(size)}, {size}); NOTE(fold(bits)); }}",
            f"MOVE_VECTOR({self.address(row, alignment)}, {self.address(row, alignment)}, {row}, {alignment});",
            f"NOTE(__atomic_{operation}(&{self.dice.choice(POINTERS)}->{word}, (uint8_t){value}, __ATOMIC_RELAXED));",
        )

    def punning(self) -> str:
        part = self.values.lvalue(lambda part: is_punnable_scalar(part) and part.is_writable)
        if not part:
            return self.assignment()
        size = size_bound(part.type)
        if isinstance(part.type, Integer) and self.dice.chance(0.5):
            return f"memcpy((char *)&{part.text}, {self.address(size)}, {size});"
        value = f"{declare(part.type, 'value')} = {self.values.value(part.type, 1)}"
        return f"{{ {value}; memcpy({self.address(size)}, &value, {size}); }}"

    def array_loop(self) -> str:
        """Loops that the optimizer knows: it unrolls them, makes vectors of them, or calls the library instead."""
        name, most = self.dice.pick(("bytes", BYTES), ("halves", BYTES // 2), ("words", BYTES // 4))
        to, source = (f"{pointer}->{name}" for pointer in self.dice.choices(POINTERS, k=2))
        count = self.dice.pick(4, 8, most - 1, self.values.index(most))
        step = self.dice.pick(
            f"if ({to}[i] == (uint8_t)given) break;",
            f"given += {to}[i] * (uint32_t){source}[i + 1];",
            f"given = {to}[i] > given ? {to}[i] : given;",
            f"{to}[i] = {source}[i + 1] {self.dice.choice('+^&')} given;",
            f"given += {to}[(int8_t)(i + 126) % 8 + 8];",
            f"{{ mask = {source}[i] & 4 ? ~mask : mask; NOTE((int32_t)((uint32_t)mask << 31)); }}",
        )
        start = f"uint32_t i = 0, count = {count}, given = {self.values.integer(0)}; int32_t mask = 0;"
        return f"{{ {start} for (; i < count; i++) {step} NOTE(given + i); }}"

    def jump(self, in_loop: bool) -> str:
        return self.dice.pick(
            f"if ({self.condition()} && fuel-- > 0) goto label_{self.dice.randrange(LABELS)};",
            f"if ({self.condition()} && {self.condition()} && fuel < 6) goto end;",
            f"if ({self.condition()}) {self.dice.pick('break', 'continue') if in_loop else 'hash++'};",
        )

    def switch(self, depth: int, in_loop: bool) -> str:
        subject, values = self.dice.pick(
            (self.values.index(6), range(6)),
            (f"(int8_t){self.values.integer(0)}", [-128, -127, -1, 0, 1, 127]),
            (f"(int16_t){self.values.integer(0)}", [-32768, -128, -1, 0, 255, 32767]),
        )
        cases = [f"case {value}" for value in self.dice.sample(values, self.dice.randint(2, 3))] + ["default"]
        self.dice.shuffle(cases)
        arms = "\n".join(f"{case}: {self.block(depth, in_loop, 1)} {self.dice.pick('break;', '')}" for case in cases)
        return f"switch ({subject}) {{\n{arms}\n}}"

    def compound(self, depth: int, in_loop: bool) -> str:
        i = f"counters[{depth}]"
        return self.dice.one_of(
            (1, lambda: f"if ({self.condition()}) {self.block(depth, in_loop)}"),
            (1, lambda: f"if ({self.condition()}) {self.block(depth, in_loop)} else {self.block(depth, in_loop)}"),
            (1, lambda: f"for ({i} = {self.values.index(4)}; {i} > 0; {i}--) {self.block(depth, True)}"),
            (1, lambda: f"while ({self.condition()} && fuel-- > 0) {self.block(depth, True)}"),
            (1, lambda: f"do {self.block(depth, True)} while ({self.condition()} && fuel-- > 0);"),
            (1, lambda: self.switch(depth, in_loop)),
        )

    def statement(self, depth: int, in_loop: bool) -> str:
        self.statements_left -= 1
        label = f"label_{self.unplaced_labels.pop()}:; " if self.unplaced_labels and self.dice.chance(0.2) else ""
        return label + self.dice.one_of(
            (5 * (depth > 0 and self.statements_left > 0), lambda: self.compound(depth - 1, in_loop)),
            (12, self.assignment),
            (1.5, self.pointer_statement),
            (2, self.byte_statement),
            (1, self.punning),
            (0.3, self.hiding),
            (0.7, self.array_loop),
            (2, lambda: self.call(self.values)),
            (2.5, lambda: self.jump(in_loop)),
        )

    def block(self, depth: int, in_loop: bool, most: int = 3) -> str:
        return "{\n" + "\n".join(self.statement(depth, in_loop) for _ in range(self.dice.randint(1, most))) + "\n}"
