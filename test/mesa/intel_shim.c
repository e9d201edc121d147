// A no-op DRM shim for Intel's i915, which Debian does not package. Preloaded, it lets ANV open the chip whose PCI id
// is in INTEL_SHIM_DEVICE and compile for it. The device node is a file in memory, so mapping a buffer needs no help.
#include <errno.h>
#include <i915_drm.h>
#include <linux/dma-buf.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <xf86drm.h>

enum { VENDOR_INTEL = 0x8086, SUBSLICES = 4, UNITS_PER_SUBSLICE = 16, TIMESTAMP_HERTZ = 19200000 };
/// A buffer's handle is its first grain in the node, so that its offset needs no table.
enum { GRAIN = 1 << 16 };
static const uint64_t NODE_SIZE = UINT64_C(1) << 44, HEAP_SIZE = UINT64_C(8) << 30, ADDRESS_SPACE = UINT64_C(1) << 48;

static char node_path[32];
static drmPciDeviceInfo chip = {.vendor_id = VENDOR_INTEL, .revision_id = UINT8_MAX};
static atomic_uint next_handle = 1;

__attribute__((constructor)) static void make_node(void) {
    const char *id = getenv("INTEL_SHIM_DEVICE");
    int node = memfd_create("i915", 0);
    if (!id || node < 0 || ftruncate(node, (off_t)NODE_SIZE) != 0) {
        fputs("the Intel shim needs INTEL_SHIM_DEVICE, and a file in memory\n", stderr);
        _Exit(EXIT_FAILURE);
    }
    chip.device_id = (uint16_t)strtoul(id, NULL, 16);
    snprintf(node_path, sizeof node_path, "/proc/self/fd/%d", node);
}

// libdrm

int drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *device) {
    (void)fd, (void)flags;
    static char *nodes[DRM_NODE_MAX] = {[DRM_NODE_PRIMARY] = node_path, [DRM_NODE_RENDER] = node_path};
    static drmPciBusInfo bus;
    static drmDevice only = {.nodes = nodes,
                             .available_nodes = 1 << DRM_NODE_RENDER,
                             .bustype = DRM_BUS_PCI,
                             .businfo.pci = &bus,
                             .deviceinfo.pci = &chip};
    *device = &only;
    return 0;
}

int drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int max_devices) {
    if (devices && max_devices > 0) drmGetDevice2(-1, flags, devices);
    return 1;
}

void drmFreeDevice(drmDevicePtr *device) { (void)device; }
void drmFreeDevices(drmDevicePtr devices[], int count) { (void)devices, (void)count; }

// The kernel's queries

static void describe_topology(struct drm_i915_query_topology_info *topology) {
    *topology = (struct drm_i915_query_topology_info){.max_slices = 1,
                                                      .max_subslices = SUBSLICES,
                                                      .max_eus_per_subslice = UNITS_PER_SUBSLICE,
                                                      .subslice_offset = 1,
                                                      .subslice_stride = 1,
                                                      .eu_offset = 2,
                                                      .eu_stride = UNITS_PER_SUBSLICE / 8};
    topology->data[0] = 1;
    topology->data[topology->subslice_offset] = (1 << SUBSLICES) - 1;
    memset(topology->data + topology->eu_offset, UINT8_MAX, (size_t)SUBSLICES * topology->eu_stride);
}

static void describe_memory(struct drm_i915_query_memory_regions *memory) {
    const uint16_t classes[] = {I915_MEMORY_CLASS_SYSTEM, I915_MEMORY_CLASS_DEVICE};
    memory->num_regions = getenv("INTEL_SHIM_DISCRETE") ? 2 : 1;
    for (uint32_t i = 0; i < memory->num_regions; i++)
        memory->regions[i] = (struct drm_i915_memory_region_info){
            .region.memory_class = classes[i], .probed_size = HEAP_SIZE, .unallocated_size = HEAP_SIZE};
}

