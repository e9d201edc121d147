// The second part of driver.c: memory, modules, streams and events. Each belongs to the device that made it.

struct object {
    int device;
    size_t size;
    unsigned flags;
    char *name;
    struct object *module, *next_function;
    int dynamic_shared_limit;
    struct wire_link link;
    uint32_t counter;
};

/// With aligned_alloc, which the tests never make fail. `size` bytes follow the object, at ALIGNMENT.
static struct object *make(size_t size) {
    struct object *object = aligned_alloc(ALIGNMENT, (size / ALIGNMENT + 2) * ALIGNMENT);
    REQUIRE(object);
    *object = (struct object){.device = mock_current_device(), .size = size};
    count(&mock.objects, 1);
    return object;
}

static int destroy(void *object) {
    free(object);
    count(&mock.objects, -1);
    return any_call();
}

/// A call on an object, or on the default stream.
static int call_on(const struct object *object) {
    TRY(device_call());
    REQUIRE(!object || object->device == mock_current_device());
    return 0;
}

// Memory

static int make_memory(void **host, size_t size, unsigned flags) {
    TRY(device_call());
    REQUIRE(size > 0);
    if (size > MOCK_MEMORY_SIZE / 2) return OUT_OF_MEMORY;
    struct object *object = make(size);
    object->flags = flags;
    *host = (char *)object + ALIGNMENT;
    // Fresh memory is not zero. Only its start is filled, to keep large allocations cheap.
    memset(*host, 0xcd, size < 1 << 16 ? size : 1 << 16);
    return 0;
}

static int allocate_host(void **host, size_t size, unsigned flags) {
    REQUIRE(!mock.is_hip == !(flags & HOST_COHERENT));
    return make_memory(host, size, flags);
}

static struct object *object_at(void *memory) { return (struct object *)((char *)memory - ALIGNMENT); }

static int release_host(void *host) { return destroy(object_at(host)); }

static int allocate(vendor_ptr *address, size_t size) {
    void *memory;
    if (mock.memory_size && (size_t)mock.device_bytes + size > mock.memory_size) return OUT_OF_MEMORY;
    TRY(make_memory(&memory, size, 0));
    count(&mock.device_bytes, (long)size);
    *address = (uintptr_t)memory;
    return 0;
}

static int release(vendor_ptr address) {
    count(&mock.device_bytes, -(long)object_at((void *)address)->size);
    return release_host((void *)address);
}

static int map_host(vendor_ptr *address, void *host, unsigned flags) {
    REQUIRE(flags == 0 && object_at(host)->flags & HOST_MAPPED);
    *address = (uintptr_t)host;
    return device_call();
}

static int pointer_attribute(void *value, vendor_pointer_attribute attribute, vendor_ptr address) {
    TRY(device_call());
    REQUIRE(attribute == POINTER_ON_DEVICE);
    memcpy(value, &address, sizeof address);
    return address < MOCK_LOWEST_ADDRESS || address == (uintptr_t)mock.pageable ? RESULT_INVALID_VALUE : 0;
}

static int pointer_attributes(unsigned wanted, vendor_pointer_attribute *attributes, void **values,
                              vendor_ptr address) {
    REQUIRE(wanted == 1 && *attributes == POINTER_MEMORY_TYPE);
    *(unsigned *)*values = address == (uintptr_t)mock.pageable ? 0 : IN_HOST_MEMORY;
    return device_call();
}

static int copy(vendor_ptr to, vendor_ptr from, size_t size, vendor_stream stream) {
    TRY(call_on(stream));
    memcpy((void *)to, (void *)from, size);
    return 0;
}

static int copy_from_host(vendor_ptr to, vendor_source from, size_t size, vendor_stream stream) {
    return copy(to, (uintptr_t)from, size, stream);
}

static int copy_to_host(void *to, vendor_ptr from, size_t size, vendor_stream stream) {
    return copy((uintptr_t)to, from, size, stream);
}

static int fill(vendor_ptr address, unsigned char value, size_t size, vendor_stream stream) {
    TRY(call_on(stream));
    memset((void *)address, value, size);
    return 0;
}

static int fill_words(vendor_ptr address, vendor_word value, size_t words, vendor_stream stream) {
    TRY(call_on(stream));
    REQUIRE(address % sizeof value == 0);
    for (size_t i = 0; i < words; i++) ((vendor_word *)address)[i] = value;
    return 0;
}

struct rectangle {
    char *to, *from;
    size_t to_pitch, from_pitch, width, height;
};

static char *cuda_address(const struct cuda_copy_end *end, size_t height) {
    REQUIRE((height == 1 || end->height == height) && !end->array && !end->origin[0] && end->pitch <= INT32_MAX);
    REQUIRE(end->memory == (end->host ? IN_HOST_MEMORY : IN_DEVICE_MEMORY));
    return end->host ? end->host : (char *)end->device;
}

