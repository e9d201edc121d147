// A state machine with more ways into its loops than LLVM's fix-irreducible is given. Threads part at each state.
#include <gpu.h>
#include <stdio.h>

#define STATE(name, step, other) \
    name:                        \
    if (!left--) goto end;       \
    step;                        \
    if (a >> 13 & 1) goto other

static unsigned run(unsigned a, unsigned left) {
    unsigned long wide = a;
    float real = 1;
    STATE(s0, a = a * 4189 + 1, s8);
    STATE(s1, (wide = wide * 5877 + a, a += (unsigned)(wide >> 30)), s13);
    STATE(s2, (real = (float)(a % 8687) - real, a = a * 5 + (unsigned)(int)real), s4);
    STATE(s3, for (unsigned i = a % 4; i; i--) a = a * 479 + i, s9);
    STATE(s4, a = a * 7631 + 1, s0);
    STATE(s5, (wide = wide * 4083 + a, a += (unsigned)(wide >> 30)), s5);
    STATE(s6, (real = (float)(a % 853) - real, a = a * 5 + (unsigned)(int)real), s10);
    STATE(s7, for (unsigned i = a % 4; i; i--) a = a * 2573 + i, s1);
    STATE(s8, a = a * 1857 + 1, s6);
    STATE(s9, (wide = wide * 6095 + a, a += (unsigned)(wide >> 30)), s11);
    STATE(s10, (real = (float)(a % 7689) - real, a = a * 5 + (unsigned)(int)real), s2);
    STATE(s11, for (unsigned i = a % 4; i; i--) a = a * 4043 + i, s7);
    STATE(s12, a = a * 6241 + 1, s12);
    STATE(s13, (wide = wide * 8911 + a, a += (unsigned)(wide >> 30)), s3);
    goto s0;
end:
    return a + (unsigned)wide + (unsigned)(int)real;
}

unsigned total;

GPU_KERNEL void each_thread(void) {
    unsigned id = (unsigned)gpu_global_id(GPU_X), result = run(id * 77777, id);
    gpu_sync_threads();
    gpu_atomic_add(&total, result * (id + 1));
}

GPU_KERNEL void show(void) { printf("%u\n", total); }
