// Puts a function's loops into the form that the analysis of divergence and the structuring rely on.
#include "tools/cgpu-cc/spirv/flow.h"
#include "tools/cgpu-cc/spirv/stages.h"

void simplify_loops(struct unit *unit) {
    run_passes(unit->module, "lower-switch,unreachableblockelim");
    struct flow flow = flow_of(unit->function);
    // fix-irreducible reroutes edges without repairing the values that crossed them, so those go through memory.
    if (!flow.is_reducible) run_passes(unit->module, "reg2mem,fix-irreducible,mem2reg");
    flow_free(&flow);
    run_passes(unit->module, "loop-simplify");
}
