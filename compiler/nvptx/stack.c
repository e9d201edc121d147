// CUDA reserves a kernel's stack for every thread that the card can hold, and the frames of all the functions of a
// large program would fill its memory. Only one chain of them is live. A function that can recurse checks the stack
// when it starts, so one such frame at most lies past the limit, with the chain that it calls.
#include "compiler/ir/call_graph.h"
#include "compiler/nvptx/nvptx.h"

#include <stdlib.h>

enum {
    SAVED_REGISTERS = 1 << 10, ///< Bytes for all that a thread has.
    MERGED_FRAMES = 2,         ///< The assembler may inline a function of a cycle into another.
};

/// The deepest chain that starts in one of the node's callees. Those of its own cycle have no depth yet.
static uint64_t depth_below(const struct call_graph *graph, const struct call_node *node, const uint64_t *depths,
                            uint64_t through_pointers) {
    uint64_t depth = 0;
    for (size_t i = 0; i < node->calls.count; i++)
        depth = larger(depth, depths[callee_index(graph, node->calls.items[i])]);
    FOR_EACH_INSTRUCTION(instruction, node->function)
        if (ir_is_indirect_call(instruction)) return larger(depth, through_pointers);
    return depth;
}

/// For each function, the bytes of the deepest chain that starts there. The caller frees.
static uint64_t *find_depths(const struct call_graph *graph) {
    size_t count = graph->functions.count;
    uint64_t *depths = allocate(count, sizeof *depths), through_pointers = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        uint64_t frame = 0, below = 0, pieces = 0;
        for (; end < count && graph->nodes[end].cycle == graph->nodes[first].cycle; end++) {
            frame = larger(frame, frame_size(graph->nodes[end].function) + SAVED_REGISTERS);
            below = larger(below, depth_below(graph, &graph->nodes[end], depths, through_pointers));
            if (is_outlined(graph->nodes[end].function)) pieces = OUTLINING_ROUNDS; // They have no check.
        }
        for (size_t i = first; i < end; i++) {
            depths[i] = below + frame * (end - first > 1 ? MERGED_FRAMES + pieces : 1);
            if (ir_is_address_taken(graph->nodes[i].function)) through_pointers = larger(through_pointers, depths[i]);
        }
    }
    return depths;
}

void nvptx_measure_deepest_chains(struct job *job) {
    struct call_graph graph = call_graph_of_module(job->module);
    uint64_t *depths = find_depths(&graph);
    for (size_t i = 0; i < job->manifest->kernel_count; i++) {
        struct manifest_kernel *kernel = &job->manifest->kernels[i];
        uint64_t depth = depths[value_set_find(&graph.functions, kernel_function(job, i))];
        if (depth < kernel->private_size) kernel->private_size = (uint32_t)depth;
    }
    free(depths);
    call_graph_free(&graph);
}
