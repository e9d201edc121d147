// Immediate postdominators, found as Cooper, Harvey and Kennedy find dominators.
#include "compiler/ir/flow.h"

#include <stdlib.h>

/// Lists the nodes that can reach `last`, in a postorder of the reversed graph, and gives each its rank there, from 1.
static struct list order_backward(const struct flow *flow, int last, int *ranks) {
    struct list order = {0}, path = {0};
    size_t *tried = allocate(flow->count, sizeof *tried);
    list_add(&path, last);
    ranks[last] = NONE;
    while (path.count) {
        int node = path.items[path.count - 1];
        const struct list *sources = &flow->nodes[node].predecessors;
        if (tried[node] == sources->count) {
            list_add(&order, node);
            ranks[node] = (int)order.count;
            path.count--;
            continue;
        }
        int source = sources->items[tried[node]++];
        if (ranks[source]) continue;
        ranks[source] = NONE;
        list_add(&path, source);
    }
    free(tried);
    free(path.items);
    return order;
}

static int nearest_common(const int *postdominators, const int *ranks, int a, int b) {
    while (a != b) {
        if (ranks[a] < ranks[b])
            a = postdominators[a];
        else
            b = postdominators[b];
    }
    return a;
}

int *find_postdominators(const struct flow *flow) {
    int *postdominators = allocate(flow->count, sizeof *postdominators), last = NONE;
    for (int node = 0; node < (int)flow->count; node++) {
        postdominators[node] = NONE;
        if (LLVMIsAReturnInst(LLVMGetBasicBlockTerminator(flow->nodes[node].block))) last = node;
    }
    if (last == NONE) return postdominators;
    int *ranks = allocate(flow->count, sizeof *ranks);
    struct list order = order_backward(flow, last, ranks);
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = order.count; i--;) {
            int node = order.items[i], common = NONE;
            const struct list *successors = &flow->nodes[node].successors;
            for (size_t j = 0; j < successors->count; j++) {
                int next = successors->items[j];
                if (next == last || postdominators[next] != NONE)
                    common = common == NONE ? next : nearest_common(postdominators, ranks, common, next);
            }
            changed |= common != postdominators[node];
            postdominators[node] = common;
        }
    }
    free(order.items);
    free(ranks);
    return postdominators;
}
