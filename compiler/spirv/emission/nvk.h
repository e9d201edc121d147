// NVK, Mesa's driver for NVIDIA's GPUs, sends a `break` through the end of the loop's body, where the lanes meet. What
// a loop leaves behind then seems to be live in every turn, and all the way from the kernel's start. With a hundred
// loops that fills the registers, and spilling takes the driver tens of seconds. So there the results leave through
// memory:
//
//     for (;;) {                      for (;;) {
//         x = f();                        x = f();
//         if (p) break;       ->          if (p) { if (NVK) results[push.zero] = x; break; }
//     }                               }
//     use(x);                         if (NVK) x = results[push.zero];
//                                     use(x);
#pragma once

#include "compiler/spirv/emission/emit.h"

struct variable {
    uint32_t id, type;
};

struct variables {
    struct variable *items;
    size_t count;
};

/// Adds the variable, unless it is there.
void include_variable(struct variables *set, struct variable variable);

struct loop_results {
    struct variables *of_loop; ///< For each header, what the loop sets that is read after it.
    size_t node_count;
    uint32_t *places[ID_WORDS4 + 1]; ///< For each type, pointers into its array.
};

/// At the function's start. Forgets the results if they are too few to matter.
void reserve_loop_results(struct emitter *emitter, struct loop_results *results);
/// Before each break, and after the loop.
void store_loop_results(struct emitter *emitter, const struct loop_results *results, int loop);
void load_loop_results(struct emitter *emitter, const struct loop_results *results, int loop);
void loop_results_free(struct loop_results *results);
