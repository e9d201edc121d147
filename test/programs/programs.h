// The programs in a folder. NAME.expected lists them, and each NAME.VARIANT.gpu beside it is one build of them:
//
//     == KERNEL [grid=N] [block=N] [warp=N] [stack=N] [args=HEX,HEX,...]
//     the exact text that the launch must print
#pragma once

#include <gpu/host.h>

/// One launch, and what it must print.
struct section {
    const char *kernel;
    uint32_t grid, block;
    uint32_t warp_size;  ///< Of the devices that it applies to, or 0 for all.
    uint32_t stack_size; ///< The least GPU_LIMIT_STACK_SIZE that it needs, or 0.
    gpu_arg *arguments;
    size_t argument_count;
    const char *text;
    size_t text_length;
};

struct bundle {
    char *path;
    struct section *sections;
    size_t section_count;
};

struct bundle_list {
    struct bundle *items;
    size_t count;
};

/// Appends a folder's bundles, which last as long as the process. A folder that breaks the rules above is fatal.
void read_program_folder(const char *folder, struct bundle_list *bundles);

/// Makes room for one more element at the end of an array from malloc, and gives its address.
#define APPEND(array, count) ((array) = resize_array(array, (count) + 1, sizeof *(array)), &(array)[(count)++])
void *resize_array(void *array, size_t count, size_t element_size);
