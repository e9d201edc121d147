#include "host/vulkan/pipelines/cache.h"

#include "host/os.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A key picks one of a fixed number of files, which bounds the folder with no need to list or clean it.
enum { FILES_OF_EACH_KIND = 1024, PATH_SIZE = 4096 };

/// Follows an entry's bytes. Drivers trust what they are given back, so it is checked first.
struct trailer {
    uint64_t key, checksum;
};

uint64_t cache_key(const struct adapter *adapter, const void *bytes, size_t size) {
    const VkPhysicalDeviceProperties *device = &adapter->properties;
    const uint32_t numbers[] = {device->vendorID, device->deviceID, device->driverVersion, adapter->subgroup_size};
    uint64_t hash = hash_bytes(HASH_START, numbers, sizeof numbers);
    hash = hash_bytes(hash, device->pipelineCacheUUID, VK_UUID_SIZE);
    hash = hash_bytes(hash, device->deviceName, strlen(device->deviceName));
    hash = hash_bytes(hash, adapter->properties12.driverInfo, strlen(adapter->properties12.driverInfo));
    return hash_bytes(hash, bytes, size);
}

static bool entry_path(const char *kind, uint64_t key, char path[PATH_SIZE]) {
    const char *setting = getenv("CGPU_VULKAN_CACHE");
    if (setting && strcmp(setting, "0") == 0) return false;
    char name[64];
    snprintf(name, sizeof name, "vulkan-%s-%04u", kind, (unsigned)((key ^ key >> 32) % FILES_OF_EACH_KIND));
    return os_cache_path(name, path, PATH_SIZE);
}

void cache_read(const char *kind, uint64_t key, struct text *entry) {
    char path[PATH_SIZE];
    struct trailer trailer;
    if (!entry_path(kind, key, path)) return;
    if (text_append_file(entry, path, CACHE_MAX_ENTRY_SIZE + sizeof trailer) == 0 && entry->length > sizeof trailer) {
        entry->length -= sizeof trailer;
        memcpy(&trailer, entry->data + entry->length, sizeof trailer);
        if (trailer.key == key && trailer.checksum == hash_bytes(HASH_START, entry->data, entry->length)) return;
    }
    entry->length = 0;
}

void cache_write(const char *kind, uint64_t key, const void *bytes, size_t size) {
    char path[PATH_SIZE];
    if (size > CACHE_MAX_ENTRY_SIZE || !entry_path(kind, key, path)) return;
    struct trailer trailer = {key, hash_bytes(HASH_START, bytes, size)};
    struct text file = {0};
    text_append(&file, bytes, size);
    text_append(&file, &trailer, sizeof trailer);
    if (!file.failed) (void)os_replace_file(path, file.data, file.length);
    text_free(&file);
}
