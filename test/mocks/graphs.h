// The third part of driver.c: graphs. A replay runs the newest node that is ready, so that a missing edge shows.

enum { MAX_NODES = 64, NODE_ARGUMENT_BYTES = 256, ARGUMENT_ALIGNMENT = 32 };

struct node {
    uint64_t after; ///< A bit for each node.
    struct cuda_launch_parameters launch;
    _Alignas(ARGUMENT_ALIGNMENT) char arguments[NODE_ARGUMENT_BYTES];
    size_t offsets[MOCK_MAX_PARAMETERS], argument_count;
    struct rectangle copy;
    struct cuda_fill_parameters fill;
};

/// An executable is a copy of its graph.
struct graph {
    const struct graph *original;
    size_t count;
    struct node nodes[MAX_NODES];
};

static struct graph *graph_of(void *object) { return (struct graph *)((char *)object + ALIGNMENT); }

static int create_graph(vendor_graph *graph, unsigned flags) {
    TRY(device_call());
    REQUIRE(flags == 0);
    *graph = make(sizeof(struct graph));
    memset(graph_of(*graph), 0, sizeof(struct graph));
    return 0;
}

static int instantiate(vendor_executable *executable, vendor_graph graph, unsigned long long flags) {
    TRY(create_graph(executable, (unsigned)flags));
    *graph_of(*executable) = *graph_of(graph);
    graph_of(*executable)->original = graph_of(graph);
    count(&mock.graphs_built, 1);
    return 0;
}

static int destroy_graph(vendor_graph graph) { return destroy(graph); }
static int destroy_executable(vendor_executable executable) { return destroy(executable); }

static size_t index_in(const struct graph *graph, vendor_node handle) {
    size_t index = (size_t)((const struct node *)handle - graph->nodes);
    REQUIRE(index < graph->count);
    return index;
}

static int add_node(vendor_node *handle, vendor_graph object, const vendor_node *after, size_t after_count) {
    TRY(call_on(object));
    struct graph *graph = graph_of(object);
    REQUIRE(graph->count < MAX_NODES);
    struct node *node = *handle = &graph->nodes[graph->count];
    for (size_t i = 0; i < after_count; i++) {
        uint64_t bit = UINT64_C(1) << index_in(graph, after[i]);
        REQUIRE(!(node->after & bit));
        node->after |= bit;
    }
    graph->count++;
    return 0;
}

static int find_node(vendor_executable object, vendor_node handle, struct node **node) {
    TRY(call_on(object));
    *node = &graph_of(object)->nodes[index_in(graph_of(object)->original, handle)];
    count(&mock.nodes_changed, 1);
    return 0;
}

static void read_launch(struct node *node, const vendor_launch_parameters *parameters) {
    if (mock.is_hip) {
        const struct hip_launch_parameters *hip = parameters;
        node->launch = (struct cuda_launch_parameters){.function = hip->function, .shared_size = hip->shared_size};
        memcpy(node->launch.grid, hip->grid, sizeof hip->grid);
        memcpy(node->launch.block, hip->block, sizeof hip->block);
        REQUIRE(!hip->pointers && (!hip->extra || *(size_t *)hip->extra[3] <= NODE_ARGUMENT_BYTES));
        if (hip->extra) memcpy(node->arguments, hip->extra[1], *(size_t *)hip->extra[3]);
        return;
    }
    node->launch = *(const struct cuda_launch_parameters *)parameters;
    const char *name = ((const struct object *)node->launch.function)->name;
    size_t offset = 0, i = 0;
    for (size_t size; (size = mock.parameter_size(name, i)); i++) {
        REQUIRE(i < MOCK_MAX_PARAMETERS && offset + size <= NODE_ARGUMENT_BYTES);
        memcpy(node->arguments + offset, node->launch.pointers[i], size);
        node->offsets[i] = offset;
        offset += (size + ARGUMENT_ALIGNMENT - 1) / ARGUMENT_ALIGNMENT * ARGUMENT_ALIGNMENT;
    }
    node->argument_count = i;
}

static int add_launch(vendor_node *handle, vendor_graph graph, const vendor_node *after, size_t after_count,
                      const vendor_launch_parameters *parameters) {
    TRY(add_node(handle, graph, after, after_count));
    read_launch(*handle, parameters);
    return 0;
}

static int set_launch(vendor_executable executable, vendor_node handle, const vendor_launch_parameters *parameters) {
    struct node *node;
    TRY(find_node(executable, handle, &node));
    read_launch(node, parameters);
    return 0;
}

