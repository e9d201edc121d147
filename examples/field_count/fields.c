// Each thread parses one line of JSON, and counts its field names in a map that the whole device shares.
#include "field.h"

#include <gpu.h>
#include <gpu/concurrent_map.h>
#include <gpu/json.h>
#include <gpu/map.h>
#include <stdlib.h>
#include <string.h>

enum { SCRATCH_SIZE = 2048 };

/// FNV-1a.
static uint64_t hash(const char *name, size_t length) {
    uint64_t value = 0xcbf29ce484222325u;
    for (size_t i = 0; i < length; i++) value = (value ^ (unsigned char)name[i]) * 0x100000001b3u;
    return value;
}

/// Puts a new field in an empty slot. Returns the field that the slot then holds, which another thread may have made.
static field *fill_slot(uint64_t *slot, const char *name, size_t length, uint64_t *total_size) {
    field *fresh = malloc(field_size(length));
    if (!fresh) return NULL;
    *fresh = (field){0, length};
    memcpy(fresh->name, name, length);
    uint64_t other = gpu_atomic_cas_explicit(slot, 0, (uint64_t)fresh, GPU_ACQ_REL);
    if (other) free(fresh);
    if (!other) gpu_atomic_add(total_size, field_size(length));
    return other ? (field *)other : fresh;
}

static line_status count_name(const gpu_concurrent_map *fields, const char *name, size_t length, uint64_t *total_size) {
    // A name whose hash another has taken tries the next key.
    for (uint64_t key = hash(name, length);; key++) {
        uint64_t *slot = gpu_concurrent_map_insert(fields, key, NULL);
        if (!slot) return LINE_TOO_MANY_NAMES;
        field *found = (field *)gpu_atomic_load_explicit(slot, GPU_ACQUIRE);
        if (!found) found = fill_slot(slot, name, length, total_size);
        if (!found) return LINE_NO_MEMORY;
        if (found->length == length && memcmp(found->name, name, length) == 0) {
            gpu_atomic_add(&found->records, 1);
            return LINE_COUNTED;
        }
    }
}

static bool add_name(gpu_string_map *names, const gpu_json_value *name, gpu_allocator allocator) {
    size_t length = gpu_json_string_length(name);
    char *text = gpu_allocator_alloc(allocator, length + 1, 1);
    bool added = text && gpu_json_get_string(name, text, length + 1) && gpu_string_map_insert(names, text, length);
    gpu_allocator_free(allocator, text, length + 1);
    return added;
}

/// Collects a record's names. A map holds them, so that one which the record repeats counts once.
static line_status read_names(gpu_string_map *names, line *record, const char *text, gpu_allocator allocator) {
    gpu_string_map_init(names, allocator);
    gpu_json json;
    gpu_json_status parsed = gpu_json_parse(&json, allocator, text + record->start, record->length);
    if (parsed == GPU_JSON_ERROR_MEMORY) return LINE_NO_MEMORY;
    if (parsed != GPU_JSON_OK) {
        record->error_offset = (uint32_t)json.error_offset;
        strlcpy(record->error, gpu_json_status_text(parsed), sizeof record->error);
        return LINE_MALFORMED;
    }
    line_status status = gpu_json_type_of(json.root) == GPU_JSON_OBJECT ? LINE_COUNTED : LINE_NOT_OBJECT;
    const gpu_json_value *member = gpu_json_first(json.root);
    for (; member && status == LINE_COUNTED; member = gpu_json_next(member))
        if (!add_name(names, gpu_json_name(member), allocator)) status = LINE_NO_MEMORY;
    gpu_json_free(&json);
    return status;
}

/// `total_size` grows by the size of each new field.
GPU_KERNEL void count_fields(GPU_SLICE(line) lines, const char *text, GPU_SLICE(uint64_t) table, uint64_t *total_size) {
    if (gpu_global_id(GPU_X) >= lines.length) return;
    line *record = &gpu_at(lines, gpu_global_id(GPU_X));

    // Most records fit in the thread's own memory. The others start again on the heap.
    _Alignas(8) char scratch[SCRATCH_SIZE];
    gpu_fixed fixed;
    gpu_fixed_init(&fixed, scratch, sizeof scratch);
    gpu_string_map names;
    line_status status = LINE_NO_MEMORY;
    for (int attempt = 0; attempt < 2 && status == LINE_NO_MEMORY; attempt++)
        status = read_names(&names, record, text, attempt ? gpu_heap_allocator() : gpu_fixed_allocator(&fixed));

    gpu_concurrent_map fields = gpu_concurrent_map_over(table.data, table.length);
    const char *name;
    size_t cursor = 0, length;
    while (status == LINE_COUNTED && gpu_string_map_next(&names, &cursor, &name, &length))
        status = count_name(&fields, name, length, total_size);
    gpu_string_map_free(&names);
    record->status = status;
}

/// Copies the fields from the heap into `list`, end to end. One thread takes each slot of the table.
GPU_KERNEL void list_fields(char *list, GPU_SLICE(uint64_t) table, uint64_t *used) {
    gpu_concurrent_map fields = gpu_concurrent_map_over(table.data, table.length);
    if (gpu_global_id(GPU_X) > fields.capacity) return;
    uint64_t key, *slot = gpu_concurrent_map_slot(&fields, gpu_global_id(GPU_X), &key);
    if (!slot || !*slot) return;
    const field *found = (const field *)*slot;
    memcpy(list + gpu_atomic_add(used, field_size(found->length)), found, sizeof *found + found->length);
}
