// Lanes come to a loop's only exit in different turns, and each counts its own visits.
#include <gpu.h>
#include <stdio.h>

enum { THREADS = 4 };
int waits[THREADS] = {0, 3, 1, 2};
uint64_t hashes[THREADS];

GPU_KERNEL void count_visits(void) {
    uint32_t thread = gpu_thread_idx(GPU_X);
    uint64_t hash = 0;
    for (int wait = waits[thread], visits = 6;; wait--) {
        if (wait > 0) continue;
        hash = (hash << 7 | hash >> 57) + 1;
        if (visits-- <= 0) break;
    }
    hashes[thread] = hash;
}

int main(void) {
    for (int i = 0; i < THREADS; i++) printf("%lx\n", hashes[i]);
}
