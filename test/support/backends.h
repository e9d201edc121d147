// Which backends a test program runs on, and which device of each. It needs no test framework.
#pragma once

#include <gpu/host.h>

/// False if CGPU_BACKEND names another.
bool backend_is_selected(gpu_backend backend);
/// True if CGPU_REQUIRE, a list such as "cpu,vulkan", names it.
bool backend_is_required(gpu_backend backend);

/// The best usable device, or NULL and a `*reason`. Unlike a context's own choice, this takes a software device too.
gpu_device *find_device(gpu_backend backend, gpu_driver **driver, const char **reason);
