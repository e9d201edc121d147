// Changes a graph's arguments and buffers. Each change is made twice: first only to check it, and then for good.
#include "host/graph/graph.h"
#include "host/launch.h"
#include "host/memory/transfer.h"

enum pass { CHECKING, CHANGING };

static void mark_changed(gpu_graph *graph, size_t node) { graph->nodes[node].changed = graph->state->changed = true; }

static unsigned char *slot_of(const struct graph_node *node, const struct manifest_parameter *parameter) {
    return (unsigned char *)node->launch.arguments + parameter->offset;
}

static gpu_status set_parameter(gpu_graph *graph, size_t index, size_t parameter_index, const gpu_arg *arg,
                                enum pass pass) {
    const struct graph_node *node = &graph->nodes[index];
    const struct manifest_parameter *parameter = &node->function->kernel->parameters[parameter_index];
    unsigned char value[MANIFEST_MAX_ARGUMENT_BYTES];
    memset(value, 0, parameter->size);
    gpu_status status = launch_put_argument(node->function, parameter_index, arg, value);
    if (status != GPU_SUCCESS)
        return fail(status, "cannot change kernel '%s': %s", node->function->kernel->name, gpu_error_message());
    if (pass == CHECKING) return GPU_SUCCESS;
    if (memcmp(slot_of(node, parameter), value, parameter->size) != 0) mark_changed(graph, index);
    memcpy(slot_of(node, parameter), value, parameter->size);
    hold_argument(graph, index, parameter, arg);
    return GPU_SUCCESS;
}

static gpu_status set_argument(gpu_graph *graph, size_t launch, const char *name, const gpu_arg *arg, enum pass pass) {
    size_t launch_count = 0, found = 0;
    for (size_t i = 0; i < graph->node_count; i++) {
        const gpu_function *function = graph->nodes[i].function;
        if (!function || (launch_count++ != launch && launch != GPU_EVERY_LAUNCH)) continue;
        for (size_t j = 0; j < function->kernel->parameter_count; j++) {
            if (strcmp(function->kernel->parameters[j].name, name) != 0) continue;
            TRY(set_parameter(graph, i, j, arg, pass));
            found++;
        }
        if (launch == GPU_EVERY_LAUNCH) continue;
        if (found) return GPU_SUCCESS;
        return fail(GPU_ERROR_NOT_FOUND, "launch %zu is of kernel '%s', which has no parameter named '%s'", launch,
                    function->kernel->name, name);
    }
    if (launch != GPU_EVERY_LAUNCH)
        return fail(GPU_ERROR_INVALID_VALUE, "there is no launch %zu in a graph of %zu", launch, launch_count);
    return found ? GPU_SUCCESS : fail(GPU_ERROR_NOT_FOUND, "no kernel of the graph has a parameter named '%s'", name);
}

gpu_status gpu_graph_set_argument(gpu_graph *graph, size_t launch, const char *parameter, gpu_arg arg) {
    REQUIRE(graph);
    REQUIRE(parameter);
    TRY(context_lock(graph->context));
    gpu_status status = graph_check(graph);
    if (status == GPU_SUCCESS) status = set_argument(graph, launch, parameter, &arg, CHECKING);
    if (status == GPU_SUCCESS) status = set_argument(graph, launch, parameter, &arg, CHANGING);
    return context_unlock(graph->context, status);
}

struct replacement {
    gpu_graph *graph;
    const gpu_buffer *from, *to;
    enum pass pass;
    size_t uses;
};

/// Moves `*address` if it lies in the old buffer, where the `size` bytes at it must then lie too.
static gpu_status move(struct replacement *replacement, uint64_t *address, uint64_t size, bool *moved) {
    uint64_t offset = *address - replacement->from->address, whole = buffer_size(replacement->from);
    *moved = offset < whole;
    if (!*moved) return GPU_SUCCESS;
    if (size > whole - offset) return fail(GPU_ERROR_INVALID_VALUE, "the graph uses memory past the end of `from`");
    *address = replacement->to->address + offset;
    replacement->uses++;
    return GPU_SUCCESS;
}

