// An index of a module from cgpu-cc, so that cutting out one kernel does not read the others.
#pragma once

#include "common/spirv_interface.h"
#include "host/tree.h"
#include "host/vulkan/spirv.h"

/// A function and all that it owns, or what is common to the module.
struct part {
    struct tree_node node; ///< Its key is the function's id, or zero for the common part.
    struct text runs;      ///< Its instructions, in order, as an array of `struct spirv`.
};

struct outline {
    const uint32_t *header;
    struct {
        uint32_t portable, native;
    } routines[SPIRV_ROUTINE_COUNT];
    struct tree parts;
    struct text entries; ///< An array of pointers to each OpEntryPoint, by name.
};

/// Points into the module's words. Whatever it returns, the caller frees the outline.
gpu_status outline_read(const struct spirv *module, struct outline *outline);
void outline_free(struct outline *outline);

/// The id of the kernel's function, or zero.
uint32_t outline_find_kernel(const struct outline *outline, const char *name);

static inline struct part *outline_owner(const struct outline *outline, uint32_t id) {
    return (struct part *)tree_floor(&outline->parts, id);
}

/// `runs` is a `struct text` that holds an array of `struct spirv`.
#define FOR_EACH_IN_RUNS(instruction, runs)                                                   \
    for (const struct spirv *run = (const struct spirv *)(runs)->data;                        \
         run && (const char *)run < (runs)->data + (runs)->length; run++)                     \
        for (const uint32_t *instruction = run->words; instruction < run->words + run->count; \
             instruction += spirv_length(instruction))
