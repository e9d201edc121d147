// Stages that rewrite a function. Where the result can run, it must compute what the same C does.
#include "compiler/ir/dispatch_loop.h"
#include "compiler/ir/flow.h"
#include "compiler/passes/passes.h"
#include "compiler/spirv/lowering/stages.h"
#include "test/compiler/stages/stages.h"

static const char loop_in_ir[] =
    "declare void @pause()\n"
    "define i64 @f(i64 %a, i64 %b) { entry: br label %head\n"
    "head: %i = phi i64 [0, %entry], [%next, %tail] %x = phi i64 [%a, %entry], [%sum, %tail]\n"
    "  %third = udiv i64 %x, 3 %odd = trunc i64 %i to i1 br i1 %odd, label %turn, label %tail\n"
    "turn: call void @pause() %changed = mul i64 %x, 25 br label %tail\n"
    "tail: %y = phi i64 [%x, %head], [%changed, %turn] %sum = add i64 %y, %third\n"
    "  %next = add i64 %i, 1 %more = icmp ult i64 %next, %b br i1 %more, label %head, label %end\n"
    "end: ret i64 %sum }";

static uint64_t loop_in_c(uint64_t x, uint64_t turns) {
    for (uint64_t i = 0; i < turns; i++) x = (i % 2 ? x * 25 : x) + x / 3;
    return x;
}

static const uint64_t samples[] = {0, 1, 77, UINT32_MAX, 0x8000000000000000, 0x9e3779b97f4a7c15, UINT64_MAX};

static size_t count_loops(LLVMValueRef function) {
    struct flow flow = flow_of(function);
    ck_assert(flow.is_reducible);
    size_t count = 0;
    for (int node = 0; node < (int)flow.count; node++) count += flow.nodes[node].loop == node;
    return count;
}

START_TEST(a_dispatch_loop_replaces_the_loop_around_a_suspend_point) {
    LLVMValueRef function = parse_function(loop_in_ir);
    struct value_set calls = calls_in(function, "pause");
    add_yields(function, &calls);
    ck_assert_uint_eq(calls.count, 2); // The even turns pass no call.
    struct suspend_points points = plan_suspend_points(function, &calls);
    struct dispatch_loop loop = open_dispatch_loop(function, points.slot_count);
    for (size_t i = 0; i < points.count; i++) {
        suspend_at(&loop, &loop.states, &points.items[i], 0, loop.header);
        LLVMInstructionEraseFromParent(points.items[i].call);
    }
    ck_assert_uint_eq(count_loops(function), 1);
    binary_function *run = compile_natively(function);
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        ck_assert_uint_eq(run(samples[i], i + 1), loop_in_c(samples[i], i + 1));
}

START_TEST(merged_exits_keep_each_result) {
    LLVMValueRef function =
        parse_function("define i64 @f(i64 %a, i64 %b) { switch i64 %a, label %other [i64 0, label %zero\n"
                       "  i64 1, label %one i64 2, label %never i64 3, label %nor]\n"
                       "zero: ret i64 %b one: ret i64 7 other: %sum = add i64 %a, %b ret i64 %sum\n"
                       "never: unreachable nor: unreachable }");
    unify_exits(function);
    size_t exits = 0;
    FOR_EACH_BLOCK(block, function) exits += LLVMGetNumSuccessors(LLVMGetBasicBlockTerminator(block)) == 0;
    ck_assert_uint_eq(exits, 2);
    binary_function *run = compile_natively(function);
    ck_assert(run(0, 30) == 30 && run(1, 30) == 7 && run(12, 30) == 42);
}

