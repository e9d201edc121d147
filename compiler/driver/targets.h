// The targets that this compiler has, and their stages.
#pragma once

#include "compiler/target.h"

/// Ends with NULL.
extern const struct target *const all_targets[];

const char *name_of(const struct target *target);
const char *extension_of(const struct target *target);
bool is_target(const char *name);
/// A word for each target, as in "a, b and c".
char *list_targets(const char *(*word_of)(const struct target *target), const char *conjunction);

bool is_stage(const char *name);
/// Prints each table's stages on the standard output.
void list_stages(void);
