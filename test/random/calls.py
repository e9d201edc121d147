"""The generator `calls`: many functions that call each other, written as existing C is.

A call is a statement, and takes one from the thread's count, so every program ends. A function's `bytes` is a window
that some caller owns, or else lies in shared, global or thread-local memory.
"""

from dataclasses import dataclass

import language
from c_types import DOUBLE, FLOAT, Integer, Lvalue, Real, Type
from constants import initializer, integer_constant
from expressions import INPUTS, Expressions
from language import NOINLINE, THREADS, declare_all, named
from statements import DEEPEST, Statements

HEADER = "calls.h"
WINDOW = 24  # As in calls.h.
MOST_CALLS = 80


@dataclass(frozen=True)
class Signature:
    """Functions that share a prototype can be called through pointers. An old-style one has none."""

    name: str
    result: Type
    parameters: list[Lvalue]
    is_old_style: bool = False


@dataclass(frozen=True)
class Function:
    name: str
    signature: Signature


class Body(Statements):
    """The statements of one function. `windows` are those in scope."""

    def __init__(self, program: "Program", number: int, values: Expressions) -> None:
        super().__init__(values, program.statements, lambda _: self.any_call(self.window()))
        self.program, self.number = program, number
        self.windows = ["bytes", "own", *program.thread_windows]
        self.unplaced_labels = []
        self.names = 0

    def new_name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def window(self) -> str:
        return self.dice.choice(self.windows)

    def condition(self) -> str:
        return self.dice.one_of(
            (1, lambda: self.values.condition(0)),
            (1, lambda: f"({self.window()}[{self.dice.randrange(WINDOW)}] & {1 << self.dice.randrange(8)})"),
        )

    def call_of(self, callee: str, signature: Signature, window: str) -> str:
        """It changes no local of the caller's but through `window`, so a setjmp may come before it."""
        values = [self.values.value(each.type, 0) for each in signature.parameters]
        if signature.is_old_style:
            values = [f"({each.type.name}){value}" for each, value in zip(signature.parameters, values, strict=True)]
        result = Lvalue("result", signature.result)
        call = f"{declare_all([result])} = {callee}({', '.join(['state', 'depth - 1', window, *values])});"
        noted = f"uint64_t hash = state->hash; {self.program.note(result)} state->hash = hash;"
        return f"if (depth && state->calls_left-- > 0) {{ {call} {noted} }}"

    def any_call(self, window: str) -> str:
        program = self.program
        may_recurse = self.dice.chance(program.recursion)
        callees = program.functions[0 if may_recurse else self.number + 1 :]
        if not callees:
            return f"state->hash += {window}[0];"
        callee = self.dice.choice(callees)
        name, signature = callee.name, callee.signature
        if signature.is_old_style or not self.dice.chance(program.indirection):
            return self.call_of(name, signature, window)
        peers = [each.name for each in callees if each.signature == signature]
        table = f"{signature.name}_table"
        pointer = self.dice.one_of(
            (1, lambda: f"({self.condition()} ? {name} : {self.dice.choice(peers)})"),
            (may_recurse, lambda: f"{table}[{self.values.index(len(peers))}]"),
            (may_recurse and signature == program.signatures[0], lambda: f"(({signature.name} *)state->callback)"),
        )
        return self.call_of(pointer, signature, window)

    def choose_callback(self) -> str:
        peers = [each.name for each in self.program.functions if each.signature == self.program.signatures[0]]
        return f"state->callback = (void (*)(void)){self.dice.choice(peers)};"

    def byte_statement(self) -> str:
        to, source = (f"{self.window()}[{self.values.index(WINDOW)}]" for _ in range(2))
        return f"{to} += (uint8_t){self.values.integer(0)}; NOTE({source});"

    def unaligned_access(self) -> str:
        kind = self.dice.pick("uint16_t", "uint32_t", "uint32_t", "uint64_t", "struct pair")
        to, source = (f"AT_ANY_ADDRESS({kind}, {self.window()} + {self.values.index(WINDOW - 7)})" for _ in range(2))
        if kind == "struct pair":
            return f"{{ {kind} moved = {source}; moved.third ^= 5; {to} = moved; }} NOTE({source}.first);"
        return f"{to} {self.dice.pick('=', '+=', '^=')} ({kind}){self.values.integer(0)}; NOTE({source});"

    def stack_array(self, depth: int, in_loop: bool) -> str:
        """An array of variable length, or one from alloca, as the window of a few statements."""
        name, count = self.new_name("array"), f"{self.values.index(3)} + 2"
        element, least = self.dice.pick(("uint8_t", 12), ("uint16_t", 6), ("uint32_t", 3), ("uint64_t", 2))
        definition, size = self.dice.pick(
            (f"{element} {name}[({count}) * {least}];", f"sizeof {name}"),
            (f"{element} {name}[{count}][{self.values.index(2)} + {least}];", f"sizeof {name}"),
            (f"{element} {name}[{count}][{least}] __attribute__((aligned(32)));", f"sizeof {name}"),
            *[(f"size_t size = {WINDOW} + {count}; void *{name} = __builtin_alloca(size);", "size")] * (not in_loop),
        )
        start = f"{definition} fill_window({name}, {size}, {self.values.integer(0)}); NOTE({size});"
        self.windows.append(f"((uint8_t *){name})")
        inner = self.any_call(self.windows[-1]) if self.dice.chance(0.5) else self.block(depth, in_loop, 2)
        self.windows.pop()
        return f"{{ {start}\n{inner}\nhash = note_window(hash, {name}, {size}); }}"

    def throw(self) -> str:
        value = self.dice.pick("1", "2", self.values.index(3))
        return f"if (state->handler && {self.condition()}) longjmp(*state->handler, {value});"

    def catch(self) -> str:
        """What changes between setjmp and longjmp is volatile, or belongs to a caller."""
        start = "jmp_buf here, *outer = state->handler; volatile uint32_t progress = 0; state->handler = &here;"
        work = f"progress++; {self.any_call('bytes')} progress += 10; {self.throw() * self.dice.chance(0.3)}"
        caught = self.dice.pick(
            f"if (!setjmp(here)) {{ {work} }} else progress += 100;",
            f"switch (setjmp(here)) {{ case 0: {work} break; case 1: progress += 100; default: progress += 1000; }}",
            f"if (setjmp(here) != 2) {{ if (progress < 2) {{ {work} }} }}",
        )
        return f"{{ {start}\n{caught}\nstate->handler = outer; NOTE(progress); }}"

    def interpreter(self) -> str:
        """Threaded code. It stands outside every block, since a computed goto may not enter or leave an array's."""
        stem = self.new_name("op")
        labels = [f"{stem}_{i}" for i in range(self.dice.randint(2, 4))]
        if self.dice.chance(0.7):
            table = f"static const void *const {stem}[] = {{{', '.join(f'&&{label}' for label in labels)}}};"
            base = ""
        else:
            table = f"static const int {stem}[] = {{{', '.join(f'&&{label} - &&{labels[0]}' for label in labels)}}};"
            base = f"&&{labels[0]} + "

        def go_on() -> str:
            return f"if (fuel-- <= 0) goto {stem}_end; goto *({base}{stem}[bytes[fuel] % {len(labels)}]);"

        arms = [f"{label}: {self.block(0, True, 1)} {go_on()}" for label in labels]
        return "\n".join([table, go_on(), *arms, f"{stem}_end:;"])

    def statement(self, depth: int, in_loop: bool) -> str:
        self.statements_left -= 1
        program, nests = self.program, depth > 0 and self.statements_left > 0
        return self.dice.one_of(
            (3 * nests, lambda: self.compound(depth - 1, in_loop)),
            (3 * (depth > 0) * program.has_arrays, lambda: self.stack_array(depth - 1, in_loop)),
            (2 * (depth == DEEPEST) * program.has_computed_gotos, self.interpreter),
            (2 * program.has_longjmp, self.catch),
            (2 * program.has_longjmp, self.throw),
            (5 * program.is_unaligned, self.unaligned_access),
            (0.5 * bool(program.recursion and program.indirection), self.choose_callback),
            (4, self.assignment),
            (1.5, self.byte_statement),
            (4, lambda: self.call(self.values)),
        )


