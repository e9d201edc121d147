#include "host/vulkan/pipelines/index.h"

#include <stdlib.h>
#include <string.h>

enum { ENTRY_FUNCTION = 2, ENTRY_NAME = 3 };

static void note_name(struct module_index *index, uint32_t id, const char *name) {
    if (strncmp(name, SPIRV_TILE_PREFIX, strlen(SPIRV_TILE_PREFIX)) == 0) {
        unsigned long number = strtoul(name + strlen(SPIRV_TILE_PREFIX), NULL, 10);
        if (number < SPIRV_TILE_FUNCTION_COUNT) index->tile_functions[number] = id;
    }
#define ROUTINE_NAME(constant, text) text,
    static const char *const names[] = {SPIRV_ROUTINES(ROUTINE_NAME)};
    for (size_t i = 0; i < SPIRV_ROUTINE_COUNT; i++) {
        size_t length = strlen(names[i]);
        if (strncmp(name, names[i], length) != 0) continue;
        if (!name[length]) index->routines[i].portable = id;
        if (strcmp(name + length, SPIRV_NATIVE_SUFFIX) == 0) index->routines[i].native = id;
        if (strcmp(name + length, SPIRV_REFINED_SUFFIX) == 0) index->routines[i].refined = id;
        if (strcmp(name + length, SPIRV_STEPPED_SUFFIX) == 0) index->routines[i].stepped = id;
        if (strcmp(name + length, SPIRV_WIDENED_SUFFIX) == 0) index->routines[i].widened = id;
        if (strcmp(name + length, SPIRV_SPLIT_SUFFIX) == 0) index->routines[i].split = id;
    }
}

static enum spirv_accessor accessor_named(const char *name) {
    static const char *const names[] = {SPIRV_ACCESSORS(ROUTINE_NAME)};
    enum spirv_accessor accessor = 0;
    while (accessor < SPIRV_ACCESSOR_COUNT && strcmp(name, names[accessor]) != 0) accessor++;
    return accessor;
}

static gpu_status add_part(struct module_index *index, uint32_t first_id, const uint32_t *head) {
    struct part *part = calloc(1, sizeof *part);
    if (!part) return fail_out_of_host_memory();
    *part = (struct part){.node.key = first_id, .head = head, .accessor = SPIRV_ACCESSOR_COUNT};
    tree_insert(&index->parts, &part->node);
    return GPU_SUCCESS;
}

static gpu_status find_parts(const struct spirv *module, struct module_index *index) {
    TRY(add_part(index, 0, NULL));
    uint32_t least_id = SPIRV_FIRST_OWNED_ID;
    FOR_EACH_INSTRUCTION(instruction, module) {
        uint32_t opcode = spirv_opcode(instruction), id = spirv_word(instruction, 2);
        if (opcode == OP_ENTRY_POINT) text_append(&index->entries, &instruction, sizeof instruction);
        if (opcode == OP_NAME) note_name(index, spirv_word(instruction, 1), spirv_string(instruction, 2));
        if (opcode != OP_FUNCTION || id < least_id || id >= module->words[SPIRV_BOUND_WORD]) continue;
        TRY(add_part(index, id, instruction));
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

static gpu_status fill_parts(const struct spirv *module, struct module_index *index) {
    struct part *function = NULL;
    FOR_EACH_INSTRUCTION(instruction, module) {
        uint32_t opcode = spirv_opcode(instruction);
        if (opcode == OP_STRING || opcode == OP_SOURCE_EXTENSION) continue;
        if (opcode == OP_FUNCTION) function = index_owner(index, spirv_word(instruction, 2));
        struct part *owner = function ? function : index_owner(index, subject_of(instruction));
        if (opcode == OP_NAME) owner->accessor = accessor_named(spirv_string(instruction, 2));
        TRY(add_instruction(&owner->runs, instruction));
    }
    return GPU_SUCCESS;
}

static const char *name_of(const void *entry) { return spirv_string(*(const uint32_t *const *)entry, ENTRY_NAME); }

static int compare_with_entry(const void *name, const void *entry) { return strcmp(name, name_of(entry)); }

static int compare_entries(const void *a, const void *b) { return compare_with_entry(name_of(a), b); }

static size_t entry_count(const struct module_index *index) { return index->entries.length / sizeof(uint32_t *); }

gpu_status index_read(const struct spirv *module, struct module_index *index) {
    *index = (struct module_index){.header = module->words};
    TRY(find_parts(module, index));
    if (!text_reserve(&index->entries, 0)) return fail_out_of_host_memory();
    qsort(index->entries.data, entry_count(index), sizeof(uint32_t *), compare_entries);
    return fill_parts(module, index);
}

void index_free(struct module_index *index) {
    while (index->parts.root) {
        struct part *part = (struct part *)tree_remove(&index->parts, index->parts.root->key);
        text_free(&part->runs);
        free(part);
    }
    text_free(&index->entries);
}

uint32_t index_find_kernel(const struct module_index *index, const char *name) {
    const uint32_t *const *entry =
        bsearch(name, index->entries.data, entry_count(index), sizeof(uint32_t *), compare_with_entry);
    return entry ? spirv_word(*entry, ENTRY_FUNCTION) : 0;
}
