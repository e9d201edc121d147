#include "compiler/driver/targets.h"

#include "compiler/passes/passes.h"

#include <stdio.h>

extern const struct target nvptx_target, amdgcn_target, spirv_target, cpu_target;

const struct target *const all_targets[] = {&nvptx_target, &amdgcn_target, &spirv_target, &cpu_target, NULL};

const char *name_of(const struct target *target) { return gpu_backend_name(target->backend); }
const char *extension_of(const struct target *target) { return target->extension; }

bool is_target(const char *name) {
    for (const struct target *const *target = all_targets; *target; target++)
        if (strcmp(name, name_of(*target)) == 0) return true;
    return false;
}

char *list_targets(const char *(*word_of)(const struct target *target), const char *conjunction) {
    char *list = format_text("%s", word_of(all_targets[0]));
    for (const struct target *const *target = all_targets + 1; *target; target++)
        list = format_text("%s%s%s %s", list, target[1] ? "," : " ", target[1] ? "" : conjunction, word_of(*target));
    return list;
}

static bool has_stage(const struct stage *stages, const char *name) {
    for (; stages && stages->name; stages++)
        if (strcmp(stages->name, name) == 0) return true;
    return false;
}

bool is_stage(const char *name) {
    bool found = has_stage(program_stages, name) || has_stage(target_stages, name) || has_stage(link_stages, name);
    for (const struct target *const *target = all_targets; *target; target++)
        found |= has_stage((*target)->early_stages, name) || has_stage((*target)->stages, name) ||
                 has_stage((*target)->kernel_stages, name);
    return found;
}

static void list_table(const char *whose, const char *when, const struct stage *stages) {
    if (stages) printf("%s, %s:\n", whose, when);
    for (; stages && stages->name; stages++) printf("  %s\n", stages->name);
}

void list_stages(void) {
    list_table("all targets", "once", program_stages);
    list_table("all targets", "before linking", target_stages);
    for (const struct target *const *target = all_targets; *target; target++)
        list_table(name_of(*target), "before linking", (*target)->early_stages);
    list_table("all targets", "for each image", link_stages);
    for (const struct target *const *target = all_targets; *target; target++) {
        list_table(name_of(*target), "for each image", (*target)->stages);
        list_table(name_of(*target), "for each kernel", (*target)->kernel_stages);
    }
}
