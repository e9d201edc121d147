#include "compiler/passes/passes.h"

#include "compiler/checked/checked.h"
#include "compiler/frontend/frontend.h"
#include "compiler/objects/linker.h"

const struct stage program_stages[] = {
    STAGE(compile_sources),      STAGE(link_objects),           STAGE(refuse_oversized),
    STAGE(lower_computed_gotos), STAGE(lower_stack_arrays),     STAGE(adapt_calls),
    STAGE(prepare_kernels),      STAGE(lower_shared_addresses), STAGE(lower_checks),
    STAGE(lower_printf),         STAGE(lower_variadics),        STAGE(lower_runtime_calls),
    STAGE(choose_fast_math),     STAGE(mark_pure_math),         {0},
};

const struct stage target_stages[] = {STAGE(choose_target_paths), {0}};

const struct stage link_stages[] = {
    STAGE(find_local_arrays),
    STAGE(link_library),
    STAGE(adapt_linked_calls),
    STAGE(lower_long_jumps),
    STAGE(define_dead_symbols),
    STAGE(guard_heap),
    STAGE(guard_recursion),
    STAGE(prune_library),
    STAGE(refuse_unsupported),
    STAGE(restore_user_names),
    STAGE(keep_padding),
    STAGE(lower_pointer_masks),
    STAGE(expand_variadics),
    STAGE(lower_thread_locals),
    STAGE(neutralize_attributes),
    STAGE(settle_variables),
    STAGE(mark_accesses),
    STAGE(simplify_marked_code),
    STAGE(report_endless_loops),
    STAGE(lower_marks),
    STAGE(describe_kernels),
    STAGE(limit_effort),
    {0},
};
