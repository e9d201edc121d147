"""The generator `cooperative`: kernels with barriers, warp calls, shared memory and threads that leave early.

Every condition has a known uniformity, so a barrier or a warp call stands only where all the live threads of its block
or warp arrive. The variable `u` is uniform in a block, `w` in a warp, and `a`, `b` and `hash` are each thread's own.
"""

from dataclasses import dataclass, replace
from enum import IntEnum

from dice import Dice

HEADER = "cooperative.h"
STATEMENTS = 14
DEEPEST = 3  # As in cooperative.h.
LABELS = 2
PARAMETERS = "int depth, uint64_t hash, uint32_t u, uint32_t w, uint32_t a"


class Uniformity(IntEnum):
    """The threads that have the same value, or take the same path."""

    THREAD = 0
    WARP = 1
    BLOCK = 2

    @property
    def fuel(self) -> str:
        return f"{self.name.lower()}_fuel-- > 0"

    def counter(self, depth: int) -> str:
        return f"{self.name.lower()}_turns[{depth}]"


THREAD, WARP, BLOCK = Uniformity
LEAVES = {
    BLOCK: ["u", "u", "u", "gpu_block_idx(GPU_X)"],
    WARP: ["w", "w", "w", "gpu_warp_id()", "(THREAD / 64)", "gpu_warp_count()"],
    THREAD: ["a", "a", "b", "b", "THREAD", "gpu_lane_id()"],
}
WAITS = {BLOCK: "gpu_sync_threads();", WARP: "gpu_sync_warp();"}
# For each type that threads exchange: a value of it made from a word, and the word that stands for such a value.
PAYLOADS = {
    "uint32_t": ("{}", "{}"),
    "int8_t": ("(int8_t){}", "(uint32_t){}"),
    "uint16_t": ("(uint16_t){}", "{}"),
    "uint64_t": ("widen({})", "narrow({})"),
    "float": ("(float)(int16_t){}", "(uint32_t)(int32_t){}"),
    "double": ("(double)(int32_t){}", "(uint32_t)(int64_t){}"),
    "struct odd": ("to_odd({})", "from_odd({})"),
}


@dataclass(frozen=True)
class Context:
    """Where a statement stands. `loop` is the uniformity of the loop that `break` would leave."""

    uniformity: Uniformity
    depth: int = DEEPEST
    loop: Uniformity | None = None


