// What the tests of cgpu-cc share.
#pragma once

#include "test/support/process.h"

#include <string.h>

#define PRELUDE \
    "#include <gpu.h>\n#include <assert.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#line 1\n"
#define SIMPLE_KERNEL "#include <gpu.h>\nGPU_KERNEL void fill(int *out) { out[gpu_global_id(GPU_X)] = 7; }\n"
/// For a test that needs one image, and does not mind which.
#define ONE_IMAGE "--target=cuda", "--cuda-arch=sm_75"

/// Requires success with nothing on stderr, and returns the standard output.
char *quiet_output(struct outcome outcome);
#define COMPILE(...) quiet_output(RUN(CGPU_CC, __VA_ARGS__))
#define RUN_ON_TWIN(...) quiet_output(RUN(CGPU, "run", "--backend", "cpu", __VA_ARGS__))
/// Requires status 1, with `message` on stderr.
void assert_refused(struct outcome outcome, const char *message);

void add_command_line_tests(TCase *tests);
void add_inspection_tests(TCase *tests);
void add_object_tests(TCase *tests);
void add_language_tests(TCase *tests);
void add_growth_tests(TCase *tests);
void add_refusal_tests(TCase *tests);
void add_hosted_tests(TCase *tests);
void add_source_tests(TCase *tests);
void add_ptx_tests(TCase *tests);
void add_code_size_tests(TCase *tests);
void add_matrix_tests(TCase *tests);
void add_header_tests(TCase *tests);
