#include "host/objects.h"

#include "host/buffer.h"
#include "host/services.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

// Building the table

/// Appends the variables that a global stands for: those of a checked image's list, or else itself.
static gpu_status read_variables(gpu_module *module, const char *name, struct text *variables) {
    uint64_t address;
    size_t size;
    TRY(BACKEND_CALL(module->context->backend, find_global, module, name, &address, &size));
    if (strcmp(name, WIRE_VARIABLES_SYMBOL) != 0) {
        struct wire_variable variable = {.object = {address, size}};
        snprintf(variable.name, sizeof variable.name, "%s", name);
        text_append(variables, &variable, sizeof variable);
        return variables->failed ? fail_out_of_host_memory() : GPU_SUCCESS;
    }
    size -= size % sizeof(struct wire_variable);
    if (!size) return GPU_SUCCESS;
    if (!text_reserve(variables, size)) return fail_out_of_host_memory();
    TRY(services_read(module->context, variables->data + variables->length, address, size));
    variables->length += size;
    return GPU_SUCCESS;
}

static gpu_status read_all_variables(gpu_context *context, struct text *variables) {
    FOR_EACH_OWNED(owned, &context->state->modules) {
        gpu_module *module = (gpu_module *)owned;
        for (size_t i = 0; i < module->manifest.global_count; i++) {
            const char *name = module->manifest.globals[i].name;
            if (strcmp(name, WIRE_LINK_SYMBOL) != 0) TRY(read_variables(module, name, variables));
        }
    }
    return GPU_SUCCESS;
}

static gpu_status update_variables(gpu_context *context) {
    struct objects *objects = &context->state->objects;
    struct text variables = {0};
    gpu_status status = read_all_variables(context, &variables);
    if (status != GPU_SUCCESS) {
        text_free(&variables);
        return status;
    }
    free(objects->variables);
    objects->variables = (struct wire_variable *)variables.data;
    objects->variable_count = variables.length / sizeof *objects->variables;
    objects->has_variables = true;
    return GPU_SUCCESS;
}

static int compare_starts(const void *left, const void *right) {
    const struct wire_object *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/// Sorts, drops what is empty, and joins what overlaps, as views do. Returns how many are left.
static size_t make_disjoint(struct wire_object *items, size_t count) {
    qsort(items, count, sizeof *items, compare_starts);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (!items[i].size) continue;
        struct wire_object *last = kept ? &items[kept - 1] : NULL;
        if (!last || items[i].start - last->start >= last->size)
            items[kept++] = items[i];
        else if (items[i].start + items[i].size > last->start + last->size)
            last->size = items[i].start + items[i].size - last->start;
    }
    return kept;
}

/// From malloc, or NULL if that fails.
static struct wire_object *list_live_objects(const gpu_context *context, size_t *count) {
    const struct objects *objects = &context->state->objects;
    size_t most = objects->variable_count + 1, listed = 0;
    FOR_EACH_OWNED(buffer, &context->state->buffers) most++;
    FOR_EACH_OWNED(link, &context->state->storage.live) most++;
    struct wire_object *live = calloc(most, sizeof *live);
    if (!live) return NULL;
    // NOLINTBEGIN(clang-analyzer-security.ArrayBound): the same lists were counted above.
    for (; listed < objects->variable_count; listed++) live[listed] = objects->variables[listed].object;
    FOR_EACH_OWNED(buffer, &context->state->buffers) live[listed++] = buffer_extent((gpu_buffer *)buffer);
    // A graph may be all that keeps some of this alive.
    FOR_EACH_OWNED(link, &context->state->storage.live) live[listed++] = storage_of(link)->extent;
    // NOLINTEND(clang-analyzer-security.ArrayBound)
    *count = make_disjoint(live, listed);
    return live;
}

static void release_table(gpu_context *context) {
    struct allocation *table = &context->state->objects.table;
    if (table->size) BACKEND_CALL(context->backend, release, context, table);
    *table = (struct allocation){0};
}

/// Copies `live` to the device. Nothing is running.
static gpu_status write_table(gpu_context *context) {
    enum { LEAST_SIZE = 4 << 10 };
    struct objects *objects = &context->state->objects;
    size_t size = objects->live_count * sizeof *objects->live;
    if (size >= objects->table.size) {
        struct allocation larger = {.kind = MEMORY_DEVICE, .size = LEAST_SIZE + 2 * size};
        TRY(BACKEND_CALL(context->backend, allocate, context, &larger));
        release_table(context);
        objects->table = larger;
    }
    if (size) TRY(services_write(context, objects->table.address, objects->live, size));
    return services_publish(context);
}

gpu_status objects_publish(gpu_context *context) {
    struct objects *objects = &context->state->objects;
    if (objects->is_current) return GPU_SUCCESS;
    // Queued kernels read the table, and may still use what has been freed since their launch.
    TRY(BACKEND_CALL(context->backend, wait_context, context));
    if (!objects->has_variables) TRY(update_variables(context));
    struct wire_object *live = list_live_objects(context, &objects->live_count);
    if (!live) return fail_out_of_host_memory();
    free(objects->live);
    objects->live = live;
    TRY(write_table(context));
    objects->is_current = true;
    return GPU_SUCCESS;
}

