// How a PTX image asks to be compiled function by function. docs/formats.md describes it.
#pragma once

/// Starts a comment line before `.version`. The most registers that a function may use follow.
#define SEPARATE_COMPILATION_LINE "// cgpu-separate-compilation registers="
