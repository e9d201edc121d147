// Gives every loop one entry.
#include "tools/cgpu-cc/flow.h"
#include "tools/cgpu-cc/spirv/stages.h"

void simplify_loops(struct unit *unit) {
    run_passes(unit->module, "lower-switch,unreachableblockelim");
    make_reducible(unit->module);
}
