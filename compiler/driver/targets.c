#include "compiler/target.h"

const struct target *const all_targets[] = {&nvptx_target, &amdgcn_target, &spirv_target, &cpu_target, NULL};