class Function:
    """The body of one function, which is called where control flow has the given uniformity."""

    def __init__(self, program: "Program", number: int) -> None:
        self.program, self.number, self.dice = program, number, program.dice
        self.uniformity = program.uniformities[number]
        self.statements_left = STATEMENTS // len(program.uniformities)
        self.unplaced_labels = list(range(LABELS))

    def value(self, uniformity: Uniformity) -> str:
        a = self.dice.choice(LEAVES[uniformity])
        b = self.dice.choice(LEAVES[self.dice.choice([each for each in Uniformity if each >= uniformity])])
        return self.dice.pick(
            f"({a} * {self.dice.getrandbits(32) | 1:#x}u + {b})",
            f"({a} + {self.dice.bits(32):#x}u ^ {b} >> {self.dice.randint(1, 9)})",
            f"({a} * 5 - {b})",
            f"({a} / ({b} % 3 + 1))",
        )

    def condition(self, uniformity: Uniformity) -> str:
        value = self.value(uniformity)
        if uniformity == WARP and self.dice.chance(0.4):
            return self.dice.pick(f"gpu_any({self.rare_condition()})", f"gpu_all(!{self.rare_condition()})")
        if uniformity == THREAD and self.dice.chance(0.2):
            return self.dice.pick(f"THREAD < {self.dice.randint(1, self.program.block)}", "gpu_lane_id() == 0")
        return self.dice.pick(f"({value} >> {self.dice.randrange(6)} & 1)", f"{value} % 3 != 0", f"{value} % 7 < 5")

    def rare_condition(self) -> str:
        return f"({self.value(THREAD)} % {self.dice.pick(5, 11, 37)} == 0)"

    def through(self, kind: str, call: str) -> str:
        """The word that comes of `call`, with a thread's own value of this type in place of its {}."""
        make, read = PAYLOADS[kind]
        return read.format(call.format(make.format(self.value(THREAD))))

    def assign(self, uniformity: Uniformity, value: str) -> str:
        variable = self.dice.choice({THREAD: "ab", WARP: "w", BLOCK: "u"}[uniformity])
        return f"{variable} += {value}; NOTE({variable});"

    # Statements in which threads communicate.

    def shuffle(self) -> str:
        lane = self.dice.pick(1, 2, 3, 8, 16, 33, f"{self.value(WARP)} % 9", f"{self.value(THREAD)} % 70")
        call = f"gpu_shfl_{self.dice.pick('up', 'down', 'xor', 'broadcast')}({{}}, {lane})"
        return self.assign(THREAD, self.through(self.dice.choice(list(PAYLOADS)), call))

    def vote(self) -> str:
        vote = self.condition(THREAD)
        agreed = self.dice.pick("w", f"{self.value(THREAD)} % 50 / 49", f"widen(THREAD / {self.dice.pick(8, 16, 32)})")
        result = self.dice.pick(f"narrow(gpu_ballot({vote}))", f"gpu_popcount({vote})", f"gpu_uniform({agreed})")
        return self.assign(WARP, result)

    def reduction(self, scope: Uniformity) -> str:
        """The reals are small integers, so their sums are exact in any order."""
        name = f"gpu_{scope.name.lower()}_reduce"
        if self.dice.chance(0.2):
            return self.assign(scope, self.through("uint64_t", f"{name}({{}}, compose)"))
        kind = self.dice.choice([kind for kind in PAYLOADS if kind != "struct odd"])
        return self.assign(scope, self.through(kind, f"{name}_{self.dice.pick('sum', 'sum', 'min', 'max')}({{}})"))

    def scan(self, scope: Uniformity) -> str:
        prefix, total = f"gpu_{scope.name.lower()}", ", NULL" * (scope == BLOCK)
        kind, call = self.dice.pick(
            ("uint32_t", "sum_inclusive({})"),
            ("float", f"sum_exclusive({{}}{total})"),
            ("uint64_t", "scan_inclusive({}, compose)"),
            ("uint64_t", f"scan_exclusive({{}}, compose, IDENTITY{total})"),
        )
        return self.assign(THREAD, self.through(kind, f"{prefix}_{call}"))

    def exchange(self, scope: Uniformity) -> str:
        """Write, wait, read, wait. No thread leaves before the first wait, since its write might then not be seen."""
        program, wait = self.program, WAITS[scope]
        if scope == BLOCK:
            tile = f"{program.prefix}_{self.dice.pick('tile', 'tile', 'rows[gpu_block_idx(GPU_X)]')}"
            to = self.dice.pick("THREAD", f"(THREAD + u % 64) % {program.members}")
            source = f"{self.value(THREAD)} % {program.members}"
        else:
            tile, to = f"{program.prefix}_warp_tile", "THREAD"
            source = f"thread_in_warp({self.value(THREAD)}, {program.members})"
        make, read = PAYLOADS[program.tile_type]
        return "\n".join(
            [
                f"{tile}[{to}] = {make.format(self.value(THREAD))}; {wait}",
                *([self.leave()] if program.exits_left and self.dice.chance(0.15) else []),
                f"{self.assign(THREAD, read.format(f'{tile}[{source}]'))} {wait}",
            ]
        )

    def count(self) -> str:
        counter = f"{self.program.prefix}_counter"
        update = f"gpu_atomic_{self.dice.pick('add', 'xor', 'max')}(&{counter}, {self.value(THREAD)});"
        wait = WAITS[BLOCK]
        return f"if ({self.condition(THREAD)}) {update} {wait}\n{self.assign(BLOCK, counter)} {wait}"

    def communication(self, uniformity: Uniformity) -> str:
        in_block, in_warp = uniformity == BLOCK, self.program.uses_warps or uniformity == WARP
        in_whole_block = in_block and in_warp and not self.program.has_exits
        return self.dice.one_of(
            (3 * in_warp, self.shuffle),
            (2 * in_warp, self.vote),
            (1.5 * in_warp, lambda: self.reduction(WARP)),
            (0.7 * in_warp, lambda: self.scan(WARP)),
            (1 * in_warp, lambda: self.exchange(WARP)),
            (4 * in_block, lambda: self.exchange(BLOCK)),
            (1.5 * in_block, self.count),
            (1 * in_block, lambda: WAITS[BLOCK]),
            (1 * in_whole_block, lambda: self.dice.pick(self.reduction, self.scan)(BLOCK)),
        )

    # Control flow.

    def narrower(self, uniformity: Uniformity) -> Uniformity:
        choices = [each for each in Uniformity if each <= uniformity and (each != WARP or self.program.uses_warps)]
        return self.dice.choice(choices + [uniformity] * 3)

    def leave(self) -> str:
        """Some lanes, or whole warps, or a whole block."""
        self.program.exits_left -= 1
        condition = self.dice.pick(
            self.rare_condition(),
            self.rare_condition(),
            f"THREAD % {self.dice.pick(2, 8, 32)} == 0",
            f"THREAD / {self.dice.pick(8, 32)} == {self.value(BLOCK)} % 3",
            f"{self.value(BLOCK)} % 7 == 0",
        )
        finish = f"FINISH({self.program.prefix});"
        ways = [f"{{ {finish} exit(0); }}"] + [f"{{ {finish} return; }}", "goto end;"] * 2 * (self.number == 0)
        return f"if ({condition}) {self.dice.choice(ways)}"

    def jump(self, context: Context) -> str:
        here = context.uniformity
        jumps = ["hash++;"] + ["break;", "continue;"] * 2 * (here == context.loop)
        if here == self.uniformity:
            jumps += [f"if ({here.fuel}) goto label_{self.dice.randrange(LABELS)};"] * 2
            jumps += ["if (depth < 2) goto end;"] * (self.number > 0)
        return f"if ({self.condition(here)}) {{ {self.dice.choice(jumps)} }}"

    def callees(self, uniformity: Uniformity) -> list[int]:
        first = 1 if self.program.recurses else self.number + 1
        return [i for i, needed in enumerate(self.program.uniformities) if i >= first and needed <= uniformity]

    def call(self, number: int) -> str:
        needed = self.program.uniformities[number]
        other = self.dice.choice([i for i in self.callees(needed) if self.program.uniformities[i] == needed])
        callee, choice = f"{self.program.prefix}_function{number}", ""
        if other != number:
            choice = f"bool is_first = {self.condition(needed)}; "
            callee = f"(is_first ? {callee} : {self.program.prefix}_function{other})"
        return f"if (depth) {{ {choice}hash = {callee}(depth - 1, hash, u, w, a); b += narrow(hash); }}"

    def uneven_loop(self, context: Context) -> str:
        """Threads make the same calls, but each in its own turns of the loop."""
        i = context.uniformity.counter(context.depth - 1)
        delay = f"{self.assign(THREAD, self.value(THREAD))} if ({self.condition(THREAD)} && {THREAD.fuel}) continue;"
        return f"for ({i} = {self.dice.pick(2, 3)}; {i} > 0;) {{\n{delay}\n{self.communication(context.uniformity)} {i}--;\n}}"

    def switch(self, context: Context) -> str:
        cases = [f"case {value}" for value in self.dice.sample(range(4), 2)] + ["default"]
        self.dice.shuffle(cases)
        inside = replace(context, loop=context.loop if context.loop == context.uniformity else None)
        arms = "\n".join(f"{case}: {self.block(inside, 1)} {self.dice.pick('break;', '')}" for case in cases)
        return f"switch ({self.value(context.uniformity)} % 4) {{\n{arms}\n}}"

    def compound(self, context: Context) -> str:
        here = self.narrower(context.uniformity)
        branch = replace(context, uniformity=here, depth=context.depth - 1)
        loop, i, condition = replace(branch, loop=here), here.counter(branch.depth), self.condition(here)
        turns = self.dice.pick(2, 3, f"1 + {self.value(here)} % 3", f"{self.value(here)} % 4")
        # A loop with no test of its own ends when its threads have all left.
        can_stay = self.number == 0 and self.program.only_leaves and here == context.uniformity == BLOCK
        stay = f"if ({self.rare_condition()} || !({THREAD.fuel})) goto end;"
        return self.dice.one_of(
            (0.5 * can_stay, lambda: f"if ({condition}) for (;;) {{ {stay} {self.block(loop)} }}"),
            (1, lambda: f"if ({condition}) {self.block(branch)}"),
            (1, lambda: f"if ({condition}) {self.block(branch)} else {self.block(branch)}"),
            (2, lambda: f"for ({i} = {turns}; {i} > 0; {i}--) {self.block(loop)}"),
            (0.7, lambda: f"while ({condition} && {here.fuel}) {self.block(loop)}"),
            (0.7, lambda: f"do {self.block(loop)} while ({condition} && {here.fuel});"),
            (0.7, lambda: self.switch(branch)),
        )

    def statement(self, context: Context) -> str:
        self.statements_left -= 1
        here, label = context.uniformity, ""
        if self.unplaced_labels and here == self.uniformity and self.dice.chance(0.2):
            label = f"label_{self.unplaced_labels.pop()}:; "
        can_nest, callees = context.depth > 0 and self.statements_left > 0, self.callees(here)
        target = self.dice.choice([each for each in Uniformity if each <= here])
        return label + self.dice.one_of(
            (5 * can_nest, lambda: self.compound(context)),
            (0.5 * (can_nest and here > THREAD and not self.program.only_leaves), lambda: self.uneven_loop(context)),
            (9 * (here > THREAD), lambda: self.communication(here)),
            (2, lambda: self.assign(target, self.value(target))),
            (2 * (self.program.exits_left > 0), self.leave),
            (1.5 * bool(callees), lambda: self.call(self.dice.choice(callees))),
            (2, lambda: self.jump(context)),
        )

    def block(self, context: Context, most: int = 3) -> str:
        return "{\n" + "\n".join(self.statement(context) for _ in range(self.dice.randint(1, most))) + "\n}"

    def body(self) -> list[str]:
        lines = ["DECLARE_VARIABLES;"]
        while self.statements_left > 0:
            lines.append(self.statement(Context(self.uniformity)))
        if self.number == 0:
            for callee in self.callees(self.uniformity):
                lines.insert(self.dice.randint(1, len(lines)), self.call(callee))
        lines += [f"label_{label}:;" for label in self.unplaced_labels]
        if self.number == 0 and self.program.has_exits and self.dice.chance(0.4):
            # Each thread stays for its own number of turns, and then has nothing left to do but end.
            lines.append(
                f"for (uint32_t turns = a % 5; turns > 0; turns--) {{\n{self.communication(self.uniformity)}\n}}"
            )
        return lines + ["end:;"]


