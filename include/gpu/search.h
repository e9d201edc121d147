// Finding a pattern of bytes in a text. Both have lengths, and may hold zero bytes.
//
// Matches may overlap: "aa" is in "aaa" twice. An empty pattern matches at every offset from 0 to the text's length.
// So threads can split a text: each takes its own part and the `pattern_length - 1` bytes after it.
#pragma once

#include <gpu/types.h>

#define GPU_SEARCH_NOT_FOUND SIZE_MAX

/// The offset of the first or the last match, or GPU_SEARCH_NOT_FOUND.
size_t gpu_search_first(const void *text, size_t length, const void *pattern, size_t pattern_length);
size_t gpu_search_last(const void *text, size_t length, const void *pattern, size_t pattern_length);
/// The number of matches.
size_t gpu_search_count(const void *text, size_t length, const void *pattern, size_t pattern_length);
