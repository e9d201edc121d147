// The checks that need no lookup of their own.
#include "device/stdio/scan.h"
#include "device/target.h"

#include <gpu/matrix.h>
#include <stdarg.h>

/// cgpu-cc inlines this before a string is printed, and checks its reads. printf takes NULL.
void __cgpu_read_string(const char *text, size_t limit) {
    for (size_t i = 0; text && i < limit && text[i]; i++) continue;
}

/// cgpu-cc inlines this before a scan that takes a list, and checks the writes that it announces. It scans `text`, or
/// with none, `stream`.
static void check_scan(FILE *stream, const char *text, const char *format, va_list list) {
    va_list pointers;
    va_copy(pointers, list);
    for (uint32_t i = 0;; i++) {
        size_t size = text ? __cgpu_measure_sscanf(text, format, i) : __cgpu_measure_fscanf(stream, format, i);
        if (!size) break;
        __cgpu_will_write(va_arg(pointers, void *), size);
    }
    va_end(pointers);
}

void __cgpu_check_vscanf(const char *format, va_list list) { check_scan(stdin, NULL, format, list); }
void __cgpu_check_vfscanf(FILE *stream, const char *format, va_list list) { check_scan(stream, NULL, format, list); }
void __cgpu_check_vsscanf(const char *text, const char *format, va_list list) { check_scan(NULL, text, format, list); }

INLINE void __cgpu_checked_endless_loop(uint32_t repeats, const char *site) {
    if (repeats) __cgpu_fail(GPU_FAILURE_PANIC, site, "this loop cannot end", 0, 0);
}
