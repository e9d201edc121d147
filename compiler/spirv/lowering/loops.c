// Gives every loop one entry.
#include "compiler/ir/flow.h"
#include "compiler/spirv/lowering/stages.h"

void simplify_loops(struct unit *unit) {
    run_gpu_passes(unit->module, "lower-switch,unreachableblockelim");
    make_reducible(unit->module);
}
