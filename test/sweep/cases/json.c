// gpu/json.h. On the host the case runs the library's sources, once test/library's second parser has agreed with them
// about the same text.
#include "test/sweep/case.h"

#include <gpu/json.h>

enum { MAX_LENGTH = 400, MEMORY_SIZE = (MAX_LENGTH / 2 + 1) * GPU_JSON_VALUE_SIZE, NAME_SIZE = 32 };

#ifndef __CGPU__
#include "test/library/json_reference.h"
#include "test/library/json_samples.h"
#include "test/support/test.h"

/// A valid text, or one that is cut short or has a byte changed, and its length.
static void documents(struct draw *draw) {
    static char text[1 << 16];
    size_t length;
    if (draw->is_special)
        length = stpcpy(text, CHOOSE(draw, scalars)) - text;
    else
        do length = write_value(text, draw->seed, 4) - text;
        while (length > MAX_LENGTH);
    size_t damage = choose(draw, 4), at = random_below(draw->seed, length);
    if (damage == 1) length = at;
    if (damage == 2) text[at] = "{}[]\",:\\u0-.e \x80\xff"[random_below(draw->seed, 17)];
    memcpy(draw->input->text, text, length);
    GIVE(draw, length);
}

static void require_agreement(gpu_allocator allocator, const char *text, size_t length) {
    gpu_json_status status;
    const char *difference = json_difference(allocator, text, length, &status);
    REQUIRE(!difference, "for '%.*s', not: %s", (int)length, text, difference);
}
#endif

static uint64_t mix_bytes(uint64_t digest, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) digest = mix(digest, ((const unsigned char *)bytes)[i]);
    return digest;
}

/// Mixes in whether the getter succeeded, and then the bits that it stored.
#define MIX_GETTER(digest, getter, T, value)                  \
    do {                                                      \
        T result = 0;                                         \
        (digest) = mix(digest, getter(value, &result));       \
        (digest) = mix_bytes(digest, &result, sizeof result); \
    } while (0)

struct digests {
    uint64_t structure, integers, reals, strings;
};

static void read_scalar(struct digests *digests, const gpu_json_value *value) {
    MIX_GETTER(digests->integers, gpu_json_get_bool, bool, value);
    MIX_GETTER(digests->integers, gpu_json_get_int64, int64_t, value);
    MIX_GETTER(digests->integers, gpu_json_get_uint64, uint64_t, value);
    MIX_GETTER(digests->reals, gpu_json_get_float, float, value);
    MIX_GETTER(digests->reals, gpu_json_get_double, double, value);
    char text[NAME_SIZE];
    size_t length = gpu_json_string_length(value);
    if (gpu_json_get_string(value, text, sizeof text)) digests->strings = mix_bytes(digests->strings, text, length + 1);
    digests->strings = mix(digests->strings, 2 * length + gpu_json_string_equals(value, "a"));
}

static uint64_t mix_source(uint64_t digest, const gpu_json_value *value) {
    size_t length = 0;
    const char *source = gpu_json_source(value, &length);
    return source ? mix_bytes(digest, source, length) : mix(digest, 0);
}

static struct digests read_all(const gpu_json_value *root) {
    struct digests digests = {0};
    const gpu_json_value *pending[GPU_JSON_MAX_DEPTH / 8] = {root};
    for (int depth = 0; depth >= 0;) {
        const gpu_json_value *value = pending[depth];
        read_scalar(&digests, value);
        const gpu_json_value *related[] = {value, gpu_json_name(value), gpu_json_field(value, "a"),
                                           gpu_json_element(value, 1)};
        for (int i = 0; i < 4; i++) digests.structure = mix_source(digests.structure, related[i]);
        digests.structure = mix(digests.structure, 8 * gpu_json_count(value) + gpu_json_type_of(value));
        if (!value) {
            depth--;
            continue;
        }
        pending[depth] = gpu_json_next(value);
        pending[++depth] = gpu_json_first(value);
    }
    return digests;
}

CASE(gpu_json, FROM(documents), .has_text = true) {
#ifdef __CGPU__
    gpu_allocator allocator = gpu_heap_allocator();
#else
    uint64_t memory[MEMORY_SIZE / 8];
    gpu_fixed fixed;
    gpu_fixed_init(&fixed, memory, sizeof memory);
    gpu_allocator allocator = gpu_fixed_allocator(&fixed);
    require_agreement(allocator, in->text, IN(0, size_t));
#endif
    gpu_json json;
    gpu_json_status status = gpu_json_parse(&json, allocator, in->text, IN(0, size_t));
    PUT(status);
    PUT(status == GPU_JSON_OK ? 0 : json.error_offset);
    const char *phrase = gpu_json_status_text(status);
    for (size_t i = 0; phrase[i]; i++) out->text[i] = phrase[i];
    struct digests digests = read_all(json.root);
    PUT(digests.structure);
    PUT(digests.integers);
    PUT(digests.reals);
    PUT(digests.strings);
    gpu_json_free(&json);
}
