#include "tools/cgpu-cc/target.h"

const struct target *const all_targets[] = {
    &nvptx_target,
#ifdef HAVE_amdgcn
    &amdgcn_target,
#endif
#ifdef HAVE_spirv
    &spirv_target,
#endif
    &cpu_target,    NULL,
};
