// Compares the device's JSON parser with a second one.
#include "test/library/json_reference.h"

#include <stdio.h>
#include <stdlib.h>

// The host's heap stands in for the allocator, so that AddressSanitizer sees each block's ends.
void *gpu_allocator_alloc(gpu_allocator allocator, size_t size, size_t alignment) {
    (void)allocator, (void)alignment;
    return malloc(size);
}

void gpu_allocator_free(gpu_allocator allocator, void *block, size_t size) {
    (void)allocator, (void)size;
    free(block);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    gpu_json_status status;
    const char *difference = json_difference((gpu_allocator){0}, (const char *)data, size, &status);
    if (!difference) return 0;
    fprintf(stderr, "the parsers differ: %s\n", difference);
    abort();
}
