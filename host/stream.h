// Streams and events.
#pragma once

#include "host/context.h"

/// Frees those that a closing context still owns. Nothing is running.
void streams_free_all(gpu_context *context);
