// AMD's generic targets, whose code runs on each processor of a family.
//
// An object that names a generic target must have version 6, which older runtimes refuse. So cgpu-cc puts generic code
// in a version 5 object for the family's first member, and appends the family's name to the ELF file. For another
// member, the host changes the processor in the object's header and metadata before it loads it.
#pragma once

#include <gpu/host.h>
#include <string.h>

enum { AMD_MAX_MEMBERS = 8 };

struct amd_family {
    const char *name;
    struct amd_member {
        const char *name;           ///< All of a family's have one length.
        uint8_t machine;            ///< Its EF_AMDGPU_MACH.
    } members[AMD_MAX_MEMBERS + 1]; ///< Up to one with no name.
};

/// Up to one with no name.
static inline const struct amd_family *amd_families(void) {
    // clang-format off
    static const struct amd_family all[] = {
        {"gfx9-4-generic",  {{"gfx942", 0x4c}, {"gfx950", 0x4f}}},
        {"gfx10-3-generic", {{"gfx1030", 0x36}, {"gfx1031", 0x37}, {"gfx1032", 0x38}, {"gfx1033", 0x39},
                             {"gfx1034", 0x3e}, {"gfx1035", 0x3d}, {"gfx1036", 0x45}}},
        {"gfx11-generic",   {{"gfx1100", 0x41}, {"gfx1101", 0x46}, {"gfx1102", 0x47}, {"gfx1103", 0x44},
                             {"gfx1150", 0x43}, {"gfx1151", 0x4a}, {"gfx1152", 0x55}, {"gfx1153", 0x58}}},
        {"gfx12-generic",   {{"gfx1201", 0x4e}, {"gfx1200", 0x48}}},
        {0}};
    // clang-format on
    return all;
}

/// The family that a code object serves, or NULL if it is for one processor.
static inline const struct amd_family *amd_family_of(gpu_image code) {
    for (const struct amd_family *family = amd_families(); family->name; family++) {
        size_t length = strlen(family->name);
        if (code.size >= length && memcmp((const char *)code.data + code.size - length, family->name, length) == 0)
            return family;
    }
    return NULL;
}