static struct rectangle read_rectangle(const vendor_copy_parameters *parameters) {
    const struct cuda_copy_parameters *cuda = parameters;
    const struct hip_copy_parameters *hip = parameters;
    REQUIRE(mock.is_hip ? hip->depth == 1 && hip->direction && hip->to.pitch >= hip->width : cuda->depth == 1);
    if (mock.is_hip)
        return (struct rectangle){(char *)hip->to.address,
                                  (char *)hip->from.address,
                                  hip->to.pitch,
                                  hip->from.pitch,
                                  hip->width,
                                  hip->height};
    return (struct rectangle){cuda_address(&cuda->to, cuda->height),
                              cuda_address(&cuda->from, cuda->height),
                              cuda->to.pitch,
                              cuda->from.pitch,
                              cuda->width,
                              cuda->height};
}

static void copy_rectangle(struct rectangle rows) {
    REQUIRE(rows.width > 0 && (rows.height == 1 || (rows.to_pitch >= rows.width && rows.from_pitch >= rows.width)));
    for (size_t i = 0; i < rows.height; i++)
        memcpy(rows.to + i * rows.to_pitch, rows.from + i * rows.from_pitch, rows.width);
}

static int copy_rows(const vendor_copy_parameters *parameters, vendor_stream stream) {
    TRY(call_on(stream));
    if (mock.refuses_copies) return RESULT_INVALID_VALUE;
    copy_rectangle(read_rectangle(parameters));
    return 0;
}

// Modules

static int load_module(vendor_module *module, const void *code, unsigned option_count, vendor_load_option *options,
                       void **values) {
    TRY(device_call());
    for (unsigned i = 0; i + 1 < option_count && !mock.is_hip; i++) {
        const char *log = options[i] == LOAD_ERRORS  ? mock.load_errors
                          : options[i] == LOAD_NOTES ? mock.load_notes
                                                     : NULL;
        if (log) snprintf(values[i], (uintptr_t)values[i + 1], "%s", log);
    }
    TRY(mock.load_result);
    if (mock.keeps_code) {
        const char *start_of_code = strstr(code, ".version");
        snprintf(mock.code, sizeof mock.code, "%s", start_of_code ? start_of_code : (const char *)code);
    }
    *module = make(0);
    return 0;
}

static int create_linker(unsigned option_count, vendor_load_option *options, void **values, vendor_linker *linker) {
    TRY(device_call());
    REQUIRE(option_count > 0 && options[0] == LOAD_MAX_REGISTERS);
    mock.linked_registers = (unsigned)(uintptr_t)values[0];
    mock.link_options = option_count;
    *linker = make(sizeof MOCK_LINKED_CODE);
    return 0;
}

static int add_to_linker(vendor_linker linker, vendor_input_type type, void *code, size_t size, const char *name,
                         unsigned option_count, vendor_load_option *options, void **values) {
    TRY(call_on(linker));
    REQUIRE(type == INPUT_PTX && name && strlen(code) + 1 == size);
    REQUIRE(option_count > 0 && options[0] == LOAD_MAX_REGISTERS && (uintptr_t)values[0] == mock.linked_registers);
    return 0;
}

/// The code lives only as long as the linker.
static int complete_link(vendor_linker linker, void **code, size_t *size) {
    TRY(call_on(linker));
    *size = sizeof MOCK_LINKED_CODE;
    *code = memcpy((char *)linker + ALIGNMENT, MOCK_LINKED_CODE, *size);
    return mock.link_result;
}

static int destroy_linker(vendor_linker linker) { return destroy(linker); }

static int unload_module(vendor_module module) {
    for (struct object *function = ((struct object *)module)->next_function, *next; function; function = next) {
        next = function->next_function;
        free(function);
        count(&mock.objects, -1);
    }
    return destroy(module);
}

static int find_global(vendor_ptr *address, size_t *size, vendor_module handle, const char *name) {
    struct object *module = handle;
    TRY(call_on(module));
    bool is_link = strcmp(name, WIRE_LINK_SYMBOL) == 0;
    if (!is_link && strcmp(name, "counter") != 0) return NOT_FOUND;
    *address = is_link ? (uintptr_t)&module->link : (uintptr_t)&module->counter;
    *size = is_link ? sizeof module->link : sizeof module->counter;
    return 0;
}

static int find_function(vendor_function *found, vendor_module handle, const char *name) {
    struct object *module = handle;
    TRY(call_on(module));
    struct object *function = *found = make(strlen(name) + 1);
    function->name = memcpy((char *)function + ALIGNMENT, name, function->size);
    function->module = module;
    function->dynamic_shared_limit = MOCK_USUAL_SHARED_SIZE - MOCK_STATIC_SHARED_SIZE;
    function->next_function = module->next_function;
    module->next_function = function;
    return 0;
}

