#include "json.h"

#include <gpu.h>

/// The fields are those of the root, or of its "user". The numbers are the root's elements, or those of "values".
GPU_KERNEL void read_records(GPU_SLICE(const struct record) records, struct fields *results) {
    size_t i = gpu_global_id(GPU_X);
    if (i >= records.length) return;
    uint64_t memory[MOST_VALUES * GPU_JSON_VALUE_SIZE / sizeof(uint64_t)];
    gpu_fixed fixed;
    gpu_fixed_init(&fixed, memory, sizeof memory);
    gpu_json json;
    struct fields *fields = &results[i];
    fields->status = gpu_json_parse(&json, gpu_fixed_allocator(&fixed), records.data[i].text, records.data[i].length);
    fields->error_offset = json.error_offset;
    fields->count = gpu_json_count(json.root);

    const gpu_json_value *user = gpu_json_field(json.root, "user");
    if (!user) user = json.root;
    gpu_json_get_int64(gpu_json_field(user, "id"), &fields->id);
    gpu_json_get_float(gpu_json_field(user, "score"), &fields->score);
    gpu_json_get_bool(gpu_json_field(user, "active"), &fields->active);
    gpu_json_get_string(gpu_json_field(user, "name"), fields->name, NAME_SIZE);

    bool is_array = gpu_json_type_of(json.root) == GPU_JSON_ARRAY;
    const gpu_json_value *value = gpu_json_first(is_array ? json.root : gpu_json_field(json.root, "values"));
    for (int64_t number; value; value = gpu_json_next(value))
        if (gpu_json_get_int64(value, &number)) fields->sum += number;
    gpu_json_free(&json);
}
