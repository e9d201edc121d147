// Gives every loop one entry.
#include "tools/cgpu-cc/spirv/flow.h"
#include "tools/cgpu-cc/spirv/stages.h"

void simplify_loops(struct unit *unit) {
    run_passes(unit->module, "lower-switch,unreachableblockelim");
    FOR_EACH_FUNCTION(function, unit->module) {
        if (LLVMIsDeclaration(function)) continue;
        struct flow flow = flow_of(function);
        // fix-irreducible reroutes edges without repairing the values that crossed them, so those go through memory.
        if (!flow.is_reducible) ir_run_function_passes(function, "reg2mem,fix-irreducible,mem2reg");
        flow_free(&flow);
    }
}