START_TEST(flattened_calls_return_to_their_own_callers) {
    LLVMValueRef function =
        parse_function("define internal i64 @five(i64 %x) { %y = mul i64 %x, 5 ret i64 %y }\n"
                       "define internal i64 @mix(i64 %x, i64 %k) {\n"
                       "  %y = call i64 @five(i64 %x) %z = call i64 @five(i64 %y) %r = xor i64 %z, %k ret i64 %r }\n"
                       "define void @f(ptr %cell, i64 %b) { %a = load i64, ptr %cell\n"
                       "  %p = call i64 @mix(i64 %a, i64 %b) %q = call i64 @mix(i64 %b, i64 %p)\n"
                       "  %r = sub i64 %q, %p store i64 %r, ptr %cell ret void }");
    struct unit unit = {LLVMGetGlobalParent(function), function, .kernel = &(struct manifest_kernel){.name = "f"}};
    expose_return_addresses(&unit);
    lay_out_frames(&unit);
    flatten_calls(&unit);
    FOR_EACH_INSTRUCTION(instruction, function) ck_assert(!LLVMIsACallInst(instruction));
    void (*run)(uint64_t *, uint64_t) = (void (*)(uint64_t *, uint64_t))(void (*)(void))compile_natively(function);
    for (size_t i = 1; i < COUNT_OF(samples); i++) {
        uint64_t cell = samples[i], b = samples[i - 1], first = cell * 25 ^ b;
        run(&cell, b);
        ck_assert_uint_eq(cell, (b * 25 ^ first) - first);
    }
}

START_TEST(wide_integers_are_computed_in_words) {
    LLVMValueRef function = parse_function("define i64 @f(i64 %a, i64 %b) {\n"
                                           "  %x = sext i64 %a to i128 %y = zext i64 %b to i128\n"
                                           "  %product = mul i128 %x, %y %sum = sub i128 %product, %x\n"
                                           "  %count = and i128 %y, 127 %shifted = ashr i128 %sum, %count\n"
                                           "  %r = trunc i128 %shifted to i64 ret i64 %r }");
    split_values(&(struct unit){.module = LLVMGetGlobalParent(function), .function = function});
    ck_assert(!strstr(LLVMPrintValueToString(function), "i128"));
    binary_function *run = compile_natively(function);
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        for (size_t j = 0; j < COUNT_OF(samples); j++) {
            unsigned __int128 x = (int64_t)samples[i], y = samples[j];
            ck_assert_uint_eq(run(samples[i], samples[j]), (uint64_t)((__int128)(x * y - x) >> y % 128));
        }
    }
}

#define READ "load i32, ptr addrspace(1) %p "
#define WRITE "store i32 0, ptr addrspace(1) %p "
#define BARRIER "call void @__cgpu_builtin_barrier() "

static const struct {
    const char *body;
    size_t full_barriers;
} orders[] = {
    {READ BARRIER READ, 0},  {WRITE BARRIER, 0},      {BARRIER WRITE, 0},
    {WRITE BARRIER READ, 1}, {READ BARRIER WRITE, 1}, {WRITE BARRIER BARRIER READ, 1},
};

START_TEST(only_the_last_barrier_in_a_conflict_orders_global_memory) {
    LLVMValueRef function = parse_function(
        format_text("declare void @__cgpu_builtin_barrier() define void @f(ptr addrspace(1) %%p) { %s ret void }",
                    orders[_i].body));
    narrow_barriers(&(struct unit){.module = LLVMGetGlobalParent(function), .function = function});
    ck_assert_uint_eq(calls_in(function, "__cgpu_builtin_barrier").count, orders[_i].full_barriers);
}

START_TEST(a_returned_struct_gets_fields_in_its_gaps) {
    LLVMModuleRef module =
        parse("define {i8, double} @f(ptr %p) { %v = load {i8, double}, ptr %p ret {i8, double} %v }");
    keep_padding(module);
    assert_valid(module);
    LLVMTypeRef result = LLVMGetReturnType(LLVMGlobalGetValueType(LLVMGetNamedFunction(module, "f")));
    uint64_t bytes = 0;
    for (unsigned i = 0; i < member_count(result); i++) bytes += ir_size_of(module, member_type(result, i));
    ck_assert(bytes == 16 && ir_size_of(module, result) == 16);
}

void add_rewrite_tests(TCase *tests) {
    tcase_add_test(tests, a_dispatch_loop_replaces_the_loop_around_a_suspend_point);
    tcase_add_test(tests, merged_exits_keep_each_result);
    tcase_add_test(tests, flattened_calls_return_to_their_own_callers);
    tcase_add_test(tests, wide_integers_are_computed_in_words);
    tcase_add_loop_test(tests, only_the_last_barrier_in_a_conflict_orders_global_memory, 0, COUNT_OF(orders));
    tcase_add_test(tests, a_returned_struct_gets_fields_in_its_gaps);
}
