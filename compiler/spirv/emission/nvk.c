#include "compiler/spirv/emission/nvk.h"

#include <stdlib.h>

/// So many results of all loops fit in registers.
enum { MAX_HELD_RESULTS = 64 };

void include_variable(struct variables *set, struct variable variable) {
    for (size_t i = 0; i < set->count; i++)
        if (set->items[i].id == variable.id) return;
    APPEND(set->items, set->count) = variable;
}

/// The index is one that the driver cannot see, or it would turn the array back into registers.
static uint32_t *add_places(struct emitter *emitter, uint32_t type, uint32_t count) {
    uint32_t *places = allocate(count, sizeof *places);
    uint32_t array = DECLARE(emitter, SpvOpTypeArray, 0, type, number(emitter, ID_WORD, count + 1));
    uint32_t variable = local_variable(emitter, array), pointer = pointer_type(emitter, SpvStorageClassFunction, type);
    uint32_t zero = read_push_word(emitter, offsetof(struct spirv_push_constants, zero) / sizeof(uint32_t));
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = COMPUTE(emitter, SpvOpIAdd, ID_WORD, zero, number(emitter, ID_WORD, i));
        places[i] = COMPUTE(emitter, SpvOpAccessChain, pointer, variable, index);
    }
    return places;
}

void reserve_loop_results(struct emitter *emitter, struct loop_results *results) {
    uint32_t most[COUNT_OF(results->places)] = {0};
    size_t total = 0;
    for (struct variables *own = results->of_loop; own < results->of_loop + results->node_count; own++) {
        uint32_t counts[COUNT_OF(most)] = {0};
        for (size_t i = 0; i < own->count; i++) {
            uint32_t type = own->items[i].type;
            if (++counts[type] > most[type]) most[type] = counts[type];
        }
        total += own->count;
    }
    if (!emitter->unit->kernel || total <= MAX_HELD_RESULTS) {
        for (size_t i = 0; i < results->node_count; i++) results->of_loop[i].count = 0;
        return;
    }
    for (uint32_t type = 0; type < COUNT_OF(most); type++)
        if (most[type]) results->places[type] = add_places(emitter, type, most[type]);
}

static void copy_results(struct emitter *emitter, const struct loop_results *results, int loop, bool stores) {
    const struct variables *own = &results->of_loop[loop];
    if (!own->count) return;
    uint32_t is_nvk =
        COMPUTE(emitter, SpvOpINotEqual, ID_BOOL, ID_FIRST_CONSTANT + SPIRV_CONSTANT_NVK, number(emitter, ID_WORD, 0));
    uint32_t arm = new_id(emitter), merge = new_id(emitter), used[COUNT_OF(results->places)] = {0};
    EMIT(emitter, SpvOpSelectionMerge, merge, SpvSelectionControlMaskNone);
    EMIT(emitter, SpvOpBranchConditional, is_nvk, arm, merge);
    EMIT(emitter, SpvOpLabel, arm);
    for (const struct variable *variable = own->items; variable < own->items + own->count; variable++) {
        uint32_t place = results->places[variable->type][used[variable->type]++];
        EMIT(emitter, SpvOpCopyMemory, stores ? place : variable->id, stores ? variable->id : place);
    }
    EMIT(emitter, SpvOpBranch, merge);
    EMIT(emitter, SpvOpLabel, merge);
}

void store_loop_results(struct emitter *emitter, const struct loop_results *results, int loop) {
    copy_results(emitter, results, loop, true);
}

void load_loop_results(struct emitter *emitter, const struct loop_results *results, int loop) {
    copy_results(emitter, results, loop, false);
}

void loop_results_free(struct loop_results *results) {
    for (size_t i = 0; i < results->node_count; i++) free(results->of_loop[i].items);
    free(results->of_loop);
    for (size_t type = 0; type < COUNT_OF(results->places); type++) free(results->places[type]);
}
