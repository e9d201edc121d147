// A second JSON parser, recursive and straight from RFC 8259's grammar, for the tests and the fuzzer.
#pragma once

#include <gpu/json.h>

/// Parses `text` with both parsers, and reads the result through every call. Returns how they differ, or NULL.
const char *json_difference(gpu_allocator allocator, const char *text, size_t length, gpu_json_status *status);
