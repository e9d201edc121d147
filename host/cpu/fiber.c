#include "host/cpu/fiber.h"

#include "host/cpu/platform.h"

#ifdef TWIN_TRIPLE
#include <string.h>

// Weak, since the program and its kernels may be sanitized where this library is not.
#define WEAK __attribute__((weak, visibility("default")))
WEAK void __sanitizer_start_switch_fiber(void **state, const void *stack, size_t size);
WEAK void __sanitizer_finish_switch_fiber(void *state, const void **old_stack, size_t *old_size);
WEAK void __asan_unpoison_memory_region(const volatile void *start, size_t size);
WEAK void *__tsan_get_current_fiber(void);
WEAK void *__tsan_create_fiber(unsigned flags);
WEAK void __tsan_destroy_fiber(void *fiber);
WEAK void __tsan_switch_to_fiber(void *fiber, unsigned flags);

/// Pushes the registers that a call preserves, saves the stack pointer, and pops them from the other stack.
/// The call that is resumed there returns `answer`.
uint64_t fiber_swap_stacks(void **save, void *load, uint64_t answer);
/// Where a new fiber's first swap returns to. It calls `function(argument)`, and ends a debugger's backtrace.
void fiber_trampoline(void);

#define ASSEMBLY_FUNCTION(name, body)                                                                           \
    __asm__(".pushsection .text\n.p2align 4\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" \
            "" #name ":\n" body ".size " #name ", . - " #name "\n.popsection")

#ifdef __x86_64__
struct saved_registers {
    uintptr_t r15, r14, r13, argument, function, rbp, return_address;
};

// A `ret` would be predicted to go back to the last caller, and the resumed fiber is most often one barrier behind it.
ASSEMBLY_FUNCTION(fiber_swap_stacks, "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
                                     "mov %rsp, (%rdi)\n"
                                     "mov %rsi, %rsp\n"
                                     "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp\n"
                                     "mov %rdx, %rax\n"
                                     "pop %rcx; notrack jmp *%rcx\n");
ASSEMBLY_FUNCTION(fiber_trampoline, ".cfi_startproc\n"
                                    ".cfi_undefined rip\n"
                                    "mov %r12, %rdi\n"
                                    "call *%rbx\n"
                                    "ud2\n"
                                    ".cfi_endproc\n");
#else
struct saved_registers {
    uintptr_t function, argument, x21_to_x29[9], return_address, d8_to_d15[8];
};

ASSEMBLY_FUNCTION(fiber_swap_stacks, "stp x19, x20, [sp, -160]!; stp x21, x22, [sp, 16]; stp x23, x24, [sp, 32]\n"
                                     "stp x25, x26, [sp, 48]; stp x27, x28, [sp, 64]; stp x29, x30, [sp, 80]\n"
                                     "stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]\n"
                                     "stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n"
                                     "mov x3, sp\n"
                                     "str x3, [x0]\n"
                                     "mov x0, x2\n"
                                     "mov sp, x1\n"
                                     "ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]\n"
                                     "ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]\n"
                                     "ldp x25, x26, [sp, 48]; ldp x27, x28, [sp, 64]; ldp x29, x30, [sp, 80]\n"
                                     "ldp x21, x22, [sp, 16]; ldp x23, x24, [sp, 32]; ldp x19, x20, [sp], 160\n"
                                     "ret\n");
ASSEMBLY_FUNCTION(fiber_trampoline, ".cfi_startproc\n"
                                    ".cfi_undefined x30\n"
                                    "mov x0, x20\n"
                                    "blr x19\n"
                                    "brk 0\n"
                                    ".cfi_endproc\n");
#endif

void fiber_adopt_thread(struct fiber *fiber) {
    *fiber = (struct fiber){.tsan_state = __tsan_get_current_fiber ? __tsan_get_current_fiber() : NULL};
}

/// This is also how the bounds of an adopted thread's stack become known.
static void finish_switch(struct fiber *fiber) {
    if (__sanitizer_finish_switch_fiber)
        __sanitizer_finish_switch_fiber(fiber->asan_state, &fiber->resumed_by->stack, &fiber->resumed_by->stack_size);
}

static void enter(struct fiber *fiber) {
    finish_switch(fiber);
    fiber->run(fiber->data);
}

void fiber_start(struct fiber *fiber, void *stack, size_t stack_size, void (*run)(void *data), void *data) {
    struct saved_registers *registers = (struct saved_registers *)((char *)stack + stack_size) - 1;
    *registers = (struct saved_registers){
        .function = (uintptr_t)enter, .argument = (uintptr_t)fiber, .return_address = (uintptr_t)fiber_trampoline};
    *fiber =
        (struct fiber){.stack_pointer = registers, .stack = stack, .stack_size = stack_size, .run = run, .data = data};
    if (__tsan_create_fiber) fiber->tsan_state = __tsan_create_fiber(0);
}

__attribute__((noinline)) static uint64_t switch_under_sanitizer(struct fiber *from, struct fiber *to,
                                                                 uint64_t answer) {
    void *load = to->stack_pointer;
    if (__sanitizer_start_switch_fiber) {
        to->resumed_by = from;
        __sanitizer_start_switch_fiber(&from->asan_state, to->stack, to->stack_size);
    }
    if (__tsan_switch_to_fiber) __tsan_switch_to_fiber(to->tsan_state, 0);
    answer = fiber_swap_stacks(&from->stack_pointer, load, answer);
    finish_switch(from);
    return answer;
}

uint64_t fiber_switch(struct fiber *from, struct fiber *to, uint64_t answer) {
    if (__sanitizer_start_switch_fiber || __tsan_switch_to_fiber) return switch_under_sanitizer(from, to, answer);
    return fiber_swap_stacks(&from->stack_pointer, to->stack_pointer, answer);
}

/// ASan frees the frames that it keeps for a fiber only as that fiber leaves for good, so this acts out such a visit.
__attribute__((no_sanitize_address)) static void free_asan_state(const struct fiber *fiber) {
    void *own_state;
    const void *own_stack;
    size_t own_size;
    __sanitizer_start_switch_fiber(&own_state, fiber->stack, fiber->stack_size);
    __sanitizer_finish_switch_fiber(fiber->asan_state, &own_stack, &own_size);
    __sanitizer_start_switch_fiber(NULL, own_stack, own_size);
    __sanitizer_finish_switch_fiber(own_state, NULL, NULL);
}

void fiber_abandon(struct fiber *fiber) {
    if (!fiber->stack_pointer) return;
    if (__asan_unpoison_memory_region) {
        const char *top = (const char *)fiber->stack + fiber->stack_size;
        __asan_unpoison_memory_region(fiber->stack_pointer, (size_t)(top - (const char *)fiber->stack_pointer));
    }
    if (fiber->asan_state) free_asan_state(fiber);
    if (fiber->tsan_state) __tsan_destroy_fiber(fiber->tsan_state);
    memset(fiber, 0, sizeof *fiber);
}
#endif