static int function_attribute(int *value, vendor_function_attribute attribute, vendor_function function) {
    static const int values[] = {[FUNCTION_MAX_THREADS] = 768,
                                 [FUNCTION_SHARED_SIZE] = MOCK_STATIC_SHARED_SIZE,
                                 [FUNCTION_FRAME_SIZE] = MOCK_FRAME_SIZE,
                                 [FUNCTION_REGISTERS] = 80};
    *value = values[attribute];
    return call_on(function);
}

static int set_function_attribute(vendor_function function, vendor_function_attribute attribute, int value) {
    TRY(call_on(function));
    REQUIRE(attribute == FUNCTION_MAX_DYNAMIC_SHARED_SIZE);
    if (value + MOCK_STATIC_SHARED_SIZE > MOCK_LARGE_SHARED_SIZE) return RESULT_INVALID_VALUE;
    ((struct object *)function)->dynamic_shared_limit = value;
    return 0;
}

static int resident_blocks(int *blocks, vendor_function function, int threads, size_t dynamic_shared_size) {
    *blocks = dynamic_shared_size ? 1 : 1536 / threads;
    return call_on(function);
}

static int launch(vendor_function handle, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                  unsigned block_y, unsigned block_z, unsigned shared_size, vendor_stream stream, void **pointers,
                  void **extra) {
    const struct object *function = handle;
    TRY(call_on(function));
    REQUIRE(!stream || ((struct object *)stream)->flags == STREAM_ORDERED);
    REQUIRE(!stream || ((struct object *)stream)->device == function->device);
    REQUIRE(extra || !mock.is_hip);
    if (extra) REQUIRE(!pointers && extra[0] == (void *)1 && extra[2] == (void *)2);
    if (extra) REQUIRE(extra[4] == (mock.is_hip ? (void *)3 : NULL));
    if ((int)shared_size > function->dynamic_shared_limit) return RESULT_INVALID_VALUE;
    if (mock.launch_result) return mock.launch_result;
    if (mock.run)
        mock.run(&(struct mock_launch){function->name,
                                       function->module->link,
                                       {grid_x, grid_y, grid_z},
                                       {block_x, block_y, block_z},
                                       shared_size,
                                       stream,
                                       pointers,
                                       extra ? extra[1] : NULL});
    return 0;
}

static int launch_configured(const vendor_launch_config *given, vendor_function handle, void **pointers, void **extra) {
    const struct cuda_launch_config *config = given;
    REQUIRE(config->attribute_count == 0);
    return launch(handle, config->grid[0], config->grid[1], config->grid[2], config->block[0], config->block[1],
                  config->block[2], config->shared_size, config->stream, pointers, extra);
}

// Streams and events

static int create_event(vendor_event *event, unsigned flags) {
    TRY(device_call());
    struct object *made = *event = make(0);
    made->flags = flags;
    return 0;
}

static int create_stream(vendor_stream *stream, unsigned flags) {
    REQUIRE(flags == STREAM_ORDERED || flags == STREAM_UNORDERED);
    return create_event(stream, flags);
}

static int destroy_stream(vendor_stream stream) { return destroy(stream); }
static int destroy_event(vendor_event event) { return destroy(event); }

static int wait_stream(vendor_stream stream) {
    REQUIRE(!mock.captured_stream); // That would spoil the capture.
    count(&mock.spinning_waits, 1);
    return call_on(stream);
}

static int query_stream(vendor_stream stream) {
    REQUIRE(!mock.captured_stream);
    TRY(call_on(stream));
    return keep_error(mock.streams_busy ? RESULT_NOT_READY : 0);
}

static int capture_status(vendor_stream stream, vendor_capture_status *status) {
    *status = stream && stream == mock.captured_stream;
    return call_on(stream);
}

static int wait_all(void) { return wait_stream(NULL); }

static int wait_event(vendor_event event) {
    count(((struct object *)event)->flags & EVENT_SLEEPS ? &mock.sleeping_waits : &mock.spinning_waits, 1);
    return call_on(event);
}

static int record_event(vendor_event event, vendor_stream stream) {
    REQUIRE(!stream || ((struct object *)stream)->device == ((struct object *)event)->device);
    return call_on(event);
}

static int order_after_event(vendor_stream stream, vendor_event event, unsigned flags) {
    REQUIRE(flags == 0);
    count(&mock.stream_waits, 1);
    return record_event(event, stream);
}

static int query_event(vendor_event event) {
    TRY(call_on(event));
    return keep_error(mock.events_pending ? RESULT_NOT_READY : 0);
}

static int elapsed(float *milliseconds, vendor_event start_event, vendor_event end_event) {
    REQUIRE(!((((struct object *)start_event)->flags | ((struct object *)end_event)->flags) & EVENT_UNTIMED));
    *milliseconds = 250;
    return call_on(start_event);
}