static gpu_status replace_in_launch(struct replacement *replacement, size_t index) {
    const struct graph_node *node = &replacement->graph->nodes[index];
    const struct manifest_kernel *kernel = node->function->kernel;
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const struct manifest_parameter *parameter = &kernel->parameters[i];
        bool is_slice = parameter->kind == PARAMETER_SLICE, moved;
        if (!is_slice && !launch_takes_address(node->function->module, parameter)) continue;
        uint64_t words[2] = {0}; // An address, and a slice's length.
        memcpy(words, slot_of(node, parameter), is_slice ? sizeof words : sizeof *words);
        size_t size = words[1] * (parameter->element.size ? parameter->element.size : 1);
        TRY(move(replacement, &words[0], size, &moved));
        if (!moved) continue;
        gpu_part room;
        gpu_buffer *part = gpu_buffer_part(&room, replacement->to, 0, 0);
        part->address = words[0];
        part->length = size;
        part->element = GPU_BYTES;
        gpu_arg arg = gpu_arg_buffer(part);
        TRY(set_parameter(replacement->graph, index, i, &arg, replacement->pass));
    }
    return GPU_SUCCESS;
}

static gpu_status replace_in_transfer(struct replacement *replacement, size_t index) {
    gpu_graph *graph = replacement->graph;
    struct graph_node node = graph->nodes[index];
    struct copy *copy = &node.copy;
    bool moved[TRANSFER_HOLDS] = {false};
    if (node.kind == NODE_FILL) TRY(move(replacement, &node.fill.address, node.fill.size, &moved[HOLD_TO]));
    if (node.kind == NODE_COPY && copy->direction != COPY_TO_HOST)
        TRY(move(replacement, &copy->to, rows_extent(copy, copy->to_pitch), &moved[HOLD_TO]));
    if (node.kind == NODE_COPY && copy->direction != COPY_FROM_HOST)
        TRY(move(replacement, &copy->from, rows_extent(copy, copy->from_pitch), &moved[HOLD_FROM]));
    if (!moved[HOLD_TO] && !moved[HOLD_FROM]) return GPU_SUCCESS;
    if (moved[HOLD_TO] && replacement->to->read_only)
        return fail(GPU_ERROR_INVALID_VALUE, "the graph would write to a read-only buffer");
    if (node.kind == NODE_FILL && !fills_bytes(&node.fill) && node.fill.address % sizeof node.fill.word != 0)
        return fail(GPU_ERROR_INVALID_VALUE, "a fill needs the two buffers to be aligned alike, to 4 bytes");
    if (node.kind == NODE_COPY && copy->direction == COPY_WITHIN && copy_overlaps(copy))
        return fail(GPU_ERROR_INVALID_VALUE, "the graph would copy between buffers that overlap");
    if (replacement->pass == CHECKING) return GPU_SUCCESS;
    graph->nodes[index] = node;
    mark_changed(graph, index);
    for (size_t end = 0; end < TRANSFER_HOLDS; end++)
        if (moved[end])
            hold_set(graph->context, &graph->state->held[index].holds[end], replacement->to, replacement->to->address);
    return GPU_SUCCESS;
}

static gpu_status replace(gpu_graph *graph, const gpu_buffer *from, const gpu_buffer *to, enum pass pass) {
    struct replacement replacement = {graph, from, to, pass, 0};
    for (size_t i = 0; i < graph->node_count; i++)
        TRY(graph->nodes[i].function ? replace_in_launch(&replacement, i) : replace_in_transfer(&replacement, i));
    return replacement.uses ? GPU_SUCCESS : fail(GPU_ERROR_NOT_FOUND, "the graph does not use the buffer `from`");
}

gpu_status gpu_graph_replace_buffer(gpu_graph *graph, const gpu_buffer *from, gpu_buffer *to) {
    REQUIRE(graph);
    REQUIRE(from);
    REQUIRE(to);
    TRY(buffer_check(from));
    TRY(buffer_check(to));
    if (from->context != graph->context || to->context != graph->context)
        return fail(GPU_ERROR_INVALID_VALUE, "the buffer belongs to another context");
    if (from->length != to->length || from->element.type != to->element.type || from->element.size != to->element.size)
        return fail(GPU_ERROR_INVALID_VALUE, "cannot replace %zu elements of %s (%zu bytes) with %zu of %s (%zu bytes)",
                    from->length, gpu_type_name(from->element.type), from->element.size, to->length,
                    gpu_type_name(to->element.type), to->element.size);
    TRY(context_lock(graph->context));
    gpu_status status = graph_check(graph);
    if (status == GPU_SUCCESS) status = replace(graph, from, to, CHECKING);
    if (status == GPU_SUCCESS) status = replace(graph, from, to, CHANGING);
    return context_unlock(graph->context, status);
}