class Program(language.Program):
    """Each construct is in only some programs, since the compiler treats a kernel that lacks it differently."""

    KIND = "calls"
    # The counts of functions, and of the statements in each.
    SHAPES: tuple[tuple[int, int], ...] = ((3, 5), (5, 4), (8, 3), (12, 2), (24, 1))
    NOINLINE_SHARE = 0.7
    is_unaligned = False

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        dice, self.name = self.dice, f"{self.KIND}_{seed}"
        self.recursion, self.indirection = dice.pick(0, 0.1, 0.3, 0.6), dice.pick(0, 0.3, 0.6)
        self.has_arrays, self.has_longjmp, self.has_computed_gotos = (dice.chance(0.45) for _ in range(3))
        self.has_large_array = dice.chance(0.25)
        # On Vulkan, the larger stack is in the private buffer.
        self.stack_size, self.depth = (8 << 10, 4) if self.has_large_array or dice.chance(0.6) else (14 << 10, 7)
        self.thread_locals = named(f"{self.prefix}_l", [self.palette.object_type() for _ in range(dice.pick(0, 1, 2))])
        self.thread_windows = [f"{self.prefix}_window"] * dice.chance(0.3)
        self.signatures = [self.signature(f"{self.prefix}_type{i}") for i in range(dice.randint(1, 3))]
        count, self.statements = dice.choice(self.SHAPES)
        has_old_style = dice.chance(0.4)
        self.functions = [Function(f"{self.prefix}_f0", self.signatures[0])]
        for number in range(1, count):
            signature = self.old_signature() if has_old_style and dice.chance(0.4) else dice.choice(self.signatures)
            self.functions.append(Function(f"{self.prefix}_f{number}", signature))
        # So that every function has a caller.
        self.parents = [-1, *(dice.randrange(number // 4, number // 2 + 1) for number in range(1, count))]

    def signature(self, name: str) -> Signature:
        result, *kinds = self.value_types(2, 4)
        return Signature(name, result, named("a", kinds))

    def old_signature(self) -> Signature:
        """Its narrow arguments travel promoted."""
        reals = [real for real in self.palette.reals if real.format in (FLOAT, DOUBLE)]
        choices: list[Integer | Real] = [*self.palette.integers, *reals]
        kinds: list[Type] = [self.dice.choice(choices) for _ in range(self.dice.randint(2, 4))]
        return Signature("", kinds[0], named("a", kinds[1:]), is_old_style=True)

    def head(self, name: str, signature: Signature) -> str:
        parameters = ["struct state *state", "int depth", "uint8_t *bytes"]
        parameters += [declare_all([each]) for each in signature.parameters]
        if not signature.is_old_style:
            return f"{signature.result.name} {name}({', '.join(parameters)})"
        names = ", ".join(each.text for each in signature.parameters)
        return f"{signature.result.name} {name}(state, depth, bytes, {names}) {'; '.join(parameters)};"

    def declarations(self) -> list[str]:
        lines = [f"typedef {self.head(signature.name, signature)};" for signature in self.signatures]
        for function in self.functions:
            name, signature = function.name, function.signature
            lines.append(
                f"static {signature.result.name} {name}();"
                if signature.is_old_style
                else f"static {signature.name} {name};"
            )
        for signature in self.signatures:
            if names := ", ".join(each.name for each in self.functions if each.signature == signature):
                qualifier = self.dice.pick("const", "const", "", "volatile")
                lines.append(f"static {signature.name} *{qualifier} {signature.name}_table[] = {{{names}}};")
        for each in self.thread_locals:
            lines.append(f"static _Thread_local {declare_all([each])} = {initializer(self.dice, each.type)};")
        return lines + [f"static __thread uint8_t {name}[WINDOW] = {{1, 2, 3}};" for name in self.thread_windows]

    def define_function(self, number: int) -> list[str]:
        function = self.functions[number]
        parameters = function.signature.parameters
        variables = named("v", [self.dice.choice(self.palette.integers), self.palette.object_type()])
        initial, values = self.values(parameters), self.values(parameters + variables + self.thread_locals)
        body = Body(self, number, values)
        statements = body.body()
        for child, parent in zip(self.functions, self.parents, strict=True):
            if parent == number:
                call = body.call_of(child.name, child.signature, body.window())
                statements.insert(self.dice.randint(0, len(statements)), call)
        return [
            f"{NOINLINE * self.dice.chance(self.NOINLINE_SHARE)}static {self.head(function.name, function.signature)} {{",
            f"uint64_t hash = {number}; int fuel = 4, counters[{DEEPEST}] = {{0}}; uint8_t own[WINDOW] = {{depth}};",
            f"{declare_all(variables[:1])} = {initial.input()};",
            f"{declare_all(variables[1:])} = {initial.initializer(variables[1].type)};",
            *statements,
            *(self.note(each) for each in parameters + variables),
            f"state->hash = mix(state->hash, hash + own[{values.index(WINDOW)}]);",
            f"return {values.value(function.signature.result, 0)};",
            "}",
        ]

    def define_kernel(self, parameters: list[Lvalue]) -> list[str]:
        """It prints four hashes: of the calls, the windows, the thread-local variables, and the count of calls."""
        body, first = Body(self, -1, self.values([])), self.functions[0]
        windows = self.dice.sample(["own", "shared[THREAD]", "global[gpu_global_id(GPU_X)]"], self.dice.randint(1, 3))
        choices = windows + ["far", "(uint8_t *)middle"] * self.has_large_array
        chosen = f"((uint8_t *[]){{{', '.join(choices)}}})[THREAD % {len(choices)}]"
        call = body.call_of(first.name, first.signature, chosen)
        if self.has_large_array:
            call = f"USE_LARGE_ARRAY((uint32_t){body.values.input()}, ({{ {call} }}));"
        return [
            f"GPU_KERNEL void {self.name}({declare_all(parameters) or 'void'}) {{",
            "static struct tally tally; static uint8_t global[BLOCKS * THREADS][WINDOW];",
            "GPU_SHARED uint8_t shared[THREADS][WINDOW]; uint8_t own[WINDOW];",
            f"struct state *state = &(struct state){{.calls_left = {MOST_CALLS}}}; uint64_t hash = 0;",
            f"const int depth = {self.depth};",
            *([body.choose_callback()] * bool(self.recursion and self.indirection)),
            *(f"fill_window({window}, WINDOW, gpu_global_id(GPU_X));" for window in windows),
            call,
            "NOTE(state->hash); END_PART(0);",
            *(f"hash = note_window(hash, {window}, WINDOW);" for window in windows + self.thread_windows),
            "END_PART(1);",
            *(self.note(each) for each in self.thread_locals),
            "END_PART(2); NOTE(state->calls_left); END_PART(3);",
            "finish(&tally, BLOCKS * THREADS);",
            "}",
        ]

    def source(self) -> str:
        inputs = ", ".join(integer_constant(self.dice) for _ in range(THREADS + INPUTS))
        settings = f".grid = BLOCKS, .block = THREADS, .stack_size = {self.stack_size}, .has_thread_locals = true"
        lines = [
            *self.types(),
            f"static const uint64_t {self.prefix}_inputs[] = {{{inputs}}};",
            *self.declarations(),
            *(line for number in range(len(self.functions)) for line in self.define_function(number)),
            *self.define_kernel([]),
        ]
        return "\n".join([*lines, "#ifndef __CGPU__", f"LAUNCH({self.name}, (), {settings})", "#endif"])
