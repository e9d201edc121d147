// A list on the allocator that the build chooses.
#include <gpu.h>
#include <gpu/list.h>

struct pool {
    gpu_custom custom;
    size_t used;
    _Alignas(16) char memory[256];
};

__attribute__((unused)) static void *pool_alloc(gpu_custom *self, size_t size, size_t alignment) {
    struct pool *pool = (struct pool *)self;
    if (alignment > 16 || size > sizeof pool->memory - pool->used) return NULL;
    char *block = pool->memory + pool->used;
    pool->used += (size + 15) / 16 * 16;
    return block;
}

__attribute__((unused)) static void pool_free(gpu_custom *self, void *block, size_t size) {
    (void)self, (void)block, (void)size;
}

GPU_KERNEL void KERNEL(uint32_t count, uint32_t *sum) {
    __attribute__((unused)) struct pool pool;
#if defined(USE_custom)
    pool = (struct pool){.custom = {pool_alloc, pool_free}};
    gpu_allocator allocator = gpu_custom_allocator(&pool.custom);
#elif defined(USE_fixed)
    gpu_fixed fixed;
    gpu_fixed_init(&fixed, pool.memory, sizeof pool.memory);
    gpu_allocator allocator = gpu_fixed_allocator(&fixed);
#else
    gpu_allocator allocator = gpu_heap_allocator();
#endif
    GPU_LIST(uint32_t) list = GPU_LIST_ON(allocator);
    while (list.length < count && gpu_list_push(&list, (uint32_t)list.length + 1)) {
    }
    for (*sum = 0; list.length;) *sum += gpu_list_pop(&list);
    gpu_list_free(&list);
}
