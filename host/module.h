// Modules, and the functions and globals in them.
#pragma once

#include "host/context.h"

/// Frees those that a closing context still owns. Nothing is running.
void modules_free_all(gpu_context *context);
