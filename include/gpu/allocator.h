// One interface over the device heap, a block's bump allocator and one thread's fixed buffer.
//
//     GPU_SHARED gpu_bump bump;
//     GPU_SHARED char memory[32 << 10];
//     gpu_bump_init(&bump, memory, sizeof memory);
//     gpu_allocator allocator = gpu_bump_allocator(&bump);
//     float *row = gpu_allocator_alloc(allocator, 64 * sizeof *row, _Alignof(float));
#pragma once

#include <gpu/internal/builtins.h>

/// A handle, passed by value. Its fields are private. It works in the module that made it.
typedef struct gpu_allocator {
    void *state;
    uint32_t kind;
} gpu_allocator;

/// `size` bytes at a multiple of `alignment`. NULL when there is no room, or the alignment is not a power of two.
void *gpu_allocator_alloc(gpu_allocator allocator, size_t size, size_t alignment);
/// Gives `block` a new size, moving it and its contents if need be. `old_size` and `alignment` are those that it has.
/// A NULL block is allocated. When there is no room, the result is NULL and the block is left as it was.
void *gpu_allocator_resize(gpu_allocator allocator, void *block, size_t old_size, size_t size, size_t alignment);
/// Returns a block of `size` bytes, or does nothing for NULL.
void gpu_allocator_free(gpu_allocator allocator, void *block, size_t size);

// The heap

/// The memory of malloc and free.
gpu_allocator gpu_heap_allocator(void);

// Bump allocators: the threads of one block allocate from the same memory at once. Only the latest allocation can be
// returned or resized in place; freeing another does nothing.

/// Declare it GPU_SHARED. Its fields are private.
typedef struct gpu_bump {
    char *memory;
    uint32_t size, used;
} gpu_bump;

/// Starts `bump` empty over `size` bytes, of which it uses less than 4 GiB. Every thread of the block makes this call
/// together, with the same arguments, as for gpu_sync_threads. A second call discards every allocation.
#define gpu_bump_init(bump, memory, size) __cgpu_bump_init(bump, memory, size, __CGPU_SITE)
/// Bytes taken so far, with the padding that alignment needed.
size_t gpu_bump_used(const gpu_bump *bump);
gpu_allocator gpu_bump_allocator(gpu_bump *bump);

// Fixed buffers: the same for one thread, with no synchronization, over memory of any kind.

/// Its fields are private.
typedef struct gpu_fixed {
    char *memory;
    size_t size, used;
} gpu_fixed;

/// Starts `fixed` empty over `size` bytes. A second call discards every allocation.
void gpu_fixed_init(gpu_fixed *fixed, void *memory, size_t size);
size_t gpu_fixed_used(const gpu_fixed *fixed);
gpu_allocator gpu_fixed_allocator(gpu_fixed *fixed);

// Allocators of your own. Only these cost a call through a pointer.

/// Make this the first field of your allocator's state. `alloc` gets a size above zero and a power of two.
typedef struct gpu_custom {
    void *(*alloc)(struct gpu_custom *self, size_t size, size_t alignment);
    void (*free)(struct gpu_custom *self, void *block, size_t size);
} gpu_custom;

gpu_allocator gpu_custom_allocator(gpu_custom *custom);

// Not part of the API.
void __cgpu_bump_init(gpu_bump *bump, void *memory, size_t size, const char *site);
