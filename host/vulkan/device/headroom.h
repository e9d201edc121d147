// Drivers crash, in place of failing, when the process runs out of address space: Mesa and LLVM use what malloc and
// mmap give them unchecked. So each call that takes much of it is refused unless an estimate of its need is left.
#pragma once

#include "host/vulkan/device/adapter.h"

// Each fails with GPU_ERROR_OUT_OF_MEMORY. These are also the calls in which drivers open files, so each reserves the
// standard descriptors.
gpu_status headroom_for_instance(void);
gpu_status headroom_for_device(const struct adapter *adapter);
/// `mapped_size` is how much of it lies in this process's address space.
gpu_status headroom_for_memory(uint64_t mapped_size);
gpu_status headroom_for_pipeline(size_t code_size);
