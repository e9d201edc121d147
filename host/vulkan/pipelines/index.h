// An index of a module from cgpu-cc, so that extracting one kernel does not read the others.
#pragma once

#include "common/spirv_interface.h"
#include "host/tree.h"
#include "host/vulkan/spirv.h"

/// A function and all that it owns, or what is common to the module.
struct part {
    struct tree_node node;        ///< Its key is the function's id, or zero for the common part.
    struct text runs;             ///< Its instructions, in order, as an array of `struct spirv`.
    const uint32_t *head;         ///< Its OpFunction, or NULL.
    enum spirv_accessor accessor; ///< Or SPIRV_ACCESSOR_COUNT.
};

struct module_index {
    const uint32_t *header;
    struct routine_forms {
        uint32_t portable, native, refined, stepped, widened, split;
    } routines[SPIRV_ROUTINE_COUNT];
    uint32_t tile_functions[SPIRV_TILE_FUNCTION_COUNT]; ///< The placeholders, or zeros.
    struct tree parts;
    struct text entries; ///< An array of pointers to each OpEntryPoint, by name.
};

/// Points into the module's words. Whatever it returns, the caller frees the index.
gpu_status index_read(const struct spirv *module, struct module_index *index);
void index_free(struct module_index *index);

/// The id of the kernel's function, or zero.
uint32_t index_find_kernel(const struct module_index *index, const char *name);

static inline struct part *index_owner(const struct module_index *index, uint32_t id) {
    return (struct part *)tree_floor(&index->parts, id);
}

/// `runs` is a `struct text` that holds an array of `struct spirv`.
#define FOR_EACH_IN_RUNS(instruction, runs)                                                   \
    for (const struct spirv *run = (const struct spirv *)(runs)->data;                        \
         run && (const char *)run < (runs)->data + (runs)->length; run++)                     \
        for (const uint32_t *instruction = run->words; instruction < run->words + run->count; \
             instruction += spirv_length(instruction))
