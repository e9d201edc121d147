// The report of an invalid access. It names what only the thread can see, and the host adds buffers and globals.
#include "device/checked/objects.h"
#include "device/runtime/failure.h"

static inline INLINE uint64_t distance_to(const struct local *local, uint64_t address) {
    if (address < local->start) return local->start - address;
    return address - local->start < local->size ? 0 : address - local->start - local->size + 1;
}

/// Each of these fills in the access's object and returns its name, or NULL if it finds none.
static inline INLINE const char *name_local(struct wire_access *access, const struct local *scope, uint64_t address) {
    const char *name = NULL;
    uint64_t least = UINT32_MAX;
#pragma nounroll
    for (; scope; scope = scope->next) {
        uint64_t distance = distance_to(scope, address);
        if (distance > least || (distance == least && !scope->is_live)) continue;
        least = distance;
        name = scope->name;
        access->object = (struct wire_object){scope->start, scope->size};
        access->is_out_of_scope = !scope->is_live;
    }
    return name;
}

static inline INLINE const char *name_block(struct wire_access *access, uint64_t address) {
    struct wire_object block = __cgpu_find_block_near(address), freed = NO_OBJECT;
    if (address - block.start > block.size) freed = __cgpu_find_freed_block(address);
    access->object = freed.start ? freed : block;
    return freed.start ? "a freed heap block" : block.start ? "a heap block" : NULL;
}

// A kernel gets the registers of its hungriest callee. So this stores its arguments before it searches.
__attribute__((cold)) NOINLINE void __cgpu_stop_at_access(uint32_t kernel, const struct local *scope, uint64_t origin,
                                                          uint64_t origin_size, const char *name, uint64_t address,
                                                          uint64_t size, uint32_t writes, const char *site) {
    struct wire_control *control = control_block();
    struct wire_failure *record = &control->failure;
    struct wire_access *access = &control->access;
    if (claim_record(record)) {
        gpu_failure_kind kind = GPU_FAILURE_INVALID_ACCESS;
        if (origin < NULL_PAGE_SIZE) {
            kind = GPU_FAILURE_NULL_POINTER;
            address = 0;
        } else if (control->objects) {
            *access = (struct wire_access){size, origin, {origin, origin_size}, writes, false};
        } else {
            kind = GPU_FAILURE_PANIC; // A host that keeps no table does not know the kind either.
            name = "an access outside any live object";
        }
        fill_record(record, kind, kernel, site, name, address, 0);
        ring_doorbell(control);
        if (kind == GPU_FAILURE_INVALID_ACCESS && !name) {
            name = is_in_heap(origin) ? name_block(access, origin) : name_local(access, scope, origin);
            if (name) copy_text(record->message, name, WIRE_MESSAGE_SIZE);
        }
    }
    __cgpu_target_stop();
}