/// A length of zero asks for the size of the answer.
static void answer_query(struct drm_i915_query_item *item) {
    enum { ANSWER_SIZE = 256 };
    _Alignas(uint64_t) char unwanted[ANSWER_SIZE];
    void *answer = item->length >= ANSWER_SIZE ? (void *)(uintptr_t)item->data_ptr : unwanted;
    memset(answer, 0, ANSWER_SIZE);
    item->length = ANSWER_SIZE;
    switch (item->query_id) {
    case DRM_I915_QUERY_TOPOLOGY_INFO:
    case DRM_I915_QUERY_GEOMETRY_SUBSLICES: describe_topology(answer); break;
    case DRM_I915_QUERY_MEMORY_REGIONS: describe_memory(answer); break;
    case DRM_I915_QUERY_ENGINE_INFO: ((struct drm_i915_query_engine_info *)answer)->num_engines = 1; break; // Render.
    default: item->length = -EINVAL;
    }
}

static int parameter(int name) {
    switch (name) {
    case I915_PARAM_CHIPSET_ID: return chip.device_id;
    case I915_PARAM_CS_TIMESTAMP_FREQUENCY: return TIMESTAMP_HERTZ;
    case I915_PARAM_MMAP_GTT_VERSION: return 4; // The first with DRM_IOCTL_I915_GEM_MMAP_OFFSET.
    case I915_PARAM_PERF_REVISION: return 0;
    default: return true;
    }
}

static void name_driver(struct drm_version *version) {
    static const char name[] = "i915";
    char *texts[] = {version->name, version->date, version->desc};
    __kernel_size_t *lengths[] = {&version->name_len, &version->date_len, &version->desc_len};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        if (texts[i] && *lengths[i] >= strlen(name)) memcpy(texts[i], name, sizeof name - 1);
        *lengths[i] = strlen(name);
    }
}

static uint32_t new_handle(uint64_t size) { return atomic_fetch_add(&next_handle, (unsigned)(size / GRAIN + 1)); }

/// Whatever is not listed succeeds and changes nothing.
static void serve(int fd, uint32_t request, void *argument) {
    union {
        struct drm_version version;
        struct drm_get_cap capability;
        struct drm_prime_handle shared;
        struct dma_buf_export_sync_file fence;
        struct drm_syncobj_create syncobj;
        struct drm_i915_getparam parameter;
        struct drm_i915_query query;
        struct drm_i915_gem_create buffer;
        struct drm_i915_gem_mmap_offset mapping;
        struct drm_i915_gem_context_create context;
        struct drm_i915_gem_context_param setting;
    } *as = argument;
    switch (request) {
    case DRM_IOCTL_VERSION: name_driver(&as->version); break;
    case DRM_IOCTL_GET_CAP: as->capability.value = true; break;
    case DRM_IOCTL_PRIME_HANDLE_TO_FD: as->shared.fd = dup(fd); break;
    case DMA_BUF_IOCTL_EXPORT_SYNC_FILE: as->fence.fd = dup(fd); break;
    case DRM_IOCTL_SYNCOBJ_CREATE: as->syncobj.handle = new_handle(0); break;
    case DRM_IOCTL_I915_GETPARAM: *as->parameter.value = parameter(as->parameter.param); break;
    case DRM_IOCTL_I915_GEM_CREATE:
    case DRM_IOCTL_I915_GEM_CREATE_EXT: as->buffer.handle = new_handle(as->buffer.size); break;
    case DRM_IOCTL_I915_GEM_MMAP_OFFSET: as->mapping.offset = (uint64_t)as->mapping.handle * GRAIN; break;
    case DRM_IOCTL_I915_GEM_CONTEXT_CREATE:
    case DRM_IOCTL_I915_GEM_CONTEXT_CREATE_EXT: as->context.ctx_id = new_handle(0); break;
    case DRM_IOCTL_I915_GEM_CONTEXT_GETPARAM:
        as->setting.value = as->setting.param == I915_CONTEXT_PARAM_GTT_SIZE ? ADDRESS_SPACE : 0;
        break;
    case DRM_IOCTL_I915_QUERY:
        for (uint32_t i = 0; i < as->query.num_items; i++)
            answer_query((struct drm_i915_query_item *)(uintptr_t)as->query.items_ptr + i);
        break;
    default: break;
    }
}

int ioctl(int fd, unsigned long request, ...) {
    va_list list;
    va_start(list, request);
    void *argument = va_arg(list, void *);
    va_end(list);
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE && _IOC_TYPE(request) != DMA_BUF_BASE)
        return (int)syscall(SYS_ioctl, fd, request, argument);
    serve(fd, (uint32_t)request, argument);
    return 0;
}
