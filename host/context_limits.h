// A context's limits, and its use of them.
#pragma once

#include "common/error.h"

GPU_MUST_CHECK gpu_status limits_check_stack_size(size_t bytes);