void objects_stop(gpu_context *context) {
    release_table(context);
    free(context->state->objects.live);
    free(context->state->objects.variables);
}

// Explaining a failure

enum { DESCRIPTION_SIZE = 160, NEARBY = 4 << 10 };

struct nearest {
    struct wire_object object;
    uint64_t distance;
    char description[DESCRIPTION_SIZE]; ///< Empty while there is none.
};

/// Zero only inside the object.
static uint64_t distance_to(struct wire_object object, uint64_t address) {
    if (address < object.start) return object.start - address;
    return address - object.start < object.size ? 0 : address - object.start - object.size + 1;
}

/// Returns whether the object is the nearest so far. Of two that are as near, the first stays.
static bool consider(struct nearest *nearest, struct wire_object object, uint64_t address, const char *description) {
    if (*nearest->description && distance_to(object, address) >= nearest->distance) return false;
    *nearest = (struct nearest){.object = object, .distance = distance_to(object, address)};
    snprintf(nearest->description, sizeof nearest->description, "%.*s", DESCRIPTION_SIZE - 1, description);
    return true;
}

static void consider_own(const struct objects *objects, uint64_t address, struct nearest *nearest) {
    // The heap may well lie where a freed buffer was.
    bool is_accounted_for = *nearest->description && nearest->distance <= NEARBY;
    for (size_t i = 0; i < objects->variable_count; i++) {
        const struct wire_variable *variable = &objects->variables[i];
        if (!*variable->name && distance_to(variable->object, address) > NEARBY) continue; // It would tell nothing.
        if (consider(nearest, variable->object, address, "a literal") && *variable->name)
            snprintf(nearest->description, sizeof nearest->description, "the global '%.*s'", WIRE_NAME_SIZE,
                     variable->name);
    }
    for (size_t i = 0; i < objects->live_count; i++) consider(nearest, objects->live[i], address, "a buffer");
    for (size_t age = 1; !is_accounted_for && age <= objects->free_count && age <= REMEMBERED_FREES; age++) {
        struct wire_object freed = objects->freed[(objects->free_count - age) % REMEMBERED_FREES];
        if (distance_to(freed, address) == 0) consider(nearest, freed, address, "a freed buffer");
    }
}

static struct nearest find_nearest_to(uint64_t address, const struct objects *objects, const struct wire_access *access,
                                      const char *name) {
    struct nearest nearest = {0};
    if (*name) consider(&nearest, access->object, address, name);
    consider_own(objects, address, &nearest);
    return nearest;
}

/// The object that the pointer came from if that is known, or else the one nearest to the address.
static struct nearest find_nearest(const struct objects *objects, const struct wire_access *access,
                                   const gpu_failure *failure) {
    struct nearest origin = find_nearest_to(access->origin, objects, access, failure->message);
    if (access->origin && *origin.description && origin.distance <= 1) return origin;
    return find_nearest_to(failure->index, objects, access, failure->message);
}

static const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }

static void describe_position(char text[DESCRIPTION_SIZE], uint64_t address, uint64_t size, struct wire_object object) {
    uint64_t offset = address - object.start;
    bool is_before = address < object.start, starts_inside = !is_before && offset < object.size;
    bool runs_over = starts_inside && size > object.size - offset;
    uint64_t bytes = is_before       ? -offset
                     : runs_over     ? size - (object.size - offset)
                     : starts_inside ? offset
                                     : offset - object.size;
    snprintf(text, DESCRIPTION_SIZE, "%s %" PRIu64 " byte%s %s", runs_over ? "runs" : "is", bytes, plural(bytes),
             is_before                     ? "before"
             : starts_inside && !runs_over ? "into"
                                           : "past the end of");
}

/// A GPU's shared and private memory are windows with offsets of 32 bits, so an address before one wraps to its top.
static uint64_t unwrap(uint64_t address, uint64_t origin) {
    const uint64_t window = UINT64_C(1) << 32, margin = 1 << 20;
    bool has_wrapped =
        address / window == origin / window && origin % window < margin && address % window > window - margin;
    return has_wrapped ? address - window : address;
}

void objects_explain(const gpu_context *context, const struct wire_access *access, gpu_failure *failure) {
    if (*failure->message) failure->index = unwrap(failure->index, access->origin);
    struct nearest nearest = find_nearest(&context->state->objects, access, failure);
    bool is_out_of_scope = access->is_out_of_scope && nearest.object.start == access->object.start;
    char position[DESCRIPTION_SIZE];
    describe_position(position, failure->index, access->size, nearest.object);
    failure->length = nearest.object.size;
    int length = snprintf(failure->message, sizeof failure->message, "a %s of %" PRIu64 " byte%s at %#" PRIx64 " ",
                          access->writes ? "write" : "read", access->size, plural(access->size), failure->index);
    char *rest = failure->message + length;
    size_t room = sizeof failure->message - (size_t)length;
    if (!*nearest.description)
        snprintf(rest, room, "is in no object");
    else
        snprintf(rest, room, "%s %s of %" PRIu64 " byte%s%s", position, nearest.description, nearest.object.size,
                 plural(nearest.object.size), is_out_of_scope ? ", whose scope has ended" : "");
}