static int add_edges(vendor_graph object, const vendor_node *from, const vendor_node *to, const vendor_edge *data,
                     size_t edge_count) {
    TRY(call_on(object));
    const struct cuda_edge *edge = data;
    struct node *before = *from, *after = *to;
    REQUIRE(edge_count == 1 && edge->type == EDGE_PROGRAMMATIC && before->launch.function && after->launch.function);
    after->after |= UINT64_C(1) << index_in(graph_of(object), before);
    count(&mock.programmatic_edges, 1);
    return 0;
}

static int add_hip_copy(vendor_node *handle, vendor_graph graph, const vendor_node *after, size_t after_count,
                        const vendor_copy_parameters *parameters) {
    if (mock.refuses_copies) return RESULT_INVALID_VALUE;
    TRY(add_node(handle, graph, after, after_count));
    ((struct node *)*handle)->copy = read_rectangle(parameters);
    return 0;
}

static int add_cuda_copy(vendor_node *handle, vendor_graph graph, const vendor_node *after, size_t after_count,
                         const vendor_copy_parameters *parameters, vendor_context context) {
    REQUIRE(context == &mock.devices[((struct object *)graph)->device]);
    return add_hip_copy(handle, graph, after, after_count, parameters);
}

static int set_cuda_copy(vendor_executable executable, vendor_node handle, const vendor_copy_parameters *parameters,
                         vendor_context context) {
    struct node *node;
    REQUIRE(context == &mock.devices[((struct object *)executable)->device]);
    TRY(find_node(executable, handle, &node));
    node->copy = read_rectangle(parameters);
    return 0;
}

static int add_cuda_fill(vendor_node *handle, vendor_graph graph, const vendor_node *after, size_t after_count,
                         const vendor_fill_parameters *parameters, vendor_context context) {
    REQUIRE(context == &mock.devices[((struct object *)graph)->device]);
    TRY(add_node(handle, graph, after, after_count));
    ((struct node *)*handle)->fill = *(const struct cuda_fill_parameters *)parameters;
    return 0;
}

static int add_hip_fill(vendor_node *handle, vendor_graph graph, const vendor_node *after, size_t after_count,
                        const vendor_fill_parameters *parameters) {
    const struct hip_fill_parameters *hip = parameters;
    struct cuda_fill_parameters fill = {hip->address, hip->pitch, hip->value, hip->unit, hip->width, hip->height};
    return add_cuda_fill(handle, graph, after, after_count, &fill, &mock.devices[((struct object *)graph)->device]);
}

static int set_cuda_fill(vendor_executable executable, vendor_node handle, const vendor_fill_parameters *parameters,
                         vendor_context context) {
    struct node *node;
    REQUIRE(context == &mock.devices[((struct object *)executable)->device]);
    TRY(find_node(executable, handle, &node));
    node->fill = *(const struct cuda_fill_parameters *)parameters;
    return 0;
}

static void run_launch(struct node *node, vendor_stream stream) {
    const struct object *function = node->launch.function;
    void *pointers[MOCK_MAX_PARAMETERS];
    for (size_t i = 0; i < node->argument_count; i++) pointers[i] = node->arguments + node->offsets[i];
    struct mock_launch launch = {.kernel = function->name,
                                 .link = function->module->link,
                                 .shared_size = node->launch.shared_size,
                                 .stream = stream,
                                 .pointers = mock.is_hip ? NULL : pointers,
                                 .arguments = mock.is_hip ? node->arguments : NULL};
    memcpy(launch.grid, node->launch.grid, sizeof launch.grid);
    memcpy(launch.block, node->launch.block, sizeof launch.block);
    if (mock.run) mock.run(&launch);
}

static void run_fill(const struct cuda_fill_parameters *fill) {
    REQUIRE(fill->height == 1 && fill->address % fill->unit == 0 && (fill->unit == 4 || fill->value <= UINT8_MAX));
    for (size_t i = 0; i < fill->width; i++) memcpy((char *)fill->address + i * fill->unit, &fill->value, fill->unit);
}

static int replay(vendor_executable executable, vendor_stream stream) {
    TRY(call_on(executable));
    struct graph *graph = graph_of(executable);
    REQUIRE(graph->original);
    count(&mock.replays, 1);
    uint64_t done = 0;
    for (size_t step = 0; step < graph->count; step++) {
        size_t index = graph->count - 1;
        while (done >> index & 1 || graph->nodes[index].after & ~done) index--;
        struct node *node = &graph->nodes[index];
        if (node->launch.function) run_launch(node, stream);
        if (node->copy.width) copy_rectangle(node->copy);
        if (node->fill.width) run_fill(&node->fill);
        done |= UINT64_C(1) << index;
    }
    return 0;
}
