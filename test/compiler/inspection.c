// --list-stages, --print-after and --verify-each.
#include "test/compiler/compiler.h"

#include <stdbool.h>
#include <stdio.h>

static size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text++) count++;
    return count;
}

static const char *printed(struct outcome outcome) {
    ck_assert_msg(outcome.status == 0, "status %d: %.1500s", outcome.status, outcome.errors);
    return outcome.errors;
}

START_TEST(every_listed_stage_can_be_printed) {
    write_text_file("k.c", SIMPLE_KERNEL);
    const char *code = printed(RUN(CGPU_CC, "--print-after=all", "--cuda-arch=sm_75", "--amdgpu-arch=gfx942", "k.c"));
    size_t count = 0;
    for (char *line = strtok(COMPILE("--list-stages"), "\n"); line; line = strtok(NULL, "\n")) {
        if (*line != ' ') continue;
        char heading[100];
        snprintf(heading, sizeof heading, "; After %s, for ", line + strspn(line, " "));
        assert_contains(code, heading);
        count++;
    }
    ck_assert_uint_gt(count, 50);
}

START_TEST(only_the_named_stages_are_printed) {
    write_text_file("k.c", PRELUDE "GPU_KERNEL void greet(int n) { printf(\"%d\\n\", n); }\n");
    const char *code = printed(RUN(CGPU_CC, "--target=vulkan", "--print-after=lower_printf,flatten_calls", "k.c"));
    ck_assert_uint_eq(occurrences(code, "; After "), 2);
    assert_contains(code, "; After lower_printf, for all targets\n");
    assert_contains(code, "; After flatten_calls, for vulkan1.2, kernel greet\n");
    assert_contains(code, "call i32 @__cgpu_print_words(");
    assert_refused(RUN(CGPU_CC, "--print-after=lower_printf,optimise", "k.c"), "'optimise'");
}

START_TEST(inspection_changes_no_byte) {
    write_text_file("k.c", SIMPLE_KERNEL);
    printed(RUN("env", "-u", "CGPU_VERIFY_EACH", CGPU_CC, "k.c", "-o", "plain.gpu"));
    printed(RUN(CGPU_CC, "--verify-each", "--print-after=all", "k.c", "-o", "inspected.gpu"));
    quiet_output(RUN("cmp", "plain.gpu", "inspected.gpu"));
}

static const struct {
    const char *body;
    bool has_dispatch_loop;
} votes[] = {
    {"for (int i = 0; i < n; i++) if (i % 2) *own += vote(i, *own); *own += vote(0, 1);", false},
    {"if (*own) return; *own = vote(1, n); gpu_sync_threads(); if (gpu_warp_id()) *own += vote(2, n);", false},
    {"for (int i = 0; i < n; i++) if (i == *own % 4) own[64] = vote(i, n); *own += vote(0, 1);", true},
    {"GPU_UNROLL for (int i = 0; i < 4; i++) if (i == *own % 4) own[64] = vote(i, n);", true},
};

START_TEST(amd_shares_a_warp_call_only_where_lanes_may_come_apart) {
    char source[600];
    snprintf(source, sizeof source,
             "#include <gpu.h>\n#define vote(a, b) gpu_ballot((a) + lane < (b))\n"
             "GPU_KERNEL void k(int *all, int n) { int lane = gpu_lane_id(), *own = all + lane; %s }\n",
             votes[_i].body);
    write_text_file("k.c", source);
    const char *code =
        printed(RUN(CGPU_CC, "--target=hip", "--amdgpu-arch=gfx942", "--print-after=amdgcn_converge_warps", "k.c"));
    ck_assert_int_eq(strstr(code, " switch i32 ") != NULL, votes[_i].has_dispatch_loop);
    ck_assert_int_eq(occurrences(code, "@llvm.amdgcn.ballot.i64(i1 ") == 1, votes[_i].has_dispatch_loop);
}

void add_inspection_tests(TCase *tests) {
    tcase_add_test(tests, every_listed_stage_can_be_printed);
    tcase_add_test(tests, only_the_named_stages_are_printed);
    tcase_add_test(tests, inspection_changes_no_byte);
    tcase_add_loop_test(tests, amd_shares_a_warp_call_only_where_lanes_may_come_apart, 0, sizeof votes / sizeof *votes);
}
