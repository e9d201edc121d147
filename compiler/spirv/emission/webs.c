#include "compiler/spirv/emission/webs.h"

#include <stdlib.h>

enum { NODES_PER_WORD = 64 };

static size_t words_for(const struct flow *flow) { return (flow->count + NODES_PER_WORD - 1) / NODES_PER_WORD; }
static uint64_t bit_of(int node) { return UINT64_C(1) << node % NODES_PER_WORD; }

/// Searches back from the phi's uses to its own block.
static uint64_t *find_live_nodes(const struct flow *flow, LLVMValueRef phi, int home) {
    uint64_t *live = allocate(words_for(flow), sizeof *live);
    live[home / NODES_PER_WORD] = bit_of(home);
    struct list pending = flow_using_nodes(flow, phi);
    while (pending.count) {
        int node = pending.items[--pending.count];
        if (node == NONE || live[node / NODES_PER_WORD] & bit_of(node)) continue;
        live[node / NODES_PER_WORD] |= bit_of(node);
        const struct list *sources = &flow->nodes[node].predecessors;
        for (size_t i = 0; i < sources->count; i++) list_add(&pending, sources->items[i]);
    }
    free(pending.items);
    return live;
}

int web_of(const struct webs *webs, LLVMValueRef value) {
    int web = (int)value_set_find(&webs->phis, value);
    while (web != NONE && webs->parents[web] != web) web = webs->parents[web] = webs->parents[webs->parents[web]];
    return web;
}

bool is_web_live_at(const struct webs *webs, int web, int node) {
    return webs->live[web][node / NODES_PER_WORD] & bit_of(node);
}

/// A phi gets its value at the start of a block, so two that are ever live together are so at such a start.
static void join_if_apart(struct webs *webs, size_t words, int web, int other) {
    for (size_t i = 0; i < words; i++)
        if (webs->live[web][i] & webs->live[other][i]) return;
    for (size_t i = 0; i < words; i++) webs->live[web][i] |= webs->live[other][i];
    webs->parents[other] = web;
}

struct webs find_webs(const struct flow *flow) {
    struct webs webs = {0};
    for (size_t node = 0; node < flow->count; node++)
        FOR_EACH_PHI(phi, flow->nodes[node].block) value_set_add(&webs.phis, phi);
    webs.parents = allocate(webs.phis.count, sizeof *webs.parents);
    webs.live = (uint64_t **)allocate(webs.phis.count, sizeof *webs.live);
    for (size_t i = 0; i < webs.phis.count; i++) {
        webs.parents[i] = (int)i;
        webs.live[i] = find_live_nodes(flow, webs.phis.items[i], flow_node_of(flow, webs.phis.items[i]));
    }
    for (size_t i = 0; i < webs.phis.count; i++) {
        LLVMValueRef phi = webs.phis.items[i];
        for (unsigned j = 0; j < LLVMCountIncoming(phi); j++) {
            int source = web_of(&webs, LLVMGetIncomingValue(phi, j));
            if (source != NONE) join_if_apart(&webs, words_for(flow), source, web_of(&webs, phi));
        }
    }
    return webs;
}

void webs_free(struct webs *webs) {
    for (size_t i = 0; i < webs->phis.count; i++) free(webs->live[i]);
    free((void *)webs->live);
    free(webs->parents);
    value_set_free(&webs->phis);
}
