#include "host/vulkan/outline.h"

#include <stdlib.h>
#include <string.h>

enum { ENTRY_FUNCTION = 2, ENTRY_NAME = 3 };

static void note_name(struct outline *outline, uint32_t id, const char *name) {
#define ROUTINE_NAME(constant, text) text,
    static const char *const names[] = {SPIRV_ROUTINES(ROUTINE_NAME)};
    for (size_t i = 0; i < SPIRV_ROUTINE_COUNT; i++) {
        size_t length = strlen(names[i]);
        if (strncmp(name, names[i], length) != 0) continue;
        if (!name[length]) outline->routines[i].portable = id;
        if (strcmp(name + length, SPIRV_NATIVE_SUFFIX) == 0) outline->routines[i].native = id;
    }
}

static gpu_status add_part(struct outline *outline, uint32_t first_id) {
    struct part *part = calloc(1, sizeof *part);
    if (!part) return fail_out_of_host_memory();
    part->node.key = first_id;
    tree_insert(&outline->parts, &part->node);
    return GPU_SUCCESS;
}

static gpu_status find_parts(const struct spirv *module, struct outline *outline) {
    TRY(add_part(outline, 0));
    uint32_t least_id = SPIRV_FIRST_OWNED_ID;
    FOR_EACH_INSTRUCTION(instruction, module) {
        uint32_t opcode = spirv_opcode(instruction), id = spirv_word(instruction, 2);
        if (opcode == OP_ENTRY_POINT) text_append(&outline->entries, &instruction, sizeof instruction);
        if (opcode == OP_NAME) note_name(outline, spirv_word(instruction, 1), spirv_string(instruction, 2));
        if (opcode != OP_FUNCTION || id < least_id || id >= module->words[SPIRV_BOUND_WORD]) continue;
        TRY(add_part(outline, id));
        least_id = id + 1;
    }
    return GPU_SUCCESS;
}

/// The id that an instruction outside functions is about, or zero.
static uint32_t subject_of(const uint32_t *instruction) {
    uint32_t opcode = spirv_opcode(instruction);
    if (opcode >= OP_TYPE_VOID && opcode <= OP_TYPE_FORWARD_POINTER) return spirv_word(instruction, 1);
    if (opcode >= OP_CONSTANT_TRUE && opcode <= OP_SPEC_CONSTANT_OP) return spirv_word(instruction, 2);
    switch (opcode) {
    case OP_EXECUTION_MODE:
    case OP_NAME:
    case OP_MEMBER_NAME:
    case OP_DECORATE:
    case OP_MEMBER_DECORATE: return spirv_word(instruction, 1);
    case OP_ENTRY_POINT:
    case OP_UNDEF:
    case OP_VARIABLE: return spirv_word(instruction, 2);
    default: return 0;
    }
}

static gpu_status add_instruction(struct text *runs, const uint32_t *instruction) {
    struct spirv *last = runs->length ? (struct spirv *)(runs->data + runs->length) - 1 : NULL;
    if (last && last->words + last->count == instruction)
        last->count += spirv_length(instruction);
    else
        text_append(runs, &(struct spirv){(uint32_t *)instruction, spirv_length(instruction)}, sizeof *last);
    return runs->failed ? fail_out_of_host_memory() : GPU_SUCCESS;
}

static gpu_status fill_parts(const struct spirv *module, struct outline *outline) {
    struct part *function = NULL;
    FOR_EACH_INSTRUCTION(instruction, module) {
        uint32_t opcode = spirv_opcode(instruction);
        if (opcode == OP_STRING || opcode == OP_SOURCE_EXTENSION) continue;
        if (opcode == OP_FUNCTION) function = outline_owner(outline, spirv_word(instruction, 2));
        struct part *owner = function ? function : outline_owner(outline, subject_of(instruction));
        TRY(add_instruction(&owner->runs, instruction));
    }
    return GPU_SUCCESS;
}

static const char *name_of(const void *entry) { return spirv_string(*(const uint32_t *const *)entry, ENTRY_NAME); }

static int compare_with_entry(const void *name, const void *entry) { return strcmp(name, name_of(entry)); }

static int compare_entries(const void *a, const void *b) { return compare_with_entry(name_of(a), b); }

static size_t entry_count(const struct outline *outline) { return outline->entries.length / sizeof(uint32_t *); }

gpu_status outline_read(const struct spirv *module, struct outline *outline) {
    *outline = (struct outline){.header = module->words};
    TRY(find_parts(module, outline));
    if (!text_reserve(&outline->entries, 0)) return fail_out_of_host_memory();
    qsort(outline->entries.data, entry_count(outline), sizeof(uint32_t *), compare_entries);
    return fill_parts(module, outline);
}

void outline_free(struct outline *outline) {
    while (outline->parts.root) {
        struct part *part = (struct part *)tree_remove(&outline->parts, outline->parts.root->key);
        text_free(&part->runs);
        free(part);
    }
    text_free(&outline->entries);
}

uint32_t outline_find_kernel(const struct outline *outline, const char *name) {
    const uint32_t *const *entry =
        bsearch(name, outline->entries.data, entry_count(outline), sizeof(uint32_t *), compare_with_entry);
    return entry ? spirv_word(*entry, ENTRY_FUNCTION) : 0;
}
