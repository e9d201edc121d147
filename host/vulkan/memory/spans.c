#include "host/vulkan/memory/spans.h"

#include <stdlib.h>

void spans_start(struct spans *spans, uint64_t offset, uint64_t size) {
    *spans = (struct spans){.start = {.key = offset, .weight = size}};
    tree_insert(&spans->tree, &spans->start);
}

void spans_free(struct spans *spans) {
    tree_remove(&spans->tree, spans->start.key);
    while (spans->tree.root) free(tree_remove(&spans->tree, spans->tree.root->key));
}

static void set_gap_after(struct spans *spans, struct tree_node *node, uint64_t size) {
    tree_remove(&spans->tree, node->key);
    node->weight = size;
    tree_insert(&spans->tree, node);
}

gpu_status spans_take(struct spans *spans, uint64_t size, uint64_t *offset) {
    struct tree_node *added = malloc(sizeof *added);
    if (!added) return fail_out_of_host_memory();
    struct tree_node *before = tree_first_fit(&spans->tree, size);
    *added = (struct tree_node){.key = before->key + size, .weight = before->weight - size};
    set_gap_after(spans, before, 0);
    tree_insert(&spans->tree, added);
    *offset = before->key;
    return GPU_SUCCESS;
}

void spans_release(struct spans *spans, uint64_t offset, uint64_t size) {
    struct tree_node *released = tree_remove(&spans->tree, offset + size), *before = tree_floor(&spans->tree, offset);
    set_gap_after(spans, before, before->weight + size + released->weight);
    free(released);
}

bool spans_hold(const struct spans *spans, uint64_t offset, uint64_t size) {
    const struct tree_node *before = tree_floor(&spans->tree, offset), *own = tree_next(&spans->tree, offset);
    return before && own && before->key + before->weight <= offset && size <= own->key - offset;
}
