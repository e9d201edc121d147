// A strict JSON parser (RFC 8259).
//
//     gpu_json json;
//     int64_t id;
//     if (gpu_json_parse(&json, allocator, text, length) == GPU_JSON_OK &&
//         gpu_json_get_int64(gpu_json_field(json.root, "id"), &id)) ...
//     gpu_json_free(&json);
//
// Every call that takes a value also takes NULL, as a value that is absent, so lookups can be chained.
#pragma once

#include <gpu/allocator.h>

/// How many arrays and objects may be open at once.
#define GPU_JSON_MAX_DEPTH 256
/// The longest text, in bytes.
#define GPU_JSON_MAX_LENGTH UINT32_MAX
/// A parse makes one allocation, aligned to 8, of this many bytes for each value and each member's name.
/// A text that is a lone number also takes a copy of it, with a zero byte.
#define GPU_JSON_VALUE_SIZE 24

typedef enum gpu_json_status {
    GPU_JSON_OK,
    GPU_JSON_ERROR_SYNTAX,    ///< A byte that cannot stand there.
    GPU_JSON_ERROR_TRUNCATED, ///< The text ends before its value does.
    GPU_JSON_ERROR_ENCODING,  ///< Bytes that are not UTF-8, or an escape that is half of a surrogate pair.
    GPU_JSON_ERROR_DEPTH,
    GPU_JSON_ERROR_LENGTH,
    GPU_JSON_ERROR_MEMORY,
} gpu_json_status;

typedef enum gpu_json_type {
    GPU_JSON_ABSENT,
    GPU_JSON_NULL,
    GPU_JSON_BOOL,
    GPU_JSON_NUMBER,
    GPU_JSON_STRING,
    GPU_JSON_ARRAY,
    GPU_JSON_OBJECT,
} gpu_json_type;

typedef struct gpu_json_value gpu_json_value;

typedef struct gpu_json {
    const gpu_json_value *root; ///< NULL after an error.
    size_t error_offset;        ///< The byte at fault; for an encoding error, the start of its character or escape.
    size_t size;                ///< Private.
    gpu_allocator allocator;    ///< Private.
} gpu_json;

/// Parses the one value in `length` bytes, which need no zero after them. A leading byte order mark is skipped.
/// Values refer to `text`, so it must outlive them. After an error, `json` holds no memory.
gpu_json_status gpu_json_parse(gpu_json *json, gpu_allocator allocator, const char *text, size_t length);
/// Returns the memory of a parse, whether or not it succeeded.
void gpu_json_free(gpu_json *json);
/// A constant phrase, such as "unexpected character".
const char *gpu_json_status_text(gpu_json_status status);

// Structure. Each lookup gives NULL when there is no such value.

gpu_json_type gpu_json_type_of(const gpu_json_value *value);
/// The number of an array's elements or an object's members; else 0.
size_t gpu_json_count(const gpu_json_value *value);
/// The value of an object's member. Where names repeat, the last one counts.
const gpu_json_value *gpu_json_field(const gpu_json_value *object, const char *name);
/// An array's element. This steps over those before it, so iterate with the next two calls.
const gpu_json_value *gpu_json_element(const gpu_json_value *array, size_t index);
/// The first value in an array or object, and the one after `value` in its array or object.
const gpu_json_value *gpu_json_first(const gpu_json_value *container);
const gpu_json_value *gpu_json_next(const gpu_json_value *value);
/// The name, a string, of the member whose value this is.
const gpu_json_value *gpu_json_name(const gpu_json_value *value);
/// The value as it stands in the text, with its quotes or brackets, and its `length`.
const char *gpu_json_source(const gpu_json_value *value, size_t *length);

// Typed access. Each returns false, and stores nothing, for a value of another type or one that does not fit.

bool gpu_json_get_bool(const gpu_json_value *value, bool *result);
/// For a number written with no fraction and no exponent.
bool gpu_json_get_int64(const gpu_json_value *value, int64_t *result);
bool gpu_json_get_uint64(const gpu_json_value *value, uint64_t *result);
/// Correctly rounded. A number that would round to an infinity does not fit.
bool gpu_json_get_float(const gpu_json_value *value, float *result);
bool gpu_json_get_double(const gpu_json_value *value, double *result);
/// Stores the string as UTF-8 with its escapes undone, and then a zero byte, in `capacity` bytes.
bool gpu_json_get_string(const gpu_json_value *value, char *result, size_t capacity);
/// That string's length in bytes, which counts any \u0000 in it; 0 for a value of another type.
size_t gpu_json_string_length(const gpu_json_value *value);
/// Whether `value` is a string equal to `text`.
bool gpu_json_string_equals(const gpu_json_value *value, const char *text);
