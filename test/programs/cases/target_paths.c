// Each target takes a path that no other could build, and all get the same answers.
#include <gpu.h>
#include <stdio.h>

uint32_t amd_align_bytes(uint32_t high, uint32_t low, uint32_t bytes) __asm__("llvm.amdgcn.alignbyte");
uint32_t defined_nowhere(void);

static uint32_t nvidia_funnel(uint32_t high, uint32_t low) {
    uint32_t result;
    __asm__("shf.r.wrap.b32 %0, %1, %2, 8;" : "=r"(result) : "r"(low), "r"(high));
    return result;
}

static uint32_t by_switch(uint32_t high, uint32_t low) {
    switch (gpu_target_backend()) {
    case GPU_BACKEND_CUDA: return nvidia_funnel(high, low);
    case GPU_BACKEND_HIP: return amd_align_bytes(high, low, 1);
    case GPU_BACKEND_ANY: return defined_nowhere();
    default: return high << 24 | low >> 8;
    }
}

static bool is_ampere_or_later(void) {
    if (gpu_target_backend() != GPU_BACKEND_CUDA) return false;
    return gpu_target_architecture() >= 80;
}

static uint32_t by_function(uint32_t own) {
    if (!is_ampere_or_later()) return own;
    __asm__("redux.sync.add.u32 %0, %0, 1;" : "+r"(own));
    return own;
}

static uint32_t by_variable(uint32_t high, uint32_t low) {
    const bool is_cuda = gpu_target_backend() == GPU_BACKEND_CUDA;
    return is_cuda && high ? nvidia_funnel(high, low) : high << 24 | low >> 8;
}

static bool has_its_kind_of_architecture(void) {
    uint32_t (*volatile ask)(void) = gpu_target_architecture;
    if (gpu_target_backend() == GPU_BACKEND_CUDA) return ask() >= 70 && ask() < 200;
    if (gpu_target_backend() == GPU_BACKEND_HIP) return ask() >= 0x900;
    return ask() == (gpu_target_backend() == GPU_BACKEND_VULKAN ? 12 : 0);
}

volatile uint32_t high = 0x11223344, low = 0x55667788;

int main(void) {
    printf("%x %x %x %d\n", by_switch(high, low), by_function(high), by_variable(high, low),
           has_its_kind_of_architecture());
}
