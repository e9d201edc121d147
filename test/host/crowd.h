// Eight threads share one context.
#pragma once

#include "test/host/checks.h"

/// `image` has the kernels add and speak, and the context's callback collects their text in `printed`.
/// This closes the context.
void run_crowd(gpu_context *context, gpu_image image, const struct text *printed);
