// The AMD processors that cgpu-cc compiles for, and their target IDs.
#include "compiler/amdgcn/amdgcn.h"

#include "common/amd_families.h"

#include <stdlib.h>

enum { SRAMECC = 1 << 0, XNACK = 1 << 1, FIRST_RDNA = 0x1000, FIRST_RDNA_4 = 0x1200 };

static const struct {
    const char *names; ///< Separated by commas.
    unsigned features;
} families[] = {
    {"gfx900,gfx902,gfx904,gfx909,gfx90c", XNACK},
    {"gfx906,gfx908,gfx90a,gfx942,gfx950", SRAMECC | XNACK},
    {"gfx1010,gfx1011,gfx1012,gfx1013", XNACK},
    {"gfx1030,gfx1031,gfx1032,gfx1033,gfx1034,gfx1035,gfx1036", 0},
    {"gfx1100,gfx1101,gfx1102,gfx1103,gfx1150,gfx1151,gfx1152,gfx1153", 0},
    {"gfx1200,gfx1201", 0},
};

static unsigned features_of(const char *name) {
    struct text known = {0};
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        struct strings names = split_at_commas(families[i].names);
        if (strings_contain(&names, name)) return families[i].features;
        text_printf(&known, "%s%s", i ? "," : "", families[i].names);
    }
    for (const struct amd_family *family = amd_families(); family->name; family++)
        text_printf(&known, ",%s", family->name);
    fatal("--amdgpu-arch: unknown architecture '%s'; choose from %s", name, known.data);
}

/// Moves past `name` and its sign if they come next, and adds them to `features`.
static void take_feature(const char **rest, const char *name, struct text *features) {
    size_t length = strlen(name);
    if (**rest != ':' || !starts_with(*rest + 1, name)) return;
    char sign = (*rest)[1 + length];
    if (sign != '+' && sign != '-') return;
    text_printf(features, ",%c%s", sign, name);
    *rest += length + 2;
}

static void choose_waits(struct amdgcn_processor *processor) {
    if (processor->number >= FIRST_RDNA_4)
        processor->device_wait = "s_wait_loadcnt 0\ns_wait_storecnt_dscnt 0";
    else if (processor->number >= FIRST_RDNA)
        processor->device_wait = "s_waitcnt vmcnt(0) lgkmcnt(0)\ns_waitcnt_vscnt null, 0";
    else
        processor->device_wait = "s_waitcnt vmcnt(0) lgkmcnt(0)";
    // On gfx9 a block's waves share one cache that keeps global accesses in order. From gfx10 a block spans two.
    processor->block_wait = processor->number >= FIRST_RDNA ? processor->device_wait : "s_waitcnt lgkmcnt(0)";
}

struct amdgcn_processor amdgcn_parse_target_id(const char *target_id) {
    const char *rest = target_id + strcspn(target_id, ":");
    struct amdgcn_processor processor = {.name = format_text("%.*s", (int)(rest - target_id), target_id)};
    for (const struct amd_family *family = amd_families(); family->name; family++) {
        if (strcmp(processor.name, family->name) != 0) continue;
        processor.family = family->name;
        processor.name = family->members[0].name;
    }
    processor.label = format_text("%s%s", processor.name, rest);
    unsigned offered = features_of(processor.name);
    processor.number = (uint32_t)strtoul(processor.name + strlen("gfx"), NULL, 16);
    processor.wave_size = processor.number >= FIRST_RDNA ? 32 : 64;
    choose_waits(&processor);

    struct text features = {0};
    text_printf(&features, "+wavefrontsize%u", processor.wave_size);
    if (offered & SRAMECC) take_feature(&rest, "sramecc", &features);
    if (offered & XNACK) take_feature(&rest, "xnack", &features);
    if (*rest)
        fatal("--amdgpu-arch: cannot use '%s' in '%s'; %s takes %s", rest, target_id,
              processor.family ? processor.family : processor.name,
              offered & SRAMECC ? ":sramecc+ or :sramecc-, then :xnack+ or :xnack-"
              : offered         ? "only :xnack+ or :xnack-"
                                : "no features");
    processor.features = features.data;
    return processor;
}

void amdgcn_keep_to_family(LLVMModuleRef module, const struct amdgcn_processor *processor) {
    FOR_EACH_FUNCTION(function, module)
        if (processor->family && !LLVMIsDeclaration(function))
            ir_set_string_attribute(function, "target-cpu", processor->family);
}
