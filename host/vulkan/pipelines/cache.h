// Results that are slow to work out, kept in the user's cache folder. A missing or damaged entry only costs time.
#pragma once

#include "common/hash.h"
#include "common/text.h"
#include "host/vulkan/device/adapter.h"

enum { CACHE_MAX_ENTRY_SIZE = 16 << 20 };

/// Names what was worked out from these bytes, on this device under this driver. hash_bytes adds more.
uint64_t cache_key(const struct adapter *adapter, const void *bytes, size_t size);

/// `entry` starts empty, and stays so if there is no sound entry for the key.
void cache_read(const char *kind, uint64_t key, struct text *entry);
void cache_write(const char *kind, uint64_t key, const void *bytes, size_t size);