class Program:
    """One kernel, which is function 0, and those that it calls. The same seed always gives the same program."""

    def __init__(self, seed: int) -> None:
        self.dice = dice = Dice(seed)
        self.name, self.prefix = f"cooperative_{seed}", f"s{seed}"
        self.grid, self.block = dice.pick(1, 2, 3), dice.pick(32, 64, 128, dice.randint(2, 40), dice.randint(33, 160))
        self.has_exits, self.uses_warps, self.recurses = dice.chance(0.7), dice.chance(0.85), dice.chance(0.15)
        self.exits_left = dice.randint(1, 3) * self.has_exits
        #: Whether threads part before a barrier or a warp call only to leave, as in most kernels with guards.
        self.only_leaves = self.has_exits and dice.chance(0.6)
        if self.only_leaves:
            self.exits_left += 2
            self.recurses, self.uses_warps = False, self.uses_warps and dice.chance(0.6)
        #: Threads from this one on return at once.
        self.members = dice.randint(self.block // 2, self.block) if self.has_exits and dice.chance(0.5) else self.block
        widest = WARP if self.uses_warps and dice.chance(0.2) else BLOCK
        scopes = [widest, widest, THREAD] + [WARP, WARP] * self.uses_warps
        self.uniformities = [widest, *dice.choices(scopes, k=dice.pick(0, 0, 1, 1, 2))]
        self.tile_type = dice.choice(list(PAYLOADS))

    def head(self, number: int) -> str:
        return f"static uint64_t {self.prefix}_function{number}({PARAMETERS})"

    def define_function(self, number: int) -> list[str]:
        attribute = "__attribute__((noinline)) " * (self.dice.chance(0.6) and not self.only_leaves)
        return [f"{attribute}{self.head(number)} {{", *Function(self, number).body(), "return mix(hash, a ^ b);", "}"]

    def define_kernel(self) -> list[str]:
        size = f"GPU_BLOCK_SIZE({self.block}) " * self.dice.chance(0.3)
        return [
            f"GPU_KERNEL {size}void {self.name}(uint32_t u, uint32_t members) {{",
            *(["if (THREAD >= members) return;"] if self.members < self.block else []),
            f"START_KERNEL({self.prefix}, {PAYLOADS[self.tile_type][0].format('a')}); {WAITS[self.uniformities[0]]}",
            *Function(self, 0).body(),
            f"FINISH({self.prefix});",
            "}",
        ]

    def source(self) -> str:
        prefix, callees = self.prefix, range(1, len(self.uniformities))
        lines = [
            f"DEFINE_MEMORY({prefix}, {self.tile_type}, {self.grid}, {self.members});",
            *(f"{self.head(number)};" for number in callees),
            *self.define_kernel(),
            *(line for number in callees for line in self.define_function(number)),
            "#ifndef __CGPU__",
            f"static uint32_t {prefix}_u = {self.dice.getrandbits(32)}, {prefix}_members = {self.members};",
            f"LAUNCH({self.name}, ({prefix}_u, {prefix}_members), .grid = {self.grid}, .block = {self.block},",
            f"       .uses_warps = true, .arguments = {{ARGUMENT({prefix}_u), ARGUMENT({prefix}_members)}})",
            "#endif",
        ]
        return "\n".join(lines)
