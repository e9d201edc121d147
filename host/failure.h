// Reads a kernel's failure record, which may hold anything, and puts it into words.
#pragma once

#include "common/wire.h"

#include <gpu/host.h>

enum { FAILURE_REPORT_SIZE = 1536 };

gpu_failure failure_read(const struct wire_failure *record, const char *kernel, bool is_exit);

/// One line, with its newline.
void failure_describe(const gpu_failure *failure, size_t stack_size, char report[FAILURE_REPORT_SIZE]);
